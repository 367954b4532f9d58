"""All that one viewer's facts say of an entity, and of the whole. It is made for them each time, and never stored."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memory.domain.claims import Kind
from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity, is_part_of_name, plain, spans
from memory.domain.graph.network import DIFFERENT, SAME, SUBJECT, Link, Network, is_relation
from memory.domain.tasks import Task

SECTIONS = (
    "is", "owners", "owns", "depends_on", "needed_by", "waits_on", "awaited_by", "part_of", "parts", "experts",
    "knows_about", "related", "decisions", "promises", "tasks", "changes",
)  # fmt: skip
_BACKWARDS = {
    "owns": "owners", "depends_on": "needed_by", "waits_on": "awaited_by", "part_of": "parts", "knows_about": "experts",
}  # fmt: skip
_OF_KIND = {Kind.CONCEPT: "is", Kind.PROFILE: "is", Kind.DECISION: "decisions", Kind.COMMITMENT: "promises"}


@dataclass(frozen=True)
class Page:
    entity: Entity
    aliases: list[str]
    sections: dict[str, Sequence[Fact | Task]]
    """In the order of `SECTIONS`, none empty, each newest first."""


def page_of(network: Network, entity: Entity, tasks: Sequence[Task] = ()) -> Page:
    """Of `tasks`, it lists those that are linked to it, or whose title names it."""
    entity, found = network.identities.of(entity), defaultdict[str, dict[str, Fact | Task]](dict)
    for link, fact in sorted(network.around(entity), key=lambda pair: pair[1].claims[-1].order, reverse=True):
        if section := _section(link, fact, entity):
            found[section][fact.id] = fact
    names = network.identities.names(entity)
    linked = {end.key for link, _ in network.around(entity) for end in (link.source, link.target)}
    for task in sorted(tasks, key=lambda task: task.updated_at, reverse=True):
        if task.ref in linked or (
            entity.type != "person" and task.state == "open" and spans(task.title, set(map(plain, names)))
        ):
            found["tasks"][task.ref] = task
    return Page(entity, names[1:], {name: list(found[name].values()) for name in SECTIONS if found[name]})


def _section(link: Link, fact: Fact, entity: Entity) -> str:
    promise = fact.commitment
    if link.type in (SAME, DIFFERENT, "about", "touches") or fact.kind in (Kind.PREFERENCE, Kind.FINDING):
        return ""
    if fact.valid_to or fact.first.reader == "tracker" or (promise and not promise.is_open):
        return "changes"
    if not is_relation(link):
        theirs = entity == link.source
        hidden = theirs and (fact.first.unowned or fact.kind is Kind.CONCEPT)  # they only said it
        return "" if hidden else _OF_KIND.get(fact.kind, "changes")
    if link.type not in _BACKWARDS:
        return "related"
    return link.type if link.source == entity else _BACKWARDS[link.type]


def busiest(network: Network) -> list[Entity]:
    """The things that most is open or known about, and then those that were spoken of last."""

    def activity(entity: Entity) -> tuple[int, int, float]:
        facts = {fact.id: fact for _, fact in network.around(entity)}.values()
        going = sum(bool(fact.commitment and fact.commitment.is_open) for fact in facts)
        return going + len(facts), going, max(fact.claims[-1].said_at.timestamp() for fact in facts)

    things = (one for one in network.entities if one.type not in ("person", "repository") and one.key != one.name)
    return sorted(things, key=lambda one: (one.type != SUBJECT, activity(one)), reverse=True)


def called(network: Network, name: str) -> Sequence[Entity]:
    """Those with this very name or id, or else those whose name holds all its words."""
    names = {one: network.identities.names(one) for one in network.entities}
    if exact := [one for one, own in names.items() if name == one.key or plain(name) in map(plain, own)]:
        return exact
    partly = [one for one, own in names.items() if any(is_part_of_name(name, alias) for alias in own)]
    return [one for one in partly if one.type != SUBJECT] or partly
