"""Lets urgent work go first. All other work asks the database something every few milliseconds, and gives way there."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

LONGEST_SECONDS = 0.1
"""Urgent work that takes longer is waiting for something else, and must not hold up the rest."""
OTHERS = 3
"""How many other steps can be ahead of urgent work when it arrives."""

URGENT = ContextVar("urgent", default=False)


class AckPriority:
    def __init__(self) -> None:
        self._ahead: set[asyncio.Future[None]] = set()
        self._others = asyncio.Semaphore(OTHERS)

    @contextmanager
    def urgent(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        self._ahead.add(passed := loop.create_future())
        passed.add_done_callback(self._ahead.discard)
        timer, token = loop.call_later(LONGEST_SECONDS, passed.cancel), URGENT.set(True)
        try:
            yield
        finally:
            URGENT.reset(token)
            timer.cancel()
            passed.cancel()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Waits for the urgent work that is under way now, and not for what arrives meanwhile, so nothing starves."""
        if URGENT.get():
            yield
            return
        async with self._others:
            if self._ahead:
                await asyncio.wait(self._ahead)
            yield
