"""One variable, prepared once and then measured against many others."""

from __future__ import annotations

from collections.abc import Callable
from threading import RLock
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Derived = TypeVar("Derived")

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]  # half the memory traffic of int64


class Ties(NamedTuple):
    """The groups of equal values, in ascending order. A position is a place in the sorted variable."""

    edges: Indices  # group g holds the positions from edges[g] up to edges[g + 1]
    group_at: Indices  # the group at each position


class Variable:
    """A variable without missing values. What is derived from it is computed once, from any thread.

    >>> Variable.categorical(np.array([7, 2, 7, 4])).take(np.array([False, True, True, True])).values
    array([0, 1, 2], dtype=int32)
    """

    def __init__(self, values: NDArray[Any], *, is_categorical: bool) -> None:
        self.values = values
        self.is_categorical = is_categorical
        self._derived: dict[Callable[[Variable], object], object] = {}
        # Not `cached_property`: on Python 3.11 all instances share its lock, so sorts would take turns.
        self._lock = RLock()

    @classmethod
    def numeric(cls, values: NDArray[Any]) -> Variable:
        """A variable of numbers. The array is not copied, and must not change afterwards."""
        return cls(np.asarray(values, dtype=np.float64), is_categorical=False)

    @classmethod
    def categorical(cls, codes: NDArray[Any]) -> Variable:
        """A variable of unordered levels, given as any non-negative integers."""
        return cls(_number_by_first_appearance(np.asarray(codes, dtype=np.intp)), is_categorical=True)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: NDArray[Any]) -> Variable:
        """The rows picked by a boolean mask (which needs no new sort) or by row numbers."""
        if self.is_categorical:
            return Variable.categorical(self.values[rows])
        subset = Variable.numeric(self.values[rows])
        if rows.dtype == np.bool_:
            new_row = np.cumsum(rows, dtype=np.int32) - 1
            subset._derived[_order] = new_row.take(self.order.compress(rows.take(self.order)))
        return subset

    def derive(self, compute: Callable[[Variable], Derived]) -> Derived:
        """`compute(self)`, remembered."""
        if compute not in self._derived:
            with self._lock:
                if compute not in self._derived:
                    self._derived[compute] = compute(self)
        return cast("Derived", self._derived[compute])

    @property
    def order(self) -> Indices:
        """The row at each position."""
        return self.derive(_order)

    @property
    def positions(self) -> Indices:
        """The position of each row."""
        return self.derive(_positions)

    @property
    def ties(self) -> Ties:
        """The groups of equal values."""
        return self.derive(_ties)

    @property
    def sizes(self) -> Indices:
        """How many rows hold each distinct value, in ascending order of value."""
        return self.derive(_sizes)


def common_length(x: Variable, y: Variable) -> int:
    """The number of rows of both variables. The kernels check no bounds, so a mismatch must stop here."""
    if len(x) != len(y):
        raise ValueError(f"The variables have {len(x)} and {len(y)} rows.")
    return len(x)


def joint_sizes(x_codes: NDArray[Any], y_codes: NDArray[Any]) -> NDArray[np.intp]:
    """How many rows hold each pair of codes that occurs."""
    cells = x_codes.astype(np.intp) * (int(y_codes.max()) + 1) + y_codes
    if cells.max() > 4 * len(cells):
        return np.unique(cells, return_counts=True)[1]
    sizes = np.bincount(cells)
    return sizes[sizes > 0]


def _number_by_first_appearance(codes: NDArray[np.intp]) -> Indices:
    """Codes without gaps, and the same however the levels were numbered, so that even rounding agrees."""
    rows = len(codes)
    span = int(codes.max(initial=0)) + 1
    if span > 4 * rows:
        levels, codes = np.unique(codes, return_inverse=True)
        span = len(levels)
    first_row = np.full(span, rows)
    np.minimum.at(first_row, codes, np.arange(rows))
    return _invert(first_row.argsort()).take(codes)


def _invert(permutation: NDArray[Any]) -> Indices:
    inverse = np.empty(len(permutation), dtype=np.int32)
    inverse[permutation] = np.arange(len(permutation), dtype=np.int32)
    return inverse


def _order(variable: Variable) -> Indices:
    return variable.values.argsort().astype(np.int32)


def _positions(variable: Variable) -> Indices:
    return _invert(variable.order)


def _ties(variable: Variable) -> Ties:
    ascending = variable.values.take(variable.order)
    is_edge = np.ones(len(ascending) + 1, dtype=np.bool_)
    np.not_equal(ascending[1:], ascending[:-1], out=is_edge[1:-1])
    return Ties(is_edge.nonzero()[0].astype(np.int32), is_edge[:-1].cumsum(dtype=np.int32) - 1)


def _sizes(variable: Variable) -> Indices:
    if variable.is_categorical:
        return np.bincount(variable.values).astype(np.int32)
    edges = variable.ties.edges
    return edges[1:] - edges[:-1]
