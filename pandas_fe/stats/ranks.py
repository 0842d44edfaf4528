"""Ranks within each row of a matrix."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pandas_fe.stats.moments import Floats


def sort_rows(numbers: Floats) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The flat positions that sort each row, gaps last, and whether each value differs from the one before."""
    numbers = np.where(np.isnan(numbers), np.inf, numbers)  # NaN would switch off the vectorised sort
    order = numbers.argsort(axis=1)
    order += np.arange(len(order))[:, np.newaxis] * order.shape[1]
    ascending = numbers.take(order)
    is_new = np.ones(numbers.shape, dtype=np.bool_)
    np.not_equal(ascending[:, 1:], ascending[:, :-1], out=is_new[:, 1:])
    return order, is_new


def mean_ranks(numbers: Floats) -> Floats:
    """Ranks from 0, with ties at their mean. Gaps stay gaps."""
    order, is_new = sort_rows(numbers)
    ranks = np.empty(numbers.shape)
    if is_new.all():
        ranks.put(order, np.arange(numbers.shape[1], dtype=np.float64))
    else:
        starts = np.flatnonzero(is_new)
        sizes = np.diff(starts, append=is_new.size)
        ranks.put(order, np.repeat(starts % numbers.shape[1] + (sizes - 1) / 2, sizes))
    np.copyto(ranks, np.nan, where=np.isnan(numbers))
    return ranks
