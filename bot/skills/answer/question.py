"""What a question asks about time, read by code, so that it works without a model too."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import date, datetime

from memory.domain.claims import day_end, day_start
from memory.domain.dates import find_dates
from memory.domain.episodes import Person
from memory.domain.words import content_words, keywords, pattern, stem

_KNOWN = pattern(r"\b(?:did \w+ (?:know|believe|think)|knew|was known)\b", r"알고 ?있[었던]|알았|알던")
_CHANGED = pattern(r"\b(?:changed?|new|moved)\b.*\bsince\b", r"(?:이후|부터).*(?:바[뀌뀐뀜]|달라|변경)")
_THEN = pattern(
    r"\bas of\b|\b(?:was|were)\b.*\b(?:plans?|target|status|deadline)\b|\bwhat (?:was|were)\b",
    r"기준|당시|시점|(?:계획|일정|상태).*(?:였|었|땠)",
)
_MINE = pattern(r"\b(?:i|my|me)\b", r"(?:^|\s)(?:내|제|내가|제가|나|저|나는|저는)\s")
_SUMMARY = pattern(
    r"\b(?:summar\w+|recap|tl;?dr)(?: of)?(?: (?:this|the thread|it)\b|\W*$)",
    r"(?:스레드|쓰레드|대화|여기|^)\S* ?(?:내용\S* )?(?:좀 )?(?:요약|정리)",
)
_SELF = pattern(
    r"\bwho am i\b|\babout me\b|\bmy (?:profile|preferences)\b|\bteam am i\b",
    r"(?:^|\s)(?:내가|제가|나는|난|나) (?:누구|(?:무슨|어느) 팀)",
    r"(?:^|\s)[나저]에 대해|(?:^|\s)[내제] (?:프로필|선호|팀)",
)
# Words of asking, which the evidence need not hold.
_ASKING = keywords(
    """status state due date deadline decide decision promise plan happen change move first original know knew believe
    since say said remember progress update latest currently now still yet done finished use going show list find give
    상태 상황 진행 기한 마감 날짜 일정 계획 약속 결정 처음 원래 기준 당시 시점 이후 변경 바뀐 바뀌었어 바뀌었나요
    바뀌었지 달라진 알고 있던 있었어 있었지 있었나요 아는 보여 지금 현재 이유 완료
    끝났어 끝났나요 했더라 언제까지였지 내기로 하기로 게"""
)


@dataclass(frozen=True)
class Question:
    text: str
    topic: frozenset[str]
    """The keywords that say what it is about. A follow-up has none."""
    mine: bool
    true_at: datetime | None = None
    known_at: datetime | None = None
    since: datetime | None = None

    @property
    def wants_summary(self) -> bool:
        return bool(_SUMMARY.search(self.text))

    @property
    def about_self(self) -> bool:
        return bool(_SELF.search(self.text))

    @property
    def is_dated(self) -> bool:
        return bool(self.true_at or self.known_at or self.since)


def read_question(text: str, asker: Person, now: datetime, holidays: Container[date] = ()) -> Question:
    dates = find_dates(text, asker.local(now), "past", holidays)
    rest = text
    for when in reversed(dates):
        rest = f"{rest[: when.start]} {re.sub(r'^[가-힣]+', '', rest[when.end :])}"
    topic = frozenset(map(stem, content_words(rest))) - _ASKING
    times: dict[str, datetime] = {}
    if dates and (first := day_start(dates[0].first, asker.zone)) <= now:
        then = min(now, day_end(dates[0].last, asker.zone))
        if _CHANGED.search(text):
            times = {"since": first}
        elif _KNOWN.search(text):
            times = {"true_at": then, "known_at": then}
        elif _THEN.search(text):
            times = {"true_at": then}
    return Question(text, topic, bool(_MINE.search(text)), **times)
