"""The outbox: each request is owed one reply, which is recorded before it is posted."""

import uuid
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Protocol

import sqlalchemy as sa
from pydantic import TypeAdapter

from bot.core.logs import report
from bot.core.places import Destination
from bot.core.store.tables import outbox
from bot.reply import Reply, Row, Step
from memory.domain.episodes import Episode
from memory.ports import Clock
from memory.redact import redact
from memory.sql.database import Database, atomic

STALE = timedelta(minutes=30)
"""A reply that comes later than this is of no use, and is not sent."""
IN_FLIGHT = timedelta(seconds=20)
SETTLED = {"settled": True, "destination": None, "reply": None, "poster": None, "posting_at": None}
DESTINATION, REPLY = TypeAdapter(Destination), TypeAdapter(Reply)


@dataclass(frozen=True)
class Board:
    """A message that is kept up to date. If it is too long, its entries go into its thread, and `more` says so."""

    head: Sequence[Row]
    entries: Sequence[Sequence[Row]]
    more: Row


@dataclass(frozen=True)
class Page:
    """One message of a board."""

    id: str
    url: str
    holds: str = ""
    """A digest of what it shows. Empty if it has yet to be brought up to date."""


class Surface(Protocol):
    """Where replies appear: Slack, or a terminal."""

    async def working(self, to: Destination, busy: bool) -> None:
        """Show, or stop showing, that work has begun. It never fails."""

    async def begin_session(self, to: Destination) -> bool:
        """Whether the reply can be shown as it is made. It never fails."""

    async def stream(self, to: Destination, rows: Sequence[Row], step: Step | None) -> str | None:
        """Adds to the message `to.stream`, or begins one. Returns its id, or None if it could not."""

    async def mark_kept(self, episode: Episode) -> None:
        """Show that something was learned from a message that was only overheard. It never fails."""

    async def open_window(self, to: Destination, text: str) -> str | None:
        """For a form that is yet to be made. None if it is too late for that."""

    async def post(self, key: str, to: Destination, reply: Reply, *, again: bool) -> None:
        """With `again`, an earlier try may have got through: look for it first."""

    async def show(self, key: str, to: Destination, board: Board, pages: Sequence[Page]) -> list[Page]:
        """Posts it, or changes the `pages` that it has. Safe to repeat: it looks for any others since `to.due_at`."""


@dataclass(frozen=True)
class PendingReply:
    id: str
    owed_at: datetime
    to: Destination
    reply: Reply | None

    @property
    def sender(self) -> str | None:
        """Who had it sent to others, and has to be told if it never arrives."""
        kind, _, rest = self.id.partition("-")
        return {"from": rest.rpartition("-")[0], "report": self.to.user}.get(kind)


def key_from(sender: str, key: str) -> str:
    return f"from-{sender}-{key}"


class Outbox:
    def __init__(self, database: Database, surface: Surface, clock: Clock) -> None:
        self.database, self.surface, self._clock = database, surface, clock
        self._name = uuid.uuid4().hex

    def turn(self, key: str) -> AbstractAsyncContextManager[bool]:
        """Yields False while another task or replica is working on this reply."""
        return self.database.locks.hold("reply", key, wait=False)

    def add_pending_in(self, connection: sa.Connection, key: str, to: Destination, reply: Reply | None = None) -> bool:
        """False if this reply is owed or was sent already."""
        if connection.scalar(sa.select(outbox.c.id).where(outbox.c.id == key)):
            return False
        row = {
            "id": key,
            "owed_at": self._clock(),
            "settled": False,
            "destination": DESTINATION.dump_json(to).decode(),
            "reply": reply and REPLY.dump_json(reply).decode(),
            "poster": self._name,
            "posting_at": self._clock(),
        }
        connection.execute(outbox.insert(), row)
        return True

    add_pending = atomic(add_pending_in)

    async def pending(self, key: str | None = None) -> list[PendingReply]:
        query = outbox.select().where(outbox.c.id == key if key else sa.true(), outbox.c.settled == sa.false())
        return [
            PendingReply(
                row.id,
                row.owed_at,
                DESTINATION.validate_json(row.destination),
                row.reply and REPLY.validate_json(row.reply),
            )
            for row in await self.database.rows(query.order_by(outbox.c.owed_at))
        ]

    async def known(self, keys: Sequence[str]) -> set[str]:
        """Those that are owed or were sent."""
        return set(await self.database.values(sa.select(outbox.c.id).where(outbox.c.id.in_(keys))))

    async def hold(self, key: str, reply: Reply) -> Reply | None:
        """Record the reply before it is posted. None if another replica has, while this one had lost its lock."""
        reply = replace(reply, rows=masked(reply.rows))
        return (
            reply if await self._lease(key, outbox.c.reply.is_(None), reply=REPLY.dump_json(reply).decode()) else None
        )

    async def redirect(self, key: str, to: Destination) -> None:
        update = outbox.update().where(outbox.c.id == key, outbox.c.settled == sa.false())
        await self.database.write(update.values(destination=DESTINATION.dump_json(to).decode()))

    async def resume(self, key: str) -> bool:
        """Whether a held reply may be posted. Another process's post may still be on its way, even if it has died."""
        return await self._lease(
            key, (outbox.c.poster == self._name) | (outbox.c.posting_at < self._clock() - IN_FLIGHT)
        )

    async def send(self, key: str, to: Destination, reply: Reply) -> None:
        """A message that answers no request, once for each key. If the post fails, it stays owed."""
        async with self.turn(key) as ours:
            if ours and await self.add_pending(key, to, reply := replace(reply, rows=masked(reply.rows))):
                try:
                    await self.surface.post(key, to, reply, again=False)
                    await self.settle(key)
                except Exception as error:
                    report(error, message=key)

    async def settle(self, key: str) -> None:
        """Only the id stays, so that the outbox holds nothing that would have to be forgotten."""
        await self.database.write(outbox.update().where(outbox.c.id == key).values(SETTLED))

    async def _lease(self, key: str, free: sa.ColumnElement[bool], **values: str) -> bool:
        update = outbox.update().where(outbox.c.id == key, outbox.c.settled == sa.false(), free)
        return bool(await self.database.write(update.values(poster=self._name, posting_at=self._clock(), **values)))


def masked(rows: Sequence[Row]) -> tuple[Row, ...]:
    """A secret can come from GitHub or the model."""
    return tuple(replace(line, spans=tuple(replace(s, text=redact(s.text)) for s in line.spans)) for line in rows)
