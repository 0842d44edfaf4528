"""Means by level, shrunk towards the mean of all rows; and the folds that cross-fit them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# In rows. The least keeps a pure level's odds finite; the most leaves a trace of an effect too weak to detect.
_SMOOTHING_RANGE = (0.1, 200.0)


def estimate_smoothing(counts: Floats, excess: Floats, deviation: Floats) -> Floats:
    """For each outcome, the variance within levels over that between them (Bühlmann and Straub, 1970).

    `excess` is (outcomes x levels): the sums of the outcome less its mean. `deviation` is over all rows.
    """
    least, most = _SMOOTHING_RANGE
    n_rows, n_levels = counts.sum(), np.count_nonzero(counts)
    if not 1 < n_levels < n_rows:
        return np.full(len(excess), most)
    explained = ((excess / np.where(deviation > 0, deviation, 1.0)[:, np.newaxis]) ** 2 / np.maximum(counts, 1)).sum(1)
    within = np.maximum(n_rows - explained, 0) / (n_rows - n_levels)
    between = (explained - (n_levels - 1) * within) / (n_rows - (counts**2).sum() / n_rows)
    smoothing: Floats = np.maximum(within / np.maximum(between, within / most), least)
    return smoothing


def shrunk_means(counts: Floats, sums: Floats, smoothing: Floats) -> tuple[Floats, Floats]:
    """The means of the levels and of all rows. The last axis is the levels; one without rows gets the latter."""
    overall = sums.sum(axis=-1, keepdims=True) / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    weights = counts + smoothing
    return overall + (sums - counts * overall) / np.where(weights > 0, weights, 1.0), overall


def assign_folds(strata: NDArray[np.intp] | None, n_rows: int, n_folds: int, seed: int | None) -> NDArray[np.intp]:
    """Each row's fold: as in scikit-learn's shuffled `KFold`, or with `strata` its `StratifiedKFold`.

    Unlike those, this takes any number of rows and classes of any size.
    """
    random, folds = np.random.RandomState(seed), np.empty(n_rows, np.intp)
    if strata is None:
        folds[random.permutation(n_rows)] = _dealt(0, n_rows, n_folds)
        return folds
    members = [np.flatnonzero(strata == stratum) for stratum in np.flatnonzero(np.bincount(strata))]
    start = 0
    for rows in sorted(members, key=lambda rows: int(rows[0])):
        folds[rows] = random.permutation(_dealt(start, len(rows), n_folds))
        start += len(rows)
    return folds


def _dealt(start: int, n_rows: int, n_folds: int) -> NDArray[np.intp]:
    """The folds, in ascending order, of rows that are dealt in turn from fold `start` on."""
    folds = np.arange(n_folds)
    return folds.repeat(n_rows // n_folds + ((folds - start) % n_folds < n_rows % n_folds))
