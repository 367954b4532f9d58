"""Vectors at twelve bits a dimension. A scan reads only the first eight, and the closest rows are scored with all.

Where there are too many even for that, their signs pick the rows that are worth the eight. Signs lose about a tenth of
the closest translations, so rows in the other language than the query's are always scanned.
"""

import base64
import math
from binascii import a2b_base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from memory.graph.scores import Floats, Mask, Rows, Scores, highest, with_room

RESCORED, NEAR = 64, 2048
MOST_SCANNED, LEAST_SIGNS = 60_000, 256
GATHERING = 3
"""To gather a row costs about this many times as much as to pass over it."""
PICKED, LEAST_PICKED = 1 / 50, 4096
SAMPLED_ABOVE, SAMPLE = 8192, 2048
AT_ONCE = 32_768


def encode(vector: Sequence[float]) -> str:
    """As text, which loads from the graph far faster than a list of numbers."""
    floats = even(vector)
    coarse, fine = np.divmod(np.rint(floats * (127 * 16 / (np.abs(floats).max() or 1))).astype(np.int16) + 8, 16)
    return base64.b64encode(np.concatenate([coarse, fine[::2] << 4 | fine[1::2]]).astype(np.uint8)).decode()


@dataclass(frozen=True)
class Compared:
    rows: Rows
    """The admitted rows that have a vector."""
    sample: Rows
    near: Rows
    """The closest of each language are among these."""
    cosines: Scores
    """0 for a row that has no vector."""


class Vectors:
    def __init__(self) -> None:
        self._coarse, self._fine = np.zeros((0, 0), np.int8), np.zeros((0, 0), np.uint8)
        self._scales = np.zeros(0, np.float32)
        """What makes a row's vector one long, and 0 where it has none."""
        self._signs: list[NDArray[np.uint64]] = []
        """A column for each 64 dimensions."""

    def set(self, codes: dict[int, str]) -> None:
        if not codes:
            return
        rows = np.fromiter(codes, np.intp)
        raw = np.frombuffer(b"".join(map(a2b_base64, codes.values())), np.uint8).reshape(len(rows), -1)
        coarse, fine = np.hsplit(raw, [raw.shape[1] * 2 // 3])
        if not self._scales.size:
            self._coarse, self._fine = coarse[:0].view(np.int8), fine[:0]
            self._signs = list(_signs(self._coarse))
        end = int(rows.max()) + 1
        self._coarse, self._fine = with_room(self._coarse, end), with_room(self._fine, end)
        self._scales = with_room(self._scales, end)
        self._coarse[rows], self._fine[rows] = coarse.view(np.int8), fine
        whole = self._coarse[rows]
        self._scales[rows] = 1 / np.maximum(np.sqrt(np.asarray(simsimd.dot(whole, whole))), 1)
        self._signs = [with_room(column, end) for column in self._signs]
        for column, signs in zip(self._signs, _signs(whole), strict=True):
            column[rows] = signs

    def has(self, rows: Rows) -> Mask:
        return (rows < len(self._scales)) & (self._scales.take(rows, mode="clip") > 0)

    def coarse(self, rows: Rows) -> Floats:
        """Each of length one. A cosine from these is off by about a thousandth."""
        vectors = self._coarse.take(rows, axis=0).astype(np.float32)
        vectors *= self._scales[rows, None]
        return vectors

    def compare(self, vector: Sequence[float], admitted: Mask, alike: Mask) -> Compared | None:
        """`alike` marks the rows in the query's language."""
        query, size = even(vector), min(len(admitted), len(self._scales))
        rows = np.flatnonzero(usable := admitted[:size] & (self._scales[:size] > 0))
        if not len(rows) or len(query) != self._coarse.shape[1] or not query.any():
            return None
        query /= np.linalg.norm(query)
        rounded = np.rint(query * (127 / np.abs(query).max()))
        probe, length = rounded.astype(np.int8), np.linalg.norm(rounded)

        def dots(some: Rows | slice) -> Floats:
            vectors = self._coarse[some] if isinstance(some, slice) else self._coarse.take(some, axis=0)
            return np.asarray(simsimd.dot(vectors, probe), np.float32).ravel() * self._scales[some]

        def rough(some: Rows) -> Floats:
            return dots(np.minimum(some, len(self._scales) - 1)) * self.has(some) / length  # type: ignore[no-any-return]

        cosines, scan = Scores(len(admitted), rough), cache(lambda: dots(slice(size)))
        samples, nears = list[Rows](), list[Rows]()
        for same, language in ((True, usable & alike[:size]), (False, usable & ~alike[:size])):
            own = rows if np.count_nonzero(language) == len(rows) else np.flatnonzero(language)
            sample, cost = own[:: len(own) // SAMPLE if len(own) > SAMPLED_ABOVE else 1], len(own) * GATHERING
            if same and len(query) >= LEAST_SIGNS and min(cost, size) > MOST_SCANNED:
                own = _best(self._agreement(query, size), language, sample, max(LEAST_PICKED / len(own), PICKED))
            elif cost > size:
                own = _best(scan(), language, sample, NEAR / len(own))
                cosines[sample], cosines[own] = scan()[sample] / length, scan()[own] / length
            samples, nears = [*samples, sample], [*nears, own]
        near = np.concatenate(nears)
        closest = near[highest(cosines[near], RESCORED)]
        cosines[closest] = self._precise(closest) @ query
        return Compared(rows, np.concatenate(samples), near, cosines)

    def _agreement(self, query: Floats, size: int) -> NDArray[np.int16]:
        """How many signs each row shares with the query. simsimd takes twice as long over rows so short."""
        shared, opposite = np.zeros(size, np.int16), ~_signs(query[None])[:, 0]
        for start in range(0, size, AT_ONCE):
            some = slice(start, min(start + AT_ONCE, size))
            for column, signs in zip(self._signs, opposite, strict=True):
                shared[some] += np.bitwise_count(column[some] ^ signs)
        return shared

    def _precise(self, rows: Rows) -> Floats:
        fine = np.stack([self._fine[rows] >> 4, self._fine[rows] & 15], axis=2).reshape(len(rows), -1)
        vectors: Floats = self._coarse[rows].astype(np.float32) * 16 + fine - 8
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
        return vectors


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    return np.packbits(np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64))), axis=1).view(np.uint64).T


def _best(scores: NDArray[Any], among: Mask, sample: Rows, share: float) -> Rows:
    """About this share of the rows, by a sample of them, so that no more than that is sorted."""
    place = min(math.ceil(share * len(sample)), len(sample))
    return np.flatnonzero(among & (scores >= np.partition(scores[sample], -place)[-place]))


def even(vector: Sequence[float]) -> Floats:
    """Two dimensions share a byte of fine bits."""
    return np.array([*vector, 0] if len(vector) % 2 else vector, np.float32)
