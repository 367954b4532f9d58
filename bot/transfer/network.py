"""Facts as a network of people, subjects and tasks, for `path` and `viz`. It holds only what its facts hold."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memory.domain.facts import Fact
from memory.domain.words import fold_case, keywords, shorten


@dataclass(frozen=True)
class Node:
    id: str
    label: str
    type: str
    """`person`, `task` or `subject`."""


@dataclass(frozen=True)
class Link:
    source: Node
    label: str
    target: Node
    fact: Fact


def subject(name: str) -> Node:
    return Node(f"subject:{' '.join(sorted(keywords(name))) or fold_case(name)}", shorten(name, 80), "subject")


def links(facts: Iterable[Fact]) -> Iterator[Link]:
    for fact in facts:
        first, owner = fact.first, Node(f"person:{fact.owner.id}", fact.owner.name, "person")
        tasks = [
            Node(f"task:{ref}", ref, "task") for ref in (fact.commitment.tasks if fact.commitment else first.tasks)
        ]
        topic = subject(first.subject or fact.text)
        if first.relation:
            yield Link(topic, first.relation[0], subject(first.relation[1]), fact)
        elif first.reader == "tracker":
            yield Link(owner, first.act.value, tasks[0], fact)
        else:
            yield Link(owner, fact.kind.value, topic, fact)
            yield from (Link(topic, "about", task, fact) for task in tasks)


def shortest_path(among: Iterable[Link], start: str, end: str) -> list[Link]:
    """In either direction along each link. A way through a person is dear: whoever wrote two things joins them."""
    # Over 10,000 links this takes 56 ms. networkx takes 45, after 200 to import, and rustworkx breaks ties otherwise.
    around: defaultdict[str, list[tuple[Link, Node]]] = defaultdict(list)
    for link in among:
        around[link.source.id].append((link, link.target))
        around[link.target.id].append((link, link.source))
    order = itertools.count()
    queue: list[tuple[int, int, str, list[Link]]] = [(0, next(order), start, [])]
    while queue:
        cost, _, here, way = heapq.heappop(queue)
        if here == end:
            return way
        for link, there in around.pop(here, ()):
            heapq.heappush(queue, (cost + (10 if there.type == "person" else 1), next(order), there.id, [*way, link]))
    return []
