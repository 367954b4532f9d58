"""`/today`: a short ranked plan, and the previous working day's plan set against what happened."""

from collections.abc import Iterator, Sequence
from datetime import date

from bot.core.places import user_place
from bot.reply import Button, Reply, Row, row, say
from bot.reply.catalogue import Localizer
from bot.reply.plain import plain, task_link
from bot.skills.common_buttons import promise_buttons, unshared_move
from bot.skills.day.plan import STALE, Item, plan, standing_of
from bot.skills.day.summary import summarise, tasks_of, titles
from bot.skills.day.team import last_leave
from bot.skills.promises.changes import PRESSED_AT, act_on
from bot.skills.registry import skill
from bot.skills.request import Request
from bot.skills.team.loose_ends import loose_buttons
from memory.domain.claims import Act, day_start
from memory.domain.dates.when import View
from memory.domain.episodes import Role
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.domain.words import shorten
from memory.recall.evidence import Evidence, distinct, identity
from memory.recall.recipes import PLAN, REMARKS, Query

ROWS, LINES = 7, 12


@skill("today", "more", rated=True)
async def today(request: Request) -> Reply:
    reply = await plan_reply(request, await plan(request.view, request.i18n, request.holidays))
    back = request.to.alone and await just_back(request)
    return reply.with_buttons(request.i18n.button("catch_up", "-")) if back else reply


async def plan_reply(request: Request, items: list[Item]) -> Reply:
    """At most LINES lines, with the rest one press away."""
    i18n, everything = request.i18n, request.argument == "all"
    fresh = [item for item in items if everything or item.reason not in ("stale", "chore")]
    listed = fresh if everything else fresh[:ROWS]
    previous, evidence = await _previous_plan(request), [item.evidence for item in listed]
    beside = distinct([*(t for item in listed for t in item.tasks)], without=set(map(identity, evidence)))
    beside += distinct(item.holds_up for item in listed if item.holds_up)
    rows = [row("heading", i18n("today.heading", date=i18n.day(i18n.today)))]
    if not items:
        rows.append(row("text", i18n(await _why_empty(request))))
    elif listed and not request.brief:
        query = Query(text=titles(evidence), people=(request.asker.id,), tasks=tasks_of(evidence))
        lists: dict[str, Sequence[Evidence]] = {"plan": evidence, "related": beside, "previous_plan": previous}
        if request.services.model:
            lists["said_since"] = await _said_since(request, evidence)
        rows += (await summarise(request, "today", PLAN, lists, query, why=[_why(i, i18n) for i in listed])).rows
    rows += [_row(item, request) for item in listed]
    rows += [] if everything else _folded(items, len(fresh) - len(listed), i18n)
    rows += [row("bullet", f"{i18n('today.unread')}: ", *plain(item, i18n).spans) for item in await request.unread()]
    still_open = await plan(request.view, i18n, request.holidays) if previous else []
    rows += list(_outcome(previous, still_open, i18n))[: None if everything else max(1, LINES - len(rows))]
    await note_stale_github(request)
    return Reply(tuple(rows), tuple(identity(item.evidence) for item in listed if item.reason != "chore"))


def _folded(items: list[Item], more: int, i18n: Localizer) -> Iterator[Row]:
    chores, stale = (sum(item.reason == reason for item in items) for reason in ("chore", "stale"))
    counts = {"more": more, "chores": chores}
    words = " ".join(i18n(f"today.{key}", count=count) for key, count in counts.items() if count)
    show_all = i18n.button("more", "all")
    if words:
        yield row("note", words, buttons=() if stale else (show_all,))
    if stale:
        settle = (Button("clean_up", i18n(f"today.all_{act}"), f"{act} {i18n.today}") for act in (Act.REPORT, Act.DROP))
        yield row("note", i18n("today.folded", count=stale, days=STALE.days), buttons=(*settle, show_all))


@skill("clean_up")
async def clean_up(request: Request) -> Reply:
    """Settle at once all that had been unconfirmed for long when the button was shown."""
    name, shown_on = request.argument.split()
    act = Act.DROP if name == Act.DROP else Act.REPORT
    stale = [
        item
        for item in await plan(request.view, request.i18n, request.holidays)
        if item.reason == "stale" and item.day < date.fromisoformat(shown_on) - STALE
    ]
    for item in stale:
        if isinstance(item.evidence, Fact):
            await act_on(request, item.evidence, act)
    undo = [request.i18n.button("undo", PRESSED_AT + request.episode.said_at.isoformat())] if stale else []
    return say(request.i18n("today.cleaned", count=len(stale)), *undo)


async def just_back(request: Request) -> bool:
    """Whether this is the first working day after the asker's leave."""
    today = request.i18n.today
    return await last_leave(request, today - previous_working_day(request)) is not None


def previous_working_day(request: Request) -> date:
    return View(request.asker.local(request.i18n.now), "past", request.holidays).after(-1, "business day")


async def note_stale_github(request: Request) -> None:
    """A failed snapshot must never look like nothing to do."""
    options = await request.services.people.get(request.asker.id)
    if request.services.github and options.github:
        if options.github_unproven:
            request.note("github_unproven")
        read_at = options.github_read_at
        if read_at is None:
            request.note("github_failed" if options.github_failed else "github_unread")
        elif options.github_failed:
            request.note("github_stale", time=request.i18n.moment(read_at))


def _row(item: Item, request: Request) -> Row:
    i18n, evidence = request.i18n, item.evidence
    beside = [part for task in item.tasks if task != evidence for part in (" · ", task_link(task))]
    tail = [*beside, *(f" · {words}" for words in _signals(item, i18n))]
    if isinstance(evidence, Task):
        return row("bullet", f"{_why(item, i18n)}: ", task_link(evidence), *tail)
    move = unshared_move(evidence, user_place(request.asker.id))
    buttons = promise_buttons(evidence, i18n) + ((i18n.button("share", move.id),) if move else ())
    buttons = loose_buttons(evidence, i18n) if item.reason in ("unaccepted", "unanswered") else buttons
    said = plain(evidence, i18n, named=evidence.owner != request.asker).spans
    return row("bullet", f"{_why(item, i18n)}: ", *said, *tail, buttons=buttons)


def _why(item: Item, i18n: Localizer) -> str:
    return i18n(
        f"today.{item.reason}", label=shorten(item.label, 50), date=item.reason == "milestone" and i18n.day(item.day)
    )


def _signals(item: Item, i18n: Localizer) -> Iterator[str]:
    """What else bears on the line, beside the reason for its place."""
    for task in item.tasks:
        if task.state != "open":
            yield i18n(f"task.{task.state}")
            continue
        if i18n.reader.id in task.reviewers:
            yield from [i18n("signal.review")] * (item.reason not in ("review", "holds_up"))
        elif task.is_change and (needs := standing_of(task)) not in (item.reason, "own_pull", "approved"):
            yield i18n(f"signal.{needs}")
        elif task.is_change and needs == "own_pull":
            waits = "approved" if task.decision else "unreviewed" if task.waiting_since or task.reviewers else "unasked"
            yield i18n("signal.draft" if task.draft else f"signal.{waits}")
        if task.ci == "unknown" and i18n.reader.id not in task.reviewers:
            yield i18n("signal.ci_unknown")
    if held := item.holds_up:
        due = f", {i18n('fact.target', date=i18n.dated(held.target, held.owner))}" if held.target else ""
        yield i18n("signal.holds_up", name=held.owner.name, text=shorten(held.text, 80)) + due
    if isinstance(item.evidence, Task) and (days := (i18n.today - i18n.reader.local(item.since).date()).days) > 0:
        yield i18n("signal.days" if days > 1 else "signal.day", count=days)


async def _said_since(request: Request, planned: Sequence[Evidence]) -> list[Evidence]:
    """What was said of each promise since it was made. One search for them all finds only what they share."""
    known, found = set(map(identity, planned)), list[Evidence]()
    for fact in (item for item in planned[:ROWS] if isinstance(item, Fact)):
        query = Query(text=fact.text, since=fact.first.said_at)
        found += (await request.view.recall(REMARKS, query, without=known)).evidence
    return distinct(found)


async def _why_empty(request: Request) -> str:
    options = await request.services.people.get(request.asker.id)
    if request.services.github is None:
        return "today.empty"
    if options.github is None:
        return "today.empty_unlinked"
    unsure = options.github_failed or options.github_unproven or options.github_read_at is None or request.notes
    return "today.empty_unsure" if unsure else "today.empty"


async def _previous_plan(request: Request) -> list[Evidence]:
    asker, today = request.asker, request.i18n.today
    working_day = previous_working_day(request)
    runs = await request.view.episodes(
        speakers=[asker.id],
        roles=[Role.RUN],
        since=day_start(working_day, asker.zone),
        until=day_start(today, asker.zone),
    )
    # Every plan of that day counts: the evening's no longer holds what was finished by then.
    shown = [key for run in runs if run.skill in ("today", "morning") for key in run.shown]
    found = await request.view.evidence(shown)
    own = [item for item in found if isinstance(item, Fact) and item.owner == asker]
    return [item for item in found if item in own or (isinstance(item, Task) and item.ref not in tasks_of(own))]


def _outcome(previous: list[Evidence], items: list[Item], i18n: Localizer) -> Iterator[Row]:
    """An issue that has been promised since, or reported and not yet closed, is carried over."""
    still_open = {identity(one) for item in items for one in (item.evidence, *item.tasks)}

    def is_carried(item: Evidence) -> bool:
        promise = item.commitment if isinstance(item, Fact) else None
        return not still_open.isdisjoint(
            (identity(item), *(promise.deliverables if promise and promise.report else ()))
        )

    if previous:
        closed = [item for item in previous if not is_carried(item)]
        carried = len(previous) - len(closed)
        yield row("heading", i18n("today.previous", total=len(previous), closed=len(closed), carried=carried))
        for item in closed:
            if isinstance(item, Task) and item.state == "open":
                yield row("bullet", task_link(item), f" · {i18n('today.off_your_list')}")
            else:
                yield plain(item, i18n, named=False)
