"""A person's work in a period, with plan set against result. All of it is a journal query, so counts are exact."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from bot.reply import Row, Span, row
from bot.reply.catalogue import Localizer
from bot.reply.plain import plain, task_link
from bot.skills.day.team import blockers, title_of
from memory.domain.claims import Act, Kind, day_end, day_start
from memory.domain.commitments import Commitment, Status
from memory.domain.facts import Fact
from memory.domain.tasks import Task
from memory.recall.view import View

DONE = ("merged", "closed", "confirmed", "reported", "reviewed", "opened")
PLANNED = ("in_progress", "unconfirmed", "moved", "settled_later", "dropped", "next", "blocked")
AHEAD = timedelta(days=7)


@dataclass(frozen=True)
class Work:
    section: str
    evidence: Fact | Task
    at: datetime

    @property
    def title(self) -> str:
        return title_of(self.evidence)


async def work_between(view: View, i18n: Localizer, first: date, last: date) -> list[Work]:
    """Each piece of work once: a merged PR is not also an opened one, nor the promise that it kept."""
    me, start, end = [i18n.reader.id], day_start(first, i18n.reader.zone), day_end(last, i18n.reader.zone)
    seen = [
        c for c in await view.claims(kinds=[Kind.EVENT], owners=me, since=start, until=end) if c.reader == "tracker"
    ]
    tasks = {task.ref: task for task in await view.tasks(refs={claim.tasks[0] for claim in seen})}
    by_task: dict[str, Work] = {}
    for claim in seen:
        task = tasks.get(claim.tasks[0])
        if task is None or claim.act not in DONE:
            continue
        undone = claim.act is Act.CLOSED and task.state != "closed"
        if not undone and (task.is_change or claim.act is not Act.OPENED):
            by_task[task.ref] = Work(claim.act, task, claim.said_at)
    finished = {ref for ref, item in by_task.items() if item.section in (Act.MERGED, Act.CLOSED)}
    work = list(by_task.values())
    current = last >= i18n.today - timedelta(days=1)  # what comes next is no part of a period long past
    ongoing = first <= i18n.today <= last  # and only then is all that is still open carried into it
    work += [Work("blocked", fact, fact.valid_from) for fact in await blockers(view, i18n.today, me) if current]
    facts = [fact for fact in await view.facts([Kind.COMMITMENT], me) if not _only_asked(fact)]
    promised = {ref for f in facts if f.commitment and f.commitment.is_open for ref in f.commitment.deliverables}
    for task in await view.tasks(states=["open"]) if ongoing else ():
        if task.is_change and task.author in me and task.ref not in {*by_task, *promised}:
            work.append(Work("in_progress", task, task.updated_at))
    for fact in facts:
        commitment = fact.commitment
        if commitment and _was_left_open(commitment, start, end):
            work.append(Work("settled_later", fact, fact.valid_from))
        elif commitment and _settled_after(commitment, end) and _was_moved(commitment, start, end):
            work.append(Work("moved", fact, fact.valid_from))
        elif commitment and (commitment.is_open or commitment.drop):
            if section := _planned(fact, commitment, start, end, current, ongoing):
                work.append(Work(section, fact, fact.valid_from))
        else:
            result = commitment.report or commitment.confirmation if commitment else fact.first
            if (
                result
                and start <= result.effective_at <= end
                and finished.isdisjoint(commitment.deliverables if commitment else result.tasks)
            ):
                work.append(
                    Work("confirmed" if fact.status is Status.CONFIRMED else "reported", fact, result.effective_at)
                )
    return sorted(work, key=lambda item: item.at)


def work_rows(
    work: list[Work], i18n: Localizer, first: date, last: date, translations: Mapping[str, str] = {}
) -> Iterator[Row]:
    done = sum(item.section in DONE for item in work)
    yield row("heading", i18n("worklog.heading", name=i18n.reader.name, period=i18n.period(first, last), count=done))
    if not work:
        yield row("text", i18n("worklog.empty"))
    sections = defaultdict(list)
    for item in work:
        if isinstance(item.evidence, Task):
            title, rest = task_link(item.evidence), [Span(f" · {i18n.day(item.at)}")]
        else:
            title, *rest = plain(item.evidence, i18n, named=False).spans
        beside = f" ({translations[item.title]})" if item.title in translations else ""
        sections[item.section].append(row("bullet", title, beside, *rest))
    for name in filter(sections.__contains__, DONE + PLANNED):
        yield row("heading", f"{i18n(f'worklog.{name}')} ({len(sections[name])})")
        yield from sections[name]


def _only_asked(fact: Fact) -> bool:
    """A request that was never taken up, whether or not it was declined, is no part of anyone's work."""
    taken = any(claim.speaker == fact.owner and claim.act is not Act.DROP for claim in fact.claims)
    return fact.first.act is Act.REQUEST and not taken


def _was_left_open(commitment: Commitment, start: datetime, end: datetime) -> bool:
    """Due in the period, and settled only after it."""
    due = (target.when.passes(commitment.owner.zone) for target in commitment.targets if target.set_by.said_at <= end)
    return _settled_after(commitment, end) and any(at and start <= at <= end for at in due)


def _settled_after(commitment: Commitment, end: datetime) -> bool:
    result = commitment.drop or commitment.report or commitment.confirmation
    return result is not None and result.effective_at > end


def _was_moved(commitment: Commitment, start: datetime, end: datetime) -> bool:
    return any(start <= target.set_by.said_at <= end for target in commitment.targets[1:])


def _planned(
    fact: Fact, commitment: Commitment, start: datetime, end: datetime, current: bool, ongoing: bool
) -> str | None:
    if commitment.drop:
        return "dropped" if start <= commitment.drop.said_at <= end else None
    if fact.valid_from > end:
        return None
    if fact.status is Status.WAITING:
        return "blocked" if current else None
    if _was_moved(commitment, start, end):
        return "moved"
    due = commitment.target.passes(fact.owner.zone) or fact.valid_from
    if due <= end and (ongoing or start <= due):
        return "unconfirmed" if fact.status is Status.UNCONFIRMED else "in_progress"
    return "next" if current and end < due <= end + AHEAD else None
