"""Stock Graphiti's hybrid search, on Daybook's graph with all that Graphiti itself would have put there."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from falkordb.asyncio import FalkorDB
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.search.search import edge_search
from graphiti_core.search.search_config_recipes import EDGE_HYBRID_SEARCH_RRF
from graphiti_core.search.search_filters import SearchFilters

from benchmarks.search.workspace import Clustered
from memory.graph.ontology import undated
from memory.graph.store import UNUSED, GraphStore
from memory.graph.traversal import NoCrossEncoder

PAGE = 1000
_SAID = """MATCH ()-[e:RELATES_TO]->() WHERE e.change > $after AND e.change <= $upto WITH e WHERE e.kind = 'said'
RETURN e.uuid AS uuid, e.place AS place, e.fact AS fact"""
_VECTORS = "UNWIND $rows AS row MATCH ()-[e:RELATES_TO {uuid: row[0]}]->() SET e.fact_embedding = vecf32(row[1])"


async def messages_in(store: GraphStore) -> AsyncIterator[list[dict[str, Any]]]:
    (mark,) = await store.run("MATCH (m:Mark) RETURN m.change AS change")
    for after in range(0, mark["change"], PAGE):
        if page := await store.run(_SAID, after=after, upto=after + PAGE):
            yield page


@asynccontextmanager
async def open_stock(
    store: GraphStore, embedder: Clustered
) -> AsyncIterator[Callable[[str, list[str] | None], Awaitable[object]]]:
    """It adds each message's full vector and Graphiti's own indexes, and waits until they are built and saved."""
    client = FalkorDB.from_url(store.url)
    async for page in messages_in(store):
        rows = [[row["uuid"], embedder.vector(undated(row["fact"])).tolist()] for row in page]
        await client.select_graph(store.name).query(_VECTORS, {"rows": rows})
    driver = await asyncio.to_thread(FalkorDriver, falkor_db=client, database=store.name)
    for (kind, pattern), names in UNUSED.items():  # Graphiti would skip a whole index for one field that is there
        for name in names if kind == "INDEX" else ():
            await driver.execute_query(f"CREATE INDEX FOR {pattern} ON (e.{name})")
    await driver.build_indices_and_constraints()
    while await store.run("CALL db.indexes() YIELD status WHERE status <> 'OPERATIONAL' RETURN status"):  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    await store.scrub()  # or a save might begin while it is timed

    async def search(text: str, groups: list[str] | None) -> None:
        vector, config = embedder.vector(text).tolist(), EDGE_HYBRID_SEARCH_RRF.edge_config
        await edge_search(driver, NoCrossEncoder(), text, vector, groups, config, SearchFilters())

    try:
        yield search
    finally:
        await driver.close()
