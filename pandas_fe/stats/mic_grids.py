"""The grids of MIC: equal rows on one axis, clumps on the other, and how many points fall in each cell."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pandas_fe.stats.jit import kernel
from pandas_fe.stats.variable import Indices, Variable

_BLOCK_BITS = 12  # positions are looked up through at most 2**12 blocks, a table that stays in cache


class Grids(NamedTuple):
    """A batch of grids. Entry [g, t * rows + j] of `counts` is the points of row j in the first t clumps."""

    counts: Indices
    shapes: Indices  # for each grid: clumps, rows, most columns allowed


def build_grids(x: Variable, y: Variable, y_at: Indices, row_counts: range, budget: float, c: float) -> Grids:
    """One grid for each number of rows of y. `y_at` is the y position at each x position.

    The rows of a categorical y are its levels.
    """
    x_groups, y_groups = len(x.sizes), len(y.sizes)
    shapes = np.empty((len(row_counts), 3), dtype=np.int32)
    most_clumps = cells = 0
    for grid, rows in enumerate(row_counts):
        columns = max(int(budget / rows), 2)
        clumps = max(int(min(c * columns, x_groups)), 1)
        shapes[grid] = clumps, rows, columns
        most_clumps = max(most_clumps, clumps)
        cells = max(cells, (clumps + 1) * min(rows, y_groups))
    counts = np.zeros((len(row_counts), cells), dtype=np.int32)
    shift = max(len(x).bit_length() - _BLOCK_BITS, 0)
    row_edges = np.empty(row_counts[-1] + 1, dtype=np.int32)
    row_of_block = np.empty((len(x) >> shift) + 1, dtype=np.int32)
    clump_edges = np.empty(most_clumps + 1, dtype=np.int32)
    _fill_grids(
        *x.ties, *y.ties, y.is_categorical, y_at, shift, row_edges, row_of_block, clump_edges, counts, shapes
    )
    return Grids(counts, shapes)


@kernel
def _bin_end(start: int, low: int, high: int, points_left: int, bins_left: int) -> int:
    """Where a bin from `start` ends, if the indivisible run from `low` to `high` holds its ideal end."""
    if low > start and (low + high - 2 * start) * bins_left >= 2 * points_left:
        return low
    return high


@kernel
def _fill_grids(
    x_edges: Indices,
    x_group_at: Indices,
    y_edges: Indices,
    y_group_at: Indices,
    rows_are_groups: bool,
    y_at: Indices,
    shift: int,
    row_edges: Indices,
    row_of_block: Indices,
    clump_edges: Indices,
    counts: Indices,
    shapes: Indices,
) -> None:
    """Count the points of each grid, and lower its clumps and rows from those allowed to those found."""
    n = len(y_at)

    def row_at(position: int) -> int:
        y = y_at[position]
        row: int = row_of_block[y >> shift]
        while y >= row_edges[row + 1]:
            row += 1
        return row

    def clump_edge(position: int, step: int) -> int:
        group = x_group_at[position]
        row = row_at(position)
        bottom, top = row_edges[row], row_edges[row + 1]
        edge: int = x_edges[group + (step > 0)]
        while 0 <= group < len(x_edges) - 1:
            for point in range(x_edges[group], x_edges[group + 1]):
                if not bottom <= y_at[point] < top:
                    return edge
            edge = x_edges[group + (step > 0)]
            group += step
        return edge

    for grid in range(len(shapes)):
        most_clumps, most_rows = shapes[grid, 0], shapes[grid, 1]
        rows = start = row_edges[0] = 0
        while start < n:
            if rows_are_groups:
                start = y_edges[rows + 1]
            elif rows == most_rows - 1:
                start = n
            else:
                group = y_group_at[start + (n - start) // (most_rows - rows)]
                start = _bin_end(start, y_edges[group], y_edges[group + 1], n - start, most_rows - rows)
            rows += 1
            row_edges[rows] = start
        row = 0
        for block in range(((n - 1) >> shift) + 1):
            while block << shift >= row_edges[row + 1]:
                row += 1
            row_of_block[block] = row

        clumps = start = clump_edges[0] = 0
        while start < n and clumps < most_clumps:
            clumps += 1
            start = clump_edges[clumps] = clump_edge(start, 1)
        if start < n:
            clumps = start = 0
            while start < n:
                if clumps == most_clumps - 1:
                    start = n
                else:
                    ideal = start + (n - start) // (most_clumps - clumps)
                    low, high = clump_edge(ideal, -1), clump_edge(ideal, 1)
                    start = _bin_end(start, low, high, n - start, most_clumps - clumps)
                clumps += 1
                clump_edges[clumps] = start

        for clump in range(clumps):
            offset = (clump + 1) * rows
            for row in range(rows):
                counts[grid, offset + row] = counts[grid, offset - rows + row]
            for position in range(clump_edges[clump], clump_edges[clump + 1]):
                counts[grid, offset + row_at(position)] += 1
        shapes[grid, 0], shapes[grid, 1] = clumps, rows
