"""Named jobs, run on the durable queue or at once. `app.py` says what each name does."""

import asyncio
from collections.abc import Awaitable, Callable

from bot.background import Background
from bot.queue import Queue


class Jobs:
    def __init__(self) -> None:
        self.handlers: dict[str, Callable[[str], Awaitable[None]]] = {}
        self.background = Background()
        self.queue: Queue | None = None
        """Absent in a terminal command, where jobs run at once."""

    async def run(self, job: str, key: str = "") -> None:
        await self.handlers[job](key)
        if job != "index":  # any other job may have written to the journal
            self.start("index")

    def start(self, job: str, key: str = "") -> None:
        """Off the queue, for speed: for work that the outbox or the journal makes durable by itself."""
        self.background.start(self.run(job, key))

    def put(self, job: str, key: str, once: str) -> None:
        self.background.start(self.queue.put(job, key, once) if self.queue else self.run(job, key))

    async def idle(self) -> None:
        while True:
            await self.background.finish()
            if not (self.queue and await self.queue.depth()) and not self.background.busy:
                return
            await asyncio.sleep(0.01)
