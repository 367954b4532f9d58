"""The ways on from some entities, by how much of a question each accounts for."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from graphiti_core.edges import EntityEdge

from memory.domain.graph.entities import Entity, Identities
from memory.domain.graph.network import DIFFERENT, SAME
from memory.recall.meanings import Move

# What a path pays, in the deviations of `affinities`: for a kind of link, for a hop, for being one of many like it,
# for going up a link and down its like again, and for going both up and down at all.
KIND, HOP, ONE_OF_MANY, TURNING_BACK, BOTH_WAYS = 0.5, 0.3, 0.6, 4, 3
IN_SCOPE = 0.2
BEAM = 60


@dataclass(frozen=True)
class Step:
    edge: EntityEdge
    move: Move
    to: Entity
    cost: float


@dataclass(frozen=True)
class Path:
    start: Entity
    steps: tuple[Step, ...] = ()
    score: float = 0


def steps_from(
    edges: Sequence[EntityEdge], entities: Mapping[str, Entity], same: Identities, scopes: Sequence[str]
) -> dict[Entity, list[Step]]:
    """Of several like links from one entity, the one that the walk gave first costs least."""
    steps, before = defaultdict[Entity, list[Step]](list), Counter[tuple[Entity, Move]]()
    for edge in edges:
        if (link := edge.attributes["link"]) not in (SAME, DIFFERENT):
            source, target = (same.of(entities[end]) for end in (edge.source_node_uuid, edge.target_node_uuid))
            for here, move, there in ((source, (link, True), target), (target, (link, False), source)):
                before[here, move] += 1
                cost = HOP + ONE_OF_MANY * math.log(before[here, move]) - IN_SCOPE * (edge.group_id in scopes)
                steps[here].append(Step(edge, move, there, cost))
    return steps


def paths_from(
    origins: Sequence[Entity], steps: Mapping[Entity, Sequence[Step]], likeness: Mapping[Move, float], hops: int
) -> list[Path]:
    """Best first, after the best single step: a question may well ask for no more."""

    def longer(path: Path) -> Iterator[Path]:
        seen, moves = [path.start, *(step.to for step in path.steps)], [step.move for step in path.steps]
        for step in steps.get(seen[-1], ()):
            if step.to not in seen and (not moves or _may_follow(path.steps[-1], step)):
                gain = 0 if step.move in moves else likeness[step.move] - KIND
                yield Path(path.start, (*path.steps, step), path.score + gain - step.cost - _detour(moves, step.move))

    found, level = list[Path](), [Path(origin) for origin in origins]
    for _ in range(hops):
        level = sorted((new for path in level[:BEAM] for new in longer(path)), key=lambda path: -path.score)
        found += level
    return found[:1] + sorted(found[1:], key=lambda path: -round(path.score, 6))


def _may_follow(last: Step, step: Step) -> bool:
    """Not on from a person. An owner in a candidates file may be a team, though, and a team has parts."""
    if last.to.type == "person":
        return step.move[0] == "part_of" and not last.to.has_an_id
    return last.move[0] != "touches" and step.edge is not last.edge


def _detour(moves: Sequence[Move], move: Move) -> float:
    if moves and moves[-1] == (move[0], not move[1]):
        return TURNING_BACK + BOTH_WAYS
    # What a project's parts depend on is no detour: it is what the project depends on.
    against = any(kind == "depends_on" and forwards != move[1] for kind, forwards in moves)
    return BOTH_WAYS * (against and move == ("depends_on", move[1]))
