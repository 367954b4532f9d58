"""What runs in the background, and the sweep that finds work which a crash or an outage left behind."""

import asyncio
from datetime import timedelta

import structlog

from bot.background import Background
from bot.compaction import compact_everything
from bot.learning import Learner
from bot.queue import Queue
from bot.responder import Responder
from bot.retention import expire
from bot.services import Services
from bot.snapshots import Snapshots
from memory.graph import GraphError
from memory.journal.journal import Learning

REREAD = timedelta(days=7)
"""How far back the model rereads what the rules read in its absence. Adding a key must not run up a bill."""
SWEEP = 200

log = structlog.get_logger()


class Jobs:
    def __init__(self, services: Services, learner: Learner, responder: Responder) -> None:
        self._services, self._learner, self._responder = services, learner, responder
        self._snapshots = services.github and Snapshots(services, services.github)
        self._indexing = self._index_again = False
        self._sweeping = asyncio.Lock()
        self.background = Background()
        self.queue: Queue | None = None
        """Absent in a terminal command, where jobs run at once."""

    async def run(self, job: str, key: str = "") -> None:
        match job:
            case "learn":
                await self._learner.learn(key)
            case "github" if self._snapshots:
                await self._snapshots.take()
            case "compact":
                await compact_everything(self._services)
            case "sweep" if not self._sweeping.locked():
                async with self._sweeping:
                    await self._sweep()
        self.index()

    def put(self, job: str, key: str, once: str) -> None:
        self.background.start(self.queue.put(job, key, once) if self.queue else self.run(job, key))

    def respond(self, key: str) -> None:
        """Replies stay off the queue, for speed. The outbox makes them durable."""

        async def work() -> None:
            await self._responder.respond(key)
            self.index()

        self.background.start(work())

    def index(self) -> None:
        self._index_again = True
        if not self._indexing:
            self._indexing = True
            self.background.start(self._index())

    async def idle(self) -> None:
        while True:
            await self.background.finish()
            if not (self.queue and await self.queue.depth()) and not self.background.busy:
                return
            await asyncio.sleep(0.01)

    async def _index(self) -> None:
        index = self._services.memory.index
        try:
            while self._index_again:
                self._index_again = False
                await index.catch_up()
                await index.embed()
        except GraphError as error:
            log.warning("the graph is behind the journal", cause=str(error))
        finally:
            self._indexing = False

    async def _sweep(self) -> None:
        services, now = self._services, self._services.clock()
        journal = services.memory.journal
        for debt in await services.outbox.debts():
            if not debt.to.terminal:
                self.respond(debt.id)
        for entry in await journal.unlearned(Learning.PENDING, None, SWEEP):
            self.put("learn", entry.id, f"{now:%Y%m%d%H}")
        for entry in await journal.unlearned(Learning.PROVISIONAL, now - REREAD, SWEEP) if services.model else ():
            await self._learner.learn(entry.id, Learning.PROVISIONAL)
            if (after := await journal.entry(entry.id)) and after.learning == Learning.PROVISIONAL:
                break  # the model is still away
        await expire(services)
        if self.queue:
            await self.queue.prune()
