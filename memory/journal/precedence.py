"""Lets urgent work go first. All other work asks the database something every few milliseconds, and gives way there."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LONGEST_SECONDS = 0.1
"""Urgent work that takes longer is waiting for something else, and must not hold up the rest."""

URGENT = ContextVar("urgent", default=False)


class Precedence:
    def __init__(self) -> None:
        self._ahead: set[asyncio.Future[None]] = set()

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

    async def give_way(self) -> None:
        """To what is under way now. What arrives meanwhile does not prolong the wait, so nothing starves."""
        if self._ahead and not URGENT.get():
            await asyncio.wait(self._ahead)
