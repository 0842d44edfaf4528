"""The best cut of a grid's clumps into columns."""

from __future__ import annotations

import math

import numpy as np

from pandas_fe.stats.jit import kernel
from pandas_fe.stats.mic_grids import Grids
from pandas_fe.stats.variable import Floats, Indices


def best_score(grids: Grids, k_log_k: Floats, best: float) -> float:
    """The highest score of any grid, or `best` if none beats it."""
    clumps, _, columns = grids.shapes.max(axis=0)
    cheapest = np.empty((min(columns, clumps) + 1, clumps + 1))
    return _best_score(grids.counts, grids.shapes, k_log_k, best, cheapest)


@kernel
def _best_score(counts: Indices, shapes: Indices, k_log_k: Floats, best: float, cheapest: Floats) -> float:
    n = len(k_log_k) - 1
    for grid in range(len(shapes)):
        clumps, rows = shapes[grid, 0], shapes[grid, 1]
        columns = min(shapes[grid, 2], clumps)
        if rows < 2 or clumps < 2:
            continue
        for end in range(1, clumps + 1):
            for start in range(end):
                size, cost = 0, 0.0
                for row in range(rows):
                    count = counts[grid, end * rows + row] - counts[grid, start * rows + row]
                    size += count
                    cost -= k_log_k[count]
                cheapest[0, start] = cost + k_log_k[size]
            cheapest[1, end] = cheapest[0, 0]
            for runs in range(2, columns + 1):
                cost = cheapest[runs - 1, end]
                for start in range(1, end):
                    cost = min(cost, cheapest[runs - 1, start] + cheapest[0, start])
                cheapest[runs, end] = cost
        for runs in range(2, columns + 1):
            best = max(best, (cheapest[1, clumps] - cheapest[runs, clumps]) / n / math.log(min(runs, rows)))
    return best
