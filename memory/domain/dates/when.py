"""A date found in a text, the pieces that it is read from, and the calendar arithmetic behind them."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import IntEnum
from typing import Literal

from dateutil.relativedelta import relativedelta

Lean = Literal["future", "past"]
Days = tuple[date, date]
# A "date" names its year or month, a "monthday" only its number, and a "day" is any other single day.
# An "offset" counts from today, a "shift" from the piece beside it, and an "edge" trims the next piece.
Kind = Literal["date", "monthday", "day", "weekday", "week", "month", "span", "offset", "shift", "edge", "clock"]
DAY = timedelta(days=1)
FRIDAY = 4
END_OF_DAY = time(23, 59)


@dataclass(frozen=True)
class When:
    """`words` is `text[start:end]`. The period runs from `first` to `last` inclusive; `at` is on `last`."""

    words: str
    start: int
    end: int
    first: date
    last: date
    at: time | None = None
    last_workday: date | None = None  # of a whole week, while it is still to come
    only_hour: bool = False  # no day was named

    @property
    def due(self) -> date:
        """The day by which something promised for this period is due."""
        return self.last_workday or self.last


@dataclass(frozen=True)
class View:
    """Where the speaker stands. Arithmetic raises ValueError or OverflowError for a day that cannot be."""

    now: datetime
    lean: Lean
    holidays: Container[date] = ()

    @property
    def today(self) -> date:
        return self.now.date()

    def on(self, day: date, lean: Lean) -> "View":
        return replace(self, now=datetime.combine(day, self.now.timetz()), lean=lean)

    def after(self, count: int, unit: str = "day") -> date:
        if unit != "business day":
            months, days = {"day": (0, 1), "week": (0, 7), "month": (1, 0), "year": (12, 0)}[unit]
            return self.today + relativedelta(months=months * count, days=days * count)
        day, left = self.today, abs(count)
        while left:
            day += DAY if count > 0 else -DAY
            left -= day.weekday() <= FRIDAY and day not in self.holidays
        return day

    def later(self, elapsed: timedelta) -> datetime:
        # Through UTC, since an hour stays an hour when the clocks change.
        return (self.now.astimezone(UTC) + elapsed).astimezone(self.now.tzinfo)

    def whole(self, unit: str, ahead: int = 0) -> Days:
        if unit in ("week", "weekend"):
            monday = self.after(7 * ahead - self.today.weekday())
            return monday + DAY * (5 if unit == "weekend" else 0), monday + DAY * 6
        first = self.after(ahead, unit) + relativedelta(month=1 if unit == "year" else None, day=1)
        return first, self.on(first, self.lean).after(1, unit) - DAY

    def last_workday(self, first: date, last: date) -> date | None:
        """Of those in a period that are still to come."""
        days = (last - DAY * back for back in range((last - max(first, self.today)).days + 1))
        return next((day for day in days if day.weekday() <= FRIDAY and day not in self.holidays), None)

    def week_ends(self, monday: date, sunday: date) -> date:
        return self.last_workday(monday, sunday) or max(monday + DAY * FRIDAY, min(self.today, sunday))

    def recent(self, count: int, unit: str) -> Days:
        return self.after(-count, unit) + DAY, self.today

    def weekday(self, weekday: int, ahead: int | None = None) -> Days:
        """`ahead` is -1, 0 or 1 for "last", "this" or "next"."""
        gap = weekday - self.today.weekday()
        if ahead == -1:
            return one(self.after(gap % 7 - 7))
        if ahead == 1 or (ahead == 0 and self.lean == "past"):
            return one(self.after(gap + 7 * ahead))
        return one(self.after(gap % 7 if self.lean == "future" else -(-gap % 7)))

    def dated(self, year: int | None, month: int | None, day: int, until: int | None = None) -> Days:
        """A day, or the days up to `until` in its month. The lean supplies a missing year or month."""
        if year and month:
            return date(year, month, day), date(year, month, until or day)
        step = 1 if self.lean == "future" else -1
        for turn in range(9):  # leap days can be eight years apart
            near = self.after(turn * step, "year" if month else "month")
            try:
                first, last = self.dated(near.year, month or near.month, day, until)
            except ValueError:
                continue
            if last >= self.today if step > 0 else first <= self.today:
                return first, last
        raise ValueError("no such day")


@dataclass(frozen=True)
class Clock:
    at: time | None = None
    loose: bool = False  # the hour came without am or pm
    half: Literal["am", "pm"] | None = None  # from "morning" or "저녁"
    zone: tzinfo | None = None
    unknown_zone: bool = False


class Need(IntEnum):
    """What words need before they count as a date."""

    NOTHING = 0
    CUE = 1  # a word such as "by" or "까지", or another piece
    COMPANY = 2  # another piece


@dataclass(frozen=True)
class Piece:
    """`days` is a function, since a neighbour may decide which Friday or which March is meant."""

    start: int
    end: int
    kind: Kind
    days: Callable[[View], Days] | None
    clock: Callable[[View], Clock] | None = None
    need: Need = Need.NOTHING


@dataclass(frozen=True)
class Rule:
    kind: Kind
    pattern: str
    days: Callable[[re.Match[str], View], Days] | None = None
    clock: Callable[[re.Match[str], View], Clock] | None = None
    need: Need = Need.NOTHING


def one(day: date) -> Days:
    return day, day


def from_now(pattern: str, elapsed: Callable[[re.Match[str]], timedelta]) -> Rule:
    """Hours or minutes ahead give both a day and a time."""
    return Rule(
        "day", pattern, lambda m, v: one(v.later(elapsed(m)).date()), lambda m, v: Clock(v.later(elapsed(m)).time())
    )


def number(digits: str | None) -> int | None:
    return int(digits) if digits else None
