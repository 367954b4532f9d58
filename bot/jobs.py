"""Named jobs, run on the durable queue or at once. `app.py` says what each name does."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Protocol

from bot import metrics
from bot.background import Background
from bot.store.failures import Failures
from memory.ports import Clock

SPACING = timedelta(seconds=0.5)


class Queue(Protocol):
    async def put(self, job: str, key: str, once: str) -> None:
        """However often it is put with the same `once`, by whichever replica, the job runs one time."""

    async def depth(self) -> int: ...


class Jobs:
    def __init__(self, failures: Failures, clock: Clock) -> None:
        self.handlers: dict[str, Callable[[str], Awaitable[None]]] = {}
        self.failures, self.background = failures, Background()
        self.queue: Queue | None = None
        """Absent in a terminal command, where jobs run at once."""
        self.stopping = False
        self._clock = clock
        self._gathering: set[str] = set()
        self._gathered_at: dict[str, datetime] = {}

    async def run(self, job: str, key: str = "") -> None:
        """A failure is recorded, to be tried again."""
        try:
            await self.handlers[job](key)
        except Exception as error:
            metrics.JOBS.labels(job, "failed").inc()
            await self.failures.record(job, key, error)
        else:
            metrics.JOBS.labels(job, "done").inc()
            await self.failures.clear(job, key)
        if job != "index":  # any other job may have written to the journal
            self.start("index")

    def start(self, job: str, key: str = "") -> asyncio.Task[None]:
        """Off the queue, for speed: for work that the outbox or the journal makes durable by itself."""
        return self.background.start(self.run(job, key))

    def put(self, job: str, key: str, once: str) -> None:
        self.background.start(self.queue.put(job, key, once) if self.queue else self.run(job, key))

    def soon(self, job: str) -> None:
        """Queue one job for a whole burst of calls: the queue takes only some fifty jobs a second."""

        async def gather() -> None:
            if job in self._gathered_at and self._clock() - self._gathered_at[job] < SPACING:
                await asyncio.sleep(SPACING.total_seconds())
            self._gathering.discard(job)
            self._gathered_at[job] = self._clock()
            self.put(job, "", uuid.uuid4().hex)

        if job not in self._gathering:
            self._gathering.add(job)
            self.background.start(gather())

    async def idle(self) -> None:
        while True:
            await self.background.finish()
            if not (self.queue and await self.queue.depth()) and not self.background.busy:
                return
            await asyncio.sleep(0.01)

    async def drain(self, seconds: float) -> None:
        """Let what is under way end. What has not begun stays owed, for the next start or another replica."""
        self.stopping = True
        await self.background.finish(seconds)
