"""Gives each edge its vector, newest first, since a long history takes minutes and most questions are about lately."""

from typing import Any

from memory.graph.ontology import SAID, undated
from memory.graph.store import GraphStore
from memory.graph.vectors import encode
from memory.ports import Embedder

BATCH = 32
QUEUED = 2048
"""Finding the newest edges that have no vector reads them all, so one look finds this many."""

_DUE = "MATCH ()-[e:RELATES_TO {vector: 'due'}]->()"
_NEWEST = "RETURN e.uuid AS uuid, e.since AS since ORDER BY since DESC LIMIT $most"
# WITH keeps FalkorDB to the index on the first property.
_WRITTEN = "MATCH ()-[e:RELATES_TO]->() WHERE e.change > $after WITH e, e.vector AS vector WHERE vector = 'due'"
_FACTS = """UNWIND $ids AS id MATCH ()-[e:RELATES_TO {uuid: id}]->()
RETURN e.uuid AS uuid, e.fact AS fact, e.kind AS kind, e.vector = 'due' AS due"""
# `code` is for the mirror. `fact_embedding` is for stock Graphiti clients, and a message's own words go without it.
_VECTORS = """MATCH (m:Mark {embedder: $name}) SET m.batch = m.batch + 1 WITH m UNWIND $rows AS row
MATCH ()-[e:RELATES_TO {uuid: row.uuid}]->() WHERE e.fact = row.fact
SET e.fact_embedding = vecf32(row.vector), e.code = row.code, e.vector = 'made', e.batch = m.batch RETURN e.uuid"""
_NEW_EMBEDDER = """MATCH (m:Mark) WHERE m.embedder <> $name SET m.embedder = $name
WITH m MATCH ()-[e:RELATES_TO]->() WHERE e.vector IS NOT NULL
SET e.vector = 'due', e.code = NULL, e.fact_embedding = NULL"""


async def count_due(store: GraphStore) -> int:
    return int((await store.run(f"{_DUE} RETURN count(e) AS due"))[0]["due"])


class Embedding:
    def __init__(self, store: GraphStore, embedder: Embedder) -> None:
        self._store, self._embedder = store, embedder
        self._queue: dict[str, float] = {}
        """Edges that were due, with their times. Only the graph knows whether they still are."""
        self._change = 0

    async def step(self, mark: dict[str, Any]) -> bool:
        """Embed one batch. True if there may be more."""
        name = self._embedder.name
        if mark["embedder"] != name:
            await self._store.run(_NEW_EMBEDDER, name=name)
            self._queue.clear()
        if looked := not self._queue:
            await self._enqueue(_DUE)
        elif mark["change"] != self._change:  # what is said meanwhile does not wait behind a history
            await self._enqueue(_WRITTEN, after=self._change)
        self._change = mark["change"]
        ids = sorted(self._queue, key=self._queue.__getitem__, reverse=True)[:BATCH]
        if not ids:
            return False
        if rows := [row for row in await self._store.run(_FACTS, ids=ids) if row.pop("due")]:
            vectors = await self._embedder.embed([undated(row["fact"]) for row in rows])
            for row, vector in zip(rows, vectors, strict=True):
                row |= {"vector": None if row["kind"] == SAID else vector, "code": encode(vector)}
            # None is written if they were edited meanwhile, or another process has changed the embedder.
            if not await self._store.run(_VECTORS, rows=rows, name=name):
                self._queue.clear()
                return False
        for uuid in ids:
            del self._queue[uuid]
        return not looked or len(ids) == BATCH

    async def _enqueue(self, match: str, **parameters: int) -> None:
        rows = await self._store.run(f"{match} {_NEWEST}", most=QUEUED, **parameters)
        self._queue |= {row["uuid"]: row["since"] for row in rows}
