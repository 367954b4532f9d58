"""A date that the reader has taken apart, placed on the speaker's calendar."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from memory.domain.dates.when import DAY, FRIDAY, Days, View, one

Role = Literal["on", "was", "from", "since", "until", "before", "for"]
Unit = Literal["", "minute", "hour", "day", "workday", "week", "month", "year"]
JUST_PASSED = timedelta(days=31)
"""A day of a named month this near is this year's, whichever way the words lean."""
FARTHEST = 3660
"""In days, and also the largest count."""


@dataclass(frozen=True, kw_only=True)
class Parts:
    """`count` units from now, narrowed by whatever else is given. Nothing given means that it names no day."""

    role: Role = "on"
    unit: Unit = ""
    count: int = 0
    weekday: int | None = None
    day: int = 0
    month: int = 0
    year: int = 0
    at: time | None = None

    @property
    def floats(self) -> bool:
        """Whether only the lean says which week, month or year is meant."""
        return not (self.unit or self.year)


@dataclass(frozen=True)
class Period:
    """An end is None where nothing was said of it."""

    first: date | None
    last: date | None
    due: date | None
    """The last working day of a whole week, else `last`."""
    at: time | None


def period(start: Parts | None, end: Parts | None, view: View) -> Period:
    """For one date, `start` and `end` are the same. Raises ValueError for a day that does not exist."""
    opening = _days(start, replace(view, lean="past") if start.role == "since" else view) if start else None
    if end and end.role == "for":
        opening = opening or one(view.today)
        return _lasting(opening[0], end, view)
    closing = _days(end, view) if end else None
    if end and opening and end == Parts(role=end.role, at=end.at):  # an hour of the day that it starts
        closing = opening if end.at else None
    elif start and end and opening and closing and end is not start:
        # "The 16th to the 18th" may have begun already, and "Thursday to Tuesday" ends after it starts.
        if end.floats and not end.month and (start.month or not start.floats):
            closing = _days(end, view.on(opening[0], "future"))
        elif view.lean == "past" or (start.day and end.day and start.floats):
            opening = _days(start, view.on(closing[1], "past")) if start.floats else opening
        elif end.floats and opening[0] > closing[1]:
            closing = _days(end, view.on(opening[0], "future"))
    first, last = opening[0] if opening else None, closing[1] if closing else None
    if end and closing and end.role == "before":
        last = closing[0] - DAY
    if (first and last and first > last) or any(
        day and abs((day - view.today).days) > FARTHEST for day in (first, last)
    ):
        raise ValueError("no such period")
    due = last
    if end and last and end.unit == "week" and end.weekday is None and end.role != "before":
        week = (last - DAY * back for back in range(6 - FRIDAY, 7))
        due = next(
            (day for day in week if day not in view.holidays and (view.lean == "past" or day >= view.today)), last
        )
    return Period(first, last, due, _hour(end, view) if end and last else None)


def _lasting(first: date, length: Parts, view: View) -> Period:
    if not 0 < length.count <= FARTHEST or not length.unit:
        raise ValueError("no such length")
    unit = "business day" if length.unit == "workday" else length.unit
    last = first if unit in ("minute", "hour") else view.on(first - DAY, "future").after(length.count, unit)
    return Period(first, last, last, None)


def _hour(parts: Parts, view: View) -> time | None:
    return _later(parts, view).time() if parts.unit in ("minute", "hour") else parts.at


def _later(parts: Parts, view: View) -> datetime:
    return view.later(timedelta(minutes=parts.count * (60 if parts.unit == "hour" else 1))).replace(
        second=0, microsecond=0
    )


def _days(parts: Parts, view: View) -> Days | None:
    if abs(parts.count) > FARTHEST or not (0 <= parts.day <= 31 and 0 <= parts.month <= 12 and 0 <= parts.year < 9000):
        raise ValueError("no such day")
    days = _counted(parts, view) if parts.unit and not (parts.day and parts.unit == "week") else _named(parts, view)
    if days and parts.day and parts.weekday not in (None, days[0].weekday()):
        raise ValueError("that day is another weekday")
    return days


def _counted(parts: Parts, view: View) -> Days | None:
    match parts.unit:
        case "minute" | "hour":
            return one(_later(parts, view).date())
        case "day" | "workday":
            return one(view.after(parts.count, "day" if parts.unit == "day" else "business day"))
    first, last = view.whole(parts.unit, parts.count)
    if parts.unit == "week":
        return (first, last) if parts.weekday is None else one(first + DAY * parts.weekday)
    month = first.month if parts.unit == "month" else parts.month
    return _named(replace(parts, year=first.year, month=month), view) if month else (first, last)


def _named(parts: Parts, view: View) -> Days | None:
    if parts.day:
        near = view.today + (-JUST_PASSED if view.lean == "future" else JUST_PASSED)
        return (view.on(near, view.lean) if parts.month else view).dated(
            parts.year or None, parts.month or None, parts.day
        )
    if parts.month:
        months = (parts.month - view.today.month) % 12
        ahead = months if view.lean == "future" or not months else months - 12
        return (view.on(date(parts.year, parts.month, 1), view.lean) if parts.year else view).whole(
            "month", 0 if parts.year else ahead
        )
    if parts.weekday is not None:
        return view.weekday(parts.weekday)
    if parts.year:
        return date(parts.year, 1, 1), date(parts.year, 12, 31)
    if parts.at:
        return one(
            view.after(int(view.lean == "future" and parts.at < view.now.time().replace(second=0, microsecond=0)))
        )
    return None
