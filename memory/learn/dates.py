"""The dates that the reader gives a claim, as the claim's start, target or end."""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from memory.domain.claims import Act, Dated, Kind, Reading
from memory.domain.dates.parts import Parts, Period, period
from memory.domain.dates.when import View
from memory.domain.episodes import Episode
from prompts.reader import DateParts

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_STARTS = ("from", "since")


class NotYetError(Exception):
    """Work is called done on a day that has yet to come."""


def with_dates(reading: Reading, dates: Sequence[DateParts], said: Episode, holidays: Container[date]) -> Reading:
    """`said` is the message that holds the words. Raises ValueError for a date that does not exist."""
    now, words = said.speaker.local(said.said_at), words_of(dates)
    zone = _zone(dates[-1].zone) or now.tzinfo
    done = reading.act in (Act.REPORT, Act.CHECK)
    past = done or reading.kind is Kind.EVENT or any(given.role == "was" for given in dates)
    view = View(now, "past" if past else "future", holidays)
    parts = [_parts(given, reading, now) for given in dates]
    start = next((one for one in parts if one.role in (*_STARTS, "on", "was")), None)
    end = next((one for one in reversed(parts) if one.role not in _STARTS), None)
    found = period(start, end, view)
    if not (found.first or found.last):
        return replace(reading, when=Dated(words))
    if done:
        if (found.first or found.last or date.min) > now.date():
            raise NotYetError
        day = min(found.due or now.date(), now.date())
        return replace(
            reading, when=Dated(words, day, earliest=found.first if found.first and found.first < day else None)
        )
    if found.at and found.last and found.due:  # an hour passes on its owner's clock
        moment = reading.owner.local(datetime.combine(found.due, found.at, zone))
        found = replace(found, last=moment.date(), due=moment.date(), at=moment.time())
    return _placed(reading, words, found, ranged=start is not end, today=now.date())


def words_of(dates: Sequence[DateParts]) -> str:
    return " – ".join(dict.fromkeys(given.words for given in dates))


def _placed(reading: Reading, words: str, found: Period, *, ranged: bool, today: date) -> Reading:
    if reading.kind is Kind.STATE:
        return replace(reading, starts=found.first, when=Dated(words, found.last, found.at) if found.last else None)
    if reading.kind in (Kind.PROFILE, Kind.PREFERENCE):
        return replace(reading, starts=found.first)
    if found.due is None:  # only its start was named, which is no deadline
        return reading if reading.kind is Kind.COMMITMENT else replace(reading, when=Dated(words, found.first))
    if found.due < today and (reading.act in (Act.RESUME, Act.BLOCK, Act.REPEAT) or reading.kind is Kind.DECISION):
        return reading  # when that happened, not a target
    first = found.first and (max(found.first, today) if found.due >= today else found.first)
    earliest = first if ranged and first and first < found.due else None
    return replace(reading, when=Dated(words, found.due, found.at, earliest))


def _parts(given: DateParts, reading: Reading, now: datetime) -> Parts:
    parts = Parts(
        **given.model_dump(include={"role", "unit", "count", "day", "month", "year"}),
        weekday=WEEKDAYS.index(given.weekday) if given.weekday else None,
        at=time.fromisoformat(given.time.zfill(5).replace("24:00", "23:59")).replace(tzinfo=None)
        if given.time
        else None,
    )
    # On a Monday, nobody postpones to "Monday", or is back on "Monday", and means today.
    today = parts.floats and parts.weekday == now.weekday() and not (parts.day or parts.at)
    return (
        replace(parts, unit="week", count=1) if today and (reading.act is Act.MOVE or parts.role == "before") else parts
    )


def _zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, OSError):
        raise ValueError("no such zone") from None
