"""What lies round the entities that a text names. The graph proposes it, and the gate decides what holds."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from graphiti_core.edges import EntityEdge

from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity, Identities, plain, spans
from memory.domain.graph.network import DIFFERENT, SAME, fact_links, identities, task_entity
from memory.domain.tasks import Task
from memory.domain.words import HANGUL
from memory.graph.ontology import node_id
from memory.graph.traversal import Walk
from memory.journal.gate import Gate
from memory.ports import Embedder
from memory.recall import paths
from memory.recall.evidence import Evidence, identity, resolve
from memory.recall.meanings import affinities
from memory.recall.naming import named_in
from memory.recall.recipes import Query

SPARE = 4
"""How many more facts are read at once than there is room for, since some no longer hold."""
Choose = Callable[[str, Mapping[str, Entity]], list[str]]
Period = tuple[datetime, datetime]


@dataclass(frozen=True)
class Neighbourhood:
    origins: list[Entity] = field(default_factory=list)
    edges: Sequence[EntityEdge] = ()
    """Nearest first."""
    entities: dict[str, Entity] = field(default_factory=dict)
    same: Identities = field(default_factory=lambda: Identities(()))
    aliases: Sequence[Fact] = ()
    """The facts that give the origins their other names."""

    @cached_property
    def centres(self) -> set[str]:
        """The nodes of the things, and not the people, that were named."""
        things = {origin for origin in self.origins if origin.type != "person"}
        return {uuid for uuid, entity in self.entities.items() if self.same.of(entity) in things}

    @property
    def names(self) -> list[str]:
        return [name for origin in self.origins if origin.type != "person" for name in self.same.names(origin)]

    def claims(self, *, unnamed: bool = False) -> list[str]:
        """Those that are about the things that were named. With `unnamed`, only those that no name would find."""
        centres, names = self.centres, set(map(plain, self.names))
        near = (edge for edge in self.edges if not centres.isdisjoint((edge.source_node_uuid, edge.target_node_uuid)))
        return list(dict.fromkeys(e.attributes["claim"] for e in near if not (unnamed and spans(e.fact, names))))

    def without_names(self, question: str) -> str:
        """A name says nothing of what is asked about it."""
        for name in sorted((name for one in self.origins for name in self.same.names(one)), key=len, reverse=True):
            pieces = re.split(re.escape(name), question, flags=re.IGNORECASE)
            question = ("그것" if HANGUL.search("".join(pieces)) else "it").join(pieces)
        return question


async def explore(
    gate: Gate, walk: Walk, text: str, tasks: Collection[str], hops: int, choose: Choose = named_in
) -> Neighbourhood:
    starts = choose(text, {uuid: walk.entities[uuid] for uuid in await walk.named(text)})
    for ref in tasks:
        starts.append(uuid := node_id("Task", ref))
        walk.entities[uuid], walk.first_said[uuid] = task_entity(ref), 0
    if not (edges := await walk.edges(starts, hops) if starts else []):
        return Neighbourhood()
    joining = [edge.attributes["claim"] for edge in edges if edge.attributes["link"] in (SAME, DIFFERENT)]
    resolved = await resolve(gate, joining, walk.true_at, walk.known_at) if joining else {}
    facts = {f.id: f for key in joining for f in resolved.get(key, ()) if isinstance(f, Fact) and not f.valid_to}
    joins = sorted(facts.values(), key=lambda fact: fact.first.order)
    mentions = [walk.entities[uuid] for uuid in sorted(walk.entities, key=lambda uuid: (walk.first_said[uuid], uuid))]
    same = identities(mentions, (link for fact in joins for link in fact_links(fact)))
    reached = {same.of(walk.entities[end]) for edge in edges for end in (edge.source_node_uuid, edge.target_node_uuid)}
    origins = [one for one in dict.fromkeys(same.of(walk.entities[uuid]) for uuid in starts) if one in reached]
    aliases = [f for f in joins if any(k.type == SAME and same.of(k.source) in origins for k in fact_links(f))]
    return Neighbourhood(origins, edges, walk.entities, same, aliases)


async def best_paths(near: Neighbourhood, query: Query, embedder: Embedder | None, hops: int) -> list[paths.Path]:
    steps = paths.steps_from(near.edges, near.entities, near.same, query.scopes)
    moves = {step.move for some in steps.values() for step in some}
    return paths.paths_from(
        near.origins, steps, await affinities(near.without_names(query.text), moves, embedder), hops
    )


async def evidence_on(
    gate: Gate, found: Sequence[paths.Path], most: int, true_at: datetime, known_at: datetime, then: Period | None
) -> list[Evidence]:
    """The facts of the best paths that hold, each path whole. `then` is a past time that the question names."""
    taken, resolved, waiting = dict[str, Evidence](), dict[str, list[Evidence]](), iter(found[: 6 * most])
    while True:
        some, wanted = list[paths.Path](), set[str]()
        while len(taken) + len(wanted) <= most + SPARE and (following := next(waiting, None)):
            some.append(following)
            wanted |= {step.edge.attributes["claim"] for step in following.steps} - resolved.keys()
        if not some:
            return list(taken.values())
        resolved |= {key: [] for key in wanted} | await resolve(gate, sorted(wanted), true_at, known_at)
        for path in some:
            items = [_holding(step, resolved[step.edge.attributes["claim"]], then) for step in path.steps]
            whole = {identity(item): item for item in items if item}
            if all(items) and len(taken | whole) <= most:
                taken |= whole
            if len(taken) == most:
                return list(taken.values())


def _holding(step: paths.Step, resolved: Sequence[Evidence], then: Period | None) -> Evidence | None:
    for item in resolved:
        if isinstance(item, Task):
            return item
        if isinstance(item, Fact) and any(claim.id == step.edge.attributes["claim"] for claim in item.claims):
            holds = not item.valid_to or (then is not None and item.valid_to > then[0])
            # Most relations held before anyone spoke of them, but an ownership is told when it begins.
            holds &= not (then and step.move[0] == "owns" and item.valid_from > then[1])
            return item if holds and any(link.type == step.move[0] for link in fact_links(item)) else None
    return None
