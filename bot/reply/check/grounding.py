"""Whether a sentence's names, terms, counts and reasons come from its evidence."""

import re
from datetime import datetime

from bot.reply.check.outcomes import REASON
from memory.domain.dates import find_dates
from memory.domain.facts import Fact
from memory.domain.words import HANGUL, content_words, coverage, keywords, pattern, stem
from memory.learn.offline import verbs
from memory.learn.offline.clauses import is_korean
from memory.learn.offline.vocabulary import ANY_NEGATION
from memory.recall.evidence import Evidence, words_of

# Words that report on any evidence, whatever it is about.
_REPORTING = keywords(
    """according after again ago agree aim already also although ask assign because before begin being block both
    change check choose chose clear close commit complete confirm current date day deadline decide decision done
    drop cancel due earlier end evidence expect fail finish first focus give goal he her his hold however initial
    issue item keep known last late later latest left mainly mention merge message most move need neither never new
    next no nobody none nor not note nothing now once one only open original outcome over overdue own owner pass
    past plan postpone pr prefer previous priority promise push rather reason record remain replace report request
    responsible result review said saw say schedule see seen set she sign since slip start state status still take
    target team though time unclear unconfirmed unknown until update use verify wait want week whether while without
    word work yet
    mon monday tue tuesday wed wednesday thu thursday fri friday sat saturday sun sunday"""
)
_KOREAN_REPORTING = pattern(
    r"약속|목표|기한|마감|날짜|예정|계획|일정|처음|원래|최초|당초|기존|현재|지금|아직|이미|이후|이전|먼저"
    r"|우선|다시|기준|상태|여부|결과",
    r"완료|끝|보고|확인|미확인|검증|기록|담당|결정|선호|사용|진행|작업|대기|조건|이유|사유|때문|취소|변경"
    r"|연기|머지|리뷰|시작|직접|팀",
    r"미[루룹뤄뤘]|바[뀌꿨꾸]|옮|지[나났]|모[르릅]|몰라|기다|말[했하씀]|[없않있했됐였잡맡쓰씁써봤]"
    r"|하[기고는지겠]|합니|됩니|[알수님중안못]$|입니|이[에었]|예요",
)
_COUNTS = pattern(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|dozens?|hundreds?|twice|several|half)\b",
    r"(?<![가-힣])(?:(?:두|세|네|다섯|여섯|일곱|여덟|아홉|열|여러) ?(?:번|차례|개|건|명|달|주|시간)|이틀|사흘|나흘)",
)
_TERM = re.compile(r"[A-Za-z]*[A-Z][A-Za-z]*")
_PERSON = re.compile(r"([가-힣]{2,4}?) ?[님씨](?![가-힣]{3})")


def is_grounded(text: str, cited: list[Evidence], source: str, now: datetime) -> bool:
    """`source` is all that the model was shown of the cited evidence."""
    for when in reversed(find_dates(text, now)):
        text = f"{text[: when.start]} {text[when.end :]}"
    text = re.sub(r"https?://[!-~]+", " ", text)
    korean = is_korean(text)
    terms = re.findall(r"[A-Za-z]+", text) if korean else _TERM.findall(text) + re.findall(r"[가-힣]+", text)
    if _novel(" ".join(terms + _PERSON.findall(text)), source):
        return False
    if any(count.lower() not in source.lower() for count in _COUNTS.findall(text)):
        return False
    reasons = " ".join(REASON.findall(text))
    own = [words_of(item).partition(": ")[2] or words_of(item) for item in cited]
    if any(bool(HANGUL.search(words)) != korean for words in own):
        # A translation cannot be compared word by word, but a promise's reason is either on record or not.
        explained = any(not isinstance(item, Fact) or any(c.reason for c in item.claims) for item in cited)
        return explained or not _novel(reasons, source)
    novel, promised = _novel(text, source), any(isinstance(item, Fact) and item.status for item in cited)
    if not promised and (coverage(keywords(" ".join(own)), text) == 0 or _turns_round(text, cited)):
        return False
    return not _novel(reasons, source) and len(novel) <= max(1, len(keywords(text)) // 4)


def _turns_round(text: str, cited: list[Evidence]) -> bool:
    only = cited[0]
    alone = len(cited) == 1 and isinstance(only, Fact) and not only.valid_to
    return alone and bool(ANY_NEGATION.search(text)) != bool(ANY_NEGATION.search(words_of(only)))


def _novel(text: str, source: str) -> set[str]:
    held, folded = {*map(verbs.english, content_words(source)), *_REPORTING}, source.casefold()

    def known(word: str) -> bool:
        if not HANGUL.match(word):
            return word.isdigit() or verbs.english(word) in held
        # Endings vary, so a Korean word is known by how it begins.
        return bool(_KOREAN_REPORTING.match(word)) or stem(word)[:2] in folded

    return {word for word in content_words(text) if not known(word)}
