"""Which project a piece of work belongs to, by what this audience may know."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from memory.domain.claims import Kind
from memory.domain.facts import Fact
from memory.domain.graph.entities import Entity
from memory.domain.graph.network import Network, task_entity
from memory.domain.tasks import Task, split_ref
from memory.recall.view import View


async def projects_of(view: View, work: Sequence[Fact | Task], promises: Sequence[Fact]) -> list[str]:
    """The project that it names, is part of or is needed by; else its repository; else a system that others name too.

    A task is of the project of a promise that names it. What has none of these gets an empty name.
    """
    known = [fact for fact in await view.facts([Kind.CONCEPT]) if fact.first.relation]
    network = Network({f.id: f for f in (*known, *promises, *work) if isinstance(f, Fact)}.values())
    named_with = defaultdict[str, list[Entity]](list)
    for fact in promises:
        for ref in _refs(fact):
            named_with[ref] += _things(fact)

    def leads(item: Fact | Task) -> list[Entity]:
        found = _things(item) if isinstance(item, Fact) else []
        for ref in _refs(item):
            repository = split_ref(ref)[0]
            found += [task_entity(ref), *named_with[ref], Entity(repository, "repository", repository)]
        return list(dict.fromkeys(map(network.identities.of, found)))

    every = [leads(item) for item in work]
    shared = {one for one, count in Counter(one for found in every for one in found).items() if count > 1}

    def project(found: list[Entity]) -> str:
        candidates = (
            *(whole for one in found for whole in reversed(_wholes(network, one)) if whole.type == "project"),
            *(needs[0] for one in found if len(needs := _needed_by(network, one)) == 1),
            *(one for one in found if one.type == "repository"),
            *(one for one in found if one.type == "service" and one in shared),
        )
        return candidates[0].name if candidates else ""

    return list(map(project, every))


def _wholes(network: Network, part: Entity) -> list[Entity]:
    """Itself, and what it is part of, outwards."""
    chain = [part]
    for here in chain:
        links = (link for link, _ in network.around(here) if link.type == "part_of" and link.source == here)
        chain += [link.target for link in links if link.target not in chain][:1]
    return chain


def _needed_by(network: Network, thing: Entity) -> list[Entity]:
    """The nearest projects that depend on it, however indirectly."""
    level, seen = [thing], {thing}
    while level and not any(one.type == "project" for one in level if one != thing):
        links = [(link, here) for here in level for link, _ in network.around(here)]
        above = [link.source for link, here in links if link.type == "depends_on" and link.target == here]
        above += [link.target for link, here in links if link.type == "part_of" and link.source == here]
        level = [one for one in dict.fromkeys(above) if one not in seen]
        seen.update(level)
    return [one for one in level if one.type == "project"]


def _things(fact: Fact) -> list[Entity]:
    return [one for claim in fact.claims if claim.reader != "tracker" for one in claim.entities if one.type != "person"]


def _refs(item: Fact | Task) -> tuple[str, ...]:
    if isinstance(item, Task):
        return item.ref, *item.closes
    return item.commitment.tasks if item.commitment else item.first.tasks
