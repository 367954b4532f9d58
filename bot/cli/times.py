"""A day or a time, as typed on a command line."""

from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo

from bot.core.errors import BadInputError
from memory.domain.claims import day_end
from memory.domain.dates import read_range


def read_day(flag: str, text: str | None, zone: str) -> date | None:
    if text is None:
        return None
    when = read_range(text, datetime.now(ZoneInfo(zone)))
    if when is None:
        raise BadInputError(f"{flag}: cannot read {text!r} as a day. Try 2026-03-02, yesterday or 3월 2일.")
    return when.last


def read_moment(flag: str, text: str | None, zone: str) -> datetime | None:
    """A day means its end."""
    with suppress(ValueError):
        if text and ":" in text and 1970 < (moment := datetime.fromisoformat(text.strip().upper())).year < 9000:
            return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))
    day = read_day(flag, text, zone)
    return day_end(day, zone) if day else None
