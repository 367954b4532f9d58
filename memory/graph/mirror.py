"""The searchable properties of the graph's edges, held in memory as columns.

FalkorDB scans every vector for an exact search, rebuilds a vector index at each start, and weighs keywords by
statistics that include what a viewer may not see. Here both searches are exact, and run over admitted rows only.
"""

import base64
import bisect
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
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
    "embedded": "?",
}


def encode(vector: Sequence[float]) -> str:
    """Half floats as text, which loads from the graph some fifty times faster than a list of numbers."""
    return base64.b64encode(np.asarray(vector, "<f2").tobytes()).decode()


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
        self._vectors: Floats | None = None
        self._postings: defaultdict[str, tuple[array[int], array[int]]] = defaultdict(lambda: (array("i"), array("i")))
        self._by_episode: defaultdict[str, list[int]] = defaultdict(list)
        self._streams: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
        self._stream_of: list[str] = []
        self._starts: dict[str, int] = {}

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: len(self.ids)]

    def add(self, edge: dict[str, Any]) -> None:
        row, counts = len(self.ids), Counter(edge["terms"].split())
        if (older := self.rows.get(edge["uuid"])) is not None:
            self._columns["alive"][older] = False
        if row == len(self._columns["alive"]):
            self._columns = {name: _doubled(column) for name, column in self._columns.items()}
        values = {name: self._codes.setdefault(edge[name], len(self._codes)) for name in NAMED}
        for name, value in (edge | values | {"length": counts.total(), "alive": True, "embedded": False}).items():
            if name in _TYPES:
                self._columns[name][row] = value
        for term, count in counts.items():
            rows, frequencies = self._postings[term]
            rows.append(row)
            frequencies.append(count)
        self.ids.append(edge["uuid"])
        self.episodes.append(edge["episode"])
        self.scopes.append(edge["group_id"])
        self.names[edge["name_of_owner"].casefold()].add(values["owner"])
        self.rows[edge["uuid"]] = row
        self._by_episode[edge["episode"]].append(row)
        self._stream_of.append(edge["stream"])
        if edge["stream"]:
            bisect.insort(self._streams[edge["stream"]], (edge["since"], row))
            if edge["stream"] != edge["thread"]:
                self._starts[edge["thread"]] = row
        self.set_vector(edge["uuid"], edge["code"])

    def set_vector(self, uuid: str, code: str | None) -> None:
        if code is None or (row := self.rows.get(uuid)) is None:
            return
        vector = np.frombuffer(base64.b64decode(code), "<f2").astype(np.float32)
        if self._vectors is None:
            self._vectors = np.zeros((1024, len(vector)), np.float32)
        while row >= len(self._vectors):
            self._vectors = _doubled(self._vectors)
        self._vectors[row] = vector / (math.sqrt(vector @ vector) or 1)
        self._columns["embedded"][row] = True

    def drop(self, episode: str) -> None:
        for row in self._by_episode.pop(episode, ()):
            self._columns["alive"][row] = False
            self.rows.pop(self.ids[row], None)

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
            rarity = math.log(1 + (total - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += rarity * counts * (K1 + 1) / (counts + K1 * (1 - B + B * lengths[rows] / usual))
        return scores

    def cosines(self, vector: Sequence[float], admitted: Mask) -> tuple[NDArray[np.intp], Floats]:
        """The admitted rows that have a vector, and their cosines."""
        rows = np.flatnonzero(admitted & self["embedded"][: len(admitted)])
        if self._vectors is None or not len(rows) or len(vector) != self._vectors.shape[1]:
            return rows[:0], np.zeros(0, np.float32)
        query = np.asarray(vector, np.float32)
        query /= np.linalg.norm(query) or 1
        few = len(rows) * 4 < rows[-1]  # gathering rows costs about four times as much as passing over them
        return rows, self._vectors[rows] @ query if few else (self._vectors[: rows[-1] + 1] @ query)[rows]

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


def _doubled(column: NDArray[Any]) -> NDArray[Any]:
    grown = np.zeros((2 * len(column), *column.shape[1:]), column.dtype)
    grown[: len(column)] = column
    return grown
