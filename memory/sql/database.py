"""A SQL database, SQLite or PostgreSQL: reads and transactions.

A transaction is a plain function that runs whole in one thread. So the write lock is never held while the event loop
is busy with something else, and cancelling a task cannot cut a transaction short.
"""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Any, Concatenate, Protocol, Self, cast

import sqlalchemy as sa

from memory.sql.ack_priority import URGENT, AckPriority
from memory.sql.engine import WAIT_MS, open_engine
from memory.sql.locks import Locks

SCRUB_WAIT_MS = 50
BRIEF_STEPS = 3000
"""Of SQLite's instructions, which is under a millisecond."""
ERASED = "erased"
"""A transaction sets this in `connection.info` when it has deleted words, for `scrub`."""
Write = tuple[Callable[[sa.Connection], Any], Future[Any]]


class UtcDateTime(sa.TypeDecorator[datetime]):
    """An aware time, stored as UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Database:
    def __init__(self, home: Path, url: str | None = None, schema: str = "daybook") -> None:
        """With no `url` it is a file in `home`, and `schema` is unused."""
        self.url, self.schema = url, schema
        self._engine = open_engine(home, url, schema)
        self.locks = Locks(self._engine, schema) if url else Locks(home, schema)
        self._writer, self._readers = ThreadPoolExecutor(1, "journal-writer"), ThreadPoolExecutor(4, "journal-reader")
        self._write_lock = sa.select(sa.func.pg_advisory_xact_lock(self.locks.number("write")))
        self._waiting: deque[Write] = deque()
        self._brief: sa.Connection | None = None
        self.ack_priority, self._unscrubbed = AckPriority(), False

    async def rows(self, query: sa.Executable, **parameters: object) -> Sequence[Any]:
        def read() -> Sequence[Any]:
            with self._engine.connect() as connection:
                return connection.execute(query, parameters).all()

        async with self.ack_priority.turn():
            if not self.url:
                if not URGENT.get():
                    await asyncio.sleep(0)
                with suppress(sa.exc.OperationalError):  # it is long, or has to wait. A real fault comes again below
                    return self._read_briefly(query, parameters)
            return await asyncio.wrap_future(self._readers.submit(read))

    async def values(self, query: sa.Executable, **parameters: object) -> list[Any]:
        return [row[0] for row in await self.rows(query, **parameters)]

    async def transact[**P, T](
        self, work: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Writers take turns, here and across processes, so a read and the write after it are atomic.

        `work` must touch only the database, since it is run again if another in its group fails.
        """
        done: Future[T] = Future()
        async with self.ack_priority.turn():
            self._waiting.append((lambda connection: work(connection, *args, **kwargs), done))
            self._writer.submit(self._write_waiting)
        return await asyncio.wrap_future(done)

    async def write(self, statement: sa.Executable) -> int:
        return await self.transact(lambda connection: connection.execute(statement).rowcount)

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Reads that all see one moment, while writers go on. It blocks, so it is for a thread."""
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ" if self.url else "BEGIN") as connection:
            yield connection

    async def scrub(self) -> None:
        """Remove the bytes of what has been erased. PostgreSQL leaves that to its vacuum."""
        if self._unscrubbed:
            await asyncio.wrap_future(self._writer.submit(self._scrub))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with suppress(sa.exc.DBAPIError):
            await self.scrub()
        await self.locks.close()
        for threads in (self._writer, self._readers):
            await asyncio.to_thread(threads.shutdown)
        if self._brief:
            self._brief.close()
        self._engine.dispose()

    def _read_briefly(self, query: sa.Executable, parameters: dict[str, object]) -> Sequence[Any]:
        """On the event loop, since most reads of SQLite take far less time than a thread's turn."""
        if self._brief is None:
            self._brief = self._engine.connect()
            self._brief.exec_driver_sql("PRAGMA busy_timeout=0")
        thousands, sqlite = count(), cast(sqlite3.Connection, self._brief.connection.driver_connection)
        sqlite.set_progress_handler(lambda: next(thousands) * 1000 >= BRIEF_STEPS, 1000)
        return self._brief.execute(query, parameters).all()

    def _write_waiting(self) -> None:
        """All that is waiting shares one commit, so a burst costs less for each write the larger it is."""
        group = [self._waiting.popleft() for _ in range(len(self._waiting))]
        if group := [(work, done) for work, done in group if done.set_running_or_notify_cancel()]:
            self._commit(group)

    def _commit(self, group: list[Write]) -> None:
        one_failed = False
        try:
            with self._transaction("BEGIN" if self.url else "BEGIN IMMEDIATE") as connection:
                if self.url:
                    connection.execute(self._write_lock)
                one_failed = len(group) > 1
                results = [work(connection) for work, _ in group]
                one_failed, erased = False, connection.info.pop(ERASED, False)
        except BaseException as error:
            for work, done in group:
                if one_failed:
                    self._commit([(work, done)])
                else:
                    done.set_exception(error)
            return
        self._unscrubbed |= erased and not self.url
        for (_, done), result in zip(group, results, strict=True):
            done.set_result(result)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    def _scrub(self) -> None:
        """Empty SQLite's log, which still holds the old pages. A long read, such as a backup, puts that off."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA busy_timeout={SCRUB_WAIT_MS}")
            try:
                self._unscrubbed = bool(connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar())
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={WAIT_MS}")


class Stored(Protocol):
    database: Database


def atomic[S: Stored, **P, T](
    method: Callable[Concatenate[S, sa.Connection, P], T],
) -> Callable[Concatenate[S, P], Coroutine[Any, Any, T]]:
    """Makes a method one transaction, which its callers await without passing the connection."""

    @wraps(method)
    async def run(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.database.transact(lambda connection: method(self, connection, *args, **kwargs))

    return run
