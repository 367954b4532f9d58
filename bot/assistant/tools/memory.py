"""Reading memory. Each tool reads through the request's own view, so none can widen the audience."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from bot.assistant import shapes
from bot.assistant.registry import Call, Outcome, ToolError, tool
from bot.assistant.shapes import Day, Shape
from bot.core.places import channel_place
from bot.reply import context as snapshot
from bot.reply.json_rows import fact_row, hit_row
from bot.skills.answer.answer import changed_since, query_for
from bot.skills.day.team import blockers
from memory.domain.absence import leaves
from memory.domain.claims import Kind, day_end, day_start
from memory.domain.episodes import Role
from memory.domain.facts import Fact
from memory.recall.evidence import MessageEvidence, identity
from memory.recall.recipes import ANSWER

MOST_MESSAGES = 200


def _hits(found: Outcome) -> shapes.Hits:
    hits = [
        shapes.Hit(id=identity(item), fact=_row(item) if isinstance(item, Fact) else None, **hit_row(item))
        for item in found.evidence or ()
    ]
    return shapes.Hits(hits=hits, complete=bool(found.recall and found.recall.complete))


def _facts(found: Outcome) -> shapes.Facts:
    return shapes.Facts(facts=[_row(f) for f in found.evidence or () if isinstance(f, Fact)], total=found.total or 0)


def _context(found: Outcome) -> shapes.Context:
    return shapes.Context.model_validate(found.data)


@tool("reads", _hits)
async def search(call: Call, asked: shapes.SearchQuery) -> Outcome:
    """Search facts, messages and GitHub items, in Korean or English."""
    query = replace(query_for(call.request, asked.query), true_at=asked.true_at, known_at=asked.known_at)
    recall = await call.request.recall(replace(ANSWER, limit=asked.limit), query)
    return Outcome(evidence=[i for i in recall.evidence if not (isinstance(i, Fact) and i.withheld)], recall=recall)


@tool("reads", _facts)
async def facts(call: Call, asked: shapes.FactsQuery) -> Outcome:
    """List every fact that holds now, or as it was true and known at another time."""
    found = await call.request.view.facts(true_at=asked.true_at, known_at=asked.known_at, history=asked.history)
    return _page((fact for fact in found if asked.kind in (None, fact.kind)), asked)


@tool("reads", _facts)
async def commitments(call: Call, asked: shapes.CommitmentsQuery) -> Outcome:
    """List promises with their status and target. `unconfirmed` means that the date passed with no result."""
    request = call.request
    owners = [request.asker.id if asked.owner == "me" else asked.owner] if asked.owner else None
    found = await request.view.facts([Kind.COMMITMENT], owners, true_at=asked.true_at, known_at=asked.known_at)
    wanted = (f for f in found if f.commitment and (f.commitment.is_open or not asked.open))
    return _page((fact for fact in wanted if asked.status in (None, fact.status)), asked)


@tool("reads", _context, for_assistant=False)
async def context(call: Call, asked: shapes.ContextQuery) -> Outcome:
    """A compact snapshot of memory with sources and confidence, to put in a prompt. A topic narrows it."""
    request = call.request
    return Outcome({"text": await snapshot.context(request.view, request.asker, request.i18n.now, **dict(asked))})


class Changes(Shape):
    since: Day
    until: Day | None = None
    person: str = ""
    """Only what is theirs, by user id."""
    only: Literal["", "moved", "decisions"] = ""
    """`moved` is whatever had its date changed."""


@tool("reads")
async def timeline(call: Call, asked: Changes) -> Outcome:
    """List all that was promised, moved, done, decided or reported in a period, newest first."""
    zone = call.request.asker.zone
    since, until = day_start(asked.since, zone), day_end(asked.until or call.request.i18n.today, zone)

    def fits(fact: Fact) -> bool:
        said = [claim for claim in fact.claims if since <= claim.said_at <= until]
        if asked.only == "moved":
            targets = fact.commitment.targets if fact.commitment else ()
            return any(c.act == "move" or c in [target.set_by for target in targets[1:]] for c in said)
        return bool(said) and (asked.only != "decisions" or fact.kind is Kind.DECISION)

    changed = {fact.id: fact for fact in await changed_since(call.request, since) if not fact.withheld}
    return Outcome(evidence=[f for f in changed.values() if fits(f) and asked.person in ("", f.owner.id)])


class Talk(Shape):
    thread_of: str = ""
    """The id of a piece of evidence, for the thread in which it was said."""
    channel: str = ""
    """Or a channel's name. By default this one."""
    since: Day | None = None
    until: Day | None = None


@tool("reads")
async def read_conversation(call: Call, asked: Talk) -> Outcome:
    """Read what is remembered of a thread, or of a channel over a period, in order."""
    request, threads, places = call.request, None, None
    if asked.thread_of:
        item = call.item(asked.thread_of)
        key = item.first.episode if isinstance(item, Fact) else identity(item)
        threads = [said.thread for said in await request.view.episodes(ids=[key]) if said.thread]
    else:
        places = [channel_place(await channel_named(call, asked.channel))]
    said = await request.view.episodes(
        threads=threads,
        places=places,
        roles=[Role.STATEMENT],
        since=day_start(asked.since, request.asker.zone) if asked.since else None,
        until=day_end(asked.until, request.asker.zone) if asked.until else None,
        newest=MOST_MESSAGES + 1,
    )
    spoken = [MessageEvidence(e, e.text, (e.source,)) for e in await request.view.readable(said[-MOST_MESSAGES:])]
    return Outcome({"older_ones_left_out": True} if len(said) > MOST_MESSAGES else {}, spoken)


async def channel_named(call: Call, name: str) -> str:
    """One that this audience may not see looks like one that does not exist."""
    request, name = call.request, name.removeprefix("#").casefold()
    for channel in (await request.services.directory.channels()).values():
        named = name in (channel.name.casefold(), channel.id.casefold()) if name else channel.id == request.to.channel
        if named and channel_place(channel.id) in request.view.viewer.places:
            return channel.id
    raise ToolError("Daybook is in no channel of that name that can be used from here.")


class Days(Shape):
    first: Day
    last: Day


@tool("reads")
async def away_or_blocked(call: Call, asked: Days) -> Outcome:
    """List who is away on any of these days, and who is blocked or waiting on something now."""
    view, today = call.request.view, call.request.i18n.today
    away = leaves(await view.facts([Kind.STATE], history=True), asked.first, asked.last)
    held_up = (f for f in await view.facts([Kind.COMMITMENT]) if f.commitment and f.commitment.is_open)
    waiting = [fact for fact in held_up if fact.commitment and fact.commitment.condition]
    return Outcome(evidence=[*away, *await blockers(view, today), *waiting])


def _row(fact: Fact) -> shapes.FactRow:
    return shapes.FactRow(**fact_row(fact))


def _page(found: Iterable[Fact], asked: shapes.Paged) -> Outcome:
    shown = sorted((fact for fact in found if not fact.withheld), key=lambda fact: fact.first.order, reverse=True)
    return Outcome(evidence=shown[asked.offset :][: asked.limit], total=len(shown))
