"""The grids of MIC: equal rows on one axis, clumps on the other, and how many points fall in each cell.

Hundreds of grids are laid over the same points, so no grid visits them all. Its counts come from one table
of square blocks, corrected by the few points between each grid line and the block edge before it.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pandas_fe.stats.jit import as_int, kernel
from pandas_fe.stats.variable import Indices, Variable


class Scatter(NamedTuple):
    """The points of two variables, by position. Clumps run along x, and y gives the rows."""

    x: Variable
    y: Variable
    y_at: Indices  # the y position at each x position
    x_at: Indices
    shift: int  # a block is 2**shift positions wide
    corners: Indices  # [a, b] is the points in the first a blocks of x and the first b blocks of y

    @classmethod
    def of(cls, x: Variable, y: Variable) -> Scatter:
        """The scatter of y against x."""
        y_at = y.positions.take(x.order)
        shift = (len(x).bit_length() - 1) // 2
        blocks = (len(x) >> shift) + 1
        x_at, corners = np.empty_like(y_at), np.zeros((blocks, blocks), dtype=np.int32)
        _index_points(y_at, shift, x_at, corners)
        return cls(x, y, y_at, x_at, shift, corners)

    def flipped(self) -> Scatter:
        """The same points with the axes exchanged."""
        return Scatter(self.y, self.x, self.x_at, self.y_at, self.shift, self.corners.T.copy())


class Grids(NamedTuple):
    """A batch of grids. Entry [g, t * rows + j] of `counts` is the points of row j in the first t clumps."""

    counts: Indices
    shapes: Indices  # for each grid: clumps, rows, most columns allowed
    most_clumps: int
    most_columns: int


def build_grids(scatter: Scatter, row_counts: range, budget: float, c: float) -> Grids:
    """One grid for each number of rows. The rows of a categorical y are its levels."""
    x, y, y_at, x_at, shift, corners = scatter
    allowed, cells = _allowed_shapes(row_counts, budget, c, len(x.sizes), len(y.sizes))
    shapes = np.array(allowed, dtype=np.int32)
    most_clumps, _, most_columns = allowed[0]
    counts = np.empty((len(shapes), cells), dtype=np.int32)
    work = np.empty((5, max(most_clumps, row_counts[-1], len(corners)) + 2), dtype=np.int32)
    _fill_grids(*x.ties, *y.ties, y.is_categorical, y_at, x_at, shift, corners, work, counts, shapes)
    return Grids(counts, shapes, most_clumps, most_columns)


@lru_cache(maxsize=256)
def _allowed_shapes(
    row_counts: range, budget: float, c: float, x_groups: int, y_groups: int
) -> tuple[list[tuple[int, int, int]], int]:
    """The most clumps, rows and columns of each grid, and the most counts that any of them needs."""
    shapes = []
    for rows in row_counts:
        columns = max(int(budget / rows), 2)
        shapes.append((max(int(min(c * columns, x_groups)), 1), rows, columns))
    return shapes, max((clumps + 1) * min(rows, y_groups) for clumps, rows, _ in shapes)


@kernel
def _index_points(y_at: Indices, shift: int, x_at: Indices, corners: Indices) -> None:
    for x in range(len(y_at)):
        x_at[np.uint64(y_at[x])] = x
    for a in range(1, len(corners)):
        for x in range((a - 1) << shift, a << shift):
            corners[a, np.uint64(y_at[x] >> shift)] += 1
        below = 0
        for b in range(len(corners)):
            inside = corners[a, b]
            corners[a, b] = corners[a - 1, b] + below
            below += inside


@kernel
def _bin_end(start: int, low: int, high: int, points_left: int, bins_left: int) -> int:
    """Where a bin from `start` ends, if the indivisible run from `low` to `high` holds its ideal end."""
    if low > start and (low + high - 2 * start) * bins_left >= 2 * points_left:
        return low
    return high


@kernel
def _bins_of_blocks(edges: Indices, bins: int, shift: int, bin_of_block: Indices) -> None:
    """Note the bin that holds the first position of each block."""
    block = 0
    for index in range(bins):
        while block << shift < edges[index + 1]:
            bin_of_block[np.uint64(block)] = index
            block += 1


@kernel
def _row_of(y: int, row_edges: Indices, row_of_block: Indices, shift: int) -> int:
    row: int = row_of_block[np.uint64(y >> shift)]
    while y >= row_edges[np.uint64(row + 1)]:
        row += 1
    return row


@kernel
def _clump_edge(edges: Indices, y_at: Indices, group: int, step: int, bottom: int, top: int) -> int:
    """The right (`step` 1) or left (-1) edge of the clump of `group`, which has a point in the given row."""
    side = (step + 1) // 2
    edge = as_int(edges[group + side])
    while 0 <= group < len(edges) - 1:
        for x in range(edges[np.uint64(group)], edges[np.uint64(group + 1)]):
            if not bottom <= y_at[np.uint64(x)] < top:
                return edge
        edge = edges[np.uint64(group + side)]
        group += step
    return edge


@kernel
def _fill_grids(
    x_edges: Indices,
    x_group_at: Indices,
    y_edges: Indices,
    y_group_at: Indices,
    rows_are_groups: bool,
    y_at: Indices,
    x_at: Indices,
    shift: int,
    corners: Indices,
    work: Indices,
    counts: Indices,
    shapes: Indices,
) -> None:
    """Count the points of each grid, and lower its clumps and rows from those allowed to those found."""
    n = len(y_at)
    row_edges, row_of_block, clump_edges, clump_of_block, strays = work[0], work[1], work[2], work[3], work[4]
    for grid in range(len(shapes)):
        table, most_clumps, most_rows = counts[grid], shapes[grid, 0], shapes[grid, 1]

        rows = start = row_edges[0] = as_int(0)
        while start < n:
            if rows_are_groups:
                start = y_edges[rows + 1]
            elif rows == most_rows - 1:
                start = n
            else:
                group = y_group_at[start + (n - start) // (most_rows - rows)]
                low, high = as_int(y_edges[group]), as_int(y_edges[group + 1])
                start = _bin_end(start, low, high, n - start, most_rows - rows)
            rows += 1
            row_edges[rows] = start
        _bins_of_blocks(row_edges, rows, shift, row_of_block)

        # List the clumps. If there are too many, start again and merge them into bins of equal size.
        merging = False
        clumps = start = clump_edges[0] = as_int(0)
        while start < n:
            if clumps == most_clumps:
                merging = True
                clumps = start = 0
            x = start + (n - start) // (most_clumps - clumps) if merging else start
            if x < n:
                row = _row_of(y_at[x], row_edges, row_of_block, shift)
                group, bottom, top = as_int(x_group_at[x]), row_edges[row], row_edges[row + 1]
                x = _clump_edge(x_edges, y_at, group, as_int(1), bottom, top)
                if merging:
                    low = _clump_edge(x_edges, y_at, group, as_int(-1), bottom, top)
                    x = _bin_end(start, low, x, n - start, most_clumps - clumps)
            clumps += 1
            start = clump_edges[clumps] = x
        shapes[grid, 0], shapes[grid, 1] = clumps, rows

        for clump in range(clumps + 1):
            block, offset = clump_edges[clump] >> shift, clump * rows
            below = 0
            for row in range(rows):
                up_to = corners[np.uint64(block), np.uint64(row_edges[row + 1] >> shift)]
                table[np.uint64(offset + row)] = up_to - below
                below = up_to
            for x in range(block << shift, clump_edges[clump]):
                table[np.uint64(offset + _row_of(y_at[np.uint64(x)], row_edges, row_of_block, shift))] += 1
            clump_edges[clump] = block << shift

        # Points between a row's top and the block edge under it were counted one row too high, or not at all.
        clump_edges[clumps + 1] = n
        _bins_of_blocks(clump_edges, clumps + 1, shift, clump_of_block)
        for row in range(rows):
            for clump in range(clumps + 1):
                strays[clump] = 0
            top = row_edges[row + 1]
            for y in range(top >> shift << shift, top):
                strays[np.uint64(clump_of_block[np.uint64(x_at[np.uint64(y)] >> shift)])] += 1
            moved = 0
            for clump in range(clumps):
                moved += strays[clump]
                table[np.uint64((clump + 1) * rows + row)] += moved
                if row + 1 < rows:
                    table[np.uint64((clump + 1) * rows + row + 1)] -= moved
