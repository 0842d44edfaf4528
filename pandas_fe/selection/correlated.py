"""Finding numeric columns that nearly repeat another, without ever holding the whole correlation matrix."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns import Columns, Floats, Label
from pandas_fe.columns.measures import moments
from pandas_fe.runtime.blas import single_threaded_blas
from pandas_fe.runtime.threads import run_tasks
from pandas_fe.stats.ranks import mean_ranks

Correlate: TypeAlias = Callable[[Floats, Floats], Floats]

_BLOCK = 512
_FEWEST_ROWS = 3  # any two points lie on a line
_LEAST_COVER = 0.8  # of a column's values, the share that the column standing in for it must have too
_ROUNDING = 1e-12
_RANK_SLACK = 0.15  # skew and ties keep the ranks of true near-copies a little further apart
_QUICK_ROWS = 2_000


def correlated(data: Columns, limit: float) -> dict[Label, tuple[Label, float]]:
    """For each column to drop, the kept column that it is most correlated with, and Pearson's r.

    Columns are visited in order, those with fewer gaps first. One is dropped only for a column that is
    kept, so a chain of neighbours does not vanish link by link.
    """
    found = moments(data)
    order = [at for at in np.argsort(-found.count, kind="stable") if found.deviation[at] > 0]
    if len(order) < 2 or data.n_rows < _FEWEST_ROWS:
        return {}
    everything = list(data)
    labels = [everything[at] for at in order]
    mean, deviation = found.mean[order, np.newaxis], found.deviation[order, np.newaxis]
    values = np.empty((len(labels), data.n_rows))
    data.pick(labels).scan(
        lambda numbers, which: np.divide(
            np.subtract(numbers, mean[which], out=values[which]), deviation[which], out=values[which]
        )
    )
    correlate = _pearson if found.count[order].min() == data.n_rows else _pearson_with_gaps

    dropped: dict[Label, tuple[Label, float]] = {}
    kept: list[Label] = []  # their values are moved to the first rows of `values`
    for start in range(0, len(labels), _BLOCK):
        block = values[start : start + _BLOCK]
        with single_threaded_blas():
            partner, best = _closest(block, values[: len(kept)], correlate, limit)
            within = correlate(block, block)
        stays = np.zeros(len(block), dtype=bool)
        is_even = _are_even(block)
        has_near = np.abs(np.tril(within, -1)).max(axis=1) >= limit - _ROUNDING
        for at, label in enumerate(labels[start : start + _BLOCK]):
            other, r, theirs = kept[partner[at]] if start else None, best[at], values[partner[at]]
            if has_near[at]:
                near = int(np.abs(within[at] * stays).argmax())
                if stays[near] and abs(within[at, near]) > abs(r):
                    other, r, theirs = labels[start + near], within[at, near], block[near]
            if abs(r) >= limit - _ROUNDING and (is_even[at] or _ranks_agree(block[at], theirs * np.sign(r), limit)):
                dropped[label] = other, float(np.clip(r, -1, 1))
            else:
                stays[at] = True
        if dropped:
            for to, at in enumerate(np.flatnonzero(stays).tolist(), len(kept)):
                values[to] = block[at]
        kept += [labels[start + at] for at in np.flatnonzero(stays)]
    return dropped


def _are_even(scores: Floats) -> NDArray[np.bool_]:
    """Which rows have a share of their values past a deviation on both sides, as a sentinel would not allow."""
    some = scores[:, :: scores.shape[1] // _QUICK_ROWS + 1]
    return np.asarray(np.minimum((some > 1.1).mean(axis=1), (some < -1.1).mean(axis=1)) >= 0.05)


def _ranks_agree(one: Floats, other: Floats, limit: float) -> bool:
    """Whether most rows bear a correlation out. A shared sentinel such as 9999 is enough for Pearson's r."""
    for step in dict.fromkeys([len(one) // _QUICK_ROWS + 1, 1]):  # a few rows settle nearly every true pair
        pair = np.array([one[::step], other[::step]])
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if pair.shape[1] >= _FEWEST_ROWS:
            x, y = mean_ranks(pair) - (pair.shape[1] - 1) / 2
            if x @ y > (limit - _RANK_SLACK) * np.sqrt((x @ x) * (y @ y)):
                return True
    return False


def _closest(block: Floats, kept: Floats, correlate: Correlate, limit: float) -> tuple[NDArray[np.intp], Floats]:
    """For each row of `block` that may pass `limit`, the row of `kept` most correlated with it, and their r."""
    partner, best = np.zeros(len(block), dtype=np.intp), np.zeros(len(block))
    if not len(kept):
        return partner, best
    rough = block.astype(np.float32) if correlate is _pearson else None

    def search(start: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        others, rows = kept[start : start + _BLOCK], np.arange(len(block))
        if rough is not None:  # single precision is twice as quick, and enough to rule most pairs out
            products = rough @ others.astype(np.float32).T
            rows = np.flatnonzero(np.abs(products, out=products).max(axis=1) >= (limit - 0.01) * block.shape[1])
        r = correlate(block[rows], others)
        top = np.abs(r).argmax(axis=1)
        return rows, start + top, r[np.arange(len(rows)), top]

    for rows, top, r in run_tasks(search, range(0, len(kept), _BLOCK)):
        better = np.abs(r) > np.abs(best[rows])
        partner[rows[better]], best[rows[better]] = top[better], r[better]
    return partner, best


def _pearson(left: Floats, right: Floats) -> Floats:
    product = left @ right.T
    product /= left.shape[1]
    return product


def _pearson_with_gaps(left: Floats, right: Floats) -> Floats:
    """On the rows where both have values; 0 where those are too few for `right` to stand in for `left`."""
    in_left, in_right = (np.isfinite(side).astype(np.float64) for side in (left, right))
    x, y = np.nan_to_num(left), np.nan_to_num(right)
    shared = in_left @ in_right.T
    sum_x, sum_y = x @ in_right.T, in_left @ y.T
    spread_x, spread_y = shared * ((x * x) @ in_right.T) - sum_x**2, shared * (in_left @ (y * y).T) - sum_y**2
    enough = shared >= np.maximum(_LEAST_COVER * in_left.sum(axis=1, keepdims=True), _FEWEST_ROWS)
    usable = enough & (np.minimum(spread_x, spread_y) > 1e-9 * shared**2)
    scale = np.sqrt(np.where(usable, spread_x * spread_y, np.inf))
    return np.asarray((shared * (x @ y.T) - sum_x * sum_y) / scale)
