"""Keeps the graph in step with the journal.

The graph stores the number of the last change that it holds. After a crash, or with an empty graph, it goes
on from there, with no model call. Keywords come first, and vectors follow.
"""

import asyncio
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from filelock import AsyncFileLock

from memory.domain.audience import Viewer
from memory.domain.claims import Kind
from memory.domain.fold import PERSONAL, SHARED, fold
from memory.graph.follower import Follower
from memory.graph.mirror import Mirror, encode
from memory.graph.ontology import Records
from memory.graph.store import Store
from memory.journal.gate import Gate
from memory.journal.journal import Entry, Journal
from memory.journal.strands import strands
from memory.ports import Embedder

BATCH = 200
VECTOR_BATCH = 64
_EVER = datetime(9000, 1, 1, tzinfo=UTC)

_MARK = """MATCH (m:Mark)
RETURN m.journal AS journal, m.change AS change, m.epoch AS epoch, m.batch AS batch, m.embedder AS embedder"""
# Graphiti's bulk writer needs a vector for every record, and merges each edge against all its siblings.
_EDGES = """UNWIND $rows AS row
MATCH (source:Entity {uuid: row.source_node_uuid}) WITH row, source
MATCH (target:Entity {uuid: row.target_node_uuid})
CREATE (source)-[e:RELATES_TO]->(target) SET e = row"""
_MENTIONS = """UNWIND $rows AS row
MATCH (source:Episodic {uuid: row.source_node_uuid}) WITH row, source
MATCH (target:Entity {uuid: row.target_node_uuid})
CREATE (source)-[:MENTIONS {uuid: row.uuid, group_id: row.group_id, created_at: row.created_at}]->(target)"""


class Index:
    def __init__(self, journal: Journal, store: Store, embedder: Embedder | None) -> None:
        self._journal, self._store, self._embedder = journal, store, embedder
        self._name = embedder.name if embedder else ""
        self._follower = Follower(journal, store, self._name)
        self._turn = asyncio.Lock()
        self._lock = AsyncFileLock(journal.database.home / "index.lock")
        self._embedding, self._scrubbing = asyncio.Lock(), asyncio.Lock()
        self._erased = False

    async def lag(self) -> int:
        """How many changes the graph lacks."""
        return (await self._state())[1]

    async def mirror(self) -> tuple[Mirror, bool]:
        """What to search, and whether it is up to date. A small lag is made up first."""
        mark, lag = await self._state()
        if 0 < lag <= BATCH:
            await self.catch_up(scrub=False)
            mark, _ = await self._state()
        return await self._follower.mirror(mark) if mark else Mirror(), lag <= BATCH

    async def _state(self) -> tuple[dict[str, Any] | None, int]:
        (journal, head), marks = await asyncio.gather(self._journal.head(), self._store.run(_MARK))
        # A mark can be ahead of the head that was read beside it. `_advance` deals with one that stays ahead.
        mark = marks[0] if marks and marks[0]["journal"] == journal else None
        return mark, head if mark is None else 1 if mark["change"] > head else head - mark["change"]

    async def catch_up(self, *, scrub: bool = True) -> None:
        """Without `scrub`, erased words stay in the graph's file until the next call with it."""
        while await self._advance():
            pass
        if scrub:
            async with self._scrubbing:
                if self._erased:
                    self._erased = False
                    await self._store.scrub()

    async def rebuild(self) -> None:
        async with self._turn, self._lock:
            await self._store.clear()
        await self.catch_up()

    async def embed(self) -> None:
        """Give a vector to each edge that has none from this embedder."""
        if self._embedder is None:
            return
        name = self._name
        async with self._embedding:
            if await self._store.run("MATCH (m:Mark) WHERE m.embedder <> $name RETURN m.change", name=name):
                await self._store.run(
                    "MATCH ()-[e:RELATES_TO]->() SET e.vector = 'due', e.code = NULL, e.fact_embedding = NULL"
                )
                await self._store.run("MATCH (m:Mark) SET m.embedder = $name", name=name)
            while rows := await self._store.run(
                "MATCH ()-[e:RELATES_TO {vector: 'due'}]->() RETURN e.uuid AS uuid, e.fact AS fact LIMIT $most",
                most=VECTOR_BATCH,
            ):
                vectors = await self._embedder.embed([row["fact"] for row in rows])
                # `fact_embedding` is for stock Graphiti clients, and `code` for the mirror.
                written = await self._store.run(
                    """MATCH (m:Mark {embedder: $name}) SET m.batch = m.batch + 1 WITH m UNWIND $rows AS row
                    MATCH ()-[e:RELATES_TO {uuid: row.uuid}]->() WHERE e.fact = row.fact
                    SET e.fact_embedding = vecf32(row.vector), e.code = row.code, e.vector = 'made', e.batch = m.batch
                    RETURN e.uuid""",
                    rows=[
                        {**row, "vector": vector, "code": encode(vector)}
                        for row, vector in zip(rows, vectors, strict=True)
                    ],
                    name=name,
                )
                if not written:
                    break  # they were edited meanwhile, or another process has changed the embedder

    async def _advance(self) -> bool:
        async with self._turn, self._lock:
            journal, head = await self._journal.head()
            marks = await self._store.run(_MARK)
            if marks and (marks[0]["journal"] != journal or marks[0]["change"] > head):
                await self._store.clear()  # it indexes another journal, or a later state of this one
                marks = []
            entries = await self._journal.changes(marks[0]["change"] if marks else 0, BATCH)
            if not entries:
                return False
            self._erased = await self._replace(entries) or self._erased
            await self._store.run(
                """MERGE (m:Mark {journal: $journal})
                ON CREATE SET m.epoch = randomUUID(), m.batch = 0, m.embedder = $name
                SET m.change = $change""",
                name=self._name,
                journal=journal,
                change=entries[-1].change,
            )
            return True

    async def _replace(self, entries: list[Entry]) -> bool:
        """Rewrite these episodes' records. True if words left the graph."""
        run, ids = self._store.run, [entry.id for entry in entries]
        gate = Gate(self._journal.database, Viewer(frozenset(entry.place for entry in entries if entry.place)))
        claims = defaultdict(list)
        for claim in await gate.claims(episodes=ids):
            claims[claim.episode].append(claim)
        by_id = {entry.id: entry for entry in entries}
        records = Records()
        for episode in await gate.episodes(ids=ids):
            entry = by_id[episode.id]
            records.add(episode, claims[episode.id], entry.recorded_at or episode.said_at, entry.change)

        old_edges = await run(
            """UNWIND $ids AS id MATCH ()-[e:RELATES_TO {episode: id}]->()
            WITH e, e.place AS place, e.kind AS kind, e.owner AS owner, e.fact AS fact
            DELETE e RETURN place, kind, owner, fact""",
            ids=ids,
        )
        old = await run(
            """UNWIND $ids AS id MATCH (n:Episodic {uuid: id}) OPTIONAL MATCH (n)-[:MENTIONS]->(entity)
            WITH n, n.content AS content, collect(entity.uuid) AS entities DELETE n RETURN content, entities""",
            ids=ids,
        )
        await self._write(records)
        await run(
            "UNWIND $ids AS id MATCH (n:Entity {uuid: id}) WHERE indegree(n) = 0 DELETE n",
            ids=list({uuid for row in old for uuid in row["entities"]} - records.entities.keys()),
        )
        await self._close_windows([*old_edges, *(edge.attributes for edge in records.edges)])
        before = {*(row["content"] for row in old), *(row["fact"] for row in old_edges)}
        return not before <= {"", *(node.content for node in records.episodes), *(edge.fact for edge in records.edges)}

    async def _write(self, records: Records) -> None:
        run = self._store.run
        episodes = [node.model_dump(mode="json", exclude={"labels", "episode_metadata"}) for node in records.episodes]
        await run("UNWIND $rows AS row CREATE (n:Episodic) SET n = row", rows=episodes)
        by_label = defaultdict(list)
        for node in records.entities.values():
            by_label[node.labels[0]].append(
                node.model_dump(include={"uuid", "name", "group_id", "created_at", "summary"})
            )
        for label, rows in by_label.items():
            await run(
                f"UNWIND $rows AS row MERGE (n:Entity {{uuid: row.uuid}}) ON CREATE SET n = row, n:{label}",
                rows=rows,
            )
        await run(_EDGES, rows=[edge.model_dump(exclude={"attributes"}) | edge.attributes for edge in records.edges])
        await run(_MENTIONS, rows=[edge.model_dump() for edge in records.mentions])

    async def _close_windows(self, touched: list[dict[str, Any]]) -> None:
        """Set when each fact stopped being true and known, as its own place sees it."""
        changed = {
            (edge["place"], edge["kind"], edge["owner"]) for edge in touched if edge["kind"] in PERSONAL | SHARED
        }
        for place, kind, owner in changed:
            claims = await strands(Gate(self._journal.database, Viewer.of(place)), [Kind(kind)], [owner])
            await self._store.run(
                """UNWIND $rows AS row MATCH ()-[e:RELATES_TO {uuid: row.uuid}]->()
                SET e.invalid_at = row.invalid_at, e.expired_at = row.expired_at""",
                rows=[
                    {"uuid": claim.id, "invalid_at": fact.valid_to, "expired_at": fact.retired_at}
                    for fact in fold(claims, _EVER, _EVER).facts
                    for claim in fact.claims
                ],
            )
