"""What is on someone's plate, ordered by what hurts most to leave. No model has a say in it."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from bot.reply.catalogue import Localizer
from bot.skills.common_buttons import offered_to
from bot.skills.day.priority import Level, priority, taught_labels
from bot.skills.team.loose_ends import unanswered
from bot.skills.team.risks import working_days_ago
from memory.domain.claims import Act, Kind, Trait
from memory.domain.commitments import Status
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.view import View

STALE = timedelta(days=14)
UNTOUCHED = timedelta(days=30)
SOON = timedelta(days=2)
MILESTONE = timedelta(days=7)
WAITS = timedelta(days=90)
RANKING = (
    "urgent", "due", "overdue", "red", "changes", "conflicts", "holds_up", "review", "ready", "approved",
    "requested", "high", "soon", "unaccepted", "unanswered", "milestone", "assigned", "to_close", "later", "undated",
    "own_pull", "waiting", "stale", "chore",
)  # fmt: skip


@dataclass(frozen=True)
class Item:
    """One line of the plan."""

    reason: str
    evidence: Fact | Task
    since: datetime
    """How long it has waited."""
    day: date = date.max
    tasks: tuple[Task, ...] = ()
    """All that the line stands for."""
    label: str = ""
    holds_up: Fact | None = None

    @property
    def order(self) -> tuple[int, int, datetime]:
        # What slipped yesterday can still be saved; what slipped long ago has waited and can wait.
        return RANKING.index(self.reason), self.day.toordinal() * (-1 if self.reason == "overdue" else 1), self.since


async def plan(view: View, i18n: Localizer, holidays: Container[date] = ()) -> list[Item]:
    me = i18n.reader.id
    facts, tasks = await view.facts([Kind.COMMITMENT], [me]), {t.ref: t for t in await view.tasks(states=["open"])}
    reported = await _reported(view, facts)
    own = {
        task.ref: Item("to_close", task, reported[task.ref], tasks=(task,))
        if task.ref in reported and not task.is_change
        else _own(task, i18n)
        for task in tasks.values()
        if (task.author == me if task.is_change else task.ref in reported) or me in task.assignees - task.reviewers
    }
    reviews = await _reviews(view, [task for task in tasks.values() if me in task.reviewers and not task.draft], me)
    promised = [ref for fact in facts if fact.commitment and fact.commitment.is_open for ref in fact.commitment.tasks]
    given_up = {task.ref: task for task in await view.tasks(refs=promised, states=["abandoned"])}
    items = [Item("requested", fact, fact.valid_from) for fact in await offered_to(view, i18n)]
    for fact in facts:
        if (promise := fact.commitment) and promise.is_open:
            # Only a promise to review it stands in for a review request.
            among = reviews if Trait.REVIEW in fact.first.traits else own
            named = [
                *(tasks[r] for r in promise.deliverables if r in tasks),
                *filter(None, map(given_up.get, promise.tasks)),
            ]
            item = replace(_promise(fact, i18n.today), tasks=tuple(named))
            items.append(_joined(item, [among.pop(ref) for ref in promise.tasks if ref in among]))
    items = [*_with_their_pulls([*items, *own.values()]), *reviews.values()]
    yesterday = working_days_ago(i18n.reader.local(i18n.now), 1, holidays).date()
    items += [
        Item("unanswered" if fact.kind is Kind.QUESTION else "unaccepted", fact, asked.said_at)
        for fact, asked in await unanswered(view, i18n)
        if i18n.reader.local(asked.said_at).date() <= yesterday and fact not in facts
    ]
    bearing = [_bearing_on(item, tasks) for item in items]
    taught = await taught_labels(view) if any(bearing) else {}
    weighed = (_weighed(item, near, taught, i18n.today) for item, near in zip(items, bearing, strict=True))
    return sorted(weighed, key=lambda item: item.order)


def _bearing_on(item: Item, open_tasks: Mapping[str, Task]) -> list[Task]:
    """A pull request is as pressing as what it closes, except on the line of one of those issues."""
    own = [task for task in item.tasks if task.state == "open"]
    closed = [open_tasks[ref] for task in own for ref in task.closes if ref in open_tasks]
    return own + (closed if all(task.is_change for task in own) else [])


def standing_of(pull: Task) -> str:
    """What an open pull request needs from its author."""
    needs = {
        "red": pull.ci == "failing",
        "changes": pull.decision == "changes_requested",
        "conflicts": pull.conflicts,
        "approved": pull.decision == "approved" and pull.ci == "unknown" and not pull.draft,
        "ready": pull.decision == "approved" and pull.ci != "pending" and not pull.draft,
    }
    return next((reason for reason, holds in needs.items() if holds), "own_pull")


def _own(task: Task, i18n: Localizer) -> Item:
    reason = standing_of(task) if task.is_change and task.author in (i18n.reader.id, None) else "assigned"
    reason = "assigned" if reason == "own_pull" and task.author is None else reason  # as a bot's is
    since = {"own_pull": task.waiting_since, "changes": task.decided_at, "ready": task.decided_at}.get(reason)
    since = since or (task.last_touched if task.is_change else task.created_at or task.updated_at)
    idle = task.draft or task.last_touched < i18n.now - UNTOUCHED
    return Item("chore" if idle else reason, task, since, tasks=(task,))


def _promise(fact: Fact, today: date) -> Item:
    day = fact.commitment.target.day if fact.commitment else None
    touched = max(fact.owner.local(fact.claims[-1].said_at).date(), day or date.min)
    if fact.status is Status.REQUESTED:
        reason = "requested"
    elif touched < today - STALE and (day is None or fact.status is Status.WAITING):
        reason, day = "stale", touched
    elif fact.status is Status.WAITING:
        reason = "waiting"
    elif day is None:
        reason = "undated"
    elif fact.status is Status.UNCONFIRMED:
        reason = "stale" if day < today - STALE else "overdue"
    else:
        reason = "due" if day <= today else "soon" if day <= today + SOON else "later"
    return Item(reason, fact, fact.valid_from, day or date.max)


def _joined(item: Item, others: Sequence[Item]) -> Item:
    """One line, for the most pressing of their reasons. To be assigned says less than any promise does."""
    pressing = (one for one in others if one.reason not in ("assigned", "to_close") or item.reason == "stale")
    first = min((item, *pressing), key=lambda one: one.order)
    tasks = dict.fromkeys(task for one in (item, *others) for task in one.tasks)
    return replace(first, evidence=item.evidence, tasks=tuple(tasks))


def _with_their_pulls(items: list[Item]) -> Iterator[Item]:
    """An issue and the pull request that closes it are one piece of work."""
    pulls = {item.evidence: item for item in items if isinstance(item.evidence, Task) and item.evidence.is_change}
    alone = dict(pulls)
    for item in [item for item in items if item not in pulls.values()]:
        closing = [pull for pull in pulls if any(task.ref in pull.closes for task in item.tasks)]
        alone = {pull: line for pull, line in alone.items() if pull not in closing}
        yield _joined(item, [pulls[pull] for pull in closing])
    yield from alone.values()


def _weighed(item: Item, tasks: Sequence[Task], taught: Mapping[str, Level], today: date) -> Item:
    level, label = priority(tasks, taught)
    due, milestone = min(((t.milestone_due, t.milestone) for t in tasks if t.milestone_due), default=(date.max, ""))
    raised = [replace(item, reason=level, label=label)] if level in ("urgent", "high") else []
    if level != "low" and today - UNTOUCHED <= due <= today + MILESTONE:
        raised.append(replace(item, reason="milestone", label=milestone, day=due))
    if (level == "low" and item.reason == "assigned") or (
        item.reason == "to_close" and item.since.date() < today - STALE
    ):
        item = replace(item, reason="chore")
    return min((item, *raised), key=lambda one: one.order)


async def _reviews(view: View, asked: list[Task], me: str) -> dict[str, Item]:
    held = await _held_up(view, asked, me) if asked else {}
    return {
        task.ref: Item(
            "holds_up" if task.ref in held else "review",
            task,
            dict(task.asked_at).get(me) or task.waiting_since or task.updated_at,
            (task.ref in held and (when := held[task.ref].target) and when.day) or date.max,
            (task,),
            holds_up=held.get(task.ref),
        )
        for task in asked
    }


async def _held_up(view: View, pulls: list[Task], me: str) -> dict[str, Fact]:
    """For each pull request, the colleague's promise that needs it soonest."""
    leads_to = {ref: pull.ref for pull in pulls for ref in (pull.ref, *pull.closes)}
    said = await view.claims(
        kinds=[Kind.COMMITMENT], since=min(pull.created_at or pull.updated_at for pull in pulls) - WAITS
    )
    facts = (await view.effect([c for c in said if leads_to.keys() & {*c.tasks, *c.blockers}])).facts
    return {
        leads_to[ref]: fact
        for fact in sorted(facts, key=lambda fact: (fact.target and fact.target.day) or date.max, reverse=True)
        if (promise := fact.commitment) and promise.is_open and not promise.request and fact.owner.id != me
        if Trait.REVIEW not in fact.first.traits
        for ref in leads_to.keys() & promise.watched
    }


async def _reported(view: View, facts: list[Fact]) -> dict[str, datetime]:
    """The tasks that their owner has called finished, unless they were reopened since."""
    said = {
        ref: report.said_at
        for fact in facts
        if (report := fact.commitment.report if fact.commitment else fact.first)
        for ref in (fact.commitment.deliverables if fact.commitment else fact.first.tasks)
    }
    seen = await view.claims(kinds=[Kind.EVENT], tasks=list(said))
    reopened = {c.tasks[0] for c in seen if c.act is Act.REOPENED and c.said_at > said[c.tasks[0]]}
    return {ref: at for ref, at in said.items() if ref not in reopened}
