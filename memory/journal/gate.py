"""The gate: the only way to read words from the journal, and it takes a viewer."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from memory.domain.audience import Viewer
from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Episode, Role
from memory.domain.tasks import Task
from memory.journal.rows import tied_to
from memory.journal.tables import CLAIM, COPY, EPISODE, PART, TASK, claims, episodes, tasks
from memory.sql.database import Database

Ids = Collection[str] | None
"""None means no condition. An empty collection matches nothing."""

# Claims are frozen, and the same few are read by one request after another.
_claim = lru_cache(maxsize=20_000)(CLAIM.validate_json)
_IDS = sa.bindparam("ids", type_=sa.String, expanding=True)
_JOINED = sa.select(claims.c.body).where(
    (claims.c.place + "").in_(sa.bindparam("places", expanding=True)),
    claims.c.id.in_(_IDS)
    | claims.c.about.in_(_IDS)
    | claims.c.other.in_(_IDS)
    | claims.c.topic.in_(sa.bindparam("topics", expanding=True)),
)


class Gate:
    def __init__(self, database: Database, viewer: Viewer) -> None:
        self._database = database
        self.viewer = viewer

    async def episodes(
        self,
        *,
        ids: Ids = None,
        threads: Ids = None,
        places: Ids = None,
        speakers: Ids = None,
        roles: Collection[Role] | None = None,
        learning: Ids = None,
        parts_of: Ids = None,
        copies_of: Ids = None,
        since: datetime | None = None,
        until: datetime | None = None,
        newest: int | None = None,
    ) -> list[Episode]:
        """Oldest first."""
        query = self._select(
            episodes,
            since,
            until,
            id=ids,
            thread=threads,
            place=places,
            speaker=speakers,
            role=roles,
            learning=learning,
        )
        if query is None:
            return []
        for mark, sources in ((PART, parts_of), (COPY, copies_of)):
            query = query if sources is None else query.where(episodes.c.id.in_(tied_to(sources, mark)))
        bodies = await self._database.values(query.order_by(episodes.c.said_at.desc(), episodes.c.id).limit(newest))
        return [EPISODE.validate_json(body) for body in reversed(bodies)]

    async def claims(
        self,
        *,
        ids: Ids = None,
        episodes: Ids = None,
        kinds: Collection[Kind] | None = None,
        owners: Ids = None,
        speakers: Ids = None,
        counterparts: Ids = None,
        about: Ids = None,
        tasks: Ids = None,
        places: Ids = None,
        waits: bool | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        newest: int | None = None,
        oldest: int | None = None,
    ) -> list[Claim]:
        """In the order they were said, whatever their standing."""
        query = self._select(
            claims, since, until, id=ids, episode=episodes, kind=kinds, owner=owners, speaker=speakers,
            counterpart=counterparts, about=about, task=tasks, place=places, waits=None if waits is None else [waits],
        )  # fmt: skip
        if query is not None and (newest or oldest):
            order = claims.c.said_at.desc() if newest else claims.c.said_at
            query = query.order_by(order, claims.c.episode, claims.c.id).limit(newest or oldest)
        bodies = [] if query is None else await self._database.values(query)
        return sorted(map(_claim, bodies), key=lambda claim: claim.order)

    async def claims_joined_to(self, ids: Collection[str], topics: Collection[str]) -> list[Claim]:
        """Those that have or name one of these ids, or share one of these topics."""
        bodies = await self._database.values(
            _JOINED, places=list(self.viewer.places), ids=list(ids), topics=list(topics)
        )
        return list(map(_claim, bodies))

    async def tasks(self, *, refs: Ids = None, states: Ids = None) -> list[Task]:
        query = self._select(tasks, None, None, ref=refs, state=states)
        bodies = [] if query is None else await self._database.values(query.order_by(tasks.c.ref))
        return list(map(TASK.validate_json, bodies))

    def _select(
        self, table: sa.Table, since: datetime | None, until: datetime | None, **among: Collection[Any] | None
    ) -> sa.Select[str] | None:
        """None where nothing can match."""
        if any(values is not None and not values for values in among.values()):
            return None
        # `place || ''` keeps the planner off the place index, which nearly every row would pass.
        query = sa.select(table.c.body).where((table.c.place + "").in_(self.viewer.places))
        for column, values in among.items():
            if values is not None:
                query = query.where(
                    table.c[column].in_([v for v in values if "\0" not in str(v)])
                )  # PostgreSQL takes no NUL
        if since:
            query = query.where(table.c.said_at >= since)
        return query.where(table.c.said_at <= until) if until else query
