"""The one DM a day that comes unasked: a blocker has cleared, or something that its reader relies on is at risk."""

from dataclasses import dataclass
from datetime import timedelta

from bot.reply import Button, Reply, Row, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import plain, task_link
from bot.skills.day.plan import standing_of
from bot.skills.day.team import stated_blockers
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.team.risks import dependencies, risk_rows, risks_in
from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import digest
from memory.domain.facts import Fact
from memory.domain.graph.risks import Risk, name_of
from memory.domain.tasks import Task
from memory.recall.evidence import identity
from memory.recall.view import View

FRESH = timedelta(days=4)
"""News of a blocker may have to wait over a weekend."""
ENDINGS = (Act.MERGED, Act.CLOSED, Act.ABANDONED)


@dataclass(frozen=True)
class News:
    key: str
    rows: tuple[Row, ...]
    shown: tuple[str, ...]
    cleared: Claim | None = None


async def cleared_blockers(view: View, i18n: Localizer) -> list[News]:
    me = [i18n.reader.id]
    promises = (f for f in await view.facts([Kind.COMMITMENT], me) if f.commitment and f.commitment.is_open)
    waits = [(fact, fact.commitment.wait) for fact in promises if fact.commitment and fact.commitment.wait]
    waiting = [(ref, fact, wait) for fact, wait in waits for ref in wait.blockers]
    waiting += [(ref, f, f.first) for f in await stated_blockers(view, i18n.today, me) for ref in f.first.tasks]
    refs, news = {ref for ref, _, _ in waiting}, []
    seen = await view.claims(kinds=[Kind.EVENT], tasks=refs, since=i18n.now - FRESH)
    ended = {claim.tasks[0]: claim for claim in seen if claim.act in ENDINGS}
    for task in await view.tasks(refs=ended, states=ENDINGS):
        if waited := [fact for ref, fact, wait in waiting if ref == task.ref and wait.said_at <= ended[ref].said_at]:
            sequel = i18n("team.abandoned" if task.state == "abandoned" else "team.unblocked")
            line = row("text", task_link(task), f" · {i18n(f'task.{task.state}')}. {sequel}")
            rows = (line, *(plain(fact, i18n, named=False) for fact in waited))
            # One that was given up may be reopened and merged, which is news again.
            news.append(News(digest(task.ref, task.state), rows, tuple(map(identity, waited)), ended[task.ref]))
    return news


async def warnings(request: Request) -> list[News]:
    """A date that has passed is in its owner's plan, and is no reason to write to others."""
    i18n, options = request.i18n, await request.services.people.get(request.asker.id)
    found = await dependencies(request.view, i18n.today)
    return [
        News(risk.key, tuple(risk_rows(risk, i18n, _buttons(risk, i18n))), tuple(map(identity, risk.evidence)))
        for risk in (risks_in(found, i18n, request.holidays) if options.warnings else ())
        if risk.kind != "unconfirmed" and request.asker.id in found.people_behind(risk.work)
        if name_of(risk.work) not in options.muted_work
    ]


@skill("heads_up", "unblocked")
async def heads_up(request: Request) -> Reply:
    """Its argument is the keys of the news that is due."""
    every = [*await cleared_blockers(request.view, request.i18n), *await warnings(request)]
    news = [one for one in every if one.key in request.argument.split()]
    rows = dict.fromkeys(line for one in news for line in one.rows)
    return Reply(tuple(rows), tuple(key for one in news for key in one.shown))


@skill("mute")
async def mute(request: Request) -> Reply:
    work = request.argument
    await request.services.people.update(request.asker.id, lambda old: {"muted_work": old.muted_work | {work}})
    return say(request.i18n("risk.muted"), request.i18n.button("undo", f"mute:{work}"))


@skill("undo mute")
async def unmute(request: Request) -> Reply:
    work = request.argument.removeprefix("mute:")
    await request.services.people.update(request.asker.id, lambda old: {"muted_work": old.muted_work - {work}})
    return say(request.i18n("risk.on"))


@skill("warnings", command="warnings?|경고", arguments="on|off|켜기|끄기")
async def switch(request: Request) -> Reply:
    if (wanted := {"on": True, "켜기": True, "off": False, "끄기": False}.get(request.argument.lower())) is None:
        return say(request.i18n("risk.usage"))
    await request.services.people.set(request.asker.id, warnings=wanted)
    return say(request.i18n("risk.on" if wanted else "risk.off"))


def whom_to_ask(cause: Fact | Task, me: str) -> str | None:
    """Of a pull request, the first who is asked to review it, unless it waits for its author."""
    if isinstance(cause, Fact):
        return cause.owner.id if cause.owner.id != me and not cause.owner.id.startswith("name:") else None
    reviewer, author = min(cause.reviewers - {me}, default=None), cause.author if cause.author != me else None
    return reviewer or author if standing_of(cause) == "own_pull" and me not in cause.reviewers else author


def _buttons(risk: Risk, i18n: Localizer) -> tuple[Button, ...]:
    own = risk.work.commitment and risk.work.owner == i18n.reader
    buttons = [i18n.button("move", risk.work.id)] if own else []
    buttons += [i18n.button("ask", identity(risk.cause))] if whom_to_ask(risk.cause, i18n.reader.id) else []
    return (*buttons, i18n.button("mute", name_of(risk.work)))
