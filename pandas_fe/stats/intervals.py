"""Finding the interval that holds each number, for many variables at once."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_MOST_COMPARED = 48  # up to here, comparing with every cut outruns a binary search


def count_cuts_passed(cuts: Floats, numbers: Floats) -> NDArray[np.intp]:
    """How many of its row's ascending `cuts` each number has reached. NaN pads rows of `cuts`, and passes none."""
    if cuts.shape[1] > _MOST_COMPARED:
        found = np.array([row.searchsorted(values, "right") for row, values in zip(cuts, numbers, strict=True)])
        return np.where(np.isnan(numbers), 0, found)
    passed = np.zeros(numbers.shape, np.int8)
    for cut in cuts.T:
        passed += (numbers >= cut[:, np.newaxis]).view(np.int8)
    return passed.astype(np.intp)


def without_repeats(edges: Floats) -> Floats:
    """Each ascending row with its distinct values first, and then NaN."""
    distinct = edges.copy()
    distinct[:, 1:][edges[:, 1:] == edges[:, :-1]] = np.nan
    return np.sort(distinct, axis=1)


def inner_edges(edges: Floats) -> Floats:
    """Each NaN-padded row without its first and last value."""
    return np.where(np.isnan(edges[:, 2:]), np.nan, edges[:, 1:-1])


def evenly_spaced(low: Floats, high: Floats, count: int) -> Floats:
    """A row of `count` values for each pair of ends."""
    return 2 * np.linspace(low / 2, high / 2, count, axis=1)  # halves, so that no span overflows
