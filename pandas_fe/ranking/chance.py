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
    return _Z * math.sqrt(1.7 * (1 - matching) / (n_neighbors * len(x)))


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
        # The smallest divisor wins: two rows and many columns, or the reverse.
        shapes = (2, budget / 2), (budget / 2, 2)
        return max(_searched(a, b, rows, columns, c) for a, b in ((x, y), (y, x)) for rows, columns in shapes)
    if not x.is_categorical and 2 * levels <= budget:
        return max(_searched(x, y, levels, columns, c) for columns in (2, budget / levels))
    columns = len(x.sizes) if x.is_categorical else 2
    freedom = (columns - 1) * (levels - 1)
    corrected = freedom if columns * levels > budget else 0
    return min((chi_squared_limit(freedom) - corrected) / (2 * n * math.log(min(columns, levels))), 1.0)


def _searched(cut: Variable, fixed: Variable, most_rows: float, most_columns: float, c: float) -> float:
    """For `cut` divided in the best way against rows of `fixed`. The constants are fitted to shuffled data."""
    rows, columns = min(int(most_rows), len(fixed.sizes)), min(int(most_columns), len(cut.sizes))
    choice = max(min((len(cut.sizes) - 1) / (columns - 1), c), 1)
    freedom = (columns - 1) * (rows - 1 + 2.25 * math.log(choice) * (rows - 1) ** 0.57)
    information = chi_squared_limit(freedom) / (2 * len(cut))
    entropy = fixed.derive(_halving_entropy) if rows == 2 else min(math.log(rows), fixed.derive(_entropy))
    return min(information / (1 + 0.5 * information / entropy), entropy) / math.log(min(rows, columns))


def _entropy(variable: Variable) -> float:
    shares = variable.sizes / len(variable)
    return -float((shares * np.log(shares)).sum())


def _halving_entropy(variable: Variable) -> float:
    share = max(int(variable.sizes.max()) / len(variable), 0.5)
    return -share * math.log(share) - (1 - share) * math.log(1 - share)
