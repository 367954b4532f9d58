"""An item, as the task that memory keeps."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from bot.core.places import repository_place
from integrations.github import Details, Status
from memory.domain.episodes import Person
from memory.domain.tasks import Task
from memory.redact import redact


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
    )
    return with_status(task, found.status)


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
    return {*task.reviewers, *(filter(None, [task.author]) if task.is_change else task.assignees)}
