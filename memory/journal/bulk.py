"""History enters the journal many episodes at a time, and waits there to be read."""

from collections.abc import Collection, Sequence
from datetime import datetime

import sqlalchemy as sa

from memory.domain.episodes import Episode
from memory.journal.journal import Journal, Learning, row_of
from memory.journal.tables import episodes, head


async def record_history(journal: Journal, batch: Sequence[Episode], now: datetime) -> int:
    """How many were stored. What is stored already or was forgotten stays as it is, unless it has been edited since."""
    fresh: dict[str, Episode] = {}
    edits = []
    async with journal.database.transaction() as connection:
        known = set(await connection.scalars(sa.select(episodes.c.id).where(episodes.c.id.in_([e.id for e in batch]))))
        for episode in batch:
            if episode.id not in known and episode.id not in fresh:
                fresh[episode.id] = episode
            elif episode.revision:
                edits.append(episode)
        if fresh:
            reserve = head.update().values(change=head.c.change + len(fresh)).returning(head.c.change)
            first = (await connection.execute(reserve)).scalar_one() - len(fresh) + 1
            rows = [
                row_of(episode, change, now, Learning.IMPORTED) for change, episode in enumerate(fresh.values(), first)
            ]
            await connection.execute(episodes.insert(), rows)
    return len(fresh) + sum([await _revise(journal, episode, now) for episode in edits])


async def unread(journal: Journal, states: Collection[Learning], since: datetime | None) -> list[str]:
    """The ids of the episodes in these states, in the order they were said."""
    query = sa.select(episodes.c.id).where(episodes.c.learning.in_(states)).order_by(episodes.c.said_at, episodes.c.id)
    return await journal.database.values(query.where(episodes.c.said_at >= since) if since else query)


async def _revise(journal: Journal, episode: Episode, now: datetime) -> bool:
    if not await journal.record(episode, (), now):
        return False
    # Left pending, the new words would cost a model call and get a reaction from a running server.
    pending = (episodes.c.id == episode.id) & (episodes.c.learning == Learning.PENDING)
    await journal.database.write(episodes.update().where(pending).values(learning=Learning.IMPORTED))
    return True
