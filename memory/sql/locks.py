"""Locks between tasks, processes and replicas. A process that dies lets go of all of its own at once."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

import sqlalchemy as sa
from filelock import FileLock, Timeout

from memory.domain.episodes import digest

POLL_SECONDS = 0.01
PULSE_SECONDS, FROZEN_SECONDS = 5, 30
"""PostgreSQL ends a session that has been silent that long, and so frees a frozen replica's locks."""


class Locks:
    def __init__(self, ground: sa.Engine | Path, namespace: str) -> None:
        """PostgreSQL's advisory locks, or files in a folder."""
        self._ground, self._namespace = ground, namespace
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._files: dict[str, FileLock] = {}
        self._probing = asyncio.Lock()
        self._session: sa.Connection | None = None
        self._pulse: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "locks")

    def number(self, *names: str) -> sa.Cast[int]:
        return sa.cast(int(digest(self._namespace, *names)[:15], 16), sa.BigInteger)

    @asynccontextmanager
    async def hold(self, name: str, key: str = "", *, wait: bool = True) -> AsyncIterator[bool]:
        """Yields whether it was got, which is always so with `wait`.

        A data folder has only one server, so there a lock with a key needs no file.
        """
        turn = self._turns.setdefault((name, key), asyncio.Lock())
        if turn.locked() and not wait:
            yield False
            return
        async with turn:
            held = True  # if the attempt is cancelled, it may still have got the lock
            try:
                while not (held := await self._set(name, key, on=True)) and wait:  # noqa: ASYNC110
                    await asyncio.sleep(POLL_SECONDS)
                yield held
            finally:
                if held or wait:
                    with suppress(sa.exc.DBAPIError):  # it went with the connection
                        await asyncio.shield(self._set(name, key, on=False))

    async def is_free(self, name: str) -> bool:
        async with self._probing, self.hold(name, wait=False) as held:
            return held

    async def close(self) -> None:
        if self._pulse:
            self._pulse.cancel()
        await asyncio.to_thread(self._thread.shutdown)
        self._hang_up()

    async def _set(self, name: str, key: str, *, on: bool) -> bool:
        if not isinstance(self._ground, Path):
            self._pulse = self._pulse or asyncio.create_task(self._keep_alive(self._ground))
            function = sa.func.pg_try_advisory_lock if on else sa.func.pg_advisory_unlock
            query = sa.select(function(self.number(name, key)))
            return await asyncio.wrap_future(self._thread.submit(self._ask, self._ground, query))
        if key:
            return True
        if (file := self._files.get(name)) is None:
            file = self._files[name] = FileLock(self._ground / f"{name}.lock", blocking=False)
        with suppress(Timeout):
            file.acquire() if on else file.release()
        return file.is_locked

    async def _keep_alive(self, engine: sa.Engine) -> None:
        while True:
            await asyncio.sleep(PULSE_SECONDS)
            with suppress(sa.exc.DBAPIError):
                await asyncio.wrap_future(self._thread.submit(self._ask, engine, sa.select(1)))

    def _ask(self, engine: sa.Engine, query: sa.Executable) -> bool:
        if self._session:
            with suppress(sa.exc.DBAPIError):
                return bool(self._session.scalar(query))
            self._hang_up()
        self._session = engine.connect()
        self._session.exec_driver_sql(f"SET idle_session_timeout='{FROZEN_SECONDS}s'")
        return bool(self._session.scalar(query))

    def _hang_up(self) -> None:
        if session := self._session:
            self._session = None
            session.invalidate()  # in the pool it would keep its locks
            session.close()
