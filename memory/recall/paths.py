"""The entities that a question names, and the ways on from them that it most likely asks about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from graphiti_core.edges import EntityEdge

from memory.domain.entities import Entity, Identities, plain, spans
from memory.domain.network import DIFFERENT, SAME
from memory.graph.ontology import name_terms
from memory.recall.meanings import LEAST, Move

MOST_ORIGINS, MOST_GUESSES = 8, 3
HOP, TURNING_BACK = 0.8, 0.25


@dataclass(frozen=True)
class Step:
    edge: EntityEdge
    move: Move
    to: Entity


@dataclass(frozen=True)
class Path:
    steps: tuple[Step, ...]
    weight: float


def named_in(text: str, found: Mapping[str, Entity]) -> list[str]:
    """Of the nodes that a search found, those whose whole name it holds, or else the few that it names in part."""
    named = spans(text, {plain(entity.name) for entity in found.values()})
    # "checkout" does not count inside "checkout v2".
    whole = [name for name, at in named if not any(other != at and _within(at, other) for _, other in named)]
    names = list(dict.fromkeys(whole))[:MOST_ORIGINS]
    if all(entity.type == "person" for entity in found.values() if plain(entity.name) in names):
        names += _guessed(text, [entity for entity in found.values() if entity.type != "person"])
    return [uuid for name in names for uuid, entity in found.items() if plain(entity.name) == name]


def _within(inner: range, outer: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def _guessed(text: str, entities: Sequence[Entity]) -> list[str]:
    """Too many that fit equally well means that the word is a common one, and names none of them."""
    asked = set(name_terms(text))
    shares = {plain(e.name): (len(asked & (own := set(name_terms(e.name)))), len(own)) for e in entities}
    best = max((met for met, all in shares.values() if met * 3 >= all), default=0)
    fitting = sorted(name for name, (met, all) in shares.items() if met == best > 0 and met * 3 >= all)
    return fitting if len(fitting) <= MOST_GUESSES else []


def steps_from(
    edges: Sequence[EntityEdge], entities: Mapping[str, Entity], same: Identities
) -> dict[Entity, list[Step]]:
    steps = defaultdict[Entity, list[Step]](list)
    for edge in edges:
        if (link := edge.attributes["link"]) not in (SAME, DIFFERENT):
            source, target = (same.of(entities[end]) for end in (edge.source_node_uuid, edge.target_node_uuid))
            steps[source].append(Step(edge, (link, True), target))
            steps[target].append(Step(edge, (link, False), source))
    return steps


def paths_from(
    origins: Sequence[Entity], steps: Mapping[Entity, Sequence[Step]], weights: Mapping[Move, float], hops: int
) -> list[Path]:
    """Best first, and else in the order in which the walk found their edges."""

    def longer(path: Path, seen: tuple[Entity, ...]) -> Iterator[Path]:
        last = path.steps[-1] if path.steps else None
        if last and (last.to.type == "person" or last.move[0] == "touches"):
            return
        for step in steps.get(seen[-1], ()):
            if step.to not in seen and all(step.edge is not taken.edge for taken in path.steps):
                weight = path.weight * weights[step.move] * (HOP if last else 1)
                weight *= TURNING_BACK if last and last.move == (step.move[0], not step.move[1]) else 1
                yield (new := Path((*path.steps, step), weight))
                if len(new.steps) < hops and weight > LEAST**2:
                    yield from longer(new, (*seen, step.to))

    found = [path for origin in origins for path in longer(Path((), 1), (origin,))]
    return sorted(found, key=lambda path: (-round(path.weight, 6), len(path.steps)))
