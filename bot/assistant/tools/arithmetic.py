"""Dates and sums: the model names the parts, and code does the arithmetic."""

import math
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Day, Shape
from bot.people.reminders import USUAL_HOUR
from bot.skills.request import Request
from integrations.slack.directory import ZONES
from memory.domain.dates.parts import FARTHEST, Parts, Unit, period
from memory.domain.dates.when import View
from memory.learn.dates import WEEKDAYS

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class When(Shape):
    """The parts of a time as it was said. Never compute a date: tomorrow is day 1, next Tuesday is week 1 with a
    weekday, and a weekday, a day or a time alone is the coming one."""

    unit: Unit = ""
    count: int = 0
    weekday: Weekday | None = None
    day: int = 0
    month: int = 0
    year: int = 0
    at: time | None = None
    """HH:MM, if an hour or a part of the day was named."""
    zone: str = ""
    """IANA, only if one was named."""

    def placed(self, request: Request, since: datetime | None = None) -> tuple[datetime, str]:
        """On the wall clock, with that clock's zone unless it is the asker's own."""
        if self.zone and self.zone not in ZONES:
            raise ToolError("There is no such zone.")
        now = (since or request.i18n.now).astimezone(ZoneInfo(self.zone or request.asker.zone))
        parts = Parts(
            **self.model_dump(include={"unit", "count", "day", "month", "year"}),
            weekday=WEEKDAYS.index(self.weekday) if self.weekday else None,
            at=self.at and self.at.replace(tzinfo=None),
        )
        try:
            found = period(parts, parts, View(now, "future", request.holidays))
        except (ValueError, OverflowError):
            raise ToolError("There is no such day.") from None
        if self.unit in ("minute", "hour"):
            elapsed = timedelta(minutes=self.count * (60 if self.unit == "hour" else 1))
            return (now.astimezone(UTC) + elapsed).replace(tzinfo=None), "UTC"
        if found.first is None:
            raise ToolError("That names no time.")
        wall = datetime.combine(found.first, found.at or USUAL_HOUR)
        passed = self.weekday and not (self.unit or self.day) and wall <= now.replace(tzinfo=None)
        return wall + timedelta(weeks=bool(passed)), self.zone


class Span(Shape):
    start: datetime
    end: datetime


class Sums(Shape):
    spans: Annotated[list[Span], Field(max_length=100)] = Field(default=[])
    """With no offset, on the asker's clock. Gives each length and their sum. Days count the last, and not the first."""
    numbers: Annotated[list[Annotated[float, Field(ge=-1e15, le=1e15)]], Field(max_length=1000)] = Field(default=[])
    """Gives their sum, mean and product, and for two their difference and ratio."""
    date: When | None = None
    """Gives the day that this names."""
    counted_from: Day | None = None
    """For `date`. By default, today."""


@tool("reads")
async def calculate(call: Call, asked: Sums) -> Outcome:
    """Exact arithmetic on spans of time, numbers and dates."""
    request, zone, numbers = call.request, ZoneInfo(call.request.asker.zone), asked.numbers
    found: dict[str, object] = {}

    def length(span: Span) -> dict[str, float]:
        start, end = (at.replace(tzinfo=at.tzinfo or zone) for at in (span.start, span.end))
        days, seconds = (end.date() - start.date()).days, end.timestamp() - start.timestamp()
        if seconds < 0 or days > FARTHEST:
            raise ToolError("A span runs forwards, for at most ten years.")
        passed = (start.date() + timedelta(ahead + 1) for ahead in range(days))
        working = sum(day.weekday() < 5 and day not in request.holidays for day in passed)
        return {"minutes": round(seconds / 60), "days": days, "working_days": working}

    if lengths := list(map(length, asked.spans)):
        total = {unit: sum(one[unit] for one in lengths) for unit in lengths[0]}
        hours = "{:.0f} h {:.0f} min".format(*divmod(total["minutes"], 60))
        found |= {"spans": lengths, "spans_together": total | {"as_hours": hours}}
    if numbers:
        sums = {"sum": math.fsum(numbers), "mean": math.fsum(numbers) / len(numbers), "product": math.prod(numbers)}
        if len(numbers) == 2:
            sums |= {"difference": numbers[0] - numbers[1]} | ({"ratio": numbers[0] / numbers[1]} if numbers[1] else {})
        found |= {name: f"{value:.15g}" for name, value in sums.items()}
    if asked.date:
        since = datetime.combine(asked.counted_from, time(), zone) if asked.counted_from else None
        wall, clock = asked.date.placed(request, since)
        moment = wall.replace(tzinfo=ZoneInfo(clock) if clock else zone)
        found["date"] = request.i18n.moment(moment) if clock or asked.date.at else request.i18n.day(moment)
    return Outcome(found)
