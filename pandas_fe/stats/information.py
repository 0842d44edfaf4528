"""Mutual information from nearest neighbours (Kraskov et al. 2004; Ross 2014), as scikit-learn estimates it."""

from __future__ import annotations

import math

import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma, entr

from pandas_fe.runtime.threads import check_cancelled
from pandas_fe.stats.variable import Floats, Variable, common_length, joint_sizes

_JITTER = 1e-10  # breaks ties, which the estimators cannot handle
_ROUNDING = 4 * float(np.finfo(np.float64).eps)
_QUERIES_AT_ONCE = 100_000


def mutual_information(x: Variable, y: Variable, *, n_neighbors: int = 3) -> float:
    """In nats, and never negative. A constant variable gives 0."""
    n = common_length(x, y)
    if n < 2 or any(variable.values.min() == variable.values.max() for variable in (x, y)):
        return 0.0
    if x.is_categorical and y.is_categorical:
        found = entr(x.sizes / n).sum() + entr(y.sizes / n).sum() - entr(joint_sizes(x.values, y.values) / n).sum()
    elif x.is_categorical or y.is_categorical:
        numbers, levels = (y, x) if x.is_categorical else (x, y)
        found = _against_levels(numbers.derive(_first_jitter), levels, n_neighbors)
    else:
        found = _between_numbers(x.derive(_first_jitter), y.derive(_second_jitter), min(n_neighbors, n - 1))
    return max(float(found), 0.0)


def _first_jitter(variable: Variable) -> Variable:
    return _jittered(variable.values, 0)


def _second_jitter(variable: Variable) -> Variable:
    return _jittered(variable.values, 1)


def _jittered(values: Floats, seed: int) -> Variable:
    values = np.ldexp(values, -math.frexp(np.abs(values).max())[1])
    values -= values.mean()
    values /= math.sqrt(float(np.square(values).mean()))
    return Variable.numeric(values + _JITTER * np.random.Generator(np.random.SFC64(seed)).standard_normal(len(values)))


def _mean_digamma_within(ascending: Floats, radii: Floats) -> float:
    """Of how many values lie strictly within each value's radius, itself included."""
    radii = radii - _ROUNDING * (np.abs(ascending) + radii)
    counts = ascending.searchsorted(ascending + radii, "right") - ascending.searchsorted(ascending - radii, "left")
    return float(digamma(counts.clip(min=1)).mean())


def _between_numbers(x: Variable, y: Variable, k: int) -> float:
    points = np.column_stack([x.values.take(x.order), y.values.take(x.order)])
    tree, radii = KDTree(points, balanced_tree=False), np.empty(len(x))
    for start in range(0, len(x), _QUERIES_AT_ONCE):
        check_cancelled()
        rows = slice(start, start + _QUERIES_AT_ONCE)
        radii[x.order[rows]] = tree.query(points[rows], [k + 1], p=np.inf)[0][:, 0]
    margins = sum(_mean_digamma_within(side.values.take(side.order), radii.take(side.order)) for side in (x, y))
    return float(digamma(len(x)) + digamma(k) - margins)


def _against_levels(numbers: Variable, levels: Variable, n_neighbors: int) -> float:
    order = numbers.order[levels.sizes.take(levels.values.take(numbers.order)) > 1]  # a lone row has no neighbour
    if not len(order):
        return 0.0
    ascending, codes = numbers.values.take(order), levels.values.take(order)
    by_level = codes.astype(np.min_scalar_type(len(levels.sizes))).argsort(kind="stable")
    values, codes = ascending.take(by_level), codes.take(by_level)
    sizes = levels.sizes.take(codes)
    k = np.minimum(sizes - 1, n_neighbors)

    # A row and its k nearest are k + 1 consecutive rows of its level, so the tightest such run gives the radius.
    here, found = np.arange(len(values)), np.full(len(values), np.inf)
    for behind in range(int(k.max()) + 1):
        first = here - behind
        last = first + k
        fits = (first >= 0) & (last < len(values)) & (behind <= k)
        fits &= codes.take(first, mode="clip") == codes.take(last, mode="clip")
        reach = np.maximum(values - values.take(first, mode="clip"), values.take(last, mode="clip") - values)
        np.minimum(found, reach, out=found, where=fits)
    radii = np.empty(len(values))
    radii[by_level] = found
    shared = levels.sizes[levels.sizes > 1]
    by_size = (shared * (digamma(np.minimum(shared - 1, n_neighbors)) - digamma(shared))).sum() / len(values)
    return float(digamma(len(values)) + by_size - _mean_digamma_within(ascending, radii))
