"""Korean and English text as sentences and as comparable content words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

import snowballstemmer

MASK = "[masked]"
RUN = re.compile(r"[가-힣]+|\d+|[^\W\d_가-힣]+")
HANGUL = re.compile(r"[가-힣ㄱ-ㅣ]")
_SENTENCE_END = re.compile(
    r"\n|(?<=[!?。])\s|(?<=\.)\s(?!\d)|(?:(?<=니다)|(?<=[어아게네해]요))\s(?!라[고는며]|하[고던])"
)
_PREDICATE = re.compile(r"(?<=..)(?:[하해했할합함되돼됐될됩됨였]|입니|이었|이에|예요|이야|인가|인지|드[리릴렸]).*")
_PARTICLE = re.compile(r"(?<=..)(?:에서|에게|한테|으로|까지|부터|이랑|[이가의에로도만와과랑님들])$|(?<=.)[을를은는]$")
STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """a about am an and any anything are as at be been but by can could d did do does for from had has
        have how i if in is it its just know ll m me my of ok okay on or our please re s should so t tell
        than that the their them then there these they this those to us ve was we were what when where which
        who whom why will with would yes you your
        은 는 이 가 을 를 의 에 에서 로 으로 도 와 과 랑 이랑 이고 까지 부터 님 씨 거 것 건 좀 줘 해 해줘 주세요
        나 저 내 제 내가 제가 우리 저희 그 그거 그것 이거 이것 그건 그게 그럼 그리고 네 넵 예 대해 대한 관련
        입니다 했지 했어 했어요 했나요 했습니다 됐어 됐어요 됐나요 돼 있어 있어요 있나요 알려 알려줘 아 하기 한
        뭐 뭐가 뭘 뭐야 뭐지 뭐였지 뭐였어 뭔가요 뭐예요 무엇
        무슨 언제 언제야 어디 어디야 누구 누가 왜 어떻게 어떤 어때""",
    )
)


def pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives).replace("'", "['’]"), re.IGNORECASE)


def fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """A word without its endings. Not always a real word: it only has to agree with itself."""
    if not HANGUL.match(word):
        return str(snowballstemmer.stemmer("english").stemWord(word[:60]))
    word = _PREDICATE.sub("", word[:60])
    while (shorter := _PARTICLE.sub("", word)) != word:
        word = shorter
    return word


def content_words(text: str) -> Iterator[str]:
    """The words as written, without stop words."""
    return (word for word in RUN.findall(fold_case(text)) if STOP_WORDS.isdisjoint((word, stem(word))))


@lru_cache(maxsize=8192)
def keywords(text: str) -> frozenset[str]:
    return frozenset(map(stem, content_words(text)))


def coverage(wanted: Iterable[str], text: str) -> float:
    """The share of the keywords that the text holds. Korean compounds match however they are spaced."""
    found = [word in keywords(text) or _compounded(word, text) for word in wanted]
    return sum(found) / len(found) if found else 0.0


def covers(wanted: frozenset[str], text: str) -> bool:
    """Whether the coverage is whole. A fold asks this of every pair of one person's promises, so it stops early."""
    return wanted <= keywords(text) or (
        not text.isascii() and all(_compounded(w, text) for w in wanted - keywords(text))
    )


def _compounded(word: str, text: str) -> bool:
    return len(word) > 1 and bool(HANGUL.match(word)) and word in unspaced(text)


@lru_cache(maxsize=8192)
def unspaced(text: str) -> str:
    return "".join(fold_case(text).split())


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    spans = []
    for part in _SENTENCE_END.split(text[start:end]):
        if part.strip():
            spans.append((start + len(part) - len(part.lstrip()), start + len(part.rstrip())))
        start += len(part) + 1  # every end is one character
    return spans


def widen(text: str, excerpt: str, boundary: re.Pattern[str] = _SENTENCE_END) -> str:
    """The excerpt with the rest of the sentences (or other units) that it lies in."""
    start = text.index(excerpt)
    left = max((found.end() for found in boundary.finditer(text) if found.end() <= start), default=0)
    right = boundary.search(text, start + len(excerpt))
    return text[left : right.start() if right else None].strip()


def verbatim(words: str, text: str) -> str:
    """These words as the text has them, or "" if it does not. Only their spacing may differ."""
    if words in text:
        return words
    found = re.search(r"\s+".join(map(re.escape, words.split())), text) if len(words) <= len(text) * 2 else None
    return found[0] if found else ""


def without_sentences(text: str, excerpts: Iterable[str]) -> str:
    for excerpt in filter(None, excerpts):
        while excerpt in text:
            text = text.replace(widen(text, excerpt) or excerpt, "")
    return text.strip()


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
