"""The MIC and distance correlation that independent variables reach, by formula: shuffling would cost too much."""

from __future__ import annotations

import math
from statistics import NormalDist

import numpy as np

from pandas_fe.ranking.scores import CHANCE
from pandas_fe.stats.variable import Variable

_Z = NormalDist().inv_cdf(1 - CHANCE)


def chi_squared_limit(freedom: float) -> float:
    """What a chi-squared variable exceeds with probability `CHANCE` (Wilson and Hilferty 1931)."""
    spread = 2 / (9 * freedom)
    return freedom * (1 - spread + _Z * math.sqrt(spread)) ** 3


def dcor_noise(x: Variable, y: Variable) -> float:
    if len(x.sizes) < 2 or len(y.sizes) < 2:
        return 0.0
    return dcor_limit(x.derive(_distance_ratio) * y.derive(_distance_ratio), len(x))


def dcor_limit(mean: float, n_rows: int) -> float:
    """n·dcor² has this mean, variance 2, and a tail no longer than a chi-squared's of one degree."""
    return math.sqrt(min((mean - 1 + chi_squared_limit(1)) / n_rows, 1.0))


def _distance_ratio(variable: Variable) -> float:
    """The mean distance over the distance deviation. For numbers it is near 1.7 whatever their distribution."""
    if not variable.is_categorical:
        return 1.7 - 1.4 / len(variable.sizes)
    shares = variable.sizes / len(variable)
    matching = float((shares**2).sum())
    return (1 - matching) / math.sqrt(matching - 2 * float((shares**3).sum()) + matching**2)


def information_noise(x: Variable, y: Variable, *, n_neighbors: int) -> float:
    if x.is_categorical and y.is_categorical:
        return chi_squared_limit(max((len(x.sizes) - 1) * (len(y.sizes) - 1), 1)) / (2 * len(x))
    # Estimates from neighbours centre on 0. Their variance is fitted to shuffled data.
    matching = sum(float(((side.sizes / len(side)) ** 2).sum()) for side in (x, y) if side.is_categorical)
    return _Z * math.sqrt(1.3 * (1 - matching) / (n_neighbors * len(x)))


def mic_noise(x: Variable, y: Variable, *, alpha: float, c: float, max_rows: int) -> float:
    """2n times a fixed grid's information is chi-squared. Searching for cuts acts as further degrees of freedom."""
    n = len(x)
    if len(x.sizes) < 2 or len(y.sizes) < 2:
        return 0.0
    budget = max(float(min(n, max_rows)) ** alpha, 4.0)
    if x.is_categorical and not y.is_categorical:
        x, y = y, x
    levels = len(y.sizes)
    if not y.is_categorical or (levels == 2 and not x.is_categorical):
        return max(_searched(a, 2, b.derive(_halving_entropy), budget, c) for a, b in ((x, y), (y, x)))
    if not x.is_categorical and 2 * levels <= budget:
        return _searched(x, levels, y.derive(_entropy), budget, c)
    columns = len(x.sizes) if x.is_categorical else 2
    freedom = (columns - 1) * (levels - 1)
    corrected = freedom if columns * levels > budget else 0
    return min((chi_squared_limit(freedom) - corrected) / (2 * n * math.log(min(columns, levels))), 1.0)


def _searched(cut: Variable, rows: int, entropy: float, budget: float, c: float) -> float:
    """For `cut` divided in the best way against fixed rows. The constants are fitted to shuffled data."""
    columns = min(max(int(budget / rows), 2), len(cut.sizes))
    choice = max(min((len(cut.sizes) - 1) / (columns - 1), c), 1)
    freedom = (columns - 1) * (math.sqrt(rows - 1) + math.sqrt(choice**0.68) - 1) ** 2
    information = chi_squared_limit(freedom) / (2 * len(cut))
    return min(min(information, entropy) / math.log(min(rows, columns)), 1.0)


def _entropy(variable: Variable) -> float:
    shares = variable.sizes / len(variable)
    return -float((shares * np.log(shares)).sum())


def _halving_entropy(variable: Variable) -> float:
    share = max(int(variable.sizes.max()) / len(variable), 0.5)
    return -share * math.log(share) - (1 - share) * math.log(1 - share)
