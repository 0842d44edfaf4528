"""The MIC score of a grid that is fixed on both axes."""

from __future__ import annotations

import math

import numpy as np

from pandas_fe.stats.jit import kernel
from pandas_fe.stats.variable import Floats, Indices, Variable, joint_sizes

_NEGLIGIBLE_WEIGHT = 1e-18


def fixed_grid_score(x: Variable, y: Variable, budget: float, k_log_k: Floats) -> float:
    """The normalised information between two categoricals; with over `budget` cells, that beyond chance."""
    n = len(x)
    in_cells = k_log_k[joint_sizes(x.values, y.values)].sum()
    if len(x.sizes) * len(y.sizes) <= budget:
        baseline = k_log_k[x.sizes].sum() + k_log_k[y.sizes].sum() - k_log_k[n]
    else:
        baseline = _expected_in_cells(*_distinct(x.sizes), *_distinct(y.sizes), k_log_k)
    return float(in_cells - baseline) / (n * math.log(min(len(x.sizes), len(y.sizes))))


def halves(variable: Variable) -> Variable:
    """A numeric variable as two levels, as equal in size as its ties allow."""
    inner_edges = variable.ties.edges[1:-1]
    middle = inner_edges[np.abs(inner_edges - len(variable) / 2).argmin()]
    return Variable.categorical(variable.positions >= middle)


def _distinct(sizes: Indices) -> tuple[Indices, Floats]:
    distinct, repeats = np.unique(sizes, return_counts=True)
    return distinct, repeats.astype(np.float64)


@kernel
def _expected_in_cells(
    x_sizes: Indices, x_repeats: Floats, y_sizes: Indices, y_repeats: Floats, k_log_k: Floats
) -> float:
    """The mean of Σ k·ln k over the cells when rows are paired at random, so that k is hypergeometric."""
    n = len(k_log_k) - 1
    expected = 0.0
    for i in range(len(x_sizes)):
        for j in range(len(y_sizes)):
            a, b = x_sizes[i], y_sizes[j]
            # Weights relative to the likeliest count need no factorials, and fall off quickly either way.
            mode = (a + 1) * (b + 1) // (n + 2)
            weights, weighted = 1.0, k_log_k[mode]
            k, weight = mode, 1.0
            while weight > _NEGLIGIBLE_WEIGHT and k < a and k < b:
                weight *= (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1))
                k += 1
                weights += weight
                weighted += weight * k_log_k[k]
            k, weight = mode, 1.0
            while weight > _NEGLIGIBLE_WEIGHT and k > 0:
                weight *= k * (n - a - b + k) / ((a - k + 1) * (b - k + 1))
                k -= 1
                weights += weight
                weighted += weight * k_log_k[k]
            expected += x_repeats[i] * y_repeats[j] * weighted / weights
    return expected
