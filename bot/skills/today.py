"""`/today`: a short ranked plan, and the previous working day's plan set against what happened."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from bot.places import user_place
from bot.reply import Reply, Row, Span, row
from bot.reply.plain import plain, task_link
from bot.skills import Request
from bot.skills.offers import promise_buttons, unshared_move
from bot.skills.summary import summarise, tasks_of, titles
from memory.domain.claims import Kind, day_start
from memory.domain.commitments import Status
from memory.domain.episodes import Role
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.evidence import Evidence, identity
from memory.recall.recipes import PLAN, Query

ROWS = 10
SOON = timedelta(days=2)
RANKING = ("due", "overdue", "review", "soon", "assigned", "own_pull", "later", "undated", "waiting")


@dataclass(frozen=True)
class Item:
    reason: str
    evidence: Fact | Task
    day: date


async def today(request: Request) -> Reply:
    voice, everything = request.voice, request.argument == "all"
    items = await plan(request)
    listed = items if everything else items[:ROWS]
    previous = await _previous_plan(request)
    evidence = [item.evidence for item in listed]
    rows = [row("heading", voice("today.heading", date=voice.day(voice.today)))]
    if not items:
        rows.append(row("text", voice(await _why_empty(request))))
    elif request.argument != "brief":  # opening the Home costs no model call
        query = Query(text=titles(evidence), people=(request.asker.id,), tasks=tasks_of(evidence))
        rows += await summarise(
            request, "today", PLAN, {"plan": evidence, "previous_plan": previous}, query, [voice.today]
        )
    rows += [_row(item, request) for item in listed]
    if len(items) > len(listed):
        rows.append(
            row(
                "note",
                voice("today.more", count=len(items) - len(listed)),
                buttons=(voice.button("more", "all"),),
            )
        )
    if unread := await request.unread():
        rows += [row("heading", voice("today.unread")), *(plain(item, voice) for item in unread)]
    rows += _outcome(previous, {identity(item.evidence) for item in items}, request)
    await note_stale_github(request)
    return Reply(tuple(rows), tuple(map(identity, evidence)))


async def plan(request: Request) -> list[Item]:
    me, today = request.asker.id, request.voice.today
    facts = await request.view.facts([Kind.COMMITMENT], [me])
    promises = [fact for fact in facts if fact.commitment and fact.commitment.is_open]
    items = [_promise(fact, today) for fact in promises]
    promised = set(tasks_of(promises))  # a promise and its issue are one row
    for task in await request.view.tasks(states=["open"]):
        if task.ref not in promised and (reason := _reason(task, me)):
            items.append(Item(reason, task, task.updated_at.date()))

    def urgency(item: Item) -> tuple[int, int]:
        # What slipped yesterday can still be saved; what slipped long ago has waited and can wait.
        return RANKING.index(item.reason), item.day.toordinal() * (-1 if item.reason == "overdue" else 1)

    return sorted(items, key=urgency)


async def note_stale_github(request: Request) -> None:
    """A failed snapshot must never look like nothing to do."""
    options = await request.services.people.get(request.asker.id)
    if request.services.github and options.github:
        read_at = options.github_read_at
        if read_at is None:
            request.note("github_failed" if options.github_failed else "github_unread")
        elif options.github_failed:
            request.note("github_stale", time=request.voice.moment(read_at))


def _promise(fact: Fact, today: date) -> Item:
    day = fact.commitment.target.day if fact.commitment else None
    if fact.status is Status.WAITING:
        reason = "waiting"
    elif fact.status is Status.UNCONFIRMED:
        reason = "overdue"
    elif day is None:
        reason = "undated"
    else:
        reason = "due" if day <= today else "soon" if day <= today + SOON else "later"
    return Item(reason, fact, day or fact.valid_from.date())


def _reason(task: Task, me: str) -> str | None:
    if me in task.reviewers and not task.draft:
        return "review"
    if task.is_change:
        return "own_pull" if task.author == me else None
    return "assigned" if me in task.assignees else None


def _row(item: Item, request: Request) -> Row:
    voice, evidence = request.voice, item.evidence
    reason = Span(f"{voice(f'today.{item.reason}')}: ")
    if isinstance(evidence, Task):
        return row("bullet", reason, task_link(evidence))
    move = unshared_move(evidence, user_place(request.asker.id))
    buttons = promise_buttons(evidence, voice) + ((voice.button("share", move.id),) if move else ())
    return row("bullet", reason, *plain(evidence, voice, named=False).spans, buttons=buttons)


async def _why_empty(request: Request) -> str:
    options = await request.services.people.get(request.asker.id)
    if request.services.github is None:
        return "today.empty"
    if options.github is None:
        return "today.empty_unlinked"
    unsure = options.github_failed or options.github_read_at is None or request.notes
    return "today.empty_unsure" if unsure else "today.empty"


async def _previous_plan(request: Request) -> list[Evidence]:
    asker, today = request.asker, request.voice.today
    working_day = today - timedelta(days={0: 3, 6: 2}.get(today.weekday(), 1))
    runs = await request.view.episodes(
        speakers=[asker.id],
        roles=[Role.RUN],
        since=day_start(working_day, asker.zone),
        until=day_start(today, asker.zone),
    )
    # Every plan of that day counts: the evening's no longer holds what was finished by then.
    return await request.view.evidence([key for run in runs if run.skill == "today" for key in run.shown])


def _outcome(previous: list[Evidence], still_open: set[str], request: Request) -> Iterator[Row]:
    if previous:
        closed = [item for item in previous if identity(item) not in still_open]
        carried = len(previous) - len(closed)
        yield row(
            "heading",
            request.voice("today.previous", total=len(previous), closed=len(closed), carried=carried),
        )
        for item in closed[:ROWS]:
            if isinstance(item, Task) and item.state == "open":
                yield row("bullet", task_link(item), f" · {request.voice('today.off_your_list')}")
            else:
                yield plain(item, request.voice, named=False)
