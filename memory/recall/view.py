"""Memory as one viewer sees it. Skills get a View, so they cannot read past their audience."""

from collections.abc import Collection, Sequence
from datetime import datetime

from memory.domain.audience import Viewer
from memory.domain.claims import Claim, Kind
from memory.domain.episodes import Episode
from memory.domain.facts import Fact
from memory.domain.fold import Folded, fold
from memory.domain.graph.network import Network
from memory.domain.graph.page import Page, page_of
from memory.domain.tasks import Task, find_tasks
from memory.graph import GraphError
from memory.graph.traversal import Walk
from memory.journal.gate import Gate, Ids
from memory.journal.related_claims import related_claims, with_related_claims
from memory.ports import Clock
from memory.recall.evidence import Evidence, MessageEvidence, distinct, readable, resolve
from memory.recall.naming import meant_by
from memory.recall.neighbourhood import explore
from memory.recall.recipes import Query, Recipe
from memory.recall.search import Indexes, Recall, Search
from memory.sql.database import Database

PAGE_EDGES = 200


class View(Gate):
    def __init__(self, database: Database, viewer: Viewer, search: Indexes, clock: Clock) -> None:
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
        return await readable(self, episodes)

    async def spoken(self, episodes: Sequence[Episode]) -> list[Evidence]:
        """Messages as evidence, in order. Those that were read for one request only are not in the journal."""
        ids = [episode.id for episode in episodes]
        stored = {episode.id for episode in await self.episodes(ids=ids)}
        found = await resolve(self, ids, self._clock(), self._clock())
        found |= {e.id: [MessageEvidence(e, e.text, (e.source,))] for e in episodes if e.id not in stored and e.text}
        return distinct(item for key in ids for item in found.get(key, ()))

    async def recall(self, recipe: Recipe, query: Query, without: Collection[str] = ()) -> Recall:
        return await Search(self, self._search, self._clock(), recipe, query).run(without)

    async def pages(self, name: str, true_at: datetime | None = None, known_at: datetime | None = None) -> list[Page]:
        """One for each entity that this name can mean. Raises GraphError."""
        now, true_at, known_at = not (true_at or known_at), true_at or self._clock(), known_at or self._clock()
        if not (await self._search.index.mirror())[1]:
            raise GraphError("the index is far behind")
        walk = Walk(self._search.store, self.viewer.places, true_at, known_at, each=PAGE_EDGES)
        near = await explore(self, walk, "" if (refs := find_tasks(name)) else name, refs, 1, meant_by)
        said = await self.claims(ids={edge.attributes["claim"] for edge in near.edges})
        ids, facts = {c.id for c in said}, self._fold(await with_related_claims(self, said), true_at, known_at).facts
        network = Network(
            fact if fact.valid_to and fact.valid_to <= true_at else fact.as_current()
            for fact in facts
            if not fact.withheld and any(claim.id in ids for claim in fact.claims)
        )
        named = dict.fromkeys(network.identities.of(one) for o in near.origins for one in near.same.mentions(o))
        present = [entity for entity in named if network.around(entity)]
        tasks = await self.tasks_for(network) if present and now else []  # only their latest state is kept
        return [page for entity in present if (page := page_of(network, entity, tasks)).sections]

    async def tasks_for(self, network: Network) -> list[Task]:
        """Those that its pages may list."""
        refs = [entity.key for entity in network.entities if entity.type == "task"]
        return list(dict.fromkeys((*await self.tasks(states=["open"]), *await self.tasks(refs=refs))))

    def _fold(self, claims: list[Claim], true_at: datetime, known_at: datetime | None) -> Folded:
        heard = (claim for claim in claims if (claim.owner.id, claim.kind) not in self.viewer.muted)
        return fold(heard, true_at, known_at or self._clock())
