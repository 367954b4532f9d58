"""The searchable properties of the graph's edges, held in memory as columns.

FalkorDB scans every vector for an exact search, rebuilds a vector index at each start, and weighs keywords by
statistics that include what a viewer may not see. Here both searches go by the admitted rows, and no other.
"""

import bisect
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from memory.graph.keywords import Keywords, Postings
from memory.graph.scores import Mask, with_room
from memory.graph.vectors import Vectors

Page = Mapping[str, Sequence[Any]]
"""Some edges, as a column for each property."""
NAMED = ("place", "kind", "owner", "source_node_uuid", "target_node_uuid")
PROPERTIES = (
    "uuid",
    "episode",
    "group_id",
    "name_of_owner",
    "stream",
    "thread",
    "asks",
    "korean",
    "terms",
    "since",
    "known",
    "code",
    *NAMED,
)
SITTING_SECONDS = 30 * 60
MASKS = 64

_TYPES = {
    **dict.fromkeys(NAMED, "i4"),
    "since": "f8",
    "known": "f8",
    "length": "f4",
    "asks": "?",
    "korean": "?",
    "alive": "?",
}


class Mirror:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.episodes: list[str] = []
        self.scopes: list[str] = []
        self.names: dict[str, set[int]] = defaultdict(set)
        """The owners that each name can mean."""
        self.rows: dict[str, int] = {}
        self._columns = {name: np.zeros(1024, kind) for name, kind in _TYPES.items()}
        self._codes = defaultdict[str, int](count().__next__)
        self._values: list[str] = []
        self.vectors = Vectors()
        self._postings = Postings()
        self._masks = LRUCache[tuple[str, frozenset[str]], Mask](MASKS)
        self._claims: defaultdict[str, list[int]] = defaultdict(list)
        """By episode. The row of its own words has its id."""
        self._streams: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
        self._stream_of: list[str] = []
        self._starts: dict[str, int] = {}

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: len(self.ids)]

    def add(self, page: Page) -> None:
        start, end = len(self.ids), len(self.ids) + len(page["uuid"])
        coded = {name: list(map(self._codes.__getitem__, page[name])) for name in NAMED}
        self._values += reversed(list(islice(reversed(self._codes), len(self._codes) - len(self._values))))
        values = {**page, **coded, "length": self._postings.add(page["terms"], start), "alive": True}
        for name, column in self._columns.items():
            self._columns[name] = with_room(column, end)
            self._columns[name][start:end] = values[name]
        self.ids += page["uuid"]
        self.scopes += map(sys.intern, page["group_id"])
        self._stream_of += map(sys.intern, page["stream"])
        for name, owner in dict.fromkeys(zip(page["name_of_owner"], coded["owner"], strict=True)):
            self.names[name.casefold()].add(owner)
        edges = zip(count(start), page["uuid"], page["episode"], page["stream"], page["thread"], page["since"])
        for row, key, episode, stream, thread, since in edges:
            if key in self.rows:
                self._columns["alive"][self.rows[key]] = False
            self.rows[key] = row
            self.episodes.append(key if key == episode else episode)
            if key != episode:
                self._claims[episode].append(row)
            if stream:
                if (said := self._streams[stream]) and since < said[-1][0]:
                    bisect.insort(said, (since, row))
                else:
                    said.append((since, row))
                if stream != thread:
                    self._starts[thread] = row

    def set_vectors(self, page: Page) -> None:
        coded = zip(page["uuid"], page["code"], strict=True)
        self.vectors.set({self.rows[key]: code for key, code in coded if code and key in self.rows})

    def drop(self, episode: str) -> None:
        for row in self._claims.pop(episode, []) + ([self.rows[episode]] if episode in self.rows else []):
            self._columns["alive"][row] = False
            self.rows.pop(self.ids[row], None)

    def value(self, code: int) -> str:
        return self._values[code]

    def among(self, column: str, values: Iterable[str]) -> Mask:
        """A row's values never change, so only the rows that are new since it was last asked are looked at."""
        key = column, frozenset(values)
        if len(mask := self._masks.get(key, np.zeros(0, bool))) < len(self.ids):
            wanted = np.zeros(len(self._codes) + 1, bool)
            wanted[[self._codes.get(value, -1) for value in key[1]]] = True
            mask = self._masks[key] = np.concatenate([mask, wanted.take(self[column][len(mask) :])])
        return mask

    def keywords(self, terms: Iterable[str], admitted: Mask) -> Keywords:
        return Keywords(self._postings, terms, self["length"], admitted)

    def distances(self, centres: Collection[str], rows: NDArray[np.intp], admitted: Mask) -> NDArray[np.intp]:
        """For each row, 0 if it touches a centre, 1 if it touches a centre's neighbour by an admitted edge, else 2.

        Graphiti's own node-distance reranker misreads its rows, and would walk edges that the viewer may not see.
        """
        sources, targets = (self[end][: len(admitted)] for end in NAMED[-2:])
        codes = [self._codes[centre] for centre in centres if centre in self._codes]
        hops, ends = np.full(len(self._codes), 2, np.int8), np.array(codes, np.int32)
        touching = np.flatnonzero(
            admitted & (np.isin(sources, ends, kind="sort") | np.isin(targets, ends, kind="sort"))
        )
        hops[sources[touching]] = hops[targets[touching]] = 1
        hops[codes] = 0
        nearest: NDArray[np.intp] = np.minimum(hops[sources[rows]], hops[targets[rows]]).astype(np.intp)
        return nearest

    def replies(self, thread: str, most: int, admitted: Mask) -> list[int]:
        rows = (row for _, row in self._streams.get(f"thread {thread}", ()) if row < len(admitted) and admitted[row])
        return list(islice(rows, most))

    def around(self, row: int, step: int, most: int, admitted: Mask) -> Iterator[int]:
        """The messages after (step 1) or before (step -1) one, in its thread or its sitting of a channel."""
        if not (name := self._stream_of[row]):
            return
        stream, last = self._streams[name], float(self._columns["since"][row])
        position = bisect.bisect_left(stream, (last, row)) + step
        threaded = name.startswith("thread ")
        while most and 0 <= position < len(stream):
            at, other = stream[position]
            position += step
            if other < len(admitted) and admitted[other]:
                if not threaded and abs(at - last) > SITTING_SECONDS:
                    return
                last, most = at, most - 1
                yield other
        if (
            most
            and position < 0
            and (start := self._starts.get(name, len(admitted))) < len(admitted)
            and admitted[start]
        ):
            yield start
