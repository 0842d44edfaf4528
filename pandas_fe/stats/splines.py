"""B-spline bases (de Boor's recurrence), for many variables at once."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pandas_fe.stats.intervals import count_cuts_passed, inner_edges

Floats = NDArray[np.float64]

_BLOCK_CELLS = 1 << 13  # the recurrence's dozen arrays stay in the processor's cache


class Bases:
    """A basis for each row of `knots`, which holds two or more ascending knots and then NaN."""

    def __init__(self, knots: Floats, degree: int) -> None:
        self.degree = degree
        n_knots = np.count_nonzero(~np.isnan(knots), axis=1)[:, np.newaxis]
        self.sizes: NDArray[np.intp] = n_knots[:, 0] + degree - 1
        self._cuts = inner_edges(knots)
        self._low, self._high = knots[:, :1], np.take_along_axis(knots, n_knots - 1, axis=1)
        # Beyond each end, knots go on at the spacing of the last two.
        at = np.arange(-degree, knots.shape[1] + degree)
        inside = np.clip(at, 0, n_knots - 1)
        last_but_one = np.take_along_axis(knots, n_knots - 2, axis=1)
        with np.errstate(over="ignore", invalid="ignore"):
            spacing = np.where(at < 0, knots[:, 1:2] - self._low, self._high - last_but_one)
            self._knots = np.take_along_axis(knots, inside, axis=1) + (at - inside) * spacing
            self.overflows: NDArray[np.bool_] = ~np.isfinite(self._knots[:, -1] - self._knots[:, 0])

    @cached_property
    def abscissae(self) -> Floats:
        """The weights (Greville's) under which each basis sums to its variable."""
        weights: Floats = sliding_window_view(self._knots[:, 1:] / self.degree, self.degree, axis=1).sum(axis=2)
        return weights

    def write(self, variables: NDArray[np.intp], numbers: Floats, out: Floats, *, linear: bool) -> None:
        """Write the bases of these variables, one under the other, to the zeros of `out`.

        Outside the knots they stay constant, or with `linear` follow their tangents.
        """
        sizes, n_rows = self.sizes[variables], numbers.shape[1]
        starts = (np.cumsum(sizes) - sizes)[:, np.newaxis]
        low, high, cuts = self._low[variables], self._high[variables], self._cuts[variables]
        first_knot = variables[:, np.newaxis] * self._knots.shape[1]
        cells, height = out.reshape(-1), max(_BLOCK_CELLS // len(variables), 1)
        for top in range(0, n_rows, height):
            block = numbers[:, top : top + height]
            inside = np.minimum(np.maximum(block, low), high)
            interval = count_cuts_passed(cuts, inside)
            at = (starts + interval) * n_rows + np.arange(top, top + block.shape[1])
            values = self._not_zero(first_knot + interval, inside, block - inside if linear else None)
            for offset, value in enumerate(values):
                cells[offset * n_rows :][at] = value
        gaps = np.isnan(numbers)
        if gaps.any():
            np.copyto(out, np.nan, where=gaps.repeat(sizes, axis=0))

    def _not_zero(self, at: NDArray[np.intp], x: Floats, excess: Floats | None) -> list[Floats]:
        """The degree + 1 functions that cover each number's interval."""
        degree, flat = self.degree, self._knots.reshape(-1)
        near = [flat[offset:].take(at) for offset in range(1, 2 * degree + 1)]
        past = [x - knot for knot in near[:degree]]
        values: list[Floats] = []
        for level in range(1, degree + 1):
            if level == degree and excess is not None:  # the derivative has the form of this last level
                past = [distance + degree * excess for distance in past]
            shares = [past[i] / (near[i + level] - near[i]) for i in range(degree - level, degree)]
            if level == 1:
                values = [1 - shares[0], shares[0]]
                continue
            for share, value in zip(shares, values, strict=True):
                share *= value
                value -= share
            for share, value in zip(shares, values[1:], strict=False):
                value += share
            values.append(shares[-1])
        return values
