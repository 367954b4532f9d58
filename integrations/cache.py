"""Answers from an outside service, kept for a short while."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from datetime import timedelta
from typing import Any

from cachetools import TTLCache

from memory.ports import Clock


class TimedCache:
    """Keeps the lookup and not its result, so that one begun before `clear` cannot bring an old answer back."""

    def __init__(self, clock: Clock, life: timedelta) -> None:
        self._lookups: TTLCache[Hashable, list[asyncio.Future[Any]]] = TTLCache(
            50_000, life.total_seconds(), lambda: clock().timestamp()
        )

    async def get[T](self, key: Hashable, look_up: Callable[[], Coroutine[Any, Any, T]]) -> T:
        slot = self._lookups.get(key)
        if slot is None or (slot[0].done() and not _succeeded(slot[0])):
            slot = self._lookups[key] = [asyncio.create_task(look_up())]
        answer: T = await asyncio.shield(slot[0])
        return answer

    def peek(self, key: Hashable) -> Any:
        """The answer if it is here, or else None."""
        slot = self._lookups.get(key)
        return slot[0].result() if slot and _succeeded(slot[0]) else None

    def revise(self, key: Hashable, change: Callable[[Any], Any]) -> None:
        """An answer that is here is changed, and lives no longer for it. One that is on its way is dropped."""
        if (slot := self._lookups.get(key)) and _succeeded(old := slot[0]):
            slot[0] = old.get_loop().create_future()
            slot[0].set_result(change(old.result()))
        else:
            self._lookups.pop(key, None)

    def clear(self) -> None:
        self._lookups.clear()


def _succeeded(lookup: asyncio.Future[Any]) -> bool:
    return lookup.done() and not lookup.cancelled() and not lookup.exception()
