"""Graphiti's hybrid search, with methods that filter by place and time before they rank, and know Korean."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np
from graphiti_core.driver.search_interface.search_interface import SearchInterface
from graphiti_core.edges import EntityEdge
from graphiti_core.search.search import edge_search
from graphiti_core.search.search_config import EdgeSearchConfig, EdgeSearchMethod
from graphiti_core.search.search_filters import SearchFilters
from numpy.typing import NDArray

from memory.graph.mirror import Mask, Mirror
from memory.graph.store import GraphStore
from memory.graph.terms import terms
from memory.graph.traversal import NoCrossEncoder, driver_with
from memory.graph.vectors import Floats

_LEAST_SAMPLE, _LEAST_DEVIATION = 30, 0.01
_MENTIONING = """UNWIND $origins AS origin MATCH (:Entity {uuid: origin})<-[:MENTIONS]-(episode:Episodic)
WITH DISTINCT episode UNWIND episode.entity_edges AS uuid RETURN uuid"""


@dataclass
class SearchState:
    """Rows and scores only. The words are read from the journal, so a stale index cannot leak or mislead."""

    mirror: Mirror
    admitted: Mask
    each: int
    """How many candidates each method gives."""
    about: Sequence[str] = ()
    """The claims about the entities that the query names."""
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
        """Without their words, which only the gate hands out."""
        mirror = self.mirror
        sources, targets, known = mirror["source_node_uuid"], mirror["target_node_uuid"], mirror["known"]
        return [
            EntityEdge(
                uuid=mirror.ids[row],
                name=mirror.value(mirror["kind"][row]).upper(),
                fact="",
                group_id=mirror.scopes[row],
                source_node_uuid=mirror.value(sources[row]),
                target_node_uuid=mirror.value(targets[row]),
                episodes=[mirror.episodes[row]],
                created_at=datetime.fromtimestamp(known[row], UTC),
                attributes={"row": row},
            )
            for row in rows
        ]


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
        """What the episodes that mention these nodes say, and what is about the named entities, newest first."""
        found: SearchState = search_filter.found
        edges = await self.store.run(_MENTIONING, origins=bfs_origin_node_uuids) if bfs_origin_node_uuids else []
        uuids = dict.fromkeys((*(edge["uuid"] for edge in edges), *found.about))
        known = (found.mirror.rows.get(uuid, len(found.admitted)) for uuid in uuids)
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


async def find(
    store: GraphStore, found: SearchState, text: str, vector: list[float] | None, around: Collection[str]
) -> SearchState:
    driver = await driver_with(store, SearchMethods(store=store))
    methods = [
        EdgeSearchMethod.bm25,
        *([EdgeSearchMethod.cosine_similarity] if vector else []),
        *([EdgeSearchMethod.bfs] if around or found.about else []),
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
    found.rows = [edge.attributes["row"] for edge in edges]
    return found
