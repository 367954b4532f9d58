"""When overheard messages are read: once their conversation pauses, or before a request. The journal is their queue."""

import asyncio
from collections.abc import AsyncIterator, Collection
from datetime import timedelta
from math import inf
from time import monotonic

from bot.core.job_runner import Jobs
from bot.intake.stretches import STRETCH
from memory.journal.rows import Learning
from memory.memory import Memory

LONGEST_WAIT = timedelta(minutes=4, seconds=15)
"""With the next beat and the model's call, that is within five minutes."""
REQUEST_WAITS_SECONDS = 5


class Backlog:
    def __init__(self, memory: Memory, jobs: Jobs, pause: timedelta | None) -> None:
        """With no model there is no `pause`: the rules read at once, and far faster than the queue hands out jobs."""
        self._unread, self._jobs, self._clock = memory.unread, jobs, memory.clock
        self._pause, self.patient = pause, False
        """Set for a replay script, whose requests wait for the reading however long it takes."""

    async def queue_due(self, _: str) -> None:
        """The queue lets one reader at a time, on any replica, have a place. Without it they go in turn."""
        for place in await self._due():
            await (self._jobs.run if self._pause is None else self._jobs.put)("read", place)

    async def read(self, place: str) -> None:
        async for key in self._stretch_starts(place):
            if place not in await self._due():
                return
            await self._jobs.run("learn", key)

    async def read_now(self, places: Collection[str] | None = None, within: float | None = None) -> None:
        """What is waiting there by now, or anywhere, with no regard for a pause.

        After `within` seconds a place gets only one stretch, or every request would stay in line for a long backlog.
        """
        began = monotonic()
        for waiting in await self._unread.places(Learning.PENDING):
            if places is None or waiting.place in places:
                async for key in self._stretch_starts(waiting.place, waiting.count):
                    await self._jobs.run("learn", key)
                    if within is not None and monotonic() - began > within:
                        break

    async def before_request(self, places: set[str], asker: str, *, leaving: str = "") -> bool:
        """Reads what waits in these places, and wherever the asker has spoken. False if that takes too long."""
        if not await self._unread.count(Learning.PENDING):
            return True
        places = places | {found.place for found in await self._unread.places(Learning.PENDING, speaker=asker)}
        within = None if self.patient else REQUEST_WAITS_SECONDS
        done, _ = await asyncio.wait([self._jobs.spawn(self.read_now(places - {leaving}, within))], timeout=within)
        return bool(done)

    async def _due(self) -> list[str]:
        now = self._clock()
        return [
            found.place
            for found in await self._unread.places(Learning.PENDING)
            if self._pause is None
            or found.count >= STRETCH
            or now - found.last_heard >= self._pause
            or now - found.first_heard >= LONGEST_WAIT
        ]

    async def _stretch_starts(self, place: str, messages: float = inf) -> AsyncIterator[str]:
        """A message that stays unread has failed or was edited meanwhile, and is left to a later round."""
        tried = set[str]()
        while not self._jobs.stopping and len(tried) * STRETCH < messages:
            failing = await self._jobs.failures.keys("learn")
            oldest = await self._unread.in_place(place, Learning.PENDING, len(failing) + 1)
            waiting = [key for key in oldest if key not in failing]
            if not waiting or tried & {waiting[0], *failing}:
                return
            tried.add(waiting[0])
            yield waiting[0]
