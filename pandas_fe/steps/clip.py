"""Pulling extreme values in to learned bounds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.columns.amounts import amounts, finite_quantiles, refuse_blurred_integers
from pandas_fe.columns.labels import label_index
from pandas_fe.errors import FeatureError, show
from pandas_fe.records import record
from pandas_fe.steps.base import Inverse, Offer, Step


@record("clip.state")
@dataclass(frozen=True, eq=False)
class Bounds:
    columns: tuple[Label, ...]
    low: Floats
    high: Floats


@record("clip")
@dataclass(frozen=True, kw_only=True)
class Clip(Step[Bounds]):
    kind = "clip"

    quantiles: tuple[float, float] = (0.01, 0.99)
    margin: float = 0.0

    def check(self) -> None:
        shares = tuple(self.quantiles) if isinstance(self.quantiles, Sequence | np.ndarray) else ()
        if len(shares) != 2 or not all(isinstance(q, Real) for q in shares) or not 0 <= shares[0] < shares[1] <= 1:
            raise FeatureError(
                f"quantiles={show(self.quantiles)} is not two rising shares from 0 to 1. Pass, for example, "
                "(0.01, 0.99)."
            )
        if not isinstance(self.margin, Real) or not 0 <= self.margin < np.inf:
            raise FeatureError(f"margin={show(self.margin)} is not a distance. Pass a number, 0 or more.")
        object.__setattr__(self, "quantiles", shares)

    def choose(self, offer: Offer) -> list[Label]:
        return amounts(offer.table, offer.numeric(flags=False))

    def learn(self, data: Columns, target: Target | None) -> Bounds:
        refuse_blurred_integers(data)
        least, low, high, greatest = finite_quantiles(data, [0.0, *self.quantiles, 1.0])
        # Equal bounds would erase a column that is nearly all one value.
        low, high = np.where(low == high, least, low), np.where(low == high, greatest, high)
        with np.errstate(over="ignore"):
            margin = self.margin * high - self.margin * low
            return Bounds(tuple(data), np.fmax(low - margin, -np.inf), np.fmin(high + margin, np.inf))

    def apply(self, state: Bounds, data: Columns) -> Columns:
        at = data.positions_in(state.columns)
        low, high = state.low[at, np.newaxis], state.high[at, np.newaxis]
        return data.map_numbers(lambda numbers, which, out: numbers.clip(low[which], high[which], out=out))

    def inverse(self, state: Bounds) -> Inverse:
        return "approximate"

    def invert(self, state: Bounds, data: Columns) -> Columns:
        return data

    def summary(self, state: Bounds) -> pd.DataFrame:
        return pd.DataFrame({"low": state.low, "high": state.high}, index=label_index(state.columns, "column"))
