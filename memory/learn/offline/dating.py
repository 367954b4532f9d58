"""The dates of a reading, resolved by code against the message's own time in the speaker's zone."""

import re
from collections.abc import Container
from dataclasses import replace
from datetime import date, timedelta

from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates import Lean, When, find_dates
from memory.domain.dates.when import View
from memory.domain.episodes import Episode
from memory.domain.words import pattern
from memory.learn.offline.clauses import PAST, PAST_VERB, is_korean
from memory.learn.offline.verbs import DESCRIBING_SYLLABLE, IRREGULAR

BARE_WEEKDAY = pattern(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|.(?:요일|욜)")
# In these ⟦ and ⟧ mark the ends of a date.
_RETURN = pattern(r"\b(?:back|return(?:s|ing)?)(?: on)? ⟦|⟧\S* (?:복귀|출근|돌아)")
_UNTIL = pattern(r"\b(?:until|till) ⟦")
_NAMES_A_THING = pattern(
    r"\b(?:for|due|of|since|from|before) ⟦|⟧'s|⟧(?: \S+){3,9} 완료|⟧ .{0,80}[었았했됐냈쳤렸][어습다고음]"
)
_DEADLINE = pattern(r"\b(?:by|before|until|till|due|no later than)(?: the)? ⟦|⟧\)? ?(?:전|중|안|내|이내)?까[지진]")
_NOUN = (
    r" (?!(?:a[st]|after|and|an?|before|but|by|first|for|from|i[fn]?|instead|latest|on|once|or|so|then|though|to|too"
    r"|when|with|without|please|via|we|not|off|again|because|unless|around|during|over|using|sharp|right|while"
    r"|the|sometime|\w+ly)\b)[a-z]"
)
_IN_A_NAME = pattern(rf"⟧'s|\b(?:the|an?|my|our|your|their|\w+'s) ⟦⟧{_NOUN}|[\"“‘']⟦|⟧[\"”’']|⟧(?:의| ?자|치|분) ")
_OF_A_THING = pattern(rf"\b(?:of|from|for|about|since)(?: the)? ⟦|(?<!^)(?<!\bon )(?<!\bat )⟦⟧{_NOUN}")
_AFTER_A_CLAUSE = pattern(rf"\w .*(?:{PAST_VERB}|\b(?:was|were|had|found|saw)\b).*⟦")
_BEFORE_A_CLAUSE = pattern(r"⟧에? (?:\S*[한된던할될]|있을|받은|나온|생긴|올린|보낸|나갈|[난온]) (?!예정)\S+ \S")
_BEFORE_NOUNS = pattern(r"⟧ (?!중|안[에으]|내[에로]|이내|전에)\S+ (?!예정|하겠|할게)\S")
_PARTICIPLE = "|".join([r"[a-z]{2,}[a-df-z]ed", *(past for past, base in IRREGULAR.items() if past != base)])
# A limit on which things are meant: "logs created before ⟦⟧", unlike "get it merged by" or "the deck you wanted by".
_LIMITS_A_THING = pattern(
    r"^(?!.*\b(?:get|have|keep|be|sure)\b).*\w (?!(?:i|you|we|they|s?he|as) )(?-i:[a-z]+|[A-Z]{2,}s?) "
    rf"(?:{_PARTICIPLE})(?: on or)? (?:by|before|until|till)(?: the)? ⟦",
    r"\b(?:from|(?:that|which) \w+(?: \w+)?ed|(?:that|which) (?:are|were) \w+) before(?: the)? ⟦",
    r"⟧ ?전?까지(?:의| \S+[된온] \S+ \S)",
)
_BEFORE_A_THING = pattern(rf"⟧ ?전?까지 \S*{DESCRIBING_SYLLABLE} \S+[은는] ")
_NEARLY_A_YEAR = timedelta(days=270)
_JUST_PASSED = range(60)  # days ago


def lean_of(reading: Reading) -> Lean:
    return "past" if reading.act in (Act.REPORT, Act.CHECK) or reading.kind is Kind.EVENT else "future"


def calendar_of(episode: Episode, holidays: Container[date]) -> View:
    return View(episode.speaker.local(episode.said_at), "future", holidays)


def dates_in(text: str, calendar: View, lean: Lean = "future") -> list[When]:
    return find_dates(text, calendar.now, lean, calendar.holidays)


def outside_names(text: str, dates: list[When]) -> list[When]:
    """Without those that are part of a name: "Friday's demo", "the Today tab", "3월 1일자 보고서"."""
    return [when for when in dates if _around(_DEADLINE, text, when) or not _around(_IN_A_NAME, text, when)]


def has_just_passed(ahead: date, behind: date, today: date) -> bool:
    """Whether a date with no year, which could be either of these days, means the one behind."""
    return ahead - today > _NEARLY_A_YEAR and (today - behind).days in _JUST_PASSED


def own_dates(text: str, dates: list[When], calendar: View, *, done: bool = False) -> list[When]:
    """The one date that surely says when the work is due, or was done. Any other stays in the work's name."""
    behind = {when.start: when.first for when in dates_in(text, calendar, "past")} if dates else {}

    def describes(when: When) -> bool:
        """True even of a date with "by" or "까지"."""
        gone = when.last < calendar.today or has_just_passed(
            when.first, behind.get(when.start, date.min), calendar.today
        )
        yields = when is not dates[-1] and _around(_BEFORE_A_THING, text, when)
        return (gone and not done) or yields or _around(_LIMITS_A_THING, text, when)

    def is_doubtful(when: When) -> bool:
        floats = behind.get(when.start) != when.first  # "Friday" may be the last or the next, unlike "tomorrow"
        if not done and floats and when.first - calendar.today > _NEARLY_A_YEAR:
            return True
        if is_korean(text):
            vague = (floats and not done) or when.last - when.first > timedelta(weeks=1)
            return _around(_BEFORE_A_CLAUSE, text, when) or (vague and _around(_BEFORE_NOUNS, text, when))
        return _around(_OF_A_THING, text, when) or (floats and not done and _around(_AFTER_A_CLAUSE, text, when))

    possible = [when for when in dates if not describes(when)]
    marked = [when for when in possible if _around(_DEADLINE, text, when)]
    plain = [when for when in outside_names(text, possible) if not is_doubtful(when)]
    # Whatever parts an hour from its day, as in "by 5pm Berlin on Friday", the day holds.
    sure = [when for when in marked if not when.only_hour] or [w for w in plain if not w.only_hour] or marked or plain
    return sure if len(sure) == 1 else []


def dated(reading: Reading, when: When, *, until: bool = False) -> Reading:
    """`until` marks a state's end alone; without it the words are the state's whole period."""
    if reading.kind is Kind.STATE:
        return replace(
            reading,
            when=Dated(when.words, when.last, when.at),
            starts=reading.starts if until else when.first,
        )
    return replace(reading, when=Dated(when.words, when.due, when.at))


def names_an_end(text: str, when: When) -> bool:
    """True of "until Friday" and "금요일까지", as opposed to "on Friday" or "Wednesday to Friday"."""
    before, after = text[: when.start].lower().split(), text[when.end :].lstrip()
    marked = after.startswith("까지") or before[-1:] in (["until"], ["till"], ["through"], ["thru"])
    return (marked or _around(_RETURN, text, when)) and "부터" not in when.words


def placed(reading: Reading, when: When, text: str, episode: Episode) -> Reading:
    """The reading with a date as the text around it means it."""
    returns = reading.kind is Kind.STATE and (_around(_RETURN, text, when) or _around(_UNTIL, text, when))
    today = episode.speaker.local(episode.said_at).date()
    # On a Monday, nobody postpones to "Monday", or is away until "Monday", and means today.
    if (returns or reading.act is Act.MOVE) and when.last == today and BARE_WEEKDAY.fullmatch(when.words):
        when = replace(when, first=today + timedelta(weeks=1), last=today + timedelta(weeks=1))
    return dated(reading, when, until=bool(reading.starts) or names_an_end(text, when))


def lies_after(clause: str, day: date, calendar: View) -> bool:
    """Whether the clause is set on a later day. "The slides for tomorrow" only names a thing."""
    dates = outside_names(clause, dates_in(clause, calendar, "past" if PAST.search(clause) else "future"))
    return any(
        when.last > day and when.first >= calendar.today and not _around(_NAMES_A_THING, clause, when) for when in dates
    )


def _around(cue: re.Pattern[str], text: str, when: When) -> bool:
    return bool(cue.search(f"{text[: when.start]}⟦⟧{text[when.end :]}"))
