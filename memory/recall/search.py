"""One recall: the entities that a query names, the paths from them, and what its words and its meaning find."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import batched
from zoneinfo import ZoneInfo

import structlog

from memory.domain.claims import day_end, day_start
from memory.domain.dates import find_dates
from memory.domain.facts import Fact
from memory.domain.graph.entities import plain, spans
from memory.domain.words import coverage, keywords
from memory.graph import GraphError
from memory.graph.index import Index
from memory.graph.ontology import node_id
from memory.graph.search import SearchState, find
from memory.graph.store import GraphStore
from memory.graph.traversal import Walk
from memory.journal.gate import Gate
from memory.ports import Embedder, EmbedderDownError
from memory.recall.evidence import (
    Evidence,
    MessageEvidence,
    distinct,
    identity,
    is_outdated,
    readable,
    resolve,
    words_of,
)
from memory.recall.neighbourhood import Neighbourhood, Period, best_paths, evidence_on, explore
from memory.recall.ranking import rank
from memory.recall.recipes import Query, Recipe
from memory.recall.relevance import bears_on, relevant
from memory.redact import redact

QUERY_CHARACTERS = 2000
CANDIDATES = 60
SEARCH_SECONDS = 20
MOST_ON_PATHS, DIRECT = 12, 0.6
STRETCHES, STRETCH = 4, 3
"""This many message hits come with their conversation, of this many messages on each side."""

log = structlog.get_logger()


@dataclass(frozen=True)
class Recall:
    evidence: list[Evidence] = field(default_factory=list)
    """Best first."""
    similarity: dict[str, float] = field(default_factory=dict)
    searched: bool = True
    by_keyword: bool = False
    """The embedder did not answer."""
    complete: bool = True
    """False if the graph was down or far behind: then "nothing found" means nothing."""
    linked: frozenset[str] = frozenset()
    """What the graph ties to an entity that was named, whatever its words."""
    compared: int = 0
    """How many vectors the query was compared with."""
    embedder: str = ""

    def bears_on(self, question: str) -> bool:
        return bool(self.linked) or bears_on(question, self.evidence, self.similarity, self.compared, self.embedder)

    def relevant(self, topic: str) -> list[Evidence]:
        worded = relevant(keywords(topic), self.evidence, self.similarity)
        return [item for item in self.evidence if identity(item) in self.linked or item in worded]


@dataclass(frozen=True)
class Indexes:
    store: GraphStore
    index: Index
    embedder: Embedder | None


class Search:
    def __init__(self, gate: Gate, indexes: Indexes, now: datetime, recipe: Recipe, query: Query) -> None:
        text = redact(query.text[:QUERY_CHARACTERS].encode(errors="replace").decode())
        self._gate, self._indexes, self._recipe, self._query = gate, indexes, recipe, replace(query, text=text)
        self._true_at, self._known_at = query.true_at or now, query.known_at or now
        self._embedder = indexes.embedder if recipe.weights.vectors else None

    async def run(self, without: Collection[str]) -> Recall:
        recipe, query, vector, by_keyword = self._recipe, self._query, None, False
        try:
            if self._embedder and query.text.strip():
                (vector,) = await self._embedder.embed([query.text])
        except EmbedderDownError:
            by_keyword, self._embedder = True, None
        for attempt in (1, 2):  # the second one restarts a server that has died
            try:
                # Shielded, so that a mirror which is still loading goes on for the next search.
                found, near, complete = await asyncio.wait_for(asyncio.shield(self._find(vector)), SEARCH_SECONDS)
                break
            except TimeoutError:
                log.warning("search failed", cause="the graph did not answer in time")
                return Recall(searched=False, complete=False)
            except GraphError as error:
                log.warning("search failed", cause=str(error), attempt=attempt)
        else:
            return Recall(searched=False, complete=False)
        on_paths, pairs = await self._on_paths(near), await self._ranked(found, near, without)
        hits = distinct((item for item, _ in pairs), without)
        about = set(near.claims())
        tied = {identity(item) for item, row in pairs if found.mirror.ids[row] in about}
        best = distinct([*self._direct(hits, near, tied), *on_paths, *hits], without) if on_paths else hits
        replaced = any(isinstance(item, Fact) and item.succeeded_by for item in best)
        best = (_newer_first(best, hits) if replaced and not self._then else best)[: recipe.limit]
        return Recall(
            await self._with_stretches(best, found) if recipe.stretches else best,
            {identity(item): cosine for item, row in reversed(pairs) if (cosine := found.cosine(row))},
            by_keyword=by_keyword,
            complete=complete,
            linked=frozenset({*map(identity, on_paths), *tied}),
            compared=0 if found.embedded is None else len(found.embedded),
            embedder=self._embedder.name if self._embedder else "",
        )

    async def _find(self, vector: list[float] | None) -> tuple[SearchState, Neighbourhood, bool]:
        recipe, query, store, places = self._recipe, self._query, self._indexes.store, self._gate.viewer.places
        mirror, complete = await self._indexes.index.mirror()
        walk = Walk(store, places, self._true_at, self._known_at)
        near = await explore(self._gate, walk, query.text, query.tasks, recipe.hops) if recipe.hops else Neighbourhood()
        admitted = mirror["alive"] & mirror.among("place", places) & (mirror["known"] <= self._known_at.timestamp())
        admitted &= mirror["since"] <= min(query.until or self._true_at, self._true_at).timestamp()
        if query.since:
            admitted &= mirror["since"] >= query.since.timestamp()
        if recipe.kinds is not None:
            admitted &= mirror.among("kind", recipe.kinds)
        found = SearchState(mirror, admitted, max(CANDIDATES, recipe.limit * 2), near.claims(unnamed=True))
        around = [node_id("Task", ref) for ref in query.tasks]
        return await find(store, found, " ".join([query.text, *near.names]), vector, around), near, complete

    async def _ranked(
        self, found: SearchState, near: Neighbourhood, without: Collection[str]
    ) -> list[tuple[Evidence, int]]:
        """Each with its row."""
        query, limit, pairs = self._query, self._recipe.limit, list[tuple[Evidence, int]]()
        centres = [
            *near.centres,
            *(node_id("Task", ref) for ref in query.tasks),
            *(node_id("Person", person) for person in query.people),
            *(node_id("Repository", name) for name in query.repositories),
        ]
        # A message and its claims are separate edges that become one piece of evidence, and the gate drops some.
        for rows in batched(rank(found, query, centres, self._recipe.weights, self._true_at), limit + 4):
            ids = [found.mirror.ids[row] for row in rows]
            resolved = await resolve(self._gate, ids, self._true_at, self._known_at)
            pairs += [(item, row) for key, row in zip(ids, rows, strict=True) for item in resolved.get(key, ())]
            if len(distinct((item for item, _ in pairs), without)) >= limit:
                break
        return pairs

    @cached_property
    def _then(self) -> Period | None:
        """The past time that the query names."""
        zone = self._query.zone
        for when in find_dates(self._query.text, self._true_at.astimezone(ZoneInfo(zone)), "past")[:1]:
            if day_end(when.last, zone) < self._true_at:
                return day_start(when.first, zone), day_end(when.last, zone)
        return None

    def _direct(self, hits: Sequence[Evidence], near: Neighbourhood, tied: Collection[str]) -> list[Evidence]:
        """The hits that may answer by themselves, and so go before any path: those with the query's other words."""
        asked, names = keywords(near.without_names(self._query.text)), set(map(plain, near.names))
        said = [item for item in hits if not (isinstance(item, Fact) and item.first.relation)]

        def answers(item: Evidence) -> bool:
            named = identity(item) in tied or spans(words_of(item), names)
            return coverage(asked, words_of(item)) >= (DIRECT / 2 if named else DIRECT)

        # One in the other language shares no word.
        return [item for item in said if answers(item)] or [item for item in said[:1] if item in hits[:3]]

    async def _on_paths(self, near: Neighbourhood) -> list[Evidence]:
        recipe, query = self._recipe, self._query
        if not (near.origins and (most := min(int(recipe.limit * recipe.paths), MOST_ON_PATHS))):
            return []
        paths = await best_paths(near, query, self._embedder if recipe.weights.speaker else None, recipe.hops)
        found = [*await evidence_on(self._gate, paths, most, self._true_at, self._known_at, self._then), *near.aliases]
        return [item for item in found if self._fits(item)]

    def _fits(self, item: Evidence) -> bool:
        """A relation is the frame of whatever is asked. Any other fact has to be of the query's kinds and time."""
        if not isinstance(item, Fact):
            return not self._query.since
        since, until, kinds = self._query.since, self._query.until, self._recipe.kinds
        in_time = any((since or c.said_at) <= c.said_at <= (until or c.said_at) for c in item.claims)
        return in_time and (bool(item.first.relation) or kinds is None or item.first.kind in kinds)

    async def _with_stretches(self, best: list[Evidence], found: SearchState) -> list[Evidence]:
        mirror, stretches = found.mirror, dict[str, list[str]]()
        for item in [item for item in best if isinstance(item, MessageEvidence) and item.id in mirror.rows]:
            if len(stretches) < STRETCHES and not any(item.id in stretch for stretch in stretches.values()):
                row = mirror.rows[item.id]
                before, after = (list(mirror.around(row, step, STRETCH, found.admitted)) for step in (-1, 1))
                if not item.episode.in_reply:  # what follows the opening of a thread is its replies
                    after = mirror.replies(item.episode.thread, STRETCH, found.admitted) or after
                stretches[item.id] = [mirror.ids[other] for other in (*reversed(before), row, *after)]
        wanted = {key for stretch in stretches.values() if len(stretch) > 1 for key in stretch}
        said = {episode.id: episode for episode in await readable(self._gate, await self._gate.episodes(ids=wanted))}
        resolved = await resolve(self._gate, list(said), self._true_at, self._known_at) if said else {}
        outdated = frozenset(key for key in said if is_outdated(key, resolved.get(key, ())))
        return [
            replace(item, outdated=outdated, stretch=tuple(said[key] for key in stretches[item.id] if key in said))
            if isinstance(item, MessageEvidence) and len(stretches.get(item.id, ())) > 1
            else item
            for item in best
        ]


def _newer_first(best: Sequence[Evidence], hits: Sequence[Evidence]) -> list[Evidence]:
    """A fact that was replaced stands after what replaced it, wherever each was found."""
    by_claim = {c.id: item for item in (*hits, *best) if isinstance(item, Fact) for c in item.claims}

    def with_successors(item: Evidence) -> list[Evidence]:
        newer = by_claim.pop(item.succeeded_by or "", None) if isinstance(item, Fact) else None
        return [*with_successors(newer), item] if newer else [item]

    return distinct(one for item in best for one in with_successors(item))
