"""People's work in a period, with plan set against result. All of it is a journal query, so counts are exact."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from bot.reply.catalogue import Localizer
from bot.reply.plain import title_of
from bot.skills.day.plan import UNTOUCHED
from bot.skills.day.team import blockers
from bot.skills.reports.projects import projects_of
from memory.domain.claims import OUTCOMES, Act, Claim, Kind, Trait, day_end, day_start
from memory.domain.commitments import Commitment, Status
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.view import View

DONE = ("shipped", "reported", "reviewed")
SECTIONS = (
    *DONE, "decided", "unplanned", "unmerged", "in_progress", "slipped", "moved", "at_risk", "unconfirmed",
    "settled_later", "blocked", "dropped", "next",
)  # fmt: skip
AHEAD = timedelta(days=7)

type Share = tuple[str, str]
"""A person and a task."""


@dataclass(frozen=True)
class Work:
    section: str
    evidence: Fact | Task
    at: datetime
    owner: str
    project: str = ""
    risk: str = ""

    @property
    def title(self) -> str:
        return title_of(self.evidence)


@dataclass(frozen=True)
class _Period:
    start: datetime
    end: datetime
    now: datetime
    current: bool
    """What comes next is no part of a period long past."""

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment <= self.end

    def is_fresh(self, touched: datetime) -> bool:
        return touched >= min(self.end, self.now) - UNTOUCHED


async def work_between(view: View, i18n: Localizer, first: date, last: date, people: Collection[str]) -> list[Work]:
    """Each piece of work once: a merged PR is not also the issue that it closed, nor the promise that it kept."""
    zone = i18n.reader.zone
    period = _Period(day_start(first, zone), day_end(last, zone), i18n.now, last >= i18n.today - timedelta(days=1))
    events = await view.claims(kinds=[Kind.EVENT], owners=people, since=period.start - UNTOUCHED)
    facts = [fact for fact in await view.facts([Kind.COMMITMENT], people) if not _only_asked(fact)]
    tracked = await _tracked(view, [claim for claim in events if claim.reader == "tracker"], period, people)
    finished, unmerged = _covered(tracked, "shipped"), _covered(tracked, "in_progress")
    work = [item for fact in facts if (item := _promised(fact, period, finished, unmerged))]
    work += _untold(tracked, work)
    stated = await blockers(view, i18n.today, list(people)) if period.current else []
    work += [Work("blocked", fact, fact.valid_from, fact.owner.id) for fact in stated]
    work += [
        Work("decided", fact, fact.first.said_at, fact.owner.id)
        for fact in await view.facts([Kind.DECISION], people, history=True)
        if fact.first.said_at in period and not (fact.valid_to and fact.valid_to <= min(period.end, period.now))
    ]
    states = await view.claims(kinds=[Kind.STATE], owners=people, since=period.start - UNTOUCHED)
    unplanned = {claim.id: claim for claim in (*events, *states) if Trait.UNPLANNED in claim.traits}
    work += [
        Work("unplanned", fact, fact.valid_from, fact.owner.id)
        for fact in (await view.effect(list(unplanned.values()))).facts
        if fact.id in unplanned and fact.valid_from in period and fact.valid_to != fact.valid_from
        if not fact.first.unowned and fact not in stated
    ]
    work.sort(key=lambda item: item.at)
    projects = await projects_of(view, [item.evidence for item in work], facts) if work else []
    return [replace(item, project=project) for item, project in zip(work, projects, strict=True)]


async def _tracked(view: View, seen: list[Claim], period: _Period, people: Collection[str]) -> list[Work]:
    """What the tracker shows of each task, as it stood at the period's end."""
    tasks = {task.ref: task for task in await view.tasks(refs={claim.tasks[0] for claim in seen})}
    tasks |= {task.ref: task for task in await view.tasks(states=["open"]) if task.author in people}
    work: dict[Share, Work] = {}
    opened = {
        claim.tasks[0]: claim.said_at for claim in seen if claim.act is Act.OPENED and claim.said_at <= period.end
    }
    ended = {c.tasks[0]: c.act is not Act.REOPENED for c in seen if c.act in OUTCOMES and c.said_at <= period.end}
    for task in tasks.values():
        moments = (*(task.touched or [task.updated_at]), opened.get(task.ref))
        touched = max((moment for moment in moments if moment and moment <= period.end), default=None)
        is_open = task.state == "open" or (task.updated_at > period.end and not ended.get(task.ref))
        if (
            task.is_change
            and task.author
            and task.author in people
            and is_open
            and touched
            and period.is_fresh(touched)
        ):
            work[task.author, task.ref] = Work("in_progress", task, touched, task.author)
    for claim in seen:
        found = tasks.get(claim.tasks[0])
        if found and claim.said_at in period and (section := _section_of(claim, found)):
            work[claim.owner.id, found.ref] = Work(section, found, claim.said_at, claim.owner.id)
    return list(work.values())


def _section_of(seen: Claim, task: Task) -> str | None:
    if seen.act is Act.REVIEWED:
        return "reviewed"
    if seen.act.value != task.state:  # it was reopened
        return None
    return "shipped" if seen.act is not Act.ABANDONED else "dropped" if task.is_change else None


def _covered(tracked: list[Work], section: str) -> set[Share]:
    tasks = ((item.owner, item.evidence) for item in tracked if item.section == section)
    return {(owner, ref) for owner, task in tasks if isinstance(task, Task) for ref in (task.ref, *task.closes)}


def _untold(tracked: list[Work], promised: list[Work]) -> Iterator[Work]:
    """A promise's line stands for its open pull request, and a merge for the issue that it closed."""
    told = {share for item in promised if isinstance(item.evidence, Fact) for share in _deliverables(item.evidence)}
    merged = _covered([one for one in tracked if isinstance(one.evidence, Task) and one.evidence.is_change], "shipped")
    for item in tracked:
        issue = isinstance(item.evidence, Task) and not item.evidence.is_change
        if told.isdisjoint(_covered([item], "in_progress")) and not (issue and _covered([item], "shipped") & merged):
            yield item


def _promised(fact: Fact, period: _Period, finished: set[Share], unmerged: set[Share]) -> Work | None:
    promise, at = fact.commitment, fact.valid_from
    result = (promise.drop or promise.report or promise.confirmation) if promise else fact.first
    if promise and result is None:
        section = _planned(fact, promise, period)
    elif result and result.effective_at in period:
        at, section = result.effective_at, "shipped" if fact.status is Status.CONFIRMED else "reported"
        if promise and promise.drop:
            section = "dropped"
        elif result.act is Act.REVIEWED:  # the review has a line of its own
            section = None
        elif section == "reported" and unmerged & _deliverables(fact):
            section = "unmerged"
        elif finished & (_deliverables(fact) | _shown_by(result, fact)):
            section = "slipped" if promise and _was_postponed(promise, period) else None
        elif Trait.UNPLANNED in fact.first.traits:
            section = "unplanned"
    elif promise and result and result.effective_at > period.end:
        due = (target.when.passes(fact.owner.zone) for target in promise.targets if target.set_by.said_at <= period.end)
        missed = any(moment and moment in period for moment in due)
        section = "slipped" if _was_postponed(promise, period) else "settled_later" if missed else None
    else:
        section = None
    return Work(section, fact, at, fact.owner.id) if section else None


def _planned(fact: Fact, promise: Commitment, period: _Period) -> str | None:
    if fact.valid_from > period.end:
        return None
    if _was_postponed(promise, period):
        return "slipped"
    due, ongoing = promise.target.passes(fact.owner.zone), period.now in period
    if not period.is_fresh(max(fact.claims[-1].said_at, due or fact.valid_from)) and not (due and due in period):
        return None
    if fact.status is Status.WAITING:
        return "blocked" if period.current else None
    due = due or fact.valid_from
    if due in period or (ongoing and due <= period.end):
        if fact.status is Status.UNCONFIRMED:
            return "unconfirmed"
        return "unplanned" if Trait.UNPLANNED in fact.first.traits else "in_progress"
    return "next" if period.current and period.end < due <= period.end + AHEAD else None


def _deliverables(fact: Fact) -> set[Share]:
    return {(fact.owner.id, ref) for ref in (fact.commitment.deliverables if fact.commitment else fact.first.tasks)}


def _shown_by(report: Claim, fact: Fact) -> set[Share]:
    """As in "the export is out (#44)". A promise to deploy #44 is other work than its merge."""
    return {(fact.owner.id, ref) for ref in report.tasks if ref not in fact.first.tasks}


def _only_asked(fact: Fact) -> bool:
    """A request that was never taken up, whether or not it was declined, is no part of anyone's work."""
    taken = any(claim.speaker == fact.owner and claim.act is not Act.DROP for claim in fact.claims)
    return fact.first.act is Act.REQUEST and not taken


def _was_postponed(promise: Commitment, period: _Period) -> bool:
    return any(after.set_by.said_at in period for after in promise.postponements)
