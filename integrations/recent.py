"""Answers from an outside service, kept for a short while."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from datetime import timedelta
from typing import Any

from cachetools import TTLCache

from memory.ports import Clock


class Recent:
    """Keeps the lookup and not its result, so that one begun before `clear` cannot bring an old answer back."""

    def __init__(self, clock: Clock, life: timedelta) -> None:
        self._lookups: TTLCache[Hashable, asyncio.Task[Any]] = TTLCache(
            50_000, life.total_seconds(), lambda: clock().timestamp()
        )

    async def get[T](self, key: Hashable, look_up: Callable[[], Coroutine[Any, Any, T]]) -> T:
        lookup: asyncio.Task[T] | None = self._lookups.get(key)
        if lookup is None or (lookup.done() and (lookup.cancelled() or lookup.exception())):
            lookup = self._lookups[key] = asyncio.create_task(look_up())
        return await asyncio.shield(lookup)

    def clear(self) -> None:
        self._lookups.clear()
