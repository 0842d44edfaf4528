"""A B-spline basis for each column, so that a linear model can follow a curve."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Floats, Label, Target
from pandas_fe.columns.amounts import amounts
from pandas_fe.columns.labels import as_text, label_index
from pandas_fe.columns.measures import moments, quantiles
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.intervals import evenly_spaced, without_repeats
from pandas_fe.stats.splines import Bases
from pandas_fe.steps.base import Inverse, New, Offer, Step

Knots: TypeAlias = Literal["quantile", "uniform"]
Extrapolation: TypeAlias = Literal["constant", "linear"]

_MOST_KNOTS = 1_000
_HIGHEST_DEGREE = 10


@record("spline.state")
@dataclass(frozen=True, eq=False)
class Curves:
    columns: tuple[Label, ...]  # without the constant ones, which pass through
    knots: Floats  # a row for each column, padded with NaN where ties merged knots
    degree: int

    @cached_property
    def bases(self) -> Bases:
        return Bases(self.knots, self.degree)

    @cached_property
    def keys(self) -> dict[Label, list[New]]:
        named = zip(self.columns, map(as_text, self.columns), self.bases.sizes.tolist(), strict=True)
        return {label: [New(f"{name}_sp{i}", (label,), i) for i in range(size)] for label, name, size in named}


@record("spline")
@dataclass(frozen=True, kw_only=True)
class Spline(Step[Curves]):
    kind = "spline"

    n_knots: int = 5
    degree: int = 3
    knots: Knots = "quantile"
    extrapolation: Extrapolation = "constant"
    keep: bool = False

    def check(self) -> None:
        require_count("n_knots", self.n_knots, 2, _MOST_KNOTS)
        require_count("degree", self.degree, 1, _HIGHEST_DEGREE)
        require_choice("knots", self.knots, get_args(Knots))
        require_choice("extrapolation", self.extrapolation, get_args(Extrapolation))

    def choose(self, offer: Offer) -> list[Label]:
        return amounts(offer.table, offer.numeric(flags=False))

    def learn(self, data: Columns, target: Target | None) -> Curves:
        found = moments(data, spread=False)
        varies = found.low < found.high
        data = data.pick(label for label, varying in zip(data, varies, strict=True) if varying)
        knots = evenly_spaced(found.low[varies], found.high[varies], self.n_knots)
        if self.knots == "quantile":
            with np.errstate(over="ignore"):
                knots = quantiles(data, np.linspace(0, 1, self.n_knots).tolist()).T
        state = Curves(tuple(data), without_repeats(knots), self.degree)
        if state.bases.overflows.any():
            at = int(state.bases.overflows.argmax())
            raise FeatureError(
                f"column {show(state.columns[at])} spans {found.low[varies][at]:g} to {found.high[varies][at]:g}, "
                "too far for floating point. Divide it by a constant first."
            )
        return state

    def apply(self, state: Curves, data: Columns) -> Columns:
        curved = data.pick(label for label in data if label in state.keys)
        variables = np.arange(len(state.columns))[curved.positions_in(state.columns)]
        starts = np.concatenate([[0], np.cumsum(state.bases.sizes[variables])]).tolist()
        require_dense_size(data.n_rows, starts[-1], "List fewer columns, or lower n_knots.")
        linear = self.extrapolation == "linear"
        if linear:
            curved.require_finite(allow_missing=True)
        matrix = np.zeros((starts[-1], data.n_rows))

        def write(numbers: Floats, which: slice) -> None:
            state.bases.write(
                variables[which], numbers, matrix[starts[which.start] : starts[which.stop]], linear=linear
            )

        curved.scan(write)
        made = data.without(() if self.keep else curved)
        made.update(Columns.from_matrix([key for label in curved for key in state.keys[label]], matrix))
        return made

    def inverse(self, state: Curves) -> Inverse:
        return "exact" if self.keep or self.extrapolation == "linear" else "approximate"

    def invert(self, state: Curves, data: Columns) -> Columns:
        restored = Columns(data, data.n_rows)
        for at, (label, keys) in enumerate(state.keys.items()):
            if label in data:
                for key in keys:
                    restored.pop(key, None)
            elif all(key in data for key in keys):
                # Measured from the first knot, so that blurred values are not multiplied by the offset.
                first = state.knots[at, 0]
                weights = state.bases.abscissae[at, : len(keys)] - first
                basis = np.array([restored.pop(key).numbers(key.name) for key in keys])
                restored[label] = Column(weights @ basis + first)
        return restored

    def summary(self, state: Curves) -> pd.DataFrame:
        knots = pd.RangeIndex(state.knots.shape[1], name="knot")
        return pd.DataFrame(state.knots, index=label_index(state.columns, "column"), columns=knots, copy=True)
