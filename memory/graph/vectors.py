"""Vectors at twelve bits a dimension. A scan reads only the first eight, and the closest rows are scored with all."""

import base64
from collections.abc import Sequence

import numpy as np
import simsimd
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]
RESCORED = 64


def encode(vector: Sequence[float]) -> str:
    """As text, which loads from the graph far faster than a list of numbers."""
    floats = even(vector)
    coarse, fine = np.divmod(np.rint(floats * (127 * 16 / (np.abs(floats).max() or 1))).astype(np.int16) + 8, 16)
    return base64.b64encode(np.concatenate([coarse, fine[::2] << 4 | fine[1::2]]).astype(np.uint8)).decode()


class Vectors:
    def __init__(self) -> None:
        self._coarse, self._fine = np.zeros((0, 0), np.int8), np.zeros((0, 0), np.uint8)
        self._scales = np.zeros(0, np.float32)
        """What makes a row's vector one long, and 0 where it has none."""

    def set(self, codes: dict[int, str]) -> None:
        if not codes:
            return
        rows = list(codes)
        raw = np.frombuffer(b"".join(map(base64.b64decode, codes.values())), np.uint8).reshape(len(rows), -1)
        coarse, fine = np.hsplit(raw, [raw.shape[1] * 2 // 3])
        if not self._scales.size:
            self._coarse, self._fine = coarse[:0].view(np.int8), fine[:0]
        end = max(rows) + 1
        self._coarse, self._fine = with_room(self._coarse, end), with_room(self._fine, end)
        self._scales = with_room(self._scales, end)
        self._coarse[rows], self._fine[rows] = coarse.view(np.int8), fine
        self._scales[rows] = 1 / np.maximum(np.linalg.norm(self._coarse[rows].astype(np.float32), axis=1), 1)

    def coarse(self, rows: Rows) -> Floats:
        """Each of length one. A cosine from these is off by about a thousandth."""
        vectors = self._coarse[rows].astype(np.float32)
        vectors *= self._scales[rows, None]
        return vectors

    def cosines(self, vector: Sequence[float], admitted: NDArray[np.bool_]) -> tuple[Rows, Floats]:
        """The admitted rows that have a vector, and their cosines."""
        query, size = even(vector), min(len(admitted), len(self._scales))
        rows = np.flatnonzero(admitted[:size] & (self._scales[:size] > 0))
        if not len(rows) or len(query) != self._coarse.shape[1] or not query.any():
            return rows[:0], np.zeros(0, np.float32)
        rounded = np.rint(query * (127 / np.abs(query).max()))
        few = len(rows) * 3 < rows[-1]  # gathering rows costs about three times as much as passing over them
        dots = simsimd.dot(self._coarse[rows] if few else self._coarse[: rows[-1] + 1], rounded.astype(np.int8))
        scaled = np.asarray(dots, np.float32).ravel() * self._scales[rows if few else slice(rows[-1] + 1)]
        cosines = (scaled if len(scaled) == len(rows) else scaled[rows]) / np.linalg.norm(rounded)
        closest = np.argpartition(cosines, -min(RESCORED, len(rows)))[-RESCORED:]
        cosines[closest] = self._precise(rows[closest]) @ query / np.linalg.norm(query)
        return rows, cosines

    def _precise(self, rows: Rows) -> Floats:
        fine = np.stack(np.divmod(self._fine[rows], 16), axis=2).reshape(len(rows), -1)
        vectors: Floats = self._coarse[rows].astype(np.float32) * 16 + fine - 8
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
        return vectors


def with_room[T: np.generic](column: NDArray[T], rows: int) -> NDArray[T]:
    if rows <= len(column):
        return column
    grown = np.zeros((2 * rows, *column.shape[1:]), column.dtype)
    grown[: len(column)] = column
    return grown


def even(vector: Sequence[float]) -> Floats:
    """Two dimensions share a byte of fine bits."""
    return np.pad(np.asarray(vector, np.float32), (0, len(vector) % 2))
