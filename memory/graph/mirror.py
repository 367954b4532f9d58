"""The searchable properties of the graph's edges, held in memory as columns.

FalkorDB scans every vector for an exact search, rebuilds a vector index at each start, and weighs keywords by
statistics that include what a viewer may not see. Here both searches score every admitted row, and no other.
"""

import bisect
import math
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memory.graph.vectors import Floats, Vectors, with_room

Mask = NDArray[np.bool_]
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
K1, B = 1.2, 0.75  # BM25's usual constants

_TYPES = {
    **dict.fromkeys(NAMED, "i4"),
    "since": "f8",
    "known": "f8",
    "length": "f4",
    "asks": "?",
    "korean": "?",
    "alive": "?",
}


def _bm25(counts: NDArray[Any], lengths: Floats, usual: float, holders: int, total: int) -> Floats:
    """One term's score in some texts. `holders` of the `total` admitted texts have it."""
    rarity = math.log(1 + (total - holders + 0.5) / (holders + 0.5))
    scores: Floats = rarity * counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths / usual))
    return scores


class Mirror:
    def __init__(self) -> None:
        self.ids: list[str] = []
        self.episodes: list[str] = []
        self.scopes: list[str] = []
        self.names: dict[str, set[int]] = defaultdict(set)
        """The owners that each name can mean."""
        self.rows: dict[str, int] = {}
        self._columns = {name: np.zeros(1024, kind) for name, kind in _TYPES.items()}
        self._codes: dict[str, int] = {}
        self._values: list[str] = []
        self.vectors = Vectors()
        self._postings: defaultdict[str, tuple[array[int], array[int]]] = defaultdict(lambda: (array("i"), array("i")))
        self._by_episode: defaultdict[str, list[int]] = defaultdict(list)
        self._streams: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
        self._stream_of: list[str] = []
        self._starts: dict[str, int] = {}

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: len(self.ids)]

    def add(self, page: Page) -> None:
        start, end = len(self.ids), len(self.ids) + len(page["uuid"])
        counted = [Counter(terms.split()) for terms in page["terms"]]
        coded = {name: [self._codes.setdefault(value, len(self._codes)) for value in page[name]] for name in NAMED}
        self._values += islice(self._codes, len(self._values), None)
        values = {**page, **coded, "length": [counts.total() for counts in counted], "alive": True}
        for name, column in self._columns.items():
            self._columns[name] = with_room(column, end)
            self._columns[name][start:end] = values[name]
        for row, counts in enumerate(counted, start):
            for term, count in counts.items():
                rows, frequencies = self._postings[term]
                rows.append(row)
                frequencies.append(count)
        self.ids += page["uuid"]
        self.episodes += page["episode"]
        self.scopes += map(sys.intern, page["group_id"])
        self._stream_of += map(sys.intern, page["stream"])
        for name, owner in zip(page["name_of_owner"], coded["owner"], strict=True):
            self.names[name.casefold()].add(owner)
        for row, (stream, thread, since) in enumerate(
            zip(page["stream"], page["thread"], page["since"], strict=True), start
        ):
            if (older := self.rows.get(self.ids[row])) is not None:
                self._columns["alive"][older] = False
            self.rows[self.ids[row]] = row
            self._by_episode[self.episodes[row]].append(row)
            if stream:
                bisect.insort(self._streams[stream], (since, row))
                if stream != thread:
                    self._starts[thread] = row

    def set_vectors(self, page: Page) -> None:
        coded = zip(page["uuid"], page["code"], strict=True)
        self.vectors.set({self.rows[key]: code for key, code in coded if code and key in self.rows})

    def drop(self, episode: str) -> None:
        for row in self._by_episode.pop(episode, ()):
            self._columns["alive"][row] = False
            self.rows.pop(self.ids[row], None)

    def value(self, code: int) -> str:
        return self._values[code]

    def among(self, column: str, values: Iterable[str]) -> Mask:
        wanted = np.zeros(len(self._codes) + 1, bool)
        wanted[[self._codes.get(value, -1) for value in values]] = True
        return wanted.take(self[column])

    def bm25(self, terms: Collection[str], admitted: Mask) -> Floats:
        scores, total = np.zeros(len(admitted), np.float32), int(np.count_nonzero(admitted))
        lengths = self["length"][: len(admitted)]
        usual = float(lengths @ admitted) / max(total, 1) or 1
        for term in (term for term in terms if term in self._postings):
            rows, counts = map(np.array, self._postings[term])
            kept = np.flatnonzero(admitted[rows[rows < len(admitted)]])
            rows, counts = rows[kept], counts[kept]
            scores[rows] += _bm25(counts, lengths[rows], usual, len(rows), total)
        return scores

    def bm25_by_term(self, terms: Collection[str], rows: NDArray[np.intp], admitted: Mask) -> Iterator[Floats]:
        """Each term's part of `bm25`, for a few admitted rows only."""
        total, lengths = int(np.count_nonzero(admitted)), self["length"][: len(admitted)]
        usual = float(lengths @ admitted) / max(total, 1) or 1
        for term in (term for term in terms if term in self._postings):
            holders, counts = map(np.array, self._postings[term])
            at = holders.searchsorted(rows.astype(holders.dtype)).clip(max=len(holders) - 1)
            held = np.count_nonzero(admitted.take(holders[: holders.searchsorted(np.int32(len(admitted)))]))
            yield _bm25(counts[at] * (holders[at] == rows), lengths[rows], usual, int(held), total)

    def distances(self, centres: Collection[str], rows: NDArray[np.intp], admitted: Mask) -> NDArray[np.intp]:
        """For each row, 0 if it touches a centre, 1 if it touches a centre's neighbour by an admitted edge, else 2.

        Graphiti's own node-distance reranker misreads its rows, and would walk edges that the viewer may not see.
        """
        sources, targets = (self[end][: len(admitted)] for end in NAMED[-2:])
        hops, codes = np.full(len(self._codes), 2), [self._codes[centre] for centre in centres if centre in self._codes]
        touching = np.flatnonzero(admitted & (np.isin(sources, codes) | np.isin(targets, codes)))
        hops[sources[touching]] = hops[targets[touching]] = 1
        hops[codes] = 0
        nearest: NDArray[np.intp] = np.minimum(hops[sources[rows]], hops[targets[rows]])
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
