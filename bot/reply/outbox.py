"""The outbox: each request is owed one reply, which is recorded before it is posted."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

import sqlalchemy as sa
from pydantic import TypeAdapter

from bot.logs import report
from bot.places import Destination
from bot.reply import Reply
from bot.store import outbox
from memory.domain.episodes import Episode
from memory.journal.database import Database, atomic
from memory.learn.redact import redact
from memory.ports import Clock

DESTINATION, REPLY = TypeAdapter(Destination), TypeAdapter(Reply)


class Surface(Protocol):
    """Where replies appear: Slack, or a terminal."""

    async def working(self, to: Destination, busy: bool) -> None:
        """Show, or stop showing, that work has begun. It never fails."""

    async def mark_kept(self, episode: Episode) -> None:
        """Show that something was learned from a message that was only overheard. It never fails."""

    async def post(self, key: str, to: Destination, reply: Reply, *, again: bool) -> None:
        """With `again`, an earlier try may have got through: look for it first."""


@dataclass(frozen=True)
class Debt:
    id: str
    owed_at: datetime
    to: Destination
    reply: Reply | None


class Outbox:
    def __init__(self, database: Database, surface: Surface, clock: Clock) -> None:
        self.database, self.surface, self._clock = database, surface, clock
        self.busy: set[str] = set()
        """What this process is working on, which the sweep has to leave alone."""

    @atomic
    def owe(self, connection: sa.Connection, key: str, to: Destination) -> bool:
        """False if this reply is owed or was sent already."""
        if connection.scalar(sa.select(outbox.c.id).where(outbox.c.id == key)):
            return False
        row = {
            "id": key,
            "owed_at": self._clock(),
            "settled": False,
            "destination": DESTINATION.dump_json(to).decode(),
        }
        connection.execute(outbox.insert(), row)
        return True

    async def debts(self, key: str | None = None) -> list[Debt]:
        query = outbox.select().where(outbox.c.id == key if key else sa.true(), outbox.c.settled == sa.false())
        return [
            Debt(
                row.id,
                row.owed_at,
                DESTINATION.validate_json(row.destination),
                row.reply and REPLY.validate_json(row.reply),
            )
            for row in await self.database.rows(query.order_by(outbox.c.owed_at))
        ]

    async def hold(self, key: str, reply: Reply) -> Reply:
        """Record the reply before it is posted. A secret from GitHub or the model is masked here."""
        rows = (replace(line, spans=tuple(replace(s, text=redact(s.text)) for s in line.spans)) for line in reply.rows)
        reply = replace(reply, rows=tuple(rows))
        await self._update(key, reply=REPLY.dump_json(reply).decode())
        return reply

    async def send(self, key: str, to: Destination, reply: Reply) -> None:
        """A message that answers no request, once for each key. If it fails, the sweep tries again."""
        if key in self.busy:
            return
        self.busy.add(key)
        try:
            if await self.owe(key, to):
                await self.surface.post(key, to, await self.hold(key, reply), again=False)
                await self.settle(key)
        except Exception as error:
            report(error, message=key)
        finally:
            self.busy.discard(key)

    async def settle(self, key: str) -> None:
        """Only the id stays, so that the outbox holds nothing that would have to be forgotten."""
        await self._update(key, settled=True, destination=None, reply=None)

    async def _update(self, key: str, **values: object) -> None:
        await self.database.write(outbox.update().where(outbox.c.id == key).values(**values))
