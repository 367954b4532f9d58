"""Work that goes on after a listener has returned."""

import asyncio
from collections.abc import Coroutine
from contextvars import Context
from typing import Any

from bot.logs import report


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        # A fresh context, or DBOS would take what a job starts for a part of that job's workflow.
        task = asyncio.create_task(work, context=Context())
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    async def finish(self, seconds: float | None = None) -> None:
        """Wait for all of it, and for what it starts. What runs past the time is cancelled."""
        try:
            async with asyncio.timeout(seconds):
                while self._tasks:
                    await asyncio.wait(self._tasks)
        except TimeoutError:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            report(error)
