"""The asker's own work: the plan, the log and their promises."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Day, Shape, Text
from bot.assistant.tools.arithmetic import When
from bot.reply import Reply
from bot.reply.markdown import to_markdown
from bot.skills.common_buttons import REQUEST
from bot.skills.promises.changes import change
from memory.domain.claims import Act, Dated
from memory.domain.facts import Fact


def as_text(found: Outcome) -> Text:
    return Text(text=to_markdown(found.rows))


async def _listed(call: Call, reply: Reply) -> Outcome:
    return Outcome(evidence=await call.request.view.evidence(reply.shown), listing=reply)


class Plan(Shape):
    pass


@tool("reads", as_text)
async def plan(call: Call, _: Plan) -> Outcome:
    """The person's own plan for today, ranked: promises, requests, reviews and issues."""
    return await _listed(call, await call.skill("today"))


class Period(Shape):
    first: Day | None = None
    """By default, this week's Monday."""
    last: Day | None = None
    """By default, today."""

    def days(self, today: date) -> tuple[date, date]:
        last = self.last or today
        return self.first or last - timedelta(last.weekday()), last


@tool("reads", as_text)
async def worklog(call: Call, asked: Period) -> Outcome:
    """The person's own work in a period, with what was planned beside what was done."""
    first, last = asked.days(call.request.i18n.today)
    return await _listed(call, await call.skill("worklog", f"{first}..{last}"))


class Change(Shape):
    promise: str
    """Its id in the evidence."""
    action: Literal["done", "move", "drop", "accept", "decline"]
    to: When | None = None


@tool("acts")
async def change_promise(call: Call, asked: Change) -> Outcome:
    """Finish, move or drop a promise of the asker's own, or answer a request made of them."""
    fact, request = call.item(asked.promise), call.request
    if not isinstance(fact, Fact) or not fact.commitment:
        raise ToolError("That is no promise.")
    if asked.action != "move":
        return Outcome(
            printed=await call.skill(asked.action, REQUEST * (asked.action in ("accept", "decline")) + fact.id)
        )
    if asked.to is None:
        raise ToolError("A move needs its new date.")
    wall, zone = asked.to.placed(request)
    due = request.asker.local(wall.replace(tzinfo=ZoneInfo(zone or request.asker.zone)))
    when = Dated(request.i18n.day(due), due.date(), due.time() if asked.to.at or zone else None)
    return Outcome(printed=await change(replace(request, argument=fact.id), Act.MOVE, when))
