"""Putting numeric columns on one scale."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.columns.labels import label_index
from pandas_fe.columns.measures import moments, quantiles, refuse_vast
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.stats.moments import Moments
from pandas_fe.stats.rounding import clear_residue
from pandas_fe.steps.base import MergingStep, Offer

ScaleMethod: TypeAlias = Literal["standard", "minmax", "robust"]


@record("scale.state")
@dataclass(frozen=True, eq=False)
class Affine:
    columns: tuple[Label, ...]
    centre: Floats
    spread: Floats


@dataclass(frozen=True)
class ScaleTally:
    columns: tuple[Label, ...]
    moments: Moments
    quartiles: Floats | None  # these do not merge

    def merge(self, other: ScaleTally) -> ScaleTally:
        return ScaleTally(self.columns, self.moments.merge(other.moments), None)


@record("scale")
@dataclass(frozen=True, kw_only=True)
class Scale(MergingStep[Affine, ScaleTally]):
    kind = "scale"
    rescales = True

    method: ScaleMethod = "standard"

    def check(self) -> None:
        require_choice("method", self.method, get_args(ScaleMethod))

    @property
    def merges(self) -> bool:
        return self.method != "robust"

    def choose(self, offer: Offer) -> list[Label]:
        return offer.numeric(flags=False)

    def tally(self, data: Columns, target: Target | None) -> ScaleTally:
        found = moments(data, spread=self.method == "standard")
        refuse_vast(data, found.low, found.high)
        return ScaleTally(tuple(data), found, None if self.merges else quantiles(data, [0.25, 0.5, 0.75]))

    def conclude(self, tally: ScaleTally) -> Affine:
        found = tally.moments
        if tally.quartiles is not None:
            centre, spread = tally.quartiles[1], tally.quartiles[2] - tally.quartiles[0]
        elif self.method == "minmax":
            centre, spread = found.low, found.high - found.low
        else:
            centre, spread = found.mean, found.deviation
        # A spread at the level of rounding error is a constant's, and must not be magnified.
        varies = spread > 2 * np.finfo(float).eps * np.abs(centre)
        return Affine(tally.columns, np.nan_to_num(centre), np.where(varies, spread, 1.0))

    def apply(self, state: Affine, data: Columns) -> Columns:
        centre, spread = _for_columns(state, data)

        def scale(numbers: Floats, which: slice, out: Floats) -> None:
            try:
                with np.errstate(over="raise"):
                    np.divide(np.subtract(numbers, centre[which], out=out), spread[which], out=out)
            except FloatingPointError:
                at, row = np.argwhere(np.isinf(out) & np.isfinite(numbers))[0]
                raise FeatureError(
                    f"column {show(list(data)[which][at])} holds {numbers[at, row]:g}, too far from the training "
                    "values to scale. Correct the value, or clip first."
                ) from None

        return data.map_numbers(scale)

    def invert(self, state: Affine, data: Columns) -> Columns:
        centre, spread = _for_columns(state, data)

        def unscale(numbers: Floats, which: slice, out: Floats) -> None:
            np.add(np.multiply(numbers, spread[which], out=out), centre[which], out=out)
            clear_residue(out, np.abs(centre[which]))

        return data.map_numbers(unscale)

    def summary(self, state: Affine) -> pd.DataFrame:
        return pd.DataFrame(
            {"centre": state.centre, "spread": state.spread}, index=label_index(state.columns, "column")
        )


def _for_columns(state: Affine, data: Columns) -> tuple[Floats, Floats]:
    at = data.positions_in(state.columns)
    return state.centre[at, np.newaxis], state.spread[at, np.newaxis]
