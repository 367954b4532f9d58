"""The gate: the only way to read words from the journal, and it takes a viewer."""

import json
from collections.abc import Collection
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

import sqlalchemy as sa

from memory.domain.audience import Viewer
from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Episode, Role
from memory.domain.tasks import Task
from memory.journal.tables import CLAIM, COPY, EPISODE, PART, TASK, claims, episodes, tasks, ties, uses
from memory.sql.database import Database
from memory.sql.lists import elements

Ids = Collection[str] | None
"""None means no condition. An empty collection matches nothing."""

KEYS_AT_ONCE = 10_000

# Claims are frozen, and the same few are read by one request after another.
_claim = lru_cache(maxsize=20_000)(CLAIM.validate_json)
_NARROWER = {"kind": {"id", "episode", "speaker", "counterpart", "about", "task"}, "speaker": {"learning"}}
"""Beside one of these, a column's own index would read far more, and SQLite has no statistics to know it by."""
_ORDERS: dict[str, tuple[sa.ColumnElement[Any], ...]] = {
    "episodes": (episodes.c.said_at.desc(), episodes.c.id),
    "newest": (claims.c.said_at.desc(), claims.c.episode, claims.c.id),
    "oldest": (claims.c.said_at, claims.c.episode, claims.c.id),
    "tasks": (tasks.c.ref,),
    "": (),
}


def _visible(table: sa.Table) -> sa.ColumnElement[bool]:
    # `place || ''` keeps the planner off the place index, which nearly every row would pass.
    return (table.c.place + "").in_(sa.select(elements("places")))


_IDS, _HELD = sa.bindparam("ids", type_=sa.String, expanding=True), ties.alias()
_KEYS = sa.select(sa.func.aggregate_strings(sa.cast(_HELD.c.key, sa.String), " ")).where(_HELD.c.claim == claims.c.id)
_FOUND = sa.select(ties.c.claim).where(ties.c.key.in_(sa.bindparam("keys", expanding=True)))
_TIED = sa.select(claims.c.body, _KEYS.scalar_subquery()).where(
    claims.c.id.in_(_FOUND), (claims.c.id + "").not_in(sa.select(elements("known"))), _visible(claims)
)
_JOINED = sa.select(claims.c.body).where(
    _visible(claims),
    claims.c.id.in_(_IDS)
    | claims.c.about.in_(_IDS)
    | claims.c.other.in_(_IDS)
    | claims.c.topic.in_(sa.bindparam("topics", expanding=True)),
)


@cache
def _query(table: sa.Table, order: str, *given: str) -> sa.Select[str]:
    """To build a query takes longer than to run it, so there is one for each set of parameters."""
    query = sa.select(table.c.body).where(_visible(table)).order_by(*_ORDERS[order])
    for name in given:
        match name:
            case "limit":
                query = query.limit(sa.bindparam(name, type_=sa.Integer))
            case "since":
                query = query.where(table.c.said_at >= sa.bindparam(name))
            case "until":
                query = query.where(table.c.said_at <= sa.bindparam(name))
            case "parts" | "copies":
                sources = uses.c.source.in_(sa.bindparam(name, expanding=True))
                query = query.where(table.c.id.in_(sa.select(uses.c.episode).where(sources)))
            case _:
                column = table.c[name] + "" if _NARROWER.get(name, set()).intersection(given) else table.c[name]
                query = query.where(column.in_(sa.bindparam(name, expanding=True)))
    return query


class Gate:
    def __init__(self, database: Database, viewer: Viewer) -> None:
        self._database = database
        self.viewer = viewer
        self._places = json.dumps(list(viewer.places))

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
        bodies = await self._read(
            episodes, "episodes", newest, since, until, id=ids, thread=threads, place=places, speaker=speakers,
            role=roles, learning=learning, parts=parts_of and [PART + key for key in parts_of],
            copies=copies_of and [COPY + key for key in copies_of],
        )  # fmt: skip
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
        bodies = await self._read(
            claims, "newest" if newest else "oldest" if oldest else "", newest or oldest or None, since, until, id=ids,
            episode=episodes, kind=kinds, owner=owners, speaker=speakers, counterpart=counterparts, about=about,
            task=tasks, place=places, waits=None if waits is None else [waits],
        )  # fmt: skip
        return sorted(map(_claim, bodies), key=lambda claim: claim.order)

    async def claims_joined_to(self, ids: Collection[str], topics: Collection[str]) -> list[Claim]:
        """Those that have or name one of these ids, or share one of these topics."""
        bodies = await self._database.values(_JOINED, places=self._places, ids=list(ids), topics=list(topics))
        return list(map(_claim, bodies))

    async def claims_tied(self, keys: Collection[int], besides: Collection[Claim] = ()) -> list[Claim]:
        """Those that are tied to a claim with these keys, and so on from each of them."""
        found, asked, left = list[Claim](), set(keys), list(keys)
        while left:  # PostgreSQL would plan one recursive query as a scan of every tie
            some, left = [-key for key in left[:KEYS_AT_ONCE]], left[KEYS_AT_ONCE:]
            known = json.dumps([claim.id for claim in (*besides, *found)])
            rows = await self._database.rows(_TIED, places=self._places, keys=some, known=known)
            found += (_claim(body) for body, _ in rows)
            left += (new := {int(key) for _, held in rows for key in held.split()} - asked)
            asked |= new
        return sorted(found, key=lambda claim: claim.order)

    async def tasks(self, *, refs: Ids = None, states: Ids = None) -> list[Task]:
        return list(map(TASK.validate_json, await self._read(tasks, "tasks", None, None, None, ref=refs, state=states)))

    async def _read(
        self,
        table: sa.Table,
        order: str,
        limit: int | None,
        since: datetime | None,
        until: datetime | None,
        **among: Collection[Any] | None,
    ) -> list[str]:
        # PostgreSQL takes no NUL.
        lists = {name: [v for v in some if "\0" not in str(v)] for name, some in among.items() if some is not None}
        if not all(lists.values()):
            return []
        bounds = {"limit": limit, "since": since, "until": until}
        given = lists | {name: value for name, value in bounds.items() if value is not None}
        return await self._database.values(_query(table, order, *given), places=self._places, **given)
