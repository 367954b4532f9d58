"""Works through the messages that have yet to be learned from. The journal itself is their queue."""

from collections import defaultdict

from bot.services import Services
from memory.journal.journal import Entry, Learning

PAGE = 200


class Backlog:
    def __init__(self, services: Services, model_calls: int) -> None:
        self._services = services
        # A quarter of the model's calls are left to requests. With no model to wait for, one reader is as fast as six.
        self._most = max(1, model_calls * 3 // 4) if services.model else 1
        self._readers, self._wanted = 0, False

    async def read(self, _: str) -> None:
        """Each reader, here or on another replica, takes one person's messages at a time, in order."""
        services, jobs = self._services, self._services.jobs
        self._wanted = True
        if self._readers >= self._most:
            return
        self._readers += 1
        tried: set[int] = set()
        try:
            while self._wanted:
                self._wanted = False
                for speaker, entries in (await self._waiting(tried)).items():
                    async with services.locks.hold("backlog", speaker, wait=False) as ours:
                        for entry in entries if ours else ():
                            if jobs.stopping:
                                return
                            tried.add(entry.change)
                            await jobs.run("learn", entry.id)
                            self._wanted = True
        finally:
            self._readers -= 1

    async def _waiting(self, tried: set[int]) -> dict[str, list[Entry]]:
        """What has failed waits for its own retry, and holds up nothing."""
        failing, waiting = await self._services.jobs.failures.keys("learn"), defaultdict(list)
        for entry in await self._services.memory.journal.unlearned(Learning.PENDING, None, len(failing) + PAGE):
            if entry.id not in failing and entry.change not in tried:
                waiting[str(entry.speaker)].append(entry)
        return waiting
