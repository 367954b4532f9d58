"""The rows that hold each term, and BM25 by the statistics of the admitted rows alone."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from memory.graph.scores import Floats, Mask, Rows, Scores, highest, with_room

K1, B = 1.2, 0.75  # BM25's usual constants
SEGMENT = 200_000

Ints = NDArray[np.int32]


class Postings:
    """A term, a row and a count, in segments that are sorted by term once they are full."""

    def __init__(self) -> None:
        self._codes = defaultdict[str, int](count().__next__)
        self._segments: list[Ints] = []
        self._open, self._filled = np.zeros((0, 3), np.int32), 0

    def add(self, texts: Sequence[str], start: int) -> list[int]:
        """For the rows from `start` on, which come after all that it has. Returns their lengths."""
        split = list(map(str.split, texts))
        lengths = list(map(len, split))
        codes = np.fromiter(map(self._codes.__getitem__, chain.from_iterable(split)), np.int64)
        pairs, counts = np.unique(codes << 32 | (start + np.arange(len(texts))).repeat(lengths), return_counts=True)
        end = self._filled + len(pairs)
        self._open = np.asfortranarray(with_room(self._open, end))
        self._open[self._filled : end], self._filled = np.stack([*np.divmod(pairs, 1 << 32), counts], axis=1), end
        if end >= SEGMENT:
            self._segments.append(self._open.T.take(np.argsort(self._open[:end, 0], kind="stable"), axis=1))
            self._filled = 0
        return lengths

    def of(self, term: str) -> tuple[Ints, Ints]:
        """Its rows in order, and its count in each."""
        code, latest = self._codes.get(term, -1), self._open[: self._filled].T
        ends = np.array([code, code + 1], np.int32)
        parts = [segment[1:, slice(*segment[0].searchsorted(ends))] for segment in self._segments]
        at = np.flatnonzero(latest[0] == code)
        rows, counts = np.concatenate([*parts, [latest[1][at], latest[2][at]]], axis=1)
        return rows, counts


@dataclass(frozen=True)
class _Term:
    rows: Ints
    counts: Ints
    seen: Mask
    rarity: float


class Keywords:
    """One query's matches."""

    def __init__(self, postings: Postings, terms: Iterable[str], lengths: Floats, admitted: Mask) -> None:
        self._lengths, self._terms, total = (
            lengths[: len(admitted)],
            dict[str, _Term](),
            int(np.count_nonzero(admitted)),
        )
        self._usual = float(self._lengths @ admitted) / max(total, 1) or 1
        for term in sorted(set(terms)):
            rows, counts = postings.of(term)
            seen = admitted.take(rows[: rows.searchsorted(np.int32(len(admitted)))])
            if held := int(np.count_nonzero(seen)):
                self._terms[term] = _Term(rows, counts, seen, math.log(1 + (total - held + 0.5) / (held + 0.5)))

    def by_term(self, terms: Iterable[str], rows: Rows) -> Iterable[Floats]:
        """For some of its terms, the part of each in the scores of a few admitted rows."""
        return (self._in(self._terms[term], rows) for term in sorted(self._terms.keys() & terms))

    def best(self, most: int) -> tuple[Rows, Scores]:
        """The best rows, and any admitted row's score.

        Rare terms go first. Once the common ones together could lift no other row among the best, they are only looked
        up for the rows that were found.
        """
        partial, left = (
            np.zeros(len(self._lengths), np.float32),
            sorted(self._terms.values(), key=lambda term: term.rarity),
        )
        found = [np.zeros(0, np.intp)]
        while left:
            if most <= sum(map(len, found)) < len(left[-1].rows) * 2:
                least = np.partition(partial[np.concatenate(found)], -most)[-most]
                if least > (K1 + 1) * sum(term.rarity for term in left):
                    break
            term = left.pop()
            kept = np.flatnonzero(term.seen)
            rows = term.rows[kept].astype(np.intp)
            before = partial[rows]
            found.append(rows[before == 0])
            partial[rows] = before + self._bm25(term, term.counts[kept], rows)
        scores = Scores(len(partial), lambda rows: sum((self._in(term, rows) for term in left), partial[rows]))
        rows = np.sort(np.concatenate(found))
        return rows[highest(scores[rows], most)], scores

    def _in(self, term: _Term, rows: Rows) -> Floats:
        at = np.minimum(term.rows.searchsorted(rows.astype(np.int32)), len(term.rows) - 1)
        return self._bm25(term, term.counts[at] * (term.rows[at] == rows), rows)

    def _bm25(self, term: _Term, counts: Ints, rows: Rows) -> Floats:
        times = counts.astype(np.float32)
        scores: Floats = term.rarity * (K1 + 1) * times / (times + K1 * (1 - B + B / self._usual * self._lengths[rows]))
        return scores
