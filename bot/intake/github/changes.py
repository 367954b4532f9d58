"""Finds which items have to be read again, at a cost that does not depend on how many people there are."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from bot.core.store import tracked
from bot.core.store.tracked import TrackedItem
from bot.intake.github.items import Items
from bot.intake.github.tasks import with_status
from memory.domain.tasks import Task

BACKFILL = timedelta(days=14)
OVERLAP = timedelta(minutes=5)
"""For a clock that is off, and for a change that GitHub dates before it shows."""
UNSETTLED = timedelta(seconds=2)
"""GitHub's times are whole seconds, so an item that was read this soon may have changed under the same time."""
MOST_PULLS, MOST_ISSUES, TURN = 1000, 100, timedelta(minutes=10)


async def notice_updates(items: Items, now: datetime, first: datetime) -> bool:
    """False if a repository was not read to the end: its time then stays. A new one is read from `first`."""
    team = {row.node: row for row in items.repositories.team}
    since = {node: row.read_at - OVERLAP if row.read_at else first for node, row in team.items()}
    listed, unread = await items.github.updated(since, {node for node, row in team.items() if row.read_at is None})
    due = []
    for one in listed:
        repository, row = team[one.repository], items.rows.get(one.node)
        if row is None:
            place = {"repository": repository.id, "number": one.number, "key": f"{repository.key}#{one.number}"}
            due.append(TrackedItem(id=one.node, updated_at=one.updated_at, **place))
        elif one.updated_at > row.updated_at or repository.read_at is None:
            due.append(row.changed(due=True, updated_at=one.updated_at))
    await items.put(due)
    await items.repositories.put(row.changed(read_at=now) for node, row in team.items() if node not in unread)
    return not unread


async def notice_statuses(items: Items, tasks: Mapping[str, Task], now: datetime) -> bool:
    """A finished check, a new conflict and a deletion move no time, and nothing lists what is promised elsewhere."""
    rows = [row for row in items.rows.values() if not row.due and items.ref(row) in tasks]
    known = {row.id: task for row in rows if (task := tasks[items.ref(row)]).state != "merged"}
    listed = {row.id for row in rows if items.repositories.rows[row.repository].standing == "team"}
    ours = sorted(key for key, task in known.items() if key in listed and task.state == "open")
    asked = [
        *_in_turn([key for key in ours if known[key].is_change], MOST_PULLS, now),
        *_in_turn([key for key in ours if not known[key].is_change], MOST_ISSUES, now),
        *sorted(
            key
            for key, task in known.items()
            if key not in listed and (task.state == "open" or task.ref in items.watched)
        ),
    ]
    found = await items.github.statuses(asked)
    changed = (key for key, status in found.items() if not status or with_status(known[key], status) != known[key])
    await items.put([items.rows[key].changed(due=True) for key in changed])
    return len(found) == len(asked)


async def notice_people(items: Items, now: datetime) -> None:
    """Links, opt-outs, promises and teams change whose an item is. What is closed is only ever added to a log."""
    due, past = [], []
    for row in items.rows.values():
        if row.read_at is None or row.due:
            continue
        reasons = items.reasons(row)
        if not (row.open or items.ref(row) in items.watched) and row.updated_at < now - BACKFILL:
            past.append(row)
        elif items.is_kept(row) and (
            row.read_at - row.updated_at < UNSETTLED
            or (reasons != row.reasons if row.open else not reasons <= row.reasons)
            or row.teams != {team: await items.members(team) for team in row.teams}
        ):
            due.append(row.changed(due=True))
    await items.put(due)
    if past:
        await items.services.people.database.transact(tracked.remove, [items.rows.pop(row.id) for row in past])


def _in_turn(keys: Sequence[str], most: int, now: datetime) -> Sequence[str]:
    """All of them, or the share whose turn it is."""
    shares = -(-len(keys) // most)
    return keys[int(now.timestamp() // TURN.total_seconds()) % shares :: shares] if keys else []
