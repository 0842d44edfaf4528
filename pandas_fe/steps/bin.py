"""Numbers to the intervals that hold them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.columns.amounts import amounts, refuse_blurred_integers
from pandas_fe.columns.labels import label_index
from pandas_fe.columns.measures import moments, quantiles
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.intervals import count_cuts_passed, evenly_spaced, inner_edges, without_repeats
from pandas_fe.stats.moments import Moments
from pandas_fe.steps.base import Inverse, MergingStep, Offer

BinMethod: TypeAlias = Literal["quantile", "uniform"]

_MOST_BINS = 10_000


@record("bin.state")
@dataclass(frozen=True, eq=False)
class Bins:
    """A row for each column, padded with NaN where it has fewer bins than were asked for."""

    columns: tuple[Label, ...]
    edges: Floats
    middles: Floats

    @cached_property
    def cuts(self) -> Floats:
        return inner_edges(self.edges)


@dataclass(frozen=True)
class BinTally:
    columns: tuple[Label, ...]
    moments: Moments
    quantile_edges: Floats | None  # these do not merge

    def merge(self, other: BinTally) -> BinTally:
        return BinTally(self.columns, self.moments.merge(other.moments), None)


@record("bin")
@dataclass(frozen=True, kw_only=True)
class Bin(MergingStep[Bins, BinTally]):
    kind = "bin"
    rescales = True

    bins: int | Sequence[float] = 5
    method: BinMethod = "quantile"

    def check(self) -> None:
        require_choice("method", self.method, get_args(BinMethod))
        if not isinstance(self.bins, Iterable):
            require_count("bins", self.bins, 2, _MOST_BINS)
            return
        edges = list(self.bins)
        numeric = all(isinstance(edge, Real) for edge in edges)
        if len(edges) < 3 or not numeric or not all(map(float.__lt__, map(float, edges), map(float, edges[1:]))):
            raise FeatureError(
                f"bins={show(self.bins)} is neither a count nor three or more rising edges. Pass, for example, "
                "5 or [0, 18, 65, np.inf]."
            )
        object.__setattr__(self, "bins", tuple(map(float, edges)))

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return not isinstance(self.bins, Sequence)

    @property
    def merges(self) -> bool:
        return not self.learns or self.method == "uniform"

    def choose(self, offer: Offer) -> list[Label]:
        return amounts(offer.table, offer.numeric(flags=False))

    def tally(self, data: Columns, target: Target | None) -> BinTally:
        refuse_blurred_integers(data)
        if isinstance(self.bins, Sequence):  # given edges may hold infinities
            return BinTally(tuple(data), Moments.join(data.scan(lambda x, _: Moments.of(x, spread=False))), None)
        found = moments(data, spread=False)
        return BinTally(tuple(data), found, None if self.merges else _quantile_edges(data, self.bins))

    def conclude(self, tally: BinTally) -> Bins:
        low, high = tally.moments.low, tally.moments.high
        if isinstance(self.bins, Sequence):
            edges = np.tile(self.bins, (len(tally.columns), 1))
        elif tally.quantile_edges is not None:
            edges = tally.quantile_edges
        else:
            edges = without_repeats(evenly_spaced(low, high, self.bins + 1))
        edges[:, 0] = np.where(np.isnan(edges[:, 0]), 0.0, edges[:, 0])
        edges[:, 1] = np.where(np.isnan(edges[:, 1]), edges[:, 0], edges[:, 1])  # a constant has one bin
        return Bins(tally.columns, edges, _middles(edges, low, high))

    def apply(self, state: Bins, data: Columns) -> Columns:
        cuts = state.cuts[data.positions_in(state.columns)]

        def number(numbers: Floats, which: slice, out: Floats) -> None:
            if isinstance(self.bins, Sequence):
                _require_inside(list(data)[which], numbers, self.bins[0], self.bins[-1])
            out[:] = count_cuts_passed(cuts[which], numbers)
            out.put(np.flatnonzero(np.isnan(numbers)), np.nan)

        return data.map_numbers(number)

    def inverse(self, state: Bins) -> Inverse:
        return "approximate"

    def invert(self, state: Bins, data: Columns) -> Columns:
        middles = state.middles[data.positions_in(state.columns)]
        last = np.count_nonzero(~np.isnan(middles), axis=1, keepdims=True) - 1

        def middle(numbers: Floats, which: slice, out: Floats) -> None:
            nearest = np.fmin(np.fmax(np.rint(numbers), 0), last[which]).astype(np.intp)
            out[:] = np.where(np.isnan(numbers), np.nan, np.take_along_axis(middles[which], nearest, axis=1))

        return data.map_numbers(middle)

    def summary(self, state: Bins) -> pd.DataFrame:
        at, number = np.nonzero(~np.isnan(state.middles))
        table = {"bin": number, "from": state.edges[at, number], "to": state.edges[at, number + 1]}
        return pd.DataFrame(table, index=label_index((state.columns[i] for i in at), "column"))


def _quantile_edges(data: Columns, n_bins: int) -> Floats:
    """A value that fills several bins gets one to itself, so a column of mostly zeros keeps its other values."""
    edges = quantiles(data, np.linspace(0, 1, n_bins + 1).tolist()).T
    tied = edges[:, 1:] == edges[:, :-1]
    distinct, labels = without_repeats(edges), list(data)
    for at in np.flatnonzero(tied.any(axis=1) & (edges[:, 0] < edges[:, -1])):
        values = np.unique(data[labels[at]].numbers(labels[at]))
        # Moving each edge up to a value changes no training row's bin, and shows which bins are empty.
        starts = np.append(values.searchsorted(edges[at, :-1]), values.searchsorted(edges[at, 1:][tied[at]], "right"))
        lower = values[np.unique(starts[starts <= values.searchsorted(edges[at, -1])])][:n_bins]
        distinct[at] = np.concatenate([lower, edges[at, -1:], np.full(n_bins - len(lower), np.nan)])
    return distinct


def _middles(edges: Floats, low: Floats, high: Floats) -> Floats:
    """A bin without an end is taken to stop where its training values do, or to be 1 wide if it has none."""
    ends = edges.copy()
    least = np.where(np.isfinite(low) & (low < edges[:, 1]), low, edges[:, 1] - 1)
    greatest = np.where(np.isfinite(high) & (high > edges[:, -2]), high, edges[:, -2] + 1)
    ends[:, 0] = np.where(np.isinf(edges[:, 0]), least, edges[:, 0])
    ends[:, -1] = np.where(np.isinf(edges[:, -1]), greatest, edges[:, -1])
    return ends[:, :-1] / 2 + ends[:, 1:] / 2


def _require_inside(labels: list[Label], numbers: Floats, low: float, high: float) -> None:
    outside = (numbers < low) | (numbers > high)
    if outside.any():
        column, row = np.argwhere(outside)[0]
        raise FeatureError(
            f"column {show(labels[column])} holds {numbers[column, row]:g}, outside the edges {low:g} to {high:g}. "
            "Correct it, or let the edges start at -np.inf and end at np.inf."
        )
