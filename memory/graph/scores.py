"""Scores by row. A ranking reads a few thousand of them, however many rows there are, so only those are worked out."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Scores:
    def __init__(self, size: int, work_out: Callable[[Rows], Floats]) -> None:
        self._values, self._known, self._work_out = np.zeros(size, np.float32), np.zeros(size, bool), work_out

    def __getitem__(self, rows: Rows | int) -> Any:
        if not (known := self._known[rows]).all():
            missing = np.atleast_1d(rows)[~np.atleast_1d(known)]
            self[missing] = self._work_out(missing)
        return self._values[rows]

    def __setitem__(self, rows: Rows, values: Floats) -> None:
        self._values[rows], self._known[rows] = values, True

    def max(self) -> float:
        """At least 0. A search has worked out its best rows."""
        return float(self._values.max(initial=0))

    def copy(self) -> Self:
        other = copy(self)
        other._values, other._known = self._values.copy(), self._known.copy()
        return other


def highest(scores: NDArray[Any], count: int) -> Rows:
    """Their positions, best first."""
    top = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return top[np.argsort(-scores[top], kind="stable")]


def with_room[T: np.generic](column: NDArray[T], rows: int) -> NDArray[T]:
    if rows <= len(column):
        return column
    grown = np.zeros((2 * rows, *column.shape[1:]), column.dtype)
    grown[: len(column)] = column
    return grown
