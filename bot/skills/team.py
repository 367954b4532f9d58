"""Team questions that have an exact answer, which code gives: what is due, who is blocked, out, or waiting on me."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from bot.reply import Reply, Row, row, say
from bot.reply.plain import plain
from bot.skills import Request
from bot.skills.answer.lookups import changed_since
from memory.domain.absence import days_of, is_blocker, leaves
from memory.domain.claims import Act, Kind, day_start
from memory.domain.dates import find_dates
from memory.domain.facts import Fact
from memory.learn.vocabulary import pattern
from memory.recall.evidence import Evidence, identity

MOST_ROWS = 30
RECENT_LEAVE = timedelta(days=14)
_MINE = pattern(r"\b(?:i|my|me)\b", r"(?:^|\s)(?:내|제|내가|제가)\s")


async def due(request: Request) -> Reply:
    period = _period(request)
    owners = [request.asker.id] if _MINE.search(request.argument) else None
    found = [
        fact for fact in await _open_promises(request, owners) if not period or period[0] <= _target(fact) <= period[1]
    ]
    title = request.voice("team.due", period=request.voice.period(*period)) if period else request.voice("team.open")
    return _listing(request, title, sorted(found, key=_target))


async def blocked(request: Request) -> Reply:
    waiting = [fact for fact in await _open_promises(request) if fact.commitment and fact.commitment.condition]
    return _listing(request, request.voice("team.blocked"), [*waiting, *await blockers(request)])


async def out(request: Request) -> Reply:
    period = _period(request) or (request.voice.today, request.voice.today)
    states = await request.view.facts([Kind.STATE], history=True)
    return _listing(request, request.voice("team.out", period=request.voice.period(*period)), leaves(states, *period))


async def waiting_on_me(request: Request) -> Reply:
    return _listing(request, request.voice("team.waiting_on_me"), await _waiting_on(request))


async def lateness(request: Request) -> Reply:
    return say(request.voice("team.no_score"))


async def catch_up(request: Request) -> Reply:
    """Only the decisions and dates that changed while someone was away, and what now waits on them."""
    voice, leave = request.voice, await last_leave(request, RECENT_LEAVE)
    dates = find_dates(request.argument, request.asker.local(voice.now), "past")
    first = dates[0].first if dates else days_of(leave)[0] if leave else voice.today - timedelta(days=7)
    since = day_start(first, request.asker.zone)

    def matters(fact: Fact) -> bool:
        if commitment := fact.commitment:
            moves = [target.set_by for target in commitment.targets[1:]] + [
                c for c in fact.claims if c.act in (Act.DROP, Act.CORRECT)
            ]
            return any(claim.said_at >= since and claim.speaker != request.asker for claim in moves)
        return fact.kind is Kind.DECISION and not fact.replaced_by and fact.claims[-1].said_at >= since

    changed = _listing(
        request,
        voice("team.changed", date=voice.day(first)),
        [fact for fact in await changed_since(request, since) if matters(fact)],
    )
    waiting = await waiting_on_me(request)
    return Reply(changed.rows + waiting.rows, changed.shown + waiting.shown)


async def last_leave(request: Request, within: timedelta) -> Fact | None:
    """The asker's latest absence that is over, if it ended this recently."""
    today, states = request.voice.today, await request.view.facts([Kind.STATE], [request.asker.id], history=True)
    over = (fact for fact in leaves(states, today - within, today) if days_of(fact)[1] < today)
    return max(over, key=days_of, default=None)


async def blockers(request: Request, owners: list[str] | None = None) -> list[Fact]:
    return [fact for fact in await request.view.facts([Kind.STATE], owners) if is_blocker(fact, request.voice.today)]


async def _open_promises(request: Request, owners: list[str] | None = None) -> list[Fact]:
    facts = await request.view.facts([Kind.COMMITMENT], owners)
    return [fact for fact in facts if fact.commitment and fact.commitment.is_open]


async def _waiting_on(request: Request) -> list[Evidence]:
    me, tasks = request.asker, await request.view.tasks(states=["open"])
    mine = {task.ref for task in tasks if me.id in task.assignees or (task.is_change and task.author == me.id)}
    named = re.compile(rf"(?<![A-Za-z]){re.escape(me.name)}(?![A-Za-z])", re.IGNORECASE)

    def waits(fact: Fact) -> bool:
        if (commitment := fact.commitment) is None:
            return bool(named.search(fact.text)) or not mine.isdisjoint(fact.first.tasks)
        held = commitment.wait if commitment.condition else None
        offered = commitment.offer is not None and commitment.offer.counterpart == me
        return offered or (
            held is not None and (bool(named.search(held.condition)) or not mine.isdisjoint(held.blockers))
        )

    others = [fact for fact in (*await _open_promises(request), *await blockers(request)) if fact.owner != me]
    return [*filter(waits, others), *(task for task in tasks if me.id in task.reviewers and not task.draft)]


def _period(request: Request) -> tuple[date, date] | None:
    voice = request.voice
    for when in find_dates(request.argument, request.asker.local(voice.now)):
        until = request.argument[: when.start].lower().endswith("by ") or request.argument[when.end :].startswith(
            "까지"
        )
        return min(voice.today, when.first) if until else when.first, when.last
    return None


def _target(fact: Fact) -> date:
    return (fact.commitment.target.day if fact.commitment else None) or date.max


def _listing(request: Request, title: str, items: Sequence[Evidence]) -> Reply:
    voice = request.voice
    rows: list[Row] = [row("heading", f"{title} ({len(items)})"), *(plain(item, voice) for item in items[:MOST_ROWS])]
    if len(items) > MOST_ROWS:
        rows.append(row("note", voice("answer.more", count=len(items) - MOST_ROWS)))
    return Reply(
        tuple(rows if items else [*rows, row("text", voice("team.none"))]), tuple(map(identity, items[:MOST_ROWS]))
    )
