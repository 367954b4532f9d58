"""History enters the journal many episodes at a time, and waits there to be read."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from memory.domain.episodes import Episode, Role
from memory.journal.journal import Journal
from memory.journal.rows import Learning, next_change, row_of
from memory.journal.tables import episodes


async def record_history(journal: Journal, batch: Sequence[Episode], now: datetime) -> int:
    """How many were stored. What is stored already or was forgotten stays as it is, unless it has been edited since."""
    # The rows are made first, so that the write lock is held only to insert them.
    rows = {episode.id: row_of(episode, 0, now, _state(episode)) for episode in reversed(batch)}
    fresh = await journal.database.transact(_insert_new, [rows[key] for key in dict.fromkeys(e.id for e in batch)])
    edits = [episode for episode in batch if episode.revision]
    return fresh + sum([await journal.record(episode, (), now, _state(episode)) for episode in edits])


def _state(episode: Episode) -> Learning:
    return Learning.IMPORTED if episode.role is Role.STATEMENT else Learning.DONE


def _insert_new(connection: sa.Connection, rows: list[dict[str, object]]) -> int:
    known = set(connection.scalars(sa.select(episodes.c.id).where(episodes.c.id.in_([row["id"] for row in rows]))))
    if fresh := [row for row in rows if row["id"] not in known]:
        first = next_change(connection, len(fresh))
        connection.execute(episodes.insert(), [row | {"change": change} for change, row in enumerate(fresh, first)])
    return len(fresh)
