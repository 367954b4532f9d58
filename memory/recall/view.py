"""Memory as one viewer sees it. Skills get a View, so they cannot read past their audience."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import batched

import structlog

from memory.domain.audience import Viewer
from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Episode
from memory.domain.facts import Fact
from memory.domain.fold import Folded, fold
from memory.domain.words import keywords
from memory.graph import GraphError
from memory.graph.index import Index
from memory.graph.ontology import node_id
from memory.graph.search import SearchState, find
from memory.graph.store import GraphStore
from memory.journal.gate import Gate, Ids
from memory.journal.related_claims import related_claims, with_related_claims
from memory.ports import Clock, Embedder, EmbedderDownError
from memory.recall.evidence import Evidence, MessageEvidence, distinct, identity, resolve, shown_words
from memory.recall.ranking import rank
from memory.recall.recipes import Query, Recipe
from memory.recall.relevance import relevant
from memory.redact import redact
from memory.sql.database import Database

QUERY_CHARACTERS = 2000
CANDIDATES = 60
SEARCH_SECONDS = 20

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

    def relevant(self, topic: str) -> list[Evidence]:
        return relevant(keywords(topic), self.evidence, self.similarity)


@dataclass(frozen=True)
class Search:
    store: GraphStore
    index: Index
    embedder: Embedder | None


class View(Gate):
    def __init__(self, database: Database, viewer: Viewer, search: Search, clock: Clock) -> None:
        super().__init__(database, viewer)
        self._search, self._clock = search, clock

    async def facts(
        self,
        kinds: Collection[Kind] = tuple(Kind),
        owners: Ids = None,
        *,
        true_at: datetime | None = None,
        known_at: datetime | None = None,
        history: bool = False,
    ) -> list[Fact]:
        """Complete and exact. `history` adds closed facts, and those that were announced for later."""
        true_at = true_at or self._clock()
        return [
            fact
            for fact in self._fold(await related_claims(self, kinds, owners), true_at, known_at).facts
            if fact.first.kind in kinds
            and (owners is None or fact.owner.id in owners)
            and (fact.holds(true_at) or (history and min(fact.valid_from, fact.first.said_at) <= true_at))
        ]

    async def effect(self, claims: Collection[Claim]) -> Folded:
        """The facts that these claims bear on, as they stand now."""
        return self._fold(await with_related_claims(self, claims), self._clock(), None)

    async def fact(self, claim_id: str) -> Fact | None:
        return (await self.effect(await self.claims(ids=[claim_id]))).fact_of(claim_id)

    async def evidence(self, ids: Sequence[str]) -> list[Evidence]:
        """Evidence that was shown before, as it stands now and as far as this viewer may see it."""
        found = await resolve(self, ids, self._clock(), self._clock())
        return distinct(item for key in ids for item in found.get(key, ()))

    async def readable(self, episodes: Sequence[Episode]) -> list[Episode]:
        """These episodes without their withheld words."""
        claims = await self.claims(episodes=[episode.id for episode in episodes])
        shown = (replace(episode, text=shown_words(episode, claims, self.viewer)) for episode in episodes)
        return [episode for episode in shown if episode.text]

    async def spoken(self, episodes: Sequence[Episode]) -> list[Evidence]:
        """Messages as evidence, in order. Those that were read for one request only are not in the journal."""
        ids = [episode.id for episode in episodes]
        stored = {episode.id for episode in await self.episodes(ids=ids)}
        found = await resolve(self, ids, self._clock(), self._clock())
        found |= {e.id: [MessageEvidence(e, e.text, (e.source,))] for e in episodes if e.id not in stored and e.text}
        return distinct(item for key in ids for item in found.get(key, ()))

    async def recall(self, recipe: Recipe, query: Query, without: Collection[str] = ()) -> Recall:
        true_at, known_at = query.true_at or self._clock(), query.known_at or self._clock()
        text, embedder = redact(query.text[:QUERY_CHARACTERS].encode(errors="replace").decode()), self._search.embedder
        query, vector, by_keyword = replace(query, text=text), None, False
        try:
            if embedder and recipe.weights.vectors and text.strip():
                (vector,) = await embedder.embed([text])
        except EmbedderDownError:
            by_keyword = True
        for attempt in (1, 2):  # the second one restarts a server that has died
            try:
                # Shielded, so that a mirror which is still loading goes on for the next search.
                finding = asyncio.shield(self._find(recipe, query, vector, true_at, known_at))
                found, complete = await asyncio.wait_for(finding, SEARCH_SECONDS)
                break
            except TimeoutError:
                log.warning("search failed", cause="the graph did not answer in time")
                return Recall(searched=False, complete=False)
            except GraphError as error:
                log.warning("search failed", cause=str(error), attempt=attempt)
        else:
            return Recall(searched=False, complete=False)
        centres = [
            *(node_id("Task", ref) for ref in query.tasks),
            *(node_id("Person", person) for person in query.people),
            *(node_id("Repository", name) for name in query.repositories),
        ]
        ranked, pairs = rank(found, query, centres, recipe.weights, true_at), list[tuple[Evidence, int]]()
        # A message and its claims are separate edges that become one piece of evidence, and the gate drops some.
        for rows in batched(ranked, recipe.limit + 4):
            ids = [found.mirror.ids[row] for row in rows]
            resolved = await resolve(self, ids, true_at, known_at)
            pairs += [(item, row) for key, row in zip(ids, rows, strict=True) for item in resolved.get(key, ())]
            if len(distinct((item for item, _ in pairs), without)) >= recipe.limit:
                break
        similarity = {identity(item): cosine for item, row in reversed(pairs) if (cosine := found.cosine(row))}
        best = distinct((item for item, _ in pairs), without)[: recipe.limit]
        return Recall(best, similarity, by_keyword=by_keyword, complete=complete)

    async def _find(
        self, recipe: Recipe, query: Query, vector: list[float] | None, true_at: datetime, known_at: datetime
    ) -> tuple[SearchState, bool]:
        mirror, complete = await self._search.index.mirror()
        admitted = (
            mirror["alive"] & mirror.among("place", self.viewer.places) & (mirror["known"] <= known_at.timestamp())
        )
        admitted &= mirror["since"] <= min(query.until or true_at, true_at).timestamp()
        if query.since:
            admitted &= mirror["since"] >= query.since.timestamp()
        if recipe.kinds is not None:
            admitted &= mirror.among("kind", recipe.kinds)
        found = SearchState(mirror, admitted, each=max(CANDIDATES, recipe.limit * 2))
        around = [node_id("Task", ref) for ref in query.tasks]
        return await find(self._search.store, found, query.text, vector, around), complete

    def _fold(self, claims: list[Claim], true_at: datetime, known_at: datetime | None) -> Folded:
        heard = (claim for claim in claims if (claim.owner.id, claim.kind) not in self.viewer.muted)
        return fold(heard, true_at, known_at or self._clock())
