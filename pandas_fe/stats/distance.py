"""Distance correlation (Székely et al. 2007) in O(n log n) time and O(n) memory (Huo and Székely 2016)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pandas_fe.runtime.threads import check_cancelled
from pandas_fe.stats.jit import kernel
from pandas_fe.stats.variable import Floats, Indices, Variable, common_length, joint_sizes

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
        y_groups = y.derive(_group_of_row).take(x.order)
        products, row_products = _sums_along(x.ties.group_at, a, y_groups, b)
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


def _sums_along(x_groups: Indices, a: _Distances, y_groups: Indices, b: _Distances) -> tuple[float, float]:
    """The sum of a·b over all pairs, and of the products of row sums, given rows in ascending order of x.

    In that order |xi - xj| is the later x minus the earlier one. So each x counts with its row's y distances
    to earlier rows, less those to later rows.
    """
    to_earlier = np.empty(len(y_groups))
    if len(b.values):
        _distances_to_earlier(y_groups, b.values, np.zeros((len(b.values) + 1, 2)), to_earlier)
    else:
        _matches_with_earlier(y_groups, np.zeros(len(b.row_sums)), to_earlier)
    y_row_sums = b.row_sums.take(y_groups)
    products = 2 * (a.values.take(x_groups) * (2 * to_earlier - y_row_sums)).sum()
    return float(products), float((a.row_sums.take(x_groups) * y_row_sums).sum())


@kernel
def _matches_with_earlier(levels: Indices, seen: Floats, out: Floats) -> None:
    for row in range(len(levels)):
        out[row] = -seen[levels[row]] - 0.5  # a row's match with itself is half earlier, half later
        seen[levels[row]] += 1.0


@kernel
def _distances_to_earlier(groups: Indices, values: Floats, tree: Floats, out: Floats) -> None:
    """Each row's summed distance to the rows before it, from a Fenwick tree of counts and sums."""
    seen_sum = 0.0
    for row in range(len(groups)):
        group = np.int64(groups[row])
        value = values[group]
        lower_count = lower_sum = 0.0
        node = group
        while node > 0:
            lower_count += tree[node, 0]
            lower_sum += tree[node, 1]
            node &= node - 1
        out[row] = value * (2 * lower_count - row) + (seen_sum - 2 * lower_sum)
        node = group + 1
        while node < len(tree):
            tree[node, 0] += 1.0
            tree[node, 1] += value
            node += node & -node
        seen_sum += value
