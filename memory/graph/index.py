"""Keeps the graph in step with the journal.

The graph stores the number of the last change that it holds. After a crash, or with an empty graph, it goes
on from there, with no model call. Keywords come first, and vectors follow.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from sqlalchemy.exc import DBAPIError

from memory.graph import GraphError, GraphRefusedError
from memory.graph.embedding import Embedding, count_due
from memory.graph.mirror import Mirror
from memory.graph.mirror_sync import MirrorSync
from memory.graph.store import LARGE, GraphStore
from memory.graph.writer import GraphWriter
from memory.journal.journal import Entry, Journal
from memory.ports import Embedder, EmbedderDownError

FORMAT = 4
"""Raise it with any change to what the graph holds, and each graph is rebuilt."""
BATCH = 200

_MARK = """MATCH (m:Mark) RETURN m.journal AS journal, m.format AS format, m.change AS change, m.epoch AS epoch,
m.batch AS batch, m.embedder AS embedder, m.writing AS writing"""
_BEGIN = """MERGE (m:Mark {journal: $journal, format: $format})
ON CREATE SET m.epoch = randomUUID(), m.change = 0, m.batch = 0, m.embedder = $name SET m.writing = true"""


class Index:
    def __init__(self, journal: Journal, store: GraphStore, embedder: Embedder | None) -> None:
        self._journal, self._store = journal, store
        self._embedding = Embedding(store, embedder) if embedder else None
        self._name = embedder.name if embedder else ""
        self._mirror_sync, self._writer = MirrorSync(journal, store, self._name), GraphWriter(journal.database, store)
        self._locks, self._scrubbing = journal.database.locks, asyncio.Lock()
        self._refreshing, self._refreshes = asyncio.Lock(), 0
        self._erased = False
        self.on_skipped: Callable[[str, Exception], Awaitable[None]] | None = None
        """With this set, an episode that cannot be written is passed over, and left to `redo`."""

    async def lag(self) -> int:
        """How many changes the graph lacks."""
        return (await self._state())[1]

    async def mirror(self) -> tuple[Mirror, bool]:
        """What to search, and whether it is up to date. A small lag is made up first, unless an import is at it."""
        mark, lag = await self._state()
        if 0 < lag <= BATCH:
            await self._refresh()
            mark, _ = await self._state()
        return await self._mirror_sync.mirror(mark) if mark else Mirror(), lag <= BATCH

    async def catch_up(self) -> None:
        """Write all that the graph lacks, and remove what was erased from its file."""
        while await self._advance():
            pass
        async with self._scrubbing:
            if self._erased:
                self._erased = False
                await self._store.scrub()

    async def rebuild(self) -> None:
        async with self._locks.hold("index"):
            await self._store.clear()
        self._erased = True
        await self.catch_up()

    async def redo(self, episode_id: str) -> None:
        async with self._locks.hold("index"):
            self._erased |= await self._writer.replace(await self._journal.entries([episode_id]))
        await self._journal.touch(episode_id)  # mirrors read only what is new

    async def embed(self) -> None:
        """Give a vector to each edge that has none from this embedder."""
        while await self.embed_some(wait=True):
            pass

    async def complete(self) -> None:
        """Keywords and vectors for all that the journal has, as far as the graph and the embedder answer."""
        with suppress(GraphError, EmbedderDownError):
            await self.catch_up()
            await self.embed()

    async def embed_some(self, *, wait: bool = False) -> bool:
        """True if there may be more. Without `wait`, it is left to a process that is already at it."""
        if self._embedding is None:
            return False
        async with self._locks.hold("embed", wait=wait) as ours:
            marks = await self._store.run(_MARK) if ours else []
            return bool(marks) and await self._embedding.step(marks[0])

    async def vectors_due(self) -> int:
        """How many messages and facts wait for a vector. None does where no embedder was ever set."""
        marks = await self._store.run(_MARK)
        return await count_due(self._store) if marks and (self._name or marks[0]["embedder"]) else 0

    async def _refresh(self) -> None:
        """One write serves all the searches that were waiting when it began."""
        asked = self._refreshes
        async with self._refreshing:
            if self._refreshes == asked:
                self._refreshes += 1
                if await self._locks.is_free("import"):
                    await self._advance()

    async def _state(self) -> tuple[dict[str, Any] | None, int]:
        (journal, head), marks = await asyncio.gather(self._journal.head(), self._store.run(_MARK))
        # A mark can be ahead of the head that was read beside it. `_advance` deals with one that stays ahead.
        mark = marks[0] if marks and (marks[0]["journal"], marks[0]["format"]) == (journal, FORMAT) else None
        return mark, head if mark is None else 1 if mark["change"] > head else head - mark["change"]

    async def _advance(self) -> bool:
        """Write one batch. True if it was full."""
        async with self._locks.hold("index"):
            mark, run_id = next(iter(await self._store.run(_MARK)), None), self._store.run_id
            journal, head = await self._journal.head()
            if mark and ((mark["journal"], mark["format"]) != (journal, FORMAT) or mark["change"] > head):
                await self._store.clear()  # it indexes another journal, or a later state of this one
                mark, self._erased = None, True
            done = mark["change"] if mark else 0
            if done == head or not (entries := await self._journal.changes(done, BATCH)):
                return False
            await self._store.run(_BEGIN, journal=journal, format=FORMAT, name=self._name)
            await self._write(entries)
            if mark and mark["writing"]:
                await self._writer.drop_orphans()
                self._erased = True
            if self._store.run_id != run_id:
                raise GraphError("FalkorDB restarted during a write")
            finish = "MATCH (m:Mark {change: $done}) SET m.change = $change, m.writing = false"
            await self._store.run(finish, done=done, change=entries[-1].change)
            if done // LARGE < entries[-1].change // LARGE:
                await self._store.lighten()
            return len(entries) == BATCH

    async def _write(self, entries: list[Entry]) -> None:
        try:
            self._erased = await self._writer.replace(entries) or self._erased
        except Exception as error:
            down = isinstance(error, GraphError | DBAPIError) and not isinstance(error, GraphRefusedError)
            if down or self.on_skipped is None:
                raise
            if len(entries) == 1:
                return await self.on_skipped(entries[0].id, error)
            await self._write(entries[: len(entries) // 2])
            await self._write(entries[len(entries) // 2 :])
        return None
