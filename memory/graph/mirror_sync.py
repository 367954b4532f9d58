"""Keeps this process's mirror in step with the graph, whichever process wrote to it."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Sequence
from itertools import islice
from typing import Any
from urllib.parse import unquote

from memory.graph.mirror import PROPERTIES, Mirror, Page
from memory.graph.store import GraphStore
from memory.journal.journal import Journal

CHANGES, BATCHES = 1000, 20  # read at a time, so that the event loop stays free for acks
AT_ONCE = 4
_FREE_TEXT = frozenset({"group_id", "name_of_owner", "stream", "thread", "place", "owner"})
# FalkorDB's toJSON escapes nothing, so what would end a string is percent-encoded for the way.
QUOTED = r"""replace(replace(replace({}, '%', '%25'), '\\', '%5C'), '"', '%22')"""


class MirrorSync:
    def __init__(self, journal: Journal, store: GraphStore, embedder: str) -> None:
        self._journal, self._store, self._embedder = journal, store, embedder
        self._turn = asyncio.Lock()
        self._mirror = Mirror()
        self._of: object = None
        self._change = self._batch = 0

    async def mirror(self, mark: dict[str, Any]) -> Mirror:
        """The mirror, at least as new as this mark of the graph's."""
        async with self._turn:
            source = self._store.run_id, mark["epoch"], mark["embedder"]
            if source != self._of or len(self._mirror.ids) > 2 * len(self._mirror.rows) + CHANGES:
                self._mirror, self._of, self._change, self._batch = Mirror(), source, 0, mark["batch"]
            mirror, ours = self._mirror, mark["embedder"] == self._embedder
            if self._change < mark["change"]:
                loaded, self._of = self._change, None  # if this is cut short, the next call starts anew
                for entry in await self._journal.changes(loaded, mark["change"] - loaded) if loaded else ():
                    if entry.change <= mark["change"]:
                        mirror.drop(entry.id)
                async for page in self._pages("change", loaded, mark["change"], CHANGES, PROPERTIES):
                    mirror.add(page)
                    if ours:
                        mirror.set_vectors(page)
                self._change, self._of = mark["change"], source
            if ours and self._batch < mark["batch"]:
                async for page in self._pages("batch", self._batch, mark["batch"], BATCHES, ("uuid", "code")):
                    mirror.set_vectors(page)
                self._batch = mark["batch"]
            return mirror

    async def _pages(self, counter: str, after: int, upto: int, step: int, names: Sequence[str]) -> AsyncIterator[Page]:
        # One JSON string a page is many times quicker to parse than the client's own rows.
        columns = ((QUOTED if name in _FREE_TEXT else "{}").format(f"e.{name}") for name in names)
        query = f"""MATCH ()-[e:RELATES_TO]->() WHERE e.{counter} > $after AND e.{counter} <= $upto
        RETURN toJSON(collect([{", ".join(columns)}])) AS page"""
        reads = (
            asyncio.create_task(self._store.run(query, after=start, upto=min(start + step, upto)))
            for start in range(after, upto, step)
        )
        ahead = deque(islice(reads, AT_ONCE))  # the server writes these while this process reads one
        try:
            while ahead:
                (result,) = await ahead.popleft()
                ahead += islice(reads, 1)
                await asyncio.sleep(0)
                if edges := json.loads(result["page"], strict=False):
                    page = dict(zip(names, zip(*edges, strict=True), strict=True))
                    quoted = (name for name in _FREE_TEXT & page.keys() if "%" in "".join(page[name]))
                    yield page | {name: tuple(map(unquote, page[name])) for name in quoted}
        finally:
            await asyncio.gather(*ahead, return_exceptions=True)
