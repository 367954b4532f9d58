"""An item, as the task that memory keeps."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from bot.core.places import repository_place
from integrations.github import Details, Status
from memory.domain.episodes import Person
from memory.domain.tasks import Task
from memory.redact import redact

WITH_ITS_LABEL = timedelta(minutes=1)
MOST_WEEKS = 26


def task_of(found: Details, people: Mapping[int, Person], members: Collection[int], known: Task | None) -> Task:
    """`members` are those of the teams that are asked for a review."""
    item, author = found.item, people.get(found.item.author.id)
    requested = found.requested if item.state == "open" else {}
    asked = {member: requested[None] for member in members if None in requested and member != item.author.id}
    asked |= {account: at for account, at in requested.items() if account is not None}
    asked_at = sorted((people[account].id, at) for account, at in asked.items() if account in people)
    task = Task(
        ref=item.ref,
        place=repository_place(item.repo),
        title=redact(item.title),
        url=item.url,
        is_change=item.is_pr,
        state=item.state,
        draft=item.draft,
        updated_at=item.updated_at,
        author=author.id if author else None,
        assignees=frozenset(people[account.id].id for account in item.assignees if account.id in people),
        reviewers=frozenset(user for user, _ in asked_at),
        opener=item.author.login,
        created_at=item.created_at,
        labels=tuple(map(redact, found.labels)),
        closes=found.closes,
        conflicts=bool(known and known.conflicts),
        decision=found.decision,
        decided_at=found.decided_at,
        asked_at=tuple(asked_at),
        waiting_since=min(requested.values(), default=None),
        touched=_touched(found, known),
    )
    return with_status(task, found.status)


def _touched(found: Details, known: Task | None) -> tuple[datetime, ...]:
    item, before = found.item, (known.touched or (known.updated_at,) if known else (found.item.created_at,))
    by_a_bot = found.bot_spoke_at and item.updated_at - found.bot_spoke_at < WITH_ITS_LABEL
    weekly = {moment.isocalendar()[:2]: moment for moment in (*before, *([] if by_a_bot else [item.updated_at]))}
    return tuple(weekly.values())[-MOST_WEEKS:]


def with_status(task: Task, status: Status) -> Task:
    conflicts = task.conflicts if status.conflicts is None else status.conflicts
    return replace(
        task,
        updated_at=status.updated_at,
        ci=status.ci,
        conflicts=conflicts and task.state == "open",
        milestone=redact(status.milestone),
        milestone_due=status.milestone_due,
    )


def holders(task: Task) -> set[str]:
    """Those for whom it is work."""
    return {*task.reviewers, *task.assignees, *filter(None, [task.author] if task.is_change else [])}
