"""Which repositories and items Daybook knows, by GitHub's ids, and how far each has been read. It holds no words."""

from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import batched
from typing import Literal, Self

import sqlalchemy as sa
from pydantic import BaseModel

from bot.core.store.tables import github
from memory.domain.episodes import digest
from memory.sql.database import Database

_AT_ONCE = 500


class Tracked(BaseModel, frozen=True):
    id: str

    def changed(self, **values: object) -> Self:
        return self.model_copy(update=values)

    @classmethod
    async def all(cls, database: Database) -> dict[str, Self]:
        query = sa.select(github.c.body).where(github.c.kind == KINDS[cls]).order_by(github.c.id)
        return {row.id: row for row in map(cls.model_validate_json, await database.values(query))}


class TrackedRepository(Tracked, frozen=True):
    node: str
    name: str
    key: str
    """In the ids of its episodes. It is the first name, unless another repository had that."""
    public: bool
    standing: Literal["team", "outside", "gone"] = "outside"
    read_at: datetime | None = None
    """What was updated before this has been noticed."""


class TrackedItem(Tracked, frozen=True):
    repository: str
    number: int
    key: str
    updated_at: datetime
    open: bool = True
    due: bool = True
    """It has changed, and is yet to be read."""
    read_at: datetime | None = None
    accounts: frozenset[int] = frozenset()
    """Everyone who has a part in it."""
    teams: dict[str, frozenset[int]] = {}
    """The members of each team that is asked for a review."""
    reasons: frozenset[str] = frozenset()
    """Digests of who, among those accounts, was linked when it was read, and of whether a promise named it."""
    last_event: str = ""
    last_review: str = ""

    def reason(self, about: object, why: str) -> str:
        return digest(self.id, f"{about} {why}")[:12]


KINDS: dict[type[Tracked], str] = {TrackedRepository: "repository", TrackedItem: "item"}


def put(connection: sa.Connection, rows: Collection[Tracked]) -> None:
    remove(connection, rows)
    if rows:
        bodies = [{"kind": KINDS[type(r)], "id": r.id, "body": r.model_dump_json(exclude_defaults=True)} for r in rows]
        connection.execute(github.insert(), bodies)


def forget(connection: sa.Connection, person: str) -> None:
    """Nothing ties them to an account afterwards, and only what is open keeps that account's id."""
    changed = []
    for body in connection.scalars(sa.select(github.c.body).where(github.c.kind == KINDS[TrackedItem])).all():
        row = TrackedItem.model_validate_json(body)
        if theirs := {account for account in row.accounts if row.reason(account, person) in row.reasons}:
            reasons = row.reasons - {row.reason(account, person) for account in theirs}
            changed.append(row.changed(reasons=reasons, accounts=row.accounts if row.open else row.accounts - theirs))
    put(connection, changed)


def remove(connection: sa.Connection, rows: Iterable[Tracked]) -> None:
    for some in batched(rows, _AT_ONCE):
        for kind in {type(row) for row in some}:
            ids = [row.id for row in some if type(row) is kind]
            connection.execute(github.delete().where(github.c.kind == KINDS[kind], github.c.id.in_(ids)))
