"""When overheard messages are read: once their conversation pauses, or before a request. The journal is their queue."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta

from bot.learning import STRETCH, Stretches
from bot.services import Services
from memory.journal.rows import Learning
from memory.journal.unread import Waiting

LONGEST_WAIT = timedelta(minutes=4, seconds=15)
"""With the next beat and the model's call, that is within five minutes."""
REQUEST_WAITS_SECONDS = 5
EVERYTHING = "all"
"""As the job's key: do not wait for any pause."""


class Backlog:
    def __init__(self, services: Services, stretches: Stretches, model_calls: int, pause: timedelta) -> None:
        self._services, self._stretches, self._pause = services, stretches, pause
        # A quarter of the model's calls are left to requests. With no model to wait for, one reader is as fast as six.
        self._readers = asyncio.Semaphore(max(1, model_calls * 3 // 4) if services.reader else 1)
        self._taken: set[str] = set()

    async def read(self, key: str) -> None:
        """Each reader, here or on another replica, takes one place at a time."""
        services = self._services

        def is_due(waiting: Waiting) -> bool:
            return key == EVERYTHING or not services.reader or _has_waited(waiting, self._pause, services.clock())

        places = [found.place for found in await services.memory.unread.places(Learning.PENDING) if is_due(found)]
        turns = (self._take(place, is_due) for place in places if place not in self._taken)
        if self._stretches.scripted:
            for turn in turns:
                await turn
        else:
            await asyncio.gather(*turns)

    async def before_request(self, places: set[str], asker: str, *, leaving: str = "") -> bool:
        """Reads what waits in these places, and wherever the asker has spoken. False if that takes too long."""
        unread = self._services.memory.unread
        places = places | {found.place for found in await unread.places(Learning.PENDING, speaker=asker)}
        waiting = [found.place for found in await unread.places(Learning.PENDING) if found.place in places - {leaving}]
        if not waiting:
            return True

        async def read() -> None:
            for place in waiting:
                await self._work_through(
                    place, lambda _: True, until=len(await unread.in_place(place, Learning.PENDING))
                )

        reading = self._services.jobs.background.start(read())
        done, _ = await asyncio.wait([reading], timeout=None if self._stretches.scripted else REQUEST_WAITS_SECONDS)
        return bool(done)

    async def _take(self, place: str, is_due: Callable[[Waiting], bool]) -> None:
        self._taken.add(place)
        try:
            async with self._readers, self._services.locks.hold("backlog", place, wait=False) as ours:
                if ours:
                    await self._work_through(place, is_due)
        finally:
            self._taken.discard(place)

    async def _work_through(self, place: str, is_due: Callable[[Waiting], bool], until: float = float("inf")) -> None:
        """A message that stays unread has failed or was edited meanwhile, and is left to a later round."""
        jobs, unread, tried = self._services.jobs, self._services.memory.unread, set[str]()
        while not jobs.stopping and len(tried) * STRETCH < until:
            failing = await jobs.failures.keys("learn")
            waiting = [key for key in await unread.in_place(place, Learning.PENDING) if key not in failing]
            if not waiting or tried & {waiting[0], *failing}:
                return
            if not any(found.place == place and is_due(found) for found in await unread.places(Learning.PENDING)):
                return
            tried.add(waiting[0])
            await jobs.run("learn", waiting[0])


def _has_waited(waiting: Waiting, pause: timedelta, now: datetime) -> bool:
    return waiting.count >= STRETCH or now - waiting.last_heard >= pause or now - waiting.first_heard >= LONGEST_WAIT
