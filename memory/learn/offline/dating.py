"""The dates of a reading, resolved by code against the message's own time in the speaker's zone."""

import re
from dataclasses import replace
from datetime import timedelta

from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates import Lean, When, find_dates
from memory.domain.episodes import Episode
from memory.domain.words import pattern
from memory.learn.offline.clauses import PAST

BARE_WEEKDAY = pattern(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|.(?:요일|욜)")
# In these ⟦ and ⟧ mark the ends of a date.
_RETURN = pattern(r"\b(?:back|return(?:s|ing)?)(?: on)? ⟦|⟧\S* (?:복귀|출근|돌아)")
_UNTIL = pattern(r"\b(?:until|till) ⟦")
_NAMES_A_THING = pattern(
    r"\b(?:for|due|of|since|from|before) ⟦|⟧'s|⟧(?: \S+){3,9} 완료|⟧ .{0,80}[었았했됐냈쳤렸][어습다고음]"
)


def lean_of(reading: Reading) -> Lean:
    return "past" if reading.act in (Act.REPORT, Act.CHECK) or reading.kind is Kind.EVENT else "future"


def dates_in(text: str, episode: Episode, lean: Lean = "future") -> list[When]:
    return find_dates(text, episode.speaker.local(episode.said_at), lean)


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


def lies_ahead(clause: str, episode: Episode) -> bool:
    """Whether the clause is set on a day to come. "The slides for tomorrow" only names a thing."""
    today = episode.speaker.local(episode.said_at).date()
    dates = dates_in(clause, episode, "past" if PAST.search(clause) else "future")
    return any(when.first > today and not _around(_NAMES_A_THING, clause, when) for when in dates)


def _around(cue: re.Pattern[str], text: str, when: When) -> bool:
    return bool(cue.search(f"{text[: when.start]}⟦⟧{text[when.end :]}"))
