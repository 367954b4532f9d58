"""Keeps the graph in step, and picks up work that a crash or an outage left behind."""

import asyncio
from datetime import timedelta

import structlog

from bot.intake.stretches import STRETCH
from bot.jobs.retention import expire
from bot.reply.outbox import STALE
from bot.services import Services
from memory.graph import GraphError
from memory.journal.rows import Learning
from memory.ports import EmbedderDownError

REREAD = timedelta(days=7)
"""How far back the model rereads what the rules read in its absence. Adding a key must not run up a bill."""
REREAD_AT_ONCE, GIVE_UP_AFTER = 20, 3

log = structlog.get_logger()


class Maintenance:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._indexed: tuple[str, int] | None = None
        """The journal's head at the last full round. The timers drop it, since the graph can also fall behind."""

    async def index(self, _: str) -> None:
        memory, jobs = self._services.memory, self._services.jobs
        try:
            while True:
                await memory.journal.database.scrub()
                if (head := await memory.journal.head()) == self._indexed:
                    return
                # An import indexes everything itself, on another core.
                if quiet := await self._services.locks.is_free("import"):
                    await memory.index.catch_up()
                await memory.index.mirror()  # so that no request waits for it to load
                if not (quiet and await memory.index.embed_some()) or jobs.stopping:
                    self._indexed = head if quiet else None
                    return
        except GraphError as error:
            log.warning("the graph is behind the journal", cause=str(error))
        except EmbedderDownError as error:
            log.info("vectors wait for the embedder", cause=str(error))

    async def watch(self, _: str) -> None:
        """Locks keep this from repeating what a live replica is at."""
        services, jobs = self._services, self._services.jobs
        self._indexed, failing = None, await jobs.failures.keys("respond")
        for owed in await services.outbox.pending():
            if owed.id not in failing and (not owed.to.terminal or services.clock() - owed.owed_at > STALE):
                jobs.start("respond", owed.id)
        jobs.start("backlog")
        for failure in await jobs.failures.due():
            jobs.put(failure.job, failure.key)
        await asyncio.to_thread(services.copies.prune)  # each replica has its own, and only one of them sweeps

    async def sweep(self, _: str) -> None:
        services, self._indexed = self._services, None
        services.jobs.start("reminders")  # by themselves, since what follows can take long
        services.jobs.start("proposals")
        await asyncio.to_thread(services.copies.prune)
        services.jobs.start("rounds")
        async with services.locks.hold("sweep", wait=False) as ours:
            if not ours:
                return
            await expire(services.memory, services.workspace, services.channels)
            if services.reader:
                await self._reread()

    async def _reread(self) -> None:
        """What was read, or linked, while the model was away."""
        jobs, unread = self._services.jobs, self._services.memory.unread
        since, failing = self._services.clock() - REREAD, await jobs.failures.keys("reread")
        for waiting in await unread.places(Learning.UNLINKED):
            await jobs.run("link", waiting.place)
        in_vain = 0
        for ids in (await unread.stretches([Learning.PROVISIONAL], since, STRETCH))[:REREAD_AT_ONCE]:
            if (ids := [key for key in ids if key not in failing]) and not jobs.stopping:
                await jobs.run("reread", ids[0])
                entries = await self._services.memory.journal.entries(ids)
                in_vain += all(entry.learning == Learning.PROVISIONAL for entry in entries)
                if in_vain == GIVE_UP_AFTER:
                    break  # the model is still away
