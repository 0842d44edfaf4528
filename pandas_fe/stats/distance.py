"""Distance correlation (Székely et al. 2007) in O(n log n) time and O(n) memory (Huo and Székely 2016)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pandas_fe.runtime.threads import check_cancelled
from pandas_fe.stats.jit import as_int, kernel
from pandas_fe.stats.variable import Floats, Indices, Variable, common_length, joint_sizes

Tallies = NDArray[np.complex128]  # a count and a sum side by side, so that one instruction adds both

_ROUNDING = 8 * float(np.finfo(np.float64).eps)


class _Distances(NamedTuple):
    """What one variable's distance matrix contributes, by group of equal values.

    Between levels the matrix is taken as -1 for equal and 0 for different. Centring makes that the 0/1
    metric, and less cancels.
    """

    values: Floats  # centred and scaled; empty for levels
    row_sums: Floats
    total: float
    variance: float


def distance_correlation(x: Variable, y: Variable) -> float:
    """The plain (biased) distance correlation, between 0 and 1.

    Two different levels of a categorical are at distance 1. A constant variable, or fewer than two rows,
    gives 0. An infinite value gives NaN.

    >>> x = np.arange(6.0)
    >>> round(distance_correlation(Variable.numeric(x), Variable.numeric((x - 2) ** 2)), 6)
    0.704454
    """
    rows = common_length(x, y)
    if rows < 2 or len(x.sizes) < 2 or len(y.sizes) < 2:
        return 0.0
    # The sweep follows x and keeps sums for the groups of y, which is quickest when those are few.
    if (x.is_categorical, -len(x.sizes)) > (y.is_categorical, -len(y.sizes)):
        x, y = y, x
    a, b = x.derive(_distances), y.derive(_distances)
    if a is None or b is None:
        return math.nan
    check_cancelled()

    if x.is_categorical:
        products = float(np.square(joint_sizes(x.values, y.values)).sum())
        row_products = float((a.row_sums.take(x.values) * b.row_sums.take(y.values)).sum())
    else:
        products, row_products = _sums_along(x, a, y, b)
    covariance = _centred_mean(products, row_products, a.total * b.total, rows)
    return math.sqrt(min(covariance / math.sqrt(a.variance * b.variance), 1.0))


def _centred_mean(products: float, row_products: float, total_product: float, rows: int) -> float:
    """The mean product of two doubly centred matrices, from sums over the uncentred ones."""
    centred = products - 2 * row_products / rows + total_product / rows**2
    # The square root would turn the rounding error of an exact zero into 1e-8.
    return centred / rows**2 if centred > _ROUNDING * abs(products) else 0.0


def _group_of_row(variable: Variable) -> Indices:
    if variable.is_categorical:
        return variable.values
    return variable.ties.group_at.take(variable.positions)


def _distances(variable: Variable) -> _Distances | None:
    rows = len(variable)
    sizes = variable.sizes.astype(np.float64)
    if variable.is_categorical:
        values, row_sums = np.empty(0), -sizes
        squares = float((sizes * sizes).sum())
    else:
        edges, group_at = variable.ties
        values = variable.values.take(variable.order.take(edges[:-1]))
        largest = max(-values[0], values[-1])
        if not math.isfinite(largest):
            return None
        # Scaling by a power of two is exact, and so is subtracting a value from its near neighbours.
        with np.errstate(under="ignore"):
            values = np.ldexp(values, -math.frexp(largest)[1])
            values -= values[group_at[rows // 2]]
            weighted = sizes * values
            whole = float(weighted.sum())
            squares = 2 * (rows * float((weighted * values).sum()) - whole**2)
            row_sums = values * (2.0 * edges[1:] - rows) + (whole - 2 * weighted.cumsum())
    group_sums = sizes * row_sums
    total = float(group_sums.sum())
    variance = _centred_mean(squares, float((group_sums * row_sums).sum()), total**2, rows)
    return _Distances(values, row_sums, total, variance)


def _sums_along(x: Variable, a: _Distances, y: Variable, b: _Distances) -> tuple[float, float]:
    """The sum of a·b over all pairs, and of the products of row sums, from the rows in ascending order of x.

    In that order |xi - xj| is the later x minus the earlier one. So each x counts with its row's y distances
    to earlier rows, less those to later rows.
    """
    groups = y.derive(_group_of_row).take(x.order)
    to_earlier = np.empty(len(y))
    if y.is_categorical:
        _matches_with_earlier(groups, np.zeros(len(y.sizes)), to_earlier)
    else:
        shift = (len(y.sizes).bit_length() + 1) // 2
        first_slots = y.ties.edges[: -1 : 1 << shift].copy()
        tree, slots = np.zeros(1 << shift, dtype=np.complex128), np.empty(len(y))
        _distances_to_earlier(groups, b.values.take(groups), b.values, shift, first_slots, tree, slots, to_earlier)
    y_row_sums = b.row_sums.take(groups)
    with np.errstate(under="ignore"):
        products = 2 * (_for_each_position(a.values, x) * (2 * to_earlier - y_row_sums)).sum()
    return float(products), float((_for_each_position(a.row_sums, x) * y_row_sums).sum())


def _for_each_position(by_group: Floats, variable: Variable) -> Floats:
    return by_group if len(by_group) == len(variable) else by_group.take(variable.ties.group_at)


@kernel
def _matches_with_earlier(levels: Indices, seen: Floats, out: Floats) -> None:
    for row in range(len(levels)):
        out[row] = -seen[levels[row]] - 0.5  # a row's match with itself is half earlier, half later
        seen[levels[row]] += 1.0


@kernel
def _insert(tree: Tallies, key: int, value: float) -> float:
    """Add `value` to a Fenwick tree, and return its summed excess over the values with lower keys."""
    lower, node = 0j, key
    while node > 0:
        lower += tree[np.uint64(node)]
        node &= node - 1
    node = key + 1
    while node < len(tree):
        tree[np.uint64(node)] += complex(1.0, value)
        node += node & -node
    return value * lower.real - lower.imag


@kernel
def _distances_to_earlier(
    groups: Indices,
    values: Floats,
    group_values: Floats,
    shift: int,
    next_slot: Indices,
    tree: Tallies,
    slots: Floats,
    out: Floats,
) -> None:
    """Each row's summed distance to the rows before it.

    One tree over all groups would miss the cache at every step. So rows meet those of other buckets (of
    2**shift groups) in a first pass, which also files them into `slots` by bucket, then those of their own.
    """
    seen = 0.0
    for row in range(len(groups)):
        bucket, value = groups[row] >> shift, values[row]
        out[row] = 2 * _insert(tree, bucket, value) + (seen - value * row)
        seen += value
        slots[np.uint64(next_slot[bucket])] = groups[row]
        next_slot[bucket] += 1
    start = 0
    for bucket in range(len(next_slot)):
        for node in range(len(tree)):
            tree[node] = 0j
        for slot in range(start, next_slot[bucket]):
            group = as_int(slots[slot])
            slots[slot] = _insert(tree, group - (bucket << shift), group_values[group])
        start = next_slot[bucket]
    for row in range(len(groups) - 1, -1, -1):
        bucket = groups[row] >> shift
        next_slot[bucket] -= 1
        out[row] += 2 * slots[np.uint64(next_slot[bucket])]
