"""The one graph: how claims and facts join people and things. The index, paths, pages and the picture all read it."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from memory.domain.claims import Act, Claim, Kind
from memory.domain.episodes import Person
from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity, Identities, Pair, plain
from memory.domain.tasks import split_ref

SAME, DIFFERENT = "same_as", "differs_from"
SUBJECT = "subject"
"""The type of what stands in for a fact that names nothing: its own words."""
HELD_BY_PEOPLE = frozenset({"owns", "knows_about"})
_PERSONAL = frozenset({*Kind, *Act, "reviews"})


@dataclass(frozen=True)
class Link:
    source: Entity
    type: str
    target: Entity


def is_relation(link: Link) -> bool:
    """Any other link runs from a person to what a fact of theirs is about."""
    return link.source.type != "person" or link.type not in _PERSONAL


def task_entity(ref: str) -> Entity:
    return Entity(ref, "task", ref)


def claim_links(claim: Claim) -> list[Link]:
    """Never empty. The first is the claim's own edge."""
    return list(dict.fromkeys((*_links([claim], claim.owner, claim), *_asked(claim, claim.owner))))


def fact_links(fact: Fact) -> list[Link]:
    """As the fact stands: from its present owner, and with only the wait that still holds."""
    promise = fact.commitment
    wait = (promise.wait if promise.is_open and promise.condition else None) if promise else fact.first
    said = [claim for claim in fact.claims if claim is fact.first or (claim.text and claim.reader != "tracker")]
    asked = _asked(promise.request, fact.owner) if promise and promise.request and promise.is_open else ()
    return list(dict.fromkeys((*_links(said, fact.owner, wait), *(() if fact.valid_to else asked))))


def _asked(claim: Claim, owner: Person) -> Iterator[Link]:
    if claim.act is Act.REQUEST and claim.speaker != owner:
        yield Link(Entity.person(claim.speaker, claim.place), "waits_on", Entity.person(owner, claim.place))


def _links(claims: Sequence[Claim], owner: Person, wait: Claim | None) -> Iterator[Link]:
    first, who = claims[0], Entity.person(owner, claims[0].place)
    if first.reader == "tracker":
        task, repository = task_entity(first.tasks[0]), split_ref(first.tasks[0])[0]
        yield Link(who, "reviews" if first.act in (Act.REVIEWED, Act.REVIEW_REQUESTED) else first.act.value, task)
        yield from (Link(task, "closes", closed) for closed in first.entities)
        yield Link(task, "touches", Entity(repository, "repository", repository))
        return
    relations = [link for claim in claims if (link := _relation(claim))]
    if relations and first.kind is not Kind.COMMITMENT:
        yield relations[0]
        return
    things = [entity for claim in claims for entity in claim.entities if entity.type != "person"]
    tasks = [task_entity(ref) for claim in claims for ref in claim.tasks]
    if not things and (first.subject not in ("", first.text) or not tasks):
        label = SUBJECT if first.subject in ("", first.text) else "project" if first.kind is Kind.COMMITMENT else None
        things = [Entity.named(first.subject or first.text, first.place, label or "concept")]
    topic, *others = (*things, *tasks)
    yield from (Link(who, first.kind.value, thing) for thing in (topic, *others))
    yield from (Link(topic, "about", other) for other in others if other.key != topic.key)
    yield from relations
    if wait:
        yield from (Link(topic, "depends_on", task_entity(ref)) for ref in wait.blockers if ref != topic.key)
        if wait.waits_on and wait.waits_on != owner:
            yield Link(who, "waits_on", Entity.person(wait.waits_on, wait.place))


def _relation(claim: Claim) -> Link | None:
    if not (claim.relation and all(claim.relation) and claim.subject) or claim.act is Act.DROP:
        return None
    name, other = claim.relation
    source, target = claim.entities or (Entity.named(end, claim.place) for end in (claim.subject, other))
    if not claim.entities and name in HELD_BY_PEOPLE:  # a candidates file gives no types
        source = replace(source, type="person")
    return Link(source, name, target)


def identities(mentions: Iterable[Entity], links: Iterable[Link]) -> Identities:
    """`links` hold now, oldest first. The last word on a pair of names counts."""
    said = {frozenset((plain(k.source.name), plain(k.target.name))): k for k in links if k.type in (SAME, DIFFERENT)}

    def pairs(type: str) -> list[Pair]:
        return [(link.source, link.target) for link in said.values() if link.type == type]

    return Identities(mentions, pairs(SAME), pairs(DIFFERENT))


class Network:
    """What these facts make of the graph, with each entity under one name."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = sorted(facts, key=lambda fact: fact.first.order)
        raw = [(link, fact) for fact in self.facts for link in fact_links(fact)]
        named = (one for fact in self.facts for claim in fact.claims for one in claim.entities)
        people = (Entity.person(fact.owner, fact.first.place) for fact in self.facts)
        ends = (end for link, _ in raw for end in (link.source, link.target))
        self.identities = identities((*people, *ends, *named), (link for link, fact in raw if not fact.valid_to))
        self.links = list({(k, f.id): (k, f) for link, f in raw for k in self._joined(link)}.values())
        self._around = defaultdict[Entity, list[tuple[Link, Fact]]](list)
        for link, fact in self.links:
            for end in {link.source, link.target}:
                self._around[end].append((link, fact))

    @property
    def entities(self) -> list[Entity]:
        return list(self._around)

    def around(self, entity: Entity) -> list[tuple[Link, Fact]]:
        return self._around.get(self.identities.of(entity), [])

    def links_of(self, fact: Fact) -> list[Link]:
        """Also for one of its facts as it stood at another time."""
        return list(dict.fromkeys(joined for link in fact_links(fact) for joined in self._joined(link)))

    def _joined(self, link: Link) -> Iterator[Link]:
        source, target = self.identities.of(link.source), self.identities.of(link.target)
        if source != target or link.type == SAME:
            yield Link(source, link.type, target)

    def path(self, start: Entity, end: Entity) -> list[tuple[Link, Fact]]:
        """In either direction along each link. A way through a person is dear: whoever wrote two things joins them."""
        # Over 10,000 links networkx is a fifth quicker, after 200 ms to import. rustworkx breaks ties otherwise.
        order, seen = itertools.count(), set[Entity]()
        queue: list[tuple[int, int, Entity, list[tuple[Link, Fact]]]] = [(0, next(order), start, [])]
        while queue:
            cost, _, here, way = heapq.heappop(queue)
            if here == end:
                return way
            for link, fact in () if here in seen else self._around[here]:
                there = link.target if link.source == here else link.source
                if link.type != DIFFERENT:
                    toll = 10 if there.type == "person" or link.type == "touches" else 1
                    heapq.heappush(queue, (cost + toll, next(order), there, [*way, (link, fact)]))
            seen.add(here)
        return []
