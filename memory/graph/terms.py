"""Search terms. FalkorDB matches whole words, so Hangul is indexed as bigrams: 배포 finds 배포했습니다."""

from collections.abc import Iterator

from memory.domain.words import HANGUL, content_words, stem

MOST_QUERY_TERMS = 200


def terms(text: str) -> Iterator[str]:
    for word in content_words(text):
        if not HANGUL.match(word):
            yield stem(word)
            continue
        yield from (word[start : start + 2] for start in range(len(word) - 1))
        if len(root := stem(word)) == 1:
            yield root


def keyword_query(text: str) -> str | None:
    """Terms hold only letters and digits, so no text can be taken for query syntax."""
    wanted = list(dict.fromkeys(terms(text)))[:MOST_QUERY_TERMS]
    return f"@terms:({'|'.join(wanted)})" if wanted else None
