"""Team questions that have an exact answer, which code gives: what is due, who is blocked, out, or waiting on me."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from bot.core.places import channel_place
from bot.reply import Reply, Row, row, say
from bot.reply.plain import plain, title_of
from bot.skills.answer.answer import changed_since
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.translation import translated
from memory.domain.absence import blocking, days_of, leaves
from memory.domain.claims import Act, Claim, Kind, day_end, day_start
from memory.domain.commitments import Status
from memory.domain.dates import find_dates
from memory.domain.episodes import Role
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import pattern
from memory.recall.evidence import Evidence, identity
from memory.recall.view import View

MOST_ROWS, MOST_MESSAGES = 30, 1000
RECENT_LEAVE = timedelta(days=14)
_MINE = pattern(r"\b(?:i|my|(?<!show )(?<!tell )me)\b", r"(?:^|\s)(?:내|제|내가|제가)\s")
_CHANNEL = re.compile(r"#([\w-]+?)(?:에서|에|의)?(?![\w-])")
_OVERDUE = pattern(r"overdue|past due", r"(?:마감|기한)이? ?지난(?! ?[주달])")

Section = tuple[str, Sequence[Evidence]]


@skill("due", rated=True)
async def due(request: Request) -> Reply:
    i18n, period = request.i18n, _period(request)
    owners = [request.asker.id] if _MINE.search(request.argument) else None
    found = [
        fact for fact in await _open_promises(request, owners) if not period or period[0] <= _target(fact) <= period[1]
    ]
    title = i18n("team.due", period=i18n.period(*period)) if period else i18n("team.open")
    if _OVERDUE.search(request.argument):
        title, found = i18n("worklog.unconfirmed"), [fact for fact in found if fact.status is Status.UNCONFIRMED]
    return await _listing(request, (title, sorted(found, key=_target)))


@skill("blocked", rated=True)
async def blocked(request: Request) -> Reply:
    waiting = [fact for fact in await _open_promises(request) if fact.commitment and fact.commitment.condition]
    stated = await blockers(request.view, request.i18n.today)
    return await _listing(request, (request.i18n("team.blocked"), [*waiting, *stated]))


@skill("out", rated=True)
async def out(request: Request) -> Reply:
    i18n = request.i18n
    period = _period(request) or (i18n.today, i18n.today)
    states = await request.view.facts([Kind.STATE], history=True)
    return await _listing(request, (i18n("team.out", period=i18n.period(*period)), leaves(states, *period)))


@skill("waiting_on_me", rated=True)
async def waiting_on_me(request: Request) -> Reply:
    return await _listing(request, (request.i18n("team.waiting_on_me"), await waiting_on(request)))


@skill("lateness")
async def lateness(request: Request) -> Reply:
    return say(request.i18n("team.no_score"))


@skill("catch_up", rated=True)
async def catch_up(request: Request) -> Reply:
    """Only the decisions and dates that changed while someone was away, and what now waits on them.

    Of one channel, it is all that was kept there.
    """
    i18n, leave = request.i18n, await last_leave(request, RECENT_LEAVE)
    dates = find_dates(request.argument, request.asker.local(i18n.now), "past", request.holidays)
    first = dates[0].first if dates else days_of(leave)[0] if leave else i18n.today - timedelta(days=7)
    since = day_start(first, request.asker.zone)

    def matters(fact: Fact) -> bool:
        if commitment := fact.commitment:
            moves = [target.set_by for target in commitment.targets[1:]] + [
                c for c in fact.claims if c.act in (Act.DROP, Act.CORRECT)
            ]
            return any(claim.said_at >= since and claim.speaker != request.asker for claim in moves)
        moved = fact.kind is Kind.GOAL and fact.first.act is Act.MOVE
        return (moved or fact.kind is Kind.DECISION) and not fact.replaced_by and fact.claims[-1].said_at >= since

    if named := _CHANNEL.search(request.argument):
        channels = (await request.services.directory.channels()).values()
        places = [channel_place(one.id) for one in channels if one.name.casefold() == named[1].casefold()]
        last = dates[0].last if dates and dates[0].last > first else i18n.today
        until = day_end(last, request.asker.zone)
        said = await request.view.episodes(places=places, roles=[Role.STATEMENT], since=since, until=until)
        here = sorted(await request.view.spoken(said[-MOST_MESSAGES:]), key=lambda item: not isinstance(item, Fact))
        heading = i18n("team.in_channel", channel=named[1], period=i18n.period(first, last))
        return await _listing(request, (heading, here))
    changed = await changed_since(request, since)
    return await _listing(
        request,
        (i18n("team.changed", date=i18n.day(first)), [fact for fact in changed if matters(fact)]),
        (i18n("team.waiting_on_me"), await waiting_on(request)),
    )


async def last_leave(request: Request, within: timedelta) -> Fact | None:
    """The asker's latest absence that is over, if it ended this recently."""
    today, states = request.i18n.today, await request.view.facts([Kind.STATE], [request.asker.id], history=True)
    over = (fact for fact in leaves(states, today - within, today, half_days=False) if days_of(fact)[1] < today)
    return max(over, key=days_of, default=None)


async def blockers(view: View, today: date, owners: list[str] | None = None) -> list[Fact]:
    """Without those that waited only for tasks that are finished now."""
    stated = await stated_blockers(view, today, owners)
    tasks = await view.tasks(refs={ref for fact in stated for ref in fact.first.tasks}, states=["merged", "closed"])
    finished = {task.ref for task in tasks}
    return [fact for fact in stated if not (fact.first.tasks and finished.issuperset(fact.first.tasks))]


async def stated_blockers(view: View, today: date, owners: list[str] | None = None) -> list[Fact]:
    """A blocker stands until its owner's next stand-up, which says it again or leaves it out."""
    found = blocking(await view.facts([Kind.STATE], owners), today)
    if not found:
        return []
    since = min(fact.claims[-1].said_at for fact in found)
    said = await view.episodes(speakers=[fact.owner.id for fact in found], roles=[Role.STATEMENT], since=since)
    standups = [episode for episode in said if episode.standup]
    return [f for f in found if not any(e.speaker == f.owner and e.said_at > f.claims[-1].said_at for e in standups)]


async def _open_promises(request: Request, owners: list[str] | None = None) -> list[Fact]:
    facts = await request.view.facts([Kind.COMMITMENT], owners)
    return [fact for fact in facts if fact.commitment and fact.commitment.is_open]


async def waiting_on(request: Request) -> list[Fact | Task]:
    me, tasks = request.asker, await request.view.tasks(states=["open"])
    mine = {task.ref for task in tasks if me.id in task.assignees or (task.is_change and task.author == me.id)}
    named = re.compile(rf"(?<![A-Za-z]){re.escape(me.name)}(?![A-Za-z])", re.IGNORECASE)

    def names_me(claim: Claim, words: str) -> bool:
        return claim.waits_on == me if claim.linked else bool(named.search(words))

    def waits(fact: Fact) -> bool:
        if (commitment := fact.commitment) is None:
            return fact.owner != me and (names_me(fact.first, fact.text) or not mine.isdisjoint(fact.first.tasks))
        held = commitment.wait if commitment.condition and fact.owner != me else None
        return bool(commitment.asked_of(me, request.i18n.now)) or (
            held is not None and (names_me(held, held.condition) or not mine.isdisjoint(held.blockers))
        )

    held_up = [*await _open_promises(request), *await blockers(request.view, request.i18n.today)]
    reviews = [task for task in tasks if me.id in task.reviewers and not task.draft]
    return [*filter(waits, held_up), *reviews]


def _period(request: Request) -> tuple[date, date] | None:
    i18n = request.i18n
    for when in find_dates(request.argument, request.asker.local(i18n.now), holidays=request.holidays):
        until = request.argument[: when.start].lower().endswith("by ") or request.argument[when.end :].startswith(
            "까지"
        )
        return min(i18n.today, when.first) if until else when.first, when.last
    return None


def _target(fact: Fact) -> date:
    return (fact.commitment.target.day if fact.commitment else None) or date.max


async def _listing(request: Request, *sections: Section) -> Reply:
    i18n, shown = request.i18n, [item for _, items in sections for item in items[:MOST_ROWS]]
    meanings = await translated(request, map(title_of, shown), i18n.language)
    rows: list[Row] = []
    for heading, items in sections:
        rows.append(row("heading", f"{heading} ({len(items)})"))
        for item in items[:MOST_ROWS]:
            title, *rest = plain(item, i18n).spans
            meaning = meanings.get(title_of(item))
            rows.append(row("bullet", title, f" ({meaning})" if meaning else "", *rest))
        if len(items) > MOST_ROWS:
            rows.append(row("note", i18n("answer.more", count=len(items) - MOST_ROWS)))
        if not items:
            rows.append(row("text", i18n("team.none")))
    return Reply(tuple(rows), tuple(map(identity, shown)))
