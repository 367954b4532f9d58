"""Graphiti's hybrid search, with methods that filter by place and time before they rank, and know Korean."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import numpy as np
from graphiti_core.driver.search_interface.search_interface import SearchInterface
from graphiti_core.edges import EntityEdge
from graphiti_core.search.search import edge_search
from graphiti_core.search.search_config import EdgeSearchConfig, EdgeSearchMethod
from graphiti_core.search.search_filters import SearchFilters

from memory.domain.words import HANGUL
from memory.graph.keywords import Keywords
from memory.graph.mirror import Mirror
from memory.graph.scores import Floats, Mask, Rows, Scores, highest
from memory.graph.store import GraphStore
from memory.graph.terms import terms
from memory.graph.traversal import NoCrossEncoder, driver_with

CLOSEST = 1024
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
    matches: Keywords | None = None
    keyword: Scores | None = None
    vector: list[float] | None = None
    """The query's."""
    embedded: Rows | None = None
    """The admitted rows that have a vector."""
    cosines: Scores | None = None
    meaning: Scores | None = None
    """How far a row's cosine lies above the usual one of its language, in deviations. 0 if it has no vector."""
    closest: Rows = field(default_factory=lambda: np.zeros(0, np.intp))
    """By `meaning`, best first."""
    adjacent: list[int] = field(default_factory=list)

    def cosine(self, row: int) -> float | None:
        return None if self.cosines is None else float(self.cosines[row]) or None

    def edges(self, rows: list[int]) -> list[EntityEdge]:
        """Without their words, which only the gate hands out."""
        mirror = self.mirror
        columns = (mirror[name][rows].tolist() for name in ("kind", "source_node_uuid", "target_node_uuid", "known"))
        return [
            EntityEdge(
                uuid=mirror.ids[row],
                name=mirror.value(kind).upper(),
                fact="",
                group_id=mirror.scopes[row],
                source_node_uuid=mirror.value(source),
                target_node_uuid=mirror.value(target),
                episodes=[mirror.episodes[row]],
                created_at=datetime.fromtimestamp(known, UTC),
                attributes={"row": row},
            )
            for row, kind, source, target, known in zip(rows, *columns, strict=True)
        ]


class AdmittedEdges(SearchFilters):
    """Carries the admitted rows in. Graphiti keeps only ranks, so each method also leaves its scores here."""

    found: Any


class SearchMethods(SearchInterface):
    store: GraphStore
    in_korean: bool

    async def edge_fulltext_search(
        self, driver: Any, query: str, search_filter: Any, group_ids: list[str] | None = None, limit: int = 100
    ) -> list[Any]:
        found: SearchState = search_filter.found
        found.matches = found.mirror.keywords(terms(query), found.admitted)
        rows, found.keyword = found.matches.best(found.each)
        return found.edges(rows.tolist())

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
        vectors, korean = found.mirror.vectors, found.mirror["korean"]
        if not (compared := vectors.compare(search_vector, found.admitted, korean == self.in_korean)):
            return []
        cosines, near = compared.cosines, compared.near
        standard = _standard(cosines[compared.sample], korean[compared.sample])
        found.vector, found.embedded, found.cosines = search_vector, compared.rows, cosines
        found.meaning = Scores(len(found.admitted), lambda at: standard(cosines[at], korean[at]) * vectors.has(at))
        found.closest = near[highest(found.meaning[near], max(CLOSEST, found.each))]
        return found.edges(found.closest[: found.each].tolist())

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
    return _standard(cosines[sample], korean[sample])(cosines, korean) if len(cosines[sample]) else cosines


def _standard(usual: Floats, in_korean: Mask) -> Callable[[Floats, Mask], Floats]:
    """Any two texts in one language are closer than a text and its translation, so each language has its own scale."""
    known = [own if len(own) >= _LEAST_SAMPLE else usual for own in (usual[~in_korean], usual[in_korean])]
    means, spreads = np.array([(own.mean(), max(own.std(), _LEAST_DEVIATION)) for own in known], np.float32).T
    return lambda cosines, korean: (cosines - means.take(korean)) / spreads.take(korean)


async def find(
    store: GraphStore, found: SearchState, text: str, vector: list[float] | None, around: Collection[str]
) -> SearchState:
    driver = await driver_with(store, SearchMethods(store=store, in_korean=bool(HANGUL.search(text))))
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
