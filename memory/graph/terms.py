"""Search terms. Hangul is indexed as bigrams, so that 배포 finds 배포했습니다."""

from collections.abc import Iterator

from memory.domain.words import HANGUL, content_words, stem


def terms(text: str) -> Iterator[str]:
    for word in content_words(text):
        if not HANGUL.match(word):
            yield stem(word)
            continue
        yield from (word[start : start + 2] for start in range(len(word) - 1))
        if len(root := stem(word)) == 1:
            yield root
