"""The journal as the reader's queue: which messages wait, and what became of the readings. It returns no words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import batched

import sqlalchemy as sa

from memory.domain.episodes import Episode, Role
from memory.domain.refusals import Reason, Refusal
from memory.journal.rows import Learning
from memory.journal.tables import episodes, refusals
from memory.sql.database import Database

_IN_STATE = episodes.c.learning == sa.bindparam("state")  # built once: each request asks these several times
_COUNT = sa.select(sa.func.count()).where(_IN_STATE)
_IN_PLACE = (
    sa.select(episodes.c.id)
    .where(_IN_STATE, episodes.c.place + "" == sa.bindparam("place"))
    .order_by(episodes.c.said_at, episodes.c.id)
    .limit(sa.bindparam("most"))
)


@dataclass(frozen=True)
class UnreadPlace:
    """The unread messages of one place."""

    place: str
    count: int
    first_heard: datetime
    last_heard: datetime


class Unread:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def places(self, state: Learning, speaker: str | None = None) -> list[UnreadPlace]:
        """The one with the oldest message first."""
        heard = episodes.c.recorded_at
        query = sa.select(episodes.c.place, sa.func.count(), sa.func.min(heard), sa.func.max(heard))
        query = query.where(episodes.c.learning == state, episodes.c.speaker == speaker if speaker else sa.true())
        query = query.group_by(episodes.c.place).order_by(sa.func.min(episodes.c.said_at), episodes.c.place)
        return [UnreadPlace(*row) for row in await self._database.rows(query)]

    async def near(
        self, asking: Episode, places: Collection[str], seen: Collection[str]
    ) -> tuple[int, datetime | None]:
        """How many other messages wait in these places or are its speaker's, and since when, among `seen` places."""
        near = episodes.c.place.in_(places) | (episodes.c.speaker == asking.speaker.id)
        query = sa.select(episodes.c.place, sa.func.count(), sa.func.min(episodes.c.said_at)).where(
            episodes.c.learning == Learning.PENDING, episodes.c.role == Role.STATEMENT, episodes.c.id != asking.id, near
        )
        rows = [row for row in await self._database.rows(query.group_by(episodes.c.place)) if row[0] in seen]
        return sum(row[1] for row in rows), min((row[2] for row in rows), default=None)

    async def in_place(self, place: str, state: Learning, most: int = 2**31 - 1) -> list[str]:
        """In the order they were said."""
        return await self._database.values(_IN_PLACE, state=state, place=place, most=most)

    async def stretches(self, states: Collection[Learning], since: datetime | None, size: int) -> list[Sequence[str]]:
        """Each holds one place's messages, and the one that begins first comes first."""
        query = sa.select(episodes.c.place, episodes.c.id).where(
            episodes.c.learning.in_(states),
            episodes.c.said_at >= since if since else sa.true(),
            (episodes.c.role == Role.STATEMENT) | (episodes.c.learning != Learning.DONE),
        )
        by_place: dict[str, list[str]] = {}
        order: dict[str, int] = {}
        for place, key in await self._database.rows(query.order_by(episodes.c.said_at, episodes.c.id)):
            by_place.setdefault(place, []).append(key)
            order[key] = len(order)
        return sorted((part for ids in by_place.values() for part in batched(ids, size)), key=lambda p: order[p[0]])

    async def count(self, state: Learning) -> int:
        return int((await self._database.values(_COUNT, state=state))[0])

    async def mark(self, episode_ids: Collection[str], old: Collection[Learning], new: Learning) -> None:
        for ids in batched(episode_ids, 5000):
            chosen = episodes.c.id.in_(ids) & episodes.c.learning.in_(old)
            await self._database.write(episodes.update().where(chosen).values(learning=new))

    async def refusals(self, episode_ids: Collection[str]) -> list[Refusal]:
        query = sa.select(*refusals.c["episode", "reason", "part", "kind", "act"]).order_by(refusals.c.id)
        rows = await self._database.rows(query.where(refusals.c.episode.in_(episode_ids)))
        return [Refusal(episode, Reason(reason), *rest) for episode, reason, *rest in rows]

    async def refusal_counts(self, since: datetime) -> dict[str, dict[str, int]]:
        """By reason, for whole `readings`, for `claims` and for `fields`."""
        keys = refusals.c["part", "reason"]
        query = sa.select(*keys, sa.func.count()).where(refusals.c.at >= since).group_by(*keys).order_by(*keys)
        counts: dict[str, dict[str, int]] = {"readings": {}, "claims": {}, "fields": {}}
        groups = {"stretch": "readings", "message": "readings", "claim": "claims", "sentence": "claims"}
        for part, reason, count in await self._database.rows(query):
            group = counts[groups.get(part, "fields")]
            group[reason] = group.get(reason, 0) + count
        return counts
