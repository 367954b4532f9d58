"""Runs named jobs: in this process at once, or through the durable queue. `app.py` says what each name does."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import Context
from itertools import count
from typing import TYPE_CHECKING, Any

from bot.core import metrics
from bot.core.logs import report
from bot.core.store.failures import Failures

if TYPE_CHECKING:
    from bot.core.job_queue import JobQueue

EAGER_ROUNDS, REST_SECONDS = 3, 0.5


class Jobs:
    def __init__(self, failures: Failures) -> None:
        self.handlers: dict[str, Callable[[str], Awaitable[None]]] = {}
        self.failures, self.stopping = failures, False
        self.queue: JobQueue | None = None
        """Only `serve` has one. A terminal command and a replay run every job in their own process."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._running: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._wanted: set[tuple[str, str]] = set()

    async def run(self, job: str, key: str = "") -> None:
        """A failure is recorded, to be tried again."""
        try:
            failed = await self.failures.reference(job, key)
            await self.handlers[job](key)
        except Exception as error:
            metrics.JOBS.labels(job, "failed").inc()
            await self.failures.record(job, key, error)
        else:
            metrics.JOBS.labels(job, "done").inc()
            if failed:
                await self.failures.clear(job, key, failed)
        if job != "index":  # any other job may have written to the journal
            self.start("index")

    def start(self, job: str, key: str = "") -> asyncio.Task[None]:
        """For work that the outbox or the journal makes durable: the queue takes only some fifty jobs a second.

        Calls that come while it runs share one more round, and under steady traffic it rests between rounds.
        """

        async def rounds() -> None:
            try:
                for number in count():
                    if name not in self._wanted:
                        return
                    await asyncio.sleep(REST_SECONDS if number >= EAGER_ROUNDS else 0)
                    self._wanted.discard(name)
                    await self.run(job, key)
            finally:
                del self._running[name]

        self._wanted.add(name := (job, key))
        if name not in self._running:
            self._running[name] = self.spawn(rounds())
        return self._running[name]

    async def take(self, job: str, key: str) -> None:
        """From the queue. A timer whose job is still running must not hold one more of the queue's few workers."""
        running, task = (job, key) in self._running, self.start(job, key)
        if not running:
            await task

    def put(self, job: str, key: str = "", once: str | None = None) -> asyncio.Task[None]:
        return self.spawn(self.queue.put(job, key, once)) if self.queue else self.start(job, key)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        # A fresh context, or DBOS would take what a job starts for a part of that job's workflow.
        task = asyncio.create_task(work, context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def idle(self) -> None:
        """Until this process has nothing left to do."""
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def drain(self, seconds: float) -> None:
        """Let what is under way end. What has not begun stays owed, for the next start or another replica."""
        self.stopping = True
        try:
            await asyncio.wait_for(self.idle(), seconds)
        except TimeoutError:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            report(error)
