"""Graphiti's hybrid search, with methods that filter by place and time before they rank, and know Korean."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np
from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.driver.search_interface.search_interface import SearchInterface
from graphiti_core.edges import EntityEdge
from graphiti_core.search.search import edge_search
from graphiti_core.search.search_config import EdgeSearchConfig, EdgeSearchMethod
from graphiti_core.search.search_filters import SearchFilters
from numpy.typing import NDArray

from memory.graph.mirror import Mask, Mirror
from memory.graph.store import GraphStore
from memory.graph.terms import terms
from memory.graph.vectors import Floats

_LEAST_SAMPLE, _LEAST_DEVIATION = 30, 0.01
_BLANK: dict[str, Any] = {
    **dict.fromkeys(("group_id", "source_node_uuid", "target_node_uuid", "name", "fact"), ""),
    "created_at": datetime.fromtimestamp(0, UTC),
    "episodes": [],
    "attributes": {},
}


@dataclass
class SearchState:
    """Rows and scores only. The words are read from the journal, so a stale index cannot leak or mislead."""

    mirror: Mirror
    admitted: Mask
    each: int
    """How many candidates each method gives."""
    rows: list[int] = field(default_factory=list)
    keyword: Floats | None = None
    """By row."""
    vector: list[float] | None = None
    """The query's."""
    embedded: NDArray[np.intp] | None = None
    cosines: Floats | None = None
    """For the rows in `embedded`."""
    meaning: Floats | None = None
    """By row: how far its cosine lies above the usual one of its language, in deviations."""
    adjacent: list[int] = field(default_factory=list)

    def cosine(self, row: int) -> float | None:
        if self.embedded is None or self.cosines is None:
            return None
        at = int(self.embedded.searchsorted(row))
        return float(self.cosines[at]) if at < len(self.embedded) and self.embedded[at] == row else None

    def best(self, rows: NDArray[np.intp], scores: Floats) -> list[EntityEdge]:
        top = np.argpartition(-scores, self.each)[: self.each] if len(rows) > self.each else np.arange(len(rows))
        return self.edges(rows[top[np.argsort(-scores[top], kind="stable")]].tolist())

    def edges(self, rows: Iterable[int]) -> list[EntityEdge]:
        return [EntityEdge(uuid=str(row), **_BLANK) for row in rows]


class AdmittedEdges(SearchFilters):
    """Carries the admitted rows in. Graphiti keeps only ranks, so each method also leaves its scores here."""

    found: Any


class SearchMethods(SearchInterface):
    store: GraphStore

    async def edge_fulltext_search(
        self, driver: Any, query: str, search_filter: Any, group_ids: list[str] | None = None, limit: int = 100
    ) -> list[Any]:
        found: SearchState = search_filter.found
        scores = found.keyword = found.mirror.bm25(set(terms(query)), found.admitted)
        rows = np.flatnonzero(scores > 0)
        return found.best(rows, scores[rows])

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
        found: SearchState = search_filter.found
        rows, cosines = found.mirror.vectors.cosines(search_vector, found.admitted)
        standard = deviations(cosines, found.mirror["korean"][rows], slice(None, None, 1 + len(rows) // 8192))
        found.vector = search_vector
        found.embedded, found.cosines, found.meaning = rows, cosines, np.zeros(len(found.admitted), np.float32)
        found.meaning[rows] = standard
        return found.best(rows, standard)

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
        found: SearchState = search_filter.found
        edges = await self.store.run(
            """UNWIND $origins AS origin MATCH (:Entity {uuid: origin})<-[:MENTIONS]-(episode:Episodic)
            WITH DISTINCT episode UNWIND episode.entity_edges AS uuid RETURN uuid""",
            origins=bfs_origin_node_uuids,
        )
        known = (found.mirror.rows.get(edge["uuid"], len(found.admitted)) for edge in edges)
        rows = [row for row in known if row < len(found.admitted) and found.admitted[row]]
        found.adjacent = sorted(rows, key=lambda row: -found.mirror["since"][row])[: found.each]
        return found.edges(found.adjacent)


def deviations(cosines: Floats, korean: Mask, sample: slice) -> Floats:
    """Any two texts in one language are closer than a text and its translation, so each language has its own scale."""
    if not len(usual := cosines[sample]):
        return cosines

    def scaled(own: Floats) -> Floats:
        known = own if len(own) >= _LEAST_SAMPLE else usual
        return (cosines - float(known.mean())) / max(float(known.std()), _LEAST_DEVIATION)

    return np.where(korean, scaled(usual[korean[sample]]), scaled(usual[~korean[sample]]))


class NoCrossEncoder(CrossEncoderClient):
    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise NotImplementedError("no recipe re-ranks with a model")


async def find(
    store: GraphStore, found: SearchState, text: str, vector: list[float] | None, around: Collection[str]
) -> SearchState:
    driver = await store.driver()
    driver.search_interface = SearchMethods(store=store)
    methods = [
        EdgeSearchMethod.bm25,
        *([EdgeSearchMethod.cosine_similarity] if vector else []),
        *([EdgeSearchMethod.bfs] if around else []),
    ]
    # `Graphiti.search` would treat each group as a graph of its own. No method here calls a model.
    edges, _ = await edge_search(
        driver,
        NoCrossEncoder(),
        text,
        vector or [],
        None,
        EdgeSearchConfig(search_methods=methods),
        AdmittedEdges(found=found),
        bfs_origin_node_uuids=list(around),
        limit=found.each * len(methods),
    )
    found.rows = [int(edge.uuid) for edge in edges]
    return found
