"""When a round asks and posts. A stand-up belongs to the digest of its own date, whichever of the two comes first."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.core.store.options import PersonOptions, Round
from memory.domain.dates.when import FRIDAY
from memory.domain.episodes import Person
from memory.learn.people import public_holidays

ASKS_FOR = timedelta(hours=8)
"""After an outage, a draft that is later than this is not sent."""
OPEN_FOR = timedelta(days=4)
"""So Friday's digest can still be added to after a long weekend."""


def _at(day: date, hour: time, zone: str) -> datetime:
    """An hour that a clock change repeats counts the first time, and one that it skips comes an hour later."""
    return datetime.combine(day, hour, ZoneInfo(zone)).astimezone(UTC)


def posts_at(round: Round, day: date) -> datetime:
    return _at(day, round.post, round.zone)


def today_of(round: Round, now: datetime) -> date:
    return now.astimezone(ZoneInfo(round.zone)).date()


def is_open(round: Round, day: date, now: datetime) -> bool:
    return today_of(round, now) - day <= OPEN_FOR


def takes_part(round: Round, day: date, person: Person, options: PersonOptions) -> bool:
    """Their leave aside, which not everyone may know of."""
    begun = _at(day, round.ask, person.zone) >= round.since.replace(second=0, microsecond=0)
    wanted = begun and day.weekday() <= FRIDAY and round.id not in options.rounds_left
    return wanted and day not in public_holidays(options.country)


def is_time_to_ask(round: Round, person: Person, now: datetime) -> bool:
    return timedelta() <= now - _at(person.local(now).date(), round.ask, person.zone) <= ASKS_FOR
