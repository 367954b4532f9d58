"""A note for colleagues before someone's leave: what is open, and what they look after."""

from collections.abc import Sequence
from datetime import date

from bot.reply import Reply, row, say
from bot.reply.plain import plain
from bot.skills.day.plan import plan
from bot.skills.day.summary import summarise, tasks_of, titles
from bot.skills.day.team import waiting_on
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.team.loose_ends import unanswered
from bot.skills.team.readers import for_anyone, for_channel
from memory.domain.absence import days_of, leaves
from memory.domain.claims import Kind
from memory.domain.facts import Fact
from memory.domain.graph.risks import day_of
from memory.domain.tasks import Task
from memory.recall.evidence import identity
from memory.recall.recipes import LOG, Query


@skill("handover", command="hand-?over|인수 ?인계", rated=True)
async def handover(request: Request) -> Reply:
    return await handover_note(request)


async def handover_note(request: Request, days: tuple[date, date] | None = None, wishes: str = "") -> Reply:
    """For the channel in which it is asked for, or else for anyone. By default it covers their next leave."""
    i18n, me = request.i18n, request.asker
    in_channel = request.to.channel in await request.services.directory.channels()
    shared = await (for_channel(request, request.to.channel) if in_channel else for_anyone(request))
    coming = leaves(
        await request.view.facts([Kind.STATE], [me.id], history=True), i18n.today, date.max, half_days=False
    )
    days = days or min(map(days_of, coming), default=None)
    sections = await _sections(shared, days[1] if days else date.max)
    listed = [item for items in sections.values() for item in items]
    own = await _sections(request, date.max)
    if left_out := sum(map(len, own.values())) - len(listed):
        request.note("left_out", count=left_out)
    if not listed:
        return say(i18n("handover.none"))
    period = i18n.period(*days) if days else ""
    query = Query(text=titles(listed), people=(me.id,), tasks=tasks_of(listed))
    summary = await summarise(shared, "handover", LOG, sections, query, away=period, wishes=wishes)
    rows = [row("heading", i18n("handover.heading", name=me.name), f" · {period}" if days else ""), *summary.rows]
    for name, items in sections.items():
        rows += [row("heading", i18n(f"handover.{name}"))] if items else []
        rows += [plain(item, i18n, named=isinstance(item, Fact) and item.owner != me) for item in items]
    return Reply(tuple(rows), (*map(identity, listed), *summary.shown))


async def _sections(request: Request, back: date) -> dict[str, Sequence[Fact | Task]]:
    view, i18n = request.view, request.i18n
    open_ = [item.evidence for item in await plan(view, i18n) if item.reason != "chore"]
    waiting = await waiting_on(request)
    pressing = [item for item in open_ if isinstance(item, Task) or (day_of(item) or date.min) <= back]
    described = await view.facts([Kind.PROFILE, Kind.CONCEPT], [request.asker.id])
    sections: dict[str, list[Fact | Task]] = {
        "waiting_on_them": waiting,
        "open": pressing,
        "later": open_,
        "awaited": [fact for fact, _ in await unanswered(view, i18n)],
        "owned": [f for f in described if f.first.relation and f.first.relation[0] == "owns" and not f.first.unowned],
    }
    home = {identity(item): name for name, items in reversed(sections.items()) for item in items}
    return {name: [item for item in items if home[identity(item)] == name] for name, items in sections.items()}
