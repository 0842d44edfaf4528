"""The best cut of a grid's clumps into columns.

A run of clumps costs N·ln N - Σ Nj·ln Nj, and cutting a run never raises the cost. The full dynamic program
is cubic, so cheap lower bounds first rule out the column counts and cut points that cannot beat the best
score so far. The result is still the exact optimum.

A point is a boundary between clumps, from 0 to the number of clumps.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from pandas_fe.stats.jit import as_bool, as_int, kernel
from pandas_fe.stats.mic_grids import Grids
from pandas_fe.stats.variable import Floats, Indices

Integers = NDArray[np.int64]

_ROUNDING = 1e-13  # of a cost, for each point in the grid
_PENALTY_PAYS = 2  # columns for each row, from which the search by penalty is the quicker one


def best_score(grids: Grids, k_log_k: Floats, best: float) -> float:
    """The highest score of any grid, or `best` if none beats it."""
    points = grids.most_clumps + 1
    columns = min(grids.most_columns, points)
    floats, indices = np.empty((4, points + 1)), np.empty((2, points), dtype=np.int64)
    return _best_score(grids.counts, grids.shapes, k_log_k, best, floats, indices, np.empty(points * columns))


@kernel
def _cost(table: Indices, rows: int, k_log_k: Floats, start: int, end: int) -> float:
    size, cost = 0, 0.0
    for row in range(rows):
        # Unsigned indices spare the check for counting from the end.
        count = table[np.uint64(end * rows + row)] - table[np.uint64(start * rows + row)]
        size += count
        cost -= k_log_k[np.uint64(count)]
    unsplit: float = k_log_k[np.uint64(size)]
    return unsplit + cost


@kernel
def _cut(
    table: Indices,
    rows: int,
    k_log_k: Floats,
    points: Integers,
    last: int,
    columns: int,
    relaxed: bool,
    cheapest: Floats,
    opened: Floats,
) -> None:
    """Set `cheapest[c]`, for c below `columns`, to the least cost with up to c cuts at `points[: last + 1]`.

    If `relaxed`, it is instead a lower bound for cuts anywhere: a cut inside a block between two of the
    points is granted both ends of the block as free cuts.

    `opened[p * columns + c]` is the least cost of everything before a run that starts at p, with c cuts.
    """
    for cuts in range(columns):
        opened[cuts] = cheapest[cuts] = 0.0
    for end in range(1, last + 1):
        here = end * columns
        left, right = points[end - 1], points[end]
        opened[here] = np.inf
        if relaxed:
            split, shattered = np.inf, 0.0
            for point in range(left, right):
                halves = _cost(table, rows, k_log_k, left, point) + _cost(table, rows, k_log_k, point, right)
                split = min(split, halves)
                shattered += _cost(table, rows, k_log_k, point, point + 1)
            opened[here + 1] = cheapest[0] + split
            for cuts in range(2, columns):
                opened[here + cuts] = min(cheapest[cuts - 1] + split, cheapest[cuts - 2] + shattered)
        for cuts in range(columns):
            cheapest[cuts] = opened[here + cuts] if relaxed else np.inf
        # With one cut, a run that starts after the first point must be the final one.
        for start in range(end if columns > 2 or end == last else 1):
            cost = _cost(table, rows, k_log_k, points[start], right)
            for cuts in range(columns):
                candidate = opened[np.uint64(start * columns + cuts)] + cost
                cheapest[cuts] = candidate if candidate < cheapest[cuts] else cheapest[cuts]
        if not relaxed:
            for cuts in range(1, columns):
                opened[here + cuts] = cheapest[cuts - 1]


@kernel
def _cut_with_penalty(
    table: Indices,
    rows: int,
    k_log_k: Floats,
    clumps: int,
    penalty: float,
    backwards: bool,
    totals: Floats,
    offers: Floats,
    starts: Integers,
    runs: Integers,
) -> int:
    """Set `totals[p]` to the least cost of the first (or last) p clumps when each run also costs `penalty`.

    Returns the number of runs that is best for all clumps. A start that falls a whole penalty behind can
    never win again and is dropped (Killick et al. 2012), which leaves the time near linear.
    """
    totals[0] = 0.0
    starts[0] = runs[0] = 0
    alive = 1
    for end in range(1, clumps + 1):
        least, winner = np.inf, 0
        for index in range(alive):
            start = starts[index]
            left, right = (clumps - end, clumps - start) if backwards else (start, end)
            offer = offers[index] = totals[np.uint64(start)] + _cost(table, rows, k_log_k, left, right)
            if offer < least:
                least, winner = offer, start
        totals[end] = least + penalty
        runs[end] = runs[winner] + 1
        kept = 0
        for index in range(alive):
            starts[np.uint64(kept)] = starts[index]
            kept += offers[index] < least + penalty
        starts[kept] = end
        alive = kept + 1
    found: int = runs[clumps]
    return found


@kernel
def _least_cost(
    table: Indices,
    rows: int,
    k_log_k: Floats,
    clumps: int,
    columns: int,
    whole: float,
    shattered: float,
    ceiling: float,
    floats: Floats,
    indices: Integers,
    opened: Floats,
) -> float:
    """The least cost of up to `columns` runs, or any value from `ceiling` up if it is not below that.

    Each penalty gives a lower bound. The search for the tightest walks the convex hull of cost against runs.
    """
    cheapest, before, after, offers = floats[0], floats[1], floats[2], floats[3]
    points, runs = indices[0], indices[1]
    few, few_cost, many, many_cost = 1, whole, clumps, shattered
    backwards = as_bool(False)
    while True:
        penalty = max((few_cost - many_cost) / (many - few), 0.0)
        totals = after if backwards else before
        found = _cut_with_penalty(table, rows, k_log_k, clumps, penalty, backwards, totals, offers, points, runs)
        if backwards:
            break
        floor: float = before[clumps] - penalty * columns
        if found == columns or floor >= ceiling:
            return floor
        if few < found < columns:
            few, few_cost = found, before[clumps] - penalty * found
        elif columns < found < many:
            many, many_cost = found, before[clumps] - penalty * found
        else:
            backwards = True

    # No penalty gives just `columns` runs. Solve exactly, on the points whose own bound is within a limit.
    rounding = _ROUNDING * len(k_log_k)
    limit, solved = floor + rounding, 0
    while True:
        last = points[0] = as_int(0)
        for point in range(1, clumps + 1):
            if point == clumps or before[point] + after[clumps - point] - penalty * columns <= limit:
                last += 1
                points[last] = point
        if last > solved:
            _cut(table, rows, k_log_k, points, last, columns, as_bool(False), cheapest, opened)
            solved = last
        cost: float = min(cheapest[columns - 1], ceiling)
        if cost <= limit:
            return cost
        limit = cost + rounding


@kernel
def _best_score(
    counts: Indices,
    shapes: Indices,
    k_log_k: Floats,
    best: float,
    floats: Floats,
    indices: Integers,
    opened: Floats,
) -> float:
    n = len(k_log_k) - 1
    cheapest, points = floats[0], indices[0]
    for grid in range(len(shapes)):
        table, clumps, rows = counts[grid], as_int(shapes[grid, 0]), as_int(shapes[grid, 1])
        columns = min(as_int(shapes[grid, 2]), clumps)
        if rows < 2 or clumps < 2:
            continue
        whole = _cost(table, rows, k_log_k, as_int(0), clumps)
        shattered = 0.0
        for point in range(clumps):
            shattered += _cost(table, rows, k_log_k, point, point + 1)

        # From `rows` columns up the divisor is the same, so only the most columns matter.
        ceiling = whole - best * n * math.log(rows)
        if columns >= rows and shattered < ceiling:
            if columns == clumps:
                best = (whole - shattered) / (n * math.log(rows))
            elif columns >= _PENALTY_PAYS * rows:
                cost = _least_cost(
                    table, rows, k_log_k, clumps, columns, whole, shattered, ceiling, floats, indices, opened
                )
                best = max(best, (whole - cost) / (n * math.log(rows)))
                columns = rows - 1

        # Bound on ever narrower blocks of clumps, dropping the column counts that cannot win.
        for cuts in range(columns):
            cheapest[cuts] = shattered
        width = clumps
        while width > 1:
            while columns > 1 and whole - cheapest[columns - 1] <= best * n * math.log(min(columns, rows)):
                columns -= 1
            if columns < 2:
                break
            width = max(min(width // 2, clumps // (3 * columns)), 1) if columns > 2 else 1
            last = (clumps + width - 1) // width
            for index in range(last + 1):
                points[index] = min(index * width, clumps)
            _cut(table, rows, k_log_k, points, last, columns, width > 1, cheapest, opened)
        for cuts in range(1, columns):  # any that remain were solved exactly, at width 1
            best = max(best, (whole - cheapest[cuts]) / (n * math.log(min(cuts + 1, rows))))
    return best
