"""Rewrites some episodes' records in the graph. Cut short at any point, it can be run again."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count, groupby
from typing import Any

from graphiti_core.edges import EntityEdge

from memory.domain.audience import Viewer
from memory.domain.claims import Claim, Kind
from memory.domain.fold import PERSONAL, SHARED, fold
from memory.graph.ontology import Records
from memory.graph.store import GraphStore
from memory.journal.gate import Gate
from memory.journal.journal import Entry
from memory.journal.related_claims import related_claims, with_related_claims
from memory.sql.database import Database

SLICE = 25  # episodes between two turns of the event loop
MOST_PARALLEL = 900
"""FalkorDB can loop for ever as it loads a snapshot in which 1,000 indexed edges join the same two nodes.

So further ones end at a copy of their target, which has the same uuid and a higher `copy`.
"""
WINDOWED = PERSONAL | SHARED
_EVER = datetime(9000, 1, 1, tzinfo=UTC)
FactGroup = tuple[str, str, str]
"""A place, a kind and an owner."""

_OLD = """UNWIND $ids AS id MATCH (n:Episodic {uuid: id}) OPTIONAL MATCH (n)-[:MENTIONS]->(entity)
RETURN n.uuid AS id, n.content AS content, collect(entity.uuid) AS entities, collect(entity.name) AS names"""
_OLD_EDGES = """UNWIND $rows AS id MATCH ()-[e:RELATES_TO {episode: id}]->()
RETURN e.place AS place, e.kind AS kind, e.owner AS owner, e.fact AS fact, e.target_node_uuid AS target"""
_NODES = "UNWIND $rows AS row MERGE (n:Entity {uuid: row.uuid, copy: row.copy}) ON CREATE SET n = row, n:"
_PARALLEL = """UNWIND $rows AS pair MATCH (source:Entity {uuid: pair[0], copy: 0}) WITH pair, source
MATCH (target:Entity {uuid: pair[1]}) WITH source, target MATCH (source)-[e:RELATES_TO]->(target)
RETURN source.uuid AS source, target.uuid AS target, target.copy AS copy, count(e) AS edges"""
# Graphiti's bulk writer needs a vector for every record, and merges each edge against all its siblings.
_EDGES = """UNWIND $rows AS placed WITH placed[0] AS row, placed[1] AS copy
MATCH (source:Entity {uuid: row.source_node_uuid, copy: 0}) WITH row, copy, source
MATCH (target:Entity {uuid: row.target_node_uuid, copy: copy})
CREATE (source)-[e:RELATES_TO]->(target) SET e = row"""
_MENTIONS = """UNWIND $rows AS row
MATCH (source:Episodic {uuid: row.source_node_uuid}) WITH row, source
MATCH (target:Entity {uuid: row.target_node_uuid, copy: 0})
CREATE (source)-[:MENTIONS {uuid: row.uuid, group_id: row.group_id, created_at: row.created_at}]->(target)"""


class GraphWriter:
    def __init__(self, database: Database, store: GraphStore) -> None:
        self._database, self._store = database, store

    async def replace(self, entries: list[Entry]) -> bool:
        """True if words left the graph. An episode's node is written before its edges, and deleted after them."""
        records = await self._records(entries)
        old = await self._store.run(_OLD, ids=[entry.id for entry in entries])
        ids = [row["id"] for row in old]
        old_edges = await self._each(_OLD_EDGES, ids)
        touched = _fact_groups(edge.attributes for edge in records.edges)
        # First: once the edges are gone, nothing names their facts.
        await self._close_groups((rewritten := _fact_groups(old_edges)) - touched)
        await self._each("UNWIND $rows AS id MATCH ()-[e:RELATES_TO {episode: id}]->() DELETE e", ids)
        await self._each("UNWIND $rows AS id MATCH (n:Episodic {uuid: id}) DELETE n", ids)
        await self._write(records)
        loose = {*(uuid for row in old for uuid in row["entities"]), *(row["target"] for row in old_edges)}
        await self._each(
            "UNWIND $rows AS id MATCH (n:Entity {uuid: id}) WHERE indegree(n) = 0 DELETE n",
            list(loose - records.entities.keys()),
        )
        await self._close_groups(rewritten & touched)
        await self._close_chains(entries)
        before = {*(row["content"] for row in old), *(row["fact"] for row in old_edges)}
        after = {*(node.content for node in records.episodes), *(edge.fact for edge in records.edges)}
        names = {name for row in old for name in row["names"]} - {node.name for node in records.entities.values()}
        return bool(before - after - {""} or names)

    async def drop_orphans(self) -> None:
        """After a rewrite that was cut short, which may have left entities that nothing mentions."""
        await self._store.run("MATCH (n:Entity) WHERE indegree(n) = 0 DELETE n")

    async def _records(self, entries: list[Entry]) -> Records:
        by_id = {entry.id: entry for entry in entries}
        gate = Gate(self._database, Viewer(frozenset(entry.place for entry in entries if entry.place)))
        claims, records = defaultdict(list), Records()
        for claim in await gate.claims(episodes=by_id):
            claims[claim.episode].append(claim)
        for number, episode in enumerate(await gate.episodes(ids=by_id), 1):
            if not number % SLICE:
                await asyncio.sleep(0)
            entry = by_id[episode.id]
            records.add(episode, claims[episode.id], entry.recorded_at or episode.said_at, entry.change)
        return records

    async def _write(self, records: Records) -> None:
        episodes = [node.model_dump(mode="json", exclude={"labels", "episode_metadata"}) for node in records.episodes]
        await self._each("UNWIND $rows AS row CREATE (n:Episodic) SET n = row", episodes)
        by_label, placed = defaultdict(list), await self._placed(records.edges)
        copies = [*((uuid, 0) for uuid in records.entities), *((edge.target_node_uuid, copy) for edge, copy in placed)]
        for uuid, copy in dict.fromkeys(copies):
            node = records.entities[uuid]
            row = node.model_dump(include={"uuid", "name", "group_id", "created_at", "summary"})
            by_label[node.labels[0]].append(row | node.attributes | {"copy": copy})
        for label, rows in by_label.items():
            await self._each(_NODES + label, rows)
        await self._each(
            _EDGES, [[edge.model_dump(exclude={"attributes"}) | edge.attributes, copy] for edge, copy in placed]
        )
        await self._each(_MENTIONS, [edge.model_dump() for edge in records.mentions])

    async def _placed(self, edges: list[EntityEdge]) -> list[tuple[EntityEdge, int]]:
        """Each with the first copy of its target that has room for it."""
        pairs, placed = [(edge.source_node_uuid, edge.target_node_uuid) for edge in edges], []
        rows = await self._each(_PARALLEL, list(map(list, dict.fromkeys(pairs))))
        held = Counter({(row["source"], row["target"], row["copy"]): row["edges"] for row in rows})
        for edge, pair in zip(edges, pairs, strict=True):
            copy = next(copy for copy in count() if held[*pair, copy] < MOST_PARALLEL)
            held[*pair, copy] += 1
            placed.append((edge, copy))
        return placed

    async def _close_groups(self, changed: set[FactGroup]) -> None:
        """A claim that has gone no longer leads to those that it bore on."""
        for (place, kind), groups in groupby(sorted(changed), key=lambda group: group[:2]):
            gate, owners = Gate(self._database, Viewer.of(place)), [owner for *_, owner in groups]
            await self._close_windows(await related_claims(gate, [Kind(kind)], owners))

    async def _close_chains(self, entries: list[Entry]) -> None:
        everywhere = Gate(self._database, Viewer(frozenset(entry.place for entry in entries if entry.place)))
        new = await everywhere.claims(episodes=[entry.id for entry in entries], kinds=WINDOWED)
        for place, claims in groupby(sorted(new, key=lambda claim: claim.place), key=lambda claim: claim.place):
            await self._close_windows(await with_related_claims(Gate(self._database, Viewer.of(place)), list(claims)))

    async def _close_windows(self, claims: list[Claim]) -> None:
        """Set when each fact stopped being true and known, as its own place sees it."""
        await self._each(
            """UNWIND $rows AS row MATCH ()-[e:RELATES_TO {uuid: row.uuid}]->()
            SET e.invalid_at = row.invalid_at, e.expired_at = row.expired_at""",
            [
                {"uuid": claim.id, "invalid_at": fact.valid_to, "expired_at": fact.retired_at}
                for fact in fold(claims, _EVER, _EVER).facts
                for claim in fact.claims
                if claim.kind in WINDOWED
            ],
        )

    async def _each(self, query: str, rows: list[Any]) -> list[dict[str, Any]]:
        return await self._store.run(query, rows=rows) if rows else []


def _fact_groups(edges: Iterable[dict[str, Any]]) -> set[FactGroup]:
    return {(edge["place"], edge["kind"], edge["owner"]) for edge in edges if edge["kind"] in WINDOWED}
