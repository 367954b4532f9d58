"""Jobs that failed. Each steps aside, and is tried again after a wait that doubles, until it succeeds.

The waits are kept here, and the queue runs what is due. A DBOS step's own retries sleep in one of the queue's slots,
and `status` could not list them, nor `retry` hasten them.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from bot.core.logs import report
from bot.core.store.tables import failures
from memory.ports import Clock
from memory.sql.database import Database, atomic

FIRST_WAIT = timedelta(seconds=5)
DOUBLINGS = 12
"""So the longest wait is under six hours."""
AT_ONCE = 20
# Built once, since every job asks.
_FIND = sa.select(failures.c.reference).filter_by(job=sa.bindparam("job"), key=sa.bindparam("key"))
_KEYS = sa.select(failures.c.key).filter_by(job=sa.bindparam("job"))


@dataclass(frozen=True)
class Failure:
    job: str
    key: str
    attempts: int
    error: str
    """The exception's type. Its message could hold someone's words."""
    reference: str
    """Finds the stack in the log."""
    retry_at: datetime


class Failures:
    def __init__(self, database: Database, clock: Clock) -> None:
        self.database, self._clock = database, clock

    async def record(self, job: str, key: str, error: Exception, *, tried: bool = True) -> None:
        """Without `tried`, it is something else that failed, and the job will make up for it: its wait starts anew."""
        await self._count(job, key, type(error).__name__, report(error, job=job, key=key), tried)

    async def reference(self, job: str, key: str) -> str | None:
        return next(iter(await self.database.values(_FIND, job=job, key=key)), None)

    async def clear(self, job: str, key: str, reference: str) -> None:
        """A failure that came after this one stays, since the run that was under way may have missed its work."""
        await self.database.write(failures.delete().where(_is(job, key), failures.c.reference == reference))

    async def all(self) -> list[Failure]:
        query = failures.select().order_by(failures.c.attempts.desc(), failures.c.job, failures.c.key)
        return [Failure(*row) for row in await self.database.rows(query)]

    async def keys(self, job: str) -> set[str]:
        return set(await self.database.values(_KEYS, job=job))

    async def due(self) -> list[Failure]:
        query = failures.select().where(failures.c.retry_at <= self._clock()).order_by(failures.c.retry_at)
        return [Failure(*row) for row in await self.database.rows(query.limit(AT_ONCE))]

    async def retry_now(self, name: str | None = None) -> int:
        """Make all due now, or those with this key or job name. Returns how many there are."""
        named = (sa.func.lower(failures.c.key) == name) | (failures.c.job == name) if name else sa.true()
        return await self.database.write(failures.update().where(named).values(retry_at=self._clock()))

    @atomic
    def _count(self, connection: sa.Connection, job: str, key: str, error: str, reference: str, tried: bool) -> None:
        attempts = connection.scalar(failures.delete().where(_is(job, key)).returning(failures.c.attempts))
        before = attempts if attempts and tried else 0
        retry_at = self._clock() + FIRST_WAIT * 2 ** min(before, DOUBLINGS)
        connection.execute(failures.insert().values((job, key, before + 1, error, reference, retry_at)))


def _is(job: str, key: str) -> sa.ColumnElement[bool]:
    return (failures.c.job == job) & (failures.c.key == key)
