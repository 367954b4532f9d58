"""Keeps this process's mirror in step with the graph, whichever process wrote to it."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

from memory.graph.mirror import PROPERTIES, Mirror
from memory.graph.store import Store
from memory.journal.journal import Journal

CHANGES, BATCHES = 1000, 20  # read at a time, so that the event loop stays free for acks


class Follower:
    def __init__(self, journal: Journal, store: Store, embedder: str) -> None:
        self._journal, self._store, self._embedder = journal, store, embedder
        self._turn = asyncio.Lock()
        self._mirror = Mirror()
        self._of: object = None
        self._change = self._batch = 0

    async def mirror(self, mark: dict[str, Any]) -> Mirror:
        """The mirror, at least as new as this mark of the graph's."""
        async with self._turn:
            # A server that restarted may have gone back to an older snapshot.
            source = self._store.connections, mark["epoch"], mark["embedder"]
            if source != self._of or len(self._mirror.ids) > 2 * len(self._mirror.rows) + CHANGES:
                self._mirror, self._of, self._change, self._batch = Mirror(), source, 0, mark["batch"]
            mirror, ours = self._mirror, mark["embedder"] == self._embedder
            if self._change < mark["change"]:
                loaded, self._of = self._change, None  # if this is cut short, the next call starts anew
                for entry in await self._journal.changes(loaded, mark["change"] - loaded) if loaded else ():
                    if entry.change <= mark["change"]:
                        mirror.drop(entry.id)
                async for edge in self._edges("change", loaded, mark["change"], CHANGES, PROPERTIES):
                    mirror.add(edge if ours else edge | {"code": None})
                self._change, self._of = mark["change"], source
            if ours and self._batch < mark["batch"]:
                async for edge in self._edges("batch", self._batch, mark["batch"], BATCHES, ("uuid", "code")):
                    mirror.set_vector(edge["uuid"], edge["code"])
                self._batch = mark["batch"]
            return mirror

    async def _edges(
        self, counter: str, after: int, upto: int, step: int, names: tuple[str, ...]
    ) -> AsyncIterator[dict[str, Any]]:
        # One JSON string a page is many times quicker to parse than the client's own rows.
        query = f"""MATCH ()-[e:RELATES_TO]->() WHERE e.{counter} > $after AND e.{counter} <= $upto
        RETURN toJSON(collect([{", ".join(f"e.{name}" for name in names)}])) AS page"""
        for start in range(after, upto, step):
            (result,) = await self._store.run(query, after=start, upto=min(start + step, upto))
            for values in json.loads(result["page"]):
                yield dict(zip(names, values, strict=True))
