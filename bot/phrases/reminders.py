"""The form `remind WHEN TEXT`, read with no model."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal

from memory.domain.dates import find_dates
from memory.domain.words import pattern

COMMAND = r"remind|리마인드|리마인더"
_ME = pattern(r"^me\b[ ,]*")
_EVERY = pattern(
    r"^(?:(?P<workday>every (?:week|work(?:ing)? ?)day|(?:매일 )?평일(?:마다)?)|(?P<day>every ?day|daily|매일)"
    r"|(?P<month>every month|monthly|매[달월])|(?P<week>every week|weekly|매주"
    r"|(?:every|each)(?= (?:mon|tue|wed|thu|fri|sat|sun))))[ ,]*"
)
_OTHER_REPEAT = pattern(r"^(?:every|each|격주|매년)")
_HOUR = pattern(r"\d\d?(?::\d\d| ?[ap]m\b|시)|오[전후]|noon\b")
_BEFORE = pattern(r"(?:^| )(?:on|at|by)(?: the)?$")
_AFTER = pattern(r"^(?:에는?|마다|까지)?[ ,:-]*")
_TO = pattern(r"^(?:to|that) ")


@dataclass(frozen=True)
class Wanted:
    text: str
    day: date | None
    at: time | None
    every: Literal["day", "workday", "week", "month"] | None
    leads: bool
    """WHEN came first, as the command has it."""


def read_reminder(words: str, now: datetime, holidays: Container[date] = ()) -> Wanted | None:
    """WHEN stands first or last. None unless there is a time and a text."""
    rest = _ME.sub("", words.strip())
    leads, repeats = rest == words.strip(), _EVERY.match(rest)
    rest = rest[repeats.end() :] if repeats else rest
    rest = f"at {rest}" if _HOUR.match(rest) else rest  # in talk, a bare hour is no date
    if not (dates := find_dates(rest, now, holidays=holidays)) or _OTHER_REPEAT.match(rest):
        return None
    first = not _BEFORE.sub("", rest[: dates[0].start].strip())
    when = dates[0] if first else dates[-1]
    before, after = _BEFORE.sub("", rest[: when.start].strip()), _AFTER.sub("", rest[when.end :])
    every = repeats.lastgroup if repeats else None
    if not first and (after.strip(".!") or not _TO.match(before) or _OTHER_REPEAT.match(before.rpartition(" ")[2])):
        return None
    if first and len(dates) > 1 and dates[1].start - when.end <= len(", and "):  # two times, and room for one
        return None
    text = _TO.sub("", after if first else before).strip()
    day = None if when.only_hour and every else when.first
    return Wanted(text, day, when.at, every, leads and first) if text else None  # type: ignore[arg-type]
