"""Graphiti's hybrid search, with methods that filter by place and time before they rank, and know Korean."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from graphiti_core.driver.search_interface.search_interface import SearchInterface
from graphiti_core.edges import EntityEdge
from graphiti_core.graphiti_types import GraphitiClients
from graphiti_core.search.search import search
from graphiti_core.search.search_config import EdgeSearchConfig, EdgeSearchMethod, SearchConfig
from graphiti_core.search.search_filters import SearchFilters
from pydantic import Field

from memory.graph.store import Store
from memory.graph.terms import keyword_query

_ADMITTED = """e.place IN $places AND e.since >= $since AND e.since <= $until AND e.known <= $known
AND ($kinds IS NULL OR e.kind IN $kinds)"""
_BEST = """WITH e, score ORDER BY score DESC, e.since DESC, e.uuid LIMIT $limit
RETURN e.uuid AS uuid, e.source_node_uuid AS source_node_uuid, e.target_node_uuid AS target_node_uuid,
e.group_id AS group_id, e.name AS name, e.episodes AS episodes, score"""
_NO_MODELS: dict[str, Any] = dict.fromkeys(("llm_client", "embedder", "cross_encoder", "tracer"))
_UNREAD = datetime.fromtimestamp(0, UTC)


class Admits(SearchFilters):
    """Which edges may be found. Graphiti keeps only ranks, so each method also leaves its scores here."""

    places: list[str]
    since: float
    until: float
    known: float
    kinds: list[str] | None
    embedder: str
    """Vectors of any other embedder are never compared with the query's."""
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Found:
    """Ids and scores only. The words are read from the journal, so a stale index cannot leak or mislead."""

    id: str
    episode: str
    scope: str
    keyword: float
    similarity: float | None
    adjacent: bool
    distance: int | None
    """Hops from the nearest centre, if at most one."""


class Methods(SearchInterface):
    store: Store

    async def edge_fulltext_search(
        self,
        driver: Any,
        query: str,
        search_filter: Any,
        group_ids: list[str] | None = None,
        limit: int = 100,
    ) -> list[Any]:
        if not (wanted := keyword_query(query)):
            return []
        match = "CALL db.idx.fulltext.queryRelationships('RELATES_TO', $wanted) YIELD relationship AS e, score"
        return await self._edges("keyword", f"{match} WHERE {_ADMITTED}", search_filter, limit, wanted=wanted)

    async def edge_similarity_search(
        self,
        driver: Any,
        search_vector: list[float],
        source_node_uuid: str | None,
        target_node_uuid: str | None,
        search_filter: Any,
        group_ids: list[str] | None = None,
        limit: int = 100,
        min_score: float = 0.7,
    ) -> list[Any]:
        match = f"""MATCH ()-[e:RELATES_TO]->() WHERE {_ADMITTED} AND (e.embedder + '') = $embedder
        WITH e, 1 - vec.cosineDistance(e.fact_embedding, vecf32($vector)) AS score"""
        return await self._edges("similarity", match, search_filter, limit, vector=search_vector)

    async def edge_bfs_search(
        self,
        driver: Any,
        bfs_origin_node_uuids: list[str] | None,
        bfs_max_depth: int,
        search_filter: Any,
        group_ids: list[str] | None = None,
        limit: int = 100,
    ) -> list[Any]:
        """What the episodes that mention these nodes say, newest first."""
        match = f"""UNWIND $origins AS origin MATCH (:Entity {{uuid: origin}})<-[:MENTIONS]-(episode:Episodic)
        WITH DISTINCT episode.uuid AS id MATCH ()-[e:RELATES_TO {{episode: id}}]->()
        WITH e, e.since AS score WHERE {_ADMITTED.replace("e.place", "(e.place + '')")}"""
        return await self._edges("adjacent", match, search_filter, limit, origins=bfs_origin_node_uuids)

    async def _edges(self, method: str, match: str, admits: Admits, limit: int, **values: object) -> list[EntityEdge]:
        bounds = admits.model_dump(include={"places", "since", "until", "known", "kinds", "embedder"})
        rows = await self.store.run(f"{match} {_BEST}", limit=limit, **bounds, **values)
        admits.scores[method] = {row["uuid"]: row.pop("score") for row in rows}
        return [EntityEdge(**row, fact="", created_at=_UNREAD) for row in rows]


async def find(
    store: Store,
    text: str,
    vector: list[float] | None,
    admits: Admits,
    *,
    around: Collection[str],
    centres: Collection[str],
    limit: int,
) -> list[Found]:
    driver = await store.driver()
    driver.search_interface = Methods(store=store)
    methods = [
        EdgeSearchMethod.bm25,
        *([EdgeSearchMethod.cosine_similarity] if vector else []),
        *([EdgeSearchMethod.bfs] if around else []),
    ]
    # `Graphiti.search` would treat each group as a graph of its own. No method here calls a model.
    results = await search(
        GraphitiClients.model_construct(driver=driver, **_NO_MODELS),
        text.strip() or "?",
        None,
        SearchConfig(edge_config=EdgeSearchConfig(search_methods=methods), limit=limit),
        admits,
        bfs_origin_node_uuids=list(around),
        query_vector=vector,
    )
    ends = {edge.uuid: (edge.source_node_uuid, edge.target_node_uuid) for edge in results.edges}
    distances = await _distances(store, centres, {node for pair in ends.values() for node in pair}, admits.places)
    return [
        Found(
            id=edge.uuid,
            episode=edge.episodes[0],
            scope=edge.group_id,
            keyword=admits.scores.get("keyword", {}).get(edge.uuid, 0),
            similarity=admits.scores.get("similarity", {}).get(edge.uuid),
            adjacent=edge.uuid in admits.scores.get("adjacent", {}),
            distance=min((distances[node] for node in ends[edge.uuid] if node in distances), default=None),
        )
        for edge in results.edges
    ]


async def _distances(store: Store, centres: Collection[str], nodes: set[str], places: list[str]) -> dict[str, int]:
    """Graphiti's node-distance reranker misreads its rows, and would walk edges that the viewer may not see.

    `e.place + ''` keeps the edge index out of the plan: FalkorDB 4.22 crashes on it in an undirected match.
    """
    rows = await store.run(
        """UNWIND $centres AS id MATCH (centre:Entity {uuid: id}) WITH centre MATCH (centre)-[e:RELATES_TO]-(n)
        WHERE (n.uuid + '') IN $nodes AND (e.place + '') IN $places RETURN DISTINCT n.uuid AS uuid""",
        centres=list(centres),
        nodes=list(nodes),
        places=places,
    )
    return {row["uuid"]: 1 for row in rows} | dict.fromkeys(centres, 0)
