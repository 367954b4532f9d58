"""What is at risk, as one audience may know it, and each risk as its chain of sources."""

from collections.abc import Container, Iterator, Sequence
from datetime import date, datetime

from bot.reply import Button, Reply, Row, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import LINE, in_short, links, plain, title_of
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.absence import days_of
from memory.domain.claims import Kind
from memory.domain.dates.when import View as Calendar
from memory.domain.facts import Fact
from memory.domain.graph.risks import Dependencies, Risk, day_of
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.recall.evidence import distinct, identity
from memory.recall.view import View

STALLS_AFTER = 3
"""Working days."""
MOST_RISKS = 10
_KINDS = (Kind.COMMITMENT, Kind.GOAL, Kind.DECISION, Kind.CONCEPT, Kind.PROFILE, Kind.STATE)


async def dependencies(view: View, today: date) -> Dependencies:
    return Dependencies(await view.facts(_KINDS, history=True), await view.tasks(states=["open"]), today)


def working_days_ago(now: datetime, count: int, holidays: Container[date] = ()) -> datetime:
    """At this hour."""
    return datetime.combine(Calendar(now, "past", holidays).after(-count, "business day"), now.timetz())


def risks_in(found: Dependencies, i18n: Localizer, holidays: Container[date] = ()) -> list[Risk]:
    """What is needed soonest comes first."""
    risks = found.risks(working_days_ago(i18n.reader.local(i18n.now), STALLS_AFTER, holidays))
    return sorted(risks, key=lambda risk: (day_of(risk.work) or date.max, risk.work.first.order))


@skill("at_risk", command="risks?|at risk|위험(?: 요소)?|리스크", rated=True)
async def at_risk(request: Request) -> Reply:
    i18n = request.i18n
    return listed(risks_in(await dependencies(request.view, i18n.today), i18n, request.holidays), i18n)


async def risks_by(request: Request, day: date) -> list[Risk]:
    """To the work that is due that day."""
    found = risks_in(await dependencies(request.view, request.i18n.today), request.i18n, request.holidays)
    return [risk for risk in found if day_of(risk.work) == day]


def listed(risks: Sequence[Risk], i18n: Localizer) -> Reply:
    if not risks:
        return say(i18n("risk.none"))
    shown, more = risks[:MOST_RISKS], len(risks) - MOST_RISKS
    rows = list(dict.fromkeys(line for risk in shown for line in risk_rows(risk, i18n)))
    rows += [row("note", i18n("answer.more", count=more))] if more > 0 else []
    return Reply(tuple(rows), tuple(map(identity, distinct(item for risk in shown for item in risk.evidence))))


def risk_rows(risk: Risk, i18n: Localizer, buttons: tuple[Button, ...] = ()) -> Iterator[Row]:
    yield row("heading", i18n("risk.heading", work=shorten(risk.work.text, 120)))
    yield row("text", why_at_risk(risk, i18n))
    yield from (_step(item, i18n) for item in risk.evidence)
    if buttons:
        yield row("note", buttons=buttons)


def _step(item: Fact | Task, i18n: Localizer) -> Row:
    if isinstance(item, Task):
        return plain(item, i18n)
    owner = f" — {item.owner.name}" if item.commitment or item.kind is Kind.STATE else ""
    reasons = [i18n("fact.reason", reason=shorten(claim.reason, LINE)) for claim in item.claims if claim.reason]
    details = "".join(f" · {part}" for part in (in_short(item, i18n), *reasons[-1:]) if part)
    return row("bullet", shorten(item.text, LINE), owner, details, *links(item, i18n))


def why_at_risk(risk: Risk, i18n: Localizer) -> str:
    cause, what = risk.cause, shorten(title_of(risk.cause), 120)
    if isinstance(cause, Task):
        return i18n("risk.stalled", ref=cause.ref, date=i18n.day(cause.updated_at))
    due = i18n.dated(cause.target, cause.owner) if cause.target else ""
    if risk.leave:
        period, key = i18n.period(*days_of(risk.leave)), "own_leave" if cause is risk.work else "leave"
        return i18n(f"risk.{key}", what=what, date=due, name=cause.owner.name, period=period)
    return i18n(f"risk.{risk.kind if day_of(cause) else 'undated'}", what=what, date=due)
