"""`/today`: a short ranked plan, and the previous working day's plan set against what happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from bot.core.places import user_place
from bot.reply import Button, Reply, Row, Span, row, say
from bot.reply.plain import plain, task_link
from bot.skills.common_buttons import offered_to, promise_buttons, unshared_move
from bot.skills.day.summary import summarise, tasks_of, titles
from bot.skills.day.team import last_leave
from bot.skills.promises.changes import PRESSED_AT, act_on
from bot.skills.registry import skill
from bot.skills.request import Request
from memory.domain.claims import Act, Kind, Trait, day_start
from memory.domain.commitments import Status
from memory.domain.dates.when import View
from memory.domain.episodes import Role
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.evidence import Evidence, distinct, identity
from memory.recall.recipes import PLAN, REMARKS, Query

ROWS, LINES = 7, 12
STALE = timedelta(days=14)
SOON = timedelta(days=2)
RANKING = (
    "due",
    "overdue",
    "requested",
    "review",
    "soon",
    "assigned",
    "own_pull",
    "later",
    "undated",
    "waiting",
    "stale",
)


@dataclass(frozen=True)
class Item:
    reason: str
    evidence: Fact | Task
    day: date


@skill("today", "more", rated=True)
async def today(request: Request) -> Reply:
    reply = await plan_reply(request, await plan(request))
    back = request.to.alone and await just_back(request)
    return reply.with_buttons(request.i18n.button("catch_up", "-")) if back else reply


async def plan_reply(request: Request, items: list[Item]) -> Reply:
    """At most LINES lines, with the rest one press away."""
    i18n, everything = request.i18n, request.argument == "all"
    stale = [] if everything else [item for item in items if item.reason == "stale"]
    fresh = items[: len(items) - len(stale)]
    listed = fresh if everything else fresh[:ROWS]
    previous, evidence = await _previous_plan(request), [item.evidence for item in listed]
    rows = [row("heading", i18n("today.heading", date=i18n.day(i18n.today)))]
    if not items:
        rows.append(row("text", i18n(await _why_empty(request))))
    elif listed and not request.brief:
        query = Query(text=titles(evidence), people=(request.asker.id,), tasks=tasks_of(evidence))
        lists: dict[str, Sequence[Evidence]] = {"plan": evidence, "previous_plan": previous}
        if request.services.model:
            lists["said_since"] = await _said_since(request, evidence)
        rows += await summarise(request, "today", PLAN, lists, query)
    rows += [_row(item, request) for item in listed]
    show_all = i18n.button("more", "all")
    if len(fresh) > len(listed):
        rows.append(row("note", i18n("today.more", count=len(fresh) - len(listed)), buttons=(show_all,)))
    if stale:
        buttons = (
            *(Button("clean_up", i18n(f"today.all_{act}"), f"{act} {i18n.today}") for act in (Act.REPORT, Act.DROP)),
            show_all,
        )
        rows.append(row("note", i18n("today.folded", count=len(stale), days=STALE.days), buttons=buttons))
    rows += [row("bullet", f"{i18n('today.unread')}: ", *plain(item, i18n).spans) for item in await request.unread()]
    still_open = {identity(item.evidence) for item in await plan(request)} if previous else set()
    rows += list(_outcome(previous, still_open, request))[: None if everything else max(1, LINES - len(rows))]
    await note_stale_github(request)
    return Reply(tuple(rows), tuple(map(identity, evidence)))


@skill("clean_up")
async def clean_up(request: Request) -> Reply:
    """Settle at once all that had been unconfirmed for long when the button was shown."""
    name, shown_on = request.argument.split()
    act = Act.DROP if name == Act.DROP else Act.REPORT
    stale = [
        item
        for item in await plan(request)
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


async def plan(request: Request) -> list[Item]:
    me, today = request.asker.id, request.i18n.today
    facts = await request.view.facts([Kind.COMMITMENT], [me])
    promises = [fact for fact in facts if fact.commitment and fact.commitment.is_open]
    items = [_promise(fact, today) for fact in promises]
    items += [Item("requested", fact, fact.valid_from.date()) for fact in await offered_to(request.view, request.i18n)]
    # A promise and its task are one row, but only a promise to review it stands in for a review request.
    reviews = set(tasks_of([fact for fact in promises if Trait.REVIEW in fact.first.traits]))
    covered = {ref for fact in promises for ref in _deliverables(fact)} | await _reported(request, facts)
    for task in await request.view.tasks(states=["open"]):
        if (reason := _reason(task, me)) and task.ref not in (reviews if reason == "review" else covered):
            items.append(Item(reason, task, task.updated_at.date()))

    def urgency(item: Item) -> tuple[int, int]:
        # What slipped yesterday can still be saved; what slipped long ago has waited and can wait.
        return RANKING.index(item.reason), item.day.toordinal() * (-1 if item.reason == "overdue" else 1)

    return sorted(items, key=urgency)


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


async def _reported(request: Request, facts: list[Fact]) -> set[str]:
    """The tasks that their owner has called finished, unless they were reopened since."""
    reports = ((fact, fact.commitment.report if fact.commitment else fact.first) for fact in facts)
    said = {ref: report.said_at for fact, report in reports if report for ref in _deliverables(fact)}
    seen = await request.view.claims(kinds=[Kind.EVENT], tasks=list(said))
    return set(said) - {c.tasks[0] for c in seen if c.act is Act.REOPENED and c.said_at > said[c.tasks[0]]}


def _deliverables(fact: Fact) -> tuple[str, ...]:
    return fact.commitment.deliverables if fact.commitment else fact.first.tasks


def _promise(fact: Fact, today: date) -> Item:
    day = fact.commitment.target.day if fact.commitment else None
    if fact.status is Status.REQUESTED:
        return Item("requested", fact, day or date.max)
    touched = max(fact.owner.local(fact.claims[-1].said_at).date(), day or date.min)
    if (day is None or fact.status is Status.WAITING) and touched < today - STALE:
        return Item("stale", fact, touched)
    if fact.status is Status.WAITING:
        reason = "waiting"
    elif fact.status is Status.UNCONFIRMED:
        reason = "stale" if day and day < today - STALE else "overdue"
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
    i18n, evidence = request.i18n, item.evidence
    reason = Span(f"{i18n(f'today.{item.reason}')}: ")
    if isinstance(evidence, Task):
        return row("bullet", reason, task_link(evidence))
    move = unshared_move(evidence, user_place(request.asker.id))
    buttons = promise_buttons(evidence, i18n) + ((i18n.button("share", move.id),) if move else ())
    return row("bullet", reason, *plain(evidence, i18n, named=evidence.owner != request.asker).spans, buttons=buttons)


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
    return [
        item
        for item in await request.view.evidence(shown)
        if isinstance(item, Task) or (isinstance(item, Fact) and item.owner == asker)
    ]


def _outcome(previous: list[Evidence], still_open: set[str], request: Request) -> Iterator[Row]:
    if previous:
        closed = [item for item in previous if identity(item) not in still_open]
        carried = len(previous) - len(closed)
        yield row(
            "heading",
            request.i18n("today.previous", total=len(previous), closed=len(closed), carried=carried),
        )
        for item in closed:
            if isinstance(item, Task) and item.state == "open":
                yield row("bullet", task_link(item), f" · {request.i18n('today.off_your_list')}")
            else:
                yield plain(item, request.i18n, named=False)
