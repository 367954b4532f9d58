"""Keeps the graph in step, and sweeps up work that a crash or an outage left behind."""

import asyncio
from datetime import timedelta

import structlog

from bot.learning import Learner
from bot.retention import expire
from bot.services import Services
from memory.graph import GraphError
from memory.journal.journal import Learning
from memory.ports import EmbedderDownError

REREAD = timedelta(days=7)
"""How far back the model rereads what the rules read in its absence. Adding a key must not run up a bill."""
SWEEP = 200

log = structlog.get_logger()


class Upkeep:
    def __init__(self, services: Services, learner: Learner) -> None:
        self._services, self._learner = services, learner
        self._indexing, self._sweeping = asyncio.Lock(), asyncio.Lock()
        self._behind = False

    async def index(self, _: str) -> None:
        self._behind = True
        if self._indexing.locked():
            return
        async with self._indexing:
            try:
                while self._behind:
                    self._behind = False
                    await self._services.memory.index.catch_up()
                    await self._services.memory.index.embed()
            except (GraphError, EmbedderDownError) as error:
                log.warning("the graph is behind the journal", cause=str(error))

    async def sweep(self, _: str) -> None:
        if self._sweeping.locked():
            return
        services, now = self._services, self._services.clock()
        jobs, journal = services.jobs, services.memory.journal
        async with self._sweeping:
            for debt in await services.outbox.debts():
                if not debt.to.terminal:
                    jobs.start("respond", debt.id)
            for entry in await journal.unlearned(Learning.PENDING, None, SWEEP):
                jobs.put("learn", entry.id, f"{now:%Y%m%d%H}")
            await expire(services)
            for entry in await journal.unlearned(Learning.PROVISIONAL, now - REREAD, SWEEP) if services.model else ():
                await self._learner.learn(entry.id, Learning.PROVISIONAL)
                if (after := await journal.entry(entry.id)) and after.learning == Learning.PROVISIONAL:
                    break  # the model is still away
            if jobs.queue:
                await jobs.queue.prune()
