"""Graphiti's node search and its walk, run in FalkorDB, with each hop filtered by place and time.

Graphiti's own walk follows every edge in one direction only, and its node search cannot read Korean.
"""

import json
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.driver.falkordb_driver import FalkorDriver
from graphiti_core.driver.search_interface.search_interface import SearchInterface
from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EntityNode
from graphiti_core.search.search import edge_search, node_search
from graphiti_core.search.search_config import EdgeSearchConfig, EdgeSearchMethod, NodeSearchConfig, NodeSearchMethod
from graphiti_core.search.search_filters import SearchFilters

from memory.domain.graph.entities import Entity
from memory.domain.graph.network import DIFFERENT, SAME
from memory.graph.mirror_sync import QUOTED
from memory.graph.ontology import SAID, text_terms
from memory.graph.store import GraphStore

MOST_NODES, MOST_TERMS, MOST_ALIASES, MOST_EXPANDED = 200, 400, 400, 60

# One string, since a list of places takes the client longer to send than the server to answer.
_ADMITTED = "$places CONTAINS ('\t' + {}.place + '\t')"
_NODE = f"[n.uuid, {QUOTED.format('n.key')}, n.type, {QUOTED.format('n.name')}, n.apart, n.first]"
# A person, a task or a repository has no place of its own, and is found only by way of an edge that has.
_SEEN = f"(n.place = '' OR {_ADMITTED.format('n')})"
_NAMED = f"""CALL db.idx.fulltext.queryNodes('Entity', $wanted) YIELD node AS n WHERE {_SEEN}
WITH n, split(n.terms, ' ') AS own WITH n, size([term IN own WHERE term IN $terms]) AS met, size(own) AS all
ORDER BY toFloat(met) / all DESC, met DESC, n.uuid LIMIT $most RETURN toJSON(collect({_NODE})) AS rows"""
_ALIASES = f"""CALL {{
UNWIND $keys AS key MATCH (n:Entity {{key: key}}) RETURN n UNION
UNWIND $names AS name MATCH (n:Entity {{plain: name}}) RETURN n
}} WITH n WHERE {_SEEN} RETURN toJSON(collect({_NODE})) AS rows"""
_EDGES = f"""UNWIND $uuids AS uuid MATCH (here:Entity {{uuid: uuid}})-[e:RELATES_TO]-(n)
WHERE e.kind <> '{SAID}' AND {_ADMITTED.format("e")} AND e.since <= $true_at AND e.known <= $known_at
WITH here, e, n ORDER BY e.since DESC, e.uuid
WITH here, e.link AS link, e.source_node_uuid = here.uuid AS forwards, collect([e, n])[..$each] AS pairs
UNWIND range(0, size(pairs) - 1) AS nth WITH pairs[nth][0] AS e, pairs[nth][1] AS n, nth
RETURN toJSON(collect([e.uuid, {QUOTED.format("e.link")}, e.source_node_uuid, e.target_node_uuid, e.claim, e.episode,
{QUOTED.format("e.group_id")}, {QUOTED.format("e.fact")}, e.since, e.known, e.relation, nth, {_NODE}])) AS rows"""


class NoCrossEncoder(CrossEncoderClient):
    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise NotImplementedError("no recipe re-ranks with a model")


async def driver_with(store: GraphStore, methods: SearchInterface) -> FalkorDriver:
    """A copy, since searches of several kinds run at once."""
    driver = copy(await store.driver())
    driver.search_interface = methods
    return driver


@dataclass
class Walk:
    """What one viewer reaches. It may join too much, since only the fold knows which aliases still hold."""

    store: GraphStore
    places: Collection[str]
    true_at: datetime
    known_at: datetime
    each: int = 12
    """The most edges of one kind and direction that are taken from one node, newest first."""
    entities: dict[str, Entity] = field(default_factory=dict)
    """By their nodes' uuids."""
    first_said: dict[str, float] = field(default_factory=dict)

    async def named(self, text: str) -> list[str]:
        """The nodes whose names share most with this text."""
        config = NodeSearchConfig(search_methods=[NodeSearchMethod.bm25])
        nodes, _ = await node_search(
            await self._driver(), NoCrossEncoder(), text, [], None, config, SearchFilters(), limit=MOST_NODES
        )
        return [node.uuid for node in nodes]

    async def edges(self, origins: Sequence[str], hops: int) -> list[EntityEdge]:
        """Nearest first."""
        config = EdgeSearchConfig(search_methods=[EdgeSearchMethod.bfs])
        config.bfs_max_depth = hops
        edges, _ = await edge_search(
            await self._driver(), NoCrossEncoder(), "", [], None, config, SearchFilters(), None, list(origins), 100_000
        )
        return edges

    async def rows(self, query: str, /, **parameters: Any) -> list[Any]:
        places = "\t".join(["", *(place for place in self.places if "\t" not in place), ""])
        (result,) = await self.store.run(query, places=places, **parameters)
        return list(json.loads(result["rows"], strict=False))

    def keep(self, node: Sequence[Any]) -> str:
        uuid, key, type, name, apart, first = node
        self.entities[uuid] = Entity(unquote(key), type, unquote(name), apart)
        self.first_said[uuid] = min(first, self.first_said.get(uuid, first))  # a node's copies came later
        return str(uuid)

    async def _driver(self) -> FalkorDriver:
        return await driver_with(self.store, _Methods(walk=self))


class _Methods(SearchInterface):
    walk: Any

    async def node_fulltext_search(
        self, driver: Any, query: str, search_filter: Any, group_ids: list[str] | None = None, limit: int = 100
    ) -> list[Any]:
        walk: Walk = self.walk
        if not (wanted := text_terms(query)[:MOST_TERMS]):
            return []
        rows = await walk.rows(_NAMED, wanted=f"@terms:({'|'.join(wanted)})", terms=wanted, most=limit // 2)
        return [EntityNode(uuid=(uuid := walk.keep(row)), name=walk.entities[uuid].name, group_id="") for row in rows]

    async def edge_bfs_search(
        self,
        driver: Any,
        bfs_origin_node_uuids: list[str] | None,
        bfs_max_depth: int,
        search_filter: Any,
        group_ids: list[str] | None = None,
        limit: int = 100,
    ) -> list[Any]:
        """Another name for the same thing costs no hop."""
        walk: Walk = self.walk
        found, done, frontier = dict[str, EntityEdge](), set[str](), list(bfs_origin_node_uuids or ())
        times = {"true_at": walk.true_at.timestamp(), "known_at": walk.known_at.timestamp()}
        for _ in range(bfs_max_depth):
            onward: list[str] = []
            while uuids := await self._with_aliases(frontier, done):
                frontier = []
                rows = await walk.rows(_EDGES, uuids=uuids, each=walk.each, **times)
                # The server's own order follows its ids, which depend on what the viewer may not see.
                for *edge, _, node in sorted(rows, key=lambda row: (row[11], not row[10], -row[8], row[0], row[12][0])):
                    new, there = found.setdefault(edge[0], _edge(*edge)), walk.keep(node)
                    if new.attributes["link"] == SAME:
                        frontier.append(there)
                    elif _leads_on(new, walk.entities[there]):
                        onward.append(there)
            frontier = list(dict.fromkeys(uuid for uuid in onward if uuid not in done))[:MOST_EXPANDED]
        return list(found.values())

    async def _with_aliases(self, uuids: Sequence[str], done: set[str]) -> list[str]:
        """These nodes and all that share a key or a name with them, less those that are done."""
        walk: Walk = self.walk
        found, asked, new = list[str](), set[str](), [uuid for uuid in dict.fromkeys(uuids) if uuid not in done]
        while new and len(found) < MOST_ALIASES:
            found += new
            done |= set(new)
            keys, names = ({walk.entities[uuid].atom[side] for uuid in new} - asked for side in (0, 1))
            asked |= keys | names
            rows = await walk.rows(_ALIASES, keys=list(keys), names=list(names)) if keys or names else []
            new = sorted({*map(walk.keep, rows)} - done)
        return found


def _leads_on(edge: EntityEdge, entity: Entity) -> bool:
    """A walk ends at a user or a repository, which would join all that they have ever touched."""
    return (entity.type != "person" or not entity.has_an_id) and edge.attributes["link"] not in (DIFFERENT, "touches")


def _edge(
    uuid: str, link: str, source: str, target: str, claim: str, episode: str, group: str, fact: str,
    since: float, known: float, relation: bool,
) -> EntityEdge:  # fmt: skip
    return EntityEdge(
        uuid=uuid,
        name=unquote(link).upper(),
        source_node_uuid=source,
        target_node_uuid=target,
        group_id=unquote(group),
        fact=unquote(fact),
        episodes=[episode],
        valid_at=datetime.fromtimestamp(since, UTC),
        created_at=datetime.fromtimestamp(known, UTC),
        attributes={"claim": claim, "link": unquote(link), "relation": relation},
    )
