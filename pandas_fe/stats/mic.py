"""The maximal information coefficient (Reshef et al., Science 2011)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from pandas_fe.errors import FeatureError, show
from pandas_fe.runtime.threads import check_cancelled
from pandas_fe.stats.mic_columns import best_score
from pandas_fe.stats.mic_grids import Scatter, build_grids
from pandas_fe.stats.mic_levels import fixed_grid_score, halves
from pandas_fe.stats.variable import Floats, Variable, common_length

_ROUNDING = 1e-13
_STEPS_IN_BATCH = 2e7


def mic(x: Variable, y: Variable, *, alpha: float = 0.6, c: float = 15, max_rows: int = 20_000) -> float:
    """The highest normalised mutual information of any grid of at most B = max(n^alpha, 4) cells.

    The search for columns considers `c` times as many cut points as columns. Above `max_rows`, all rows are
    used but B stays at its value for `max_rows`. A constant variable, or fewer than two rows, gives 0.

    The q levels of a categorical are a fixed partition of its axis, and how they are numbered plays no part.
    A grid's information is always divided by ln min(rows, columns), so scores lie between 0 and 1.

    - Two levels against numbers score exactly as their 0/1 coding does.
    - More levels against numbers: the numbers are cut in the best way into at most B / q columns.
    - Levels against levels: the grid is their contingency table.
    - If the levels alone force more than B cells, numbers are cut at their median, and only information
      beyond that expected of shuffled rows counts. So an id scores 0, while many levels that do tell
      something keep their score.

    >>> x, y = np.arange(7.0), np.array([1.0, 2, 3, 4, 3, 2, 1])
    >>> round(mic(Variable.numeric(x), Variable.numeric(y)), 6)
    0.291692
    """
    _check_options(alpha, c, max_rows)
    n = common_length(x, y)
    if n < 2 or len(x.sizes) < 2 or len(y.sizes) < 2:
        return 0.0
    budget = max(float(min(n, max_rows)) ** alpha, 4.0)
    k_log_k = y.derive(_k_log_k)
    if x.is_categorical and not y.is_categorical:
        x, y = y, x

    levels = len(y.sizes)
    if x.is_categorical:
        score = fixed_grid_score(x, y, budget, k_log_k)
    elif not y.is_categorical or levels == 2:
        score = _search(x, y, budget, c, k_log_k)
    elif 2 * levels <= budget:
        grids = build_grids(Scatter.of(x, y), range(levels, levels + 1), budget, c)
        score = best_score(grids, k_log_k, 0.0)
    else:
        score = fixed_grid_score(x.derive(halves), y, budget, k_log_k)
    return 0.0 if score < _ROUNDING else 1.0 if score > 1 - _ROUNDING else score


def _check_options(alpha: float, c: float, max_rows: int) -> None:
    if not 0 < alpha <= 1:
        raise FeatureError(f"mic: alpha={show(alpha)} is out of range. Use more than 0 and at most 1.")
    if not c > 0:
        raise FeatureError(f"mic: c={show(c)} is out of range. Use more than 0.")
    if not max_rows >= 1:
        raise FeatureError(f"mic: max_rows={show(max_rows)} is out of range. Use 1 or more.")


def _k_log_k(variable: Variable) -> Floats:
    """k·ln k for every count that a cell can hold."""
    table = np.arange(len(variable) + 1, dtype=np.float64)
    table[1:] *= np.log(table[1:])
    return table


def _search(x: Variable, y: Variable, budget: float, c: float, k_log_k: Floats) -> float:
    """The best score over every number of rows, with either variable giving the rows."""
    scatter = Scatter.of(x, y)
    sides = scatter, scatter.flipped()
    best = 0.0
    for row_counts in _batches(len(x), budget, c):
        for side in sides:
            check_cancelled()
            best = best_score(build_grids(side, row_counts, budget, c), k_log_k, best)
            if best > 1 - _ROUNDING:
                return best
    return best


def _batches(n: int, budget: float, c: float) -> Iterator[range]:
    """The row counts, in runs short enough for an interrupt to be noticed soon."""
    stop = int(budget / 2) + 1
    first = 2
    while first < stop:
        columns = budget / first
        steps = n + min(c * columns, n) ** 2 * (first + columns) / 2
        last = min(first + max(int(_STEPS_IN_BATCH / steps), 1), stop)
        yield range(first, last)
        first = last
