"""Making skewed columns more symmetric."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Mask, Target
from pandas_fe.columns.amounts import amounts, refuse_blurred_integers
from pandas_fe.columns.labels import label_index
from pandas_fe.columns.measures import moments
from pandas_fe.errors import FeatureError, require_choice, show, warn
from pandas_fe.records import record
from pandas_fe.stats import yeo_johnson
from pandas_fe.stats.moments import Moments
from pandas_fe.stats.rounding import clear_residue
from pandas_fe.steps.base import Offer, Step

PowerMethod: TypeAlias = Literal["yeo-johnson", "log", "log1p"]

_WAY_OUT = {
    "log": "Use method='log1p' for zeros, or 'yeo-johnson' for any sign.",
    "log1p": "Use method='yeo-johnson', which takes any sign.",
    "yeo-johnson": "That is too far outside the training range. Correct it, or run clip first.",
}


@record("power.yeo_johnson")
@dataclass(frozen=True, eq=False)
class YeoJohnson:
    """One row for each column. The output is standardised with `centre` and `spread`."""

    lambdas: Floats
    low: Floats
    high: Floats
    centre: Floats
    spread: Floats

    def part(self, at: np.ndarray) -> YeoJohnson:
        return YeoJohnson(self.lambdas[at], self.low[at], self.high[at], self.centre[at], self.spread[at])

    @staticmethod
    def fit(numbers: Floats, low: Floats, high: Floats) -> YeoJohnson:
        sign, pivot = _mirror(low, high)
        mirrored = yeo_johnson.fit_lambdas(numbers * sign, pivot)
        lambdas = np.where(sign < 0, 2 - mirrored, mirrored)
        found = Moments.of(YeoJohnson(lambdas, low, high, np.zeros_like(low), np.ones_like(low)).apply(numbers))
        spread = np.where(found.deviation > 0, found.deviation, 1.0)
        return YeoJohnson(lambdas, low, high, found.mean[:, np.newaxis], spread[:, np.newaxis])

    def apply(self, numbers: Floats) -> Floats:
        sign, pivot = _mirror(self.low, self.high)
        mirrored = numbers * sign if (sign < 0).any() else numbers
        bent = yeo_johnson.transform(mirrored, np.where(sign < 0, 2 - self.lambdas, self.lambdas), pivot)
        bent -= sign * self.centre
        bent /= sign * self.spread
        return bent

    def invert(self, values: Floats) -> Floats:
        sign, pivot = _mirror(self.low, self.high)
        bent = values * self.spread + self.centre
        clear_residue(bent, np.minimum(np.abs(self.centre), 1.0))
        return sign * yeo_johnson.invert(bent * sign, np.where(sign < 0, 2 - self.lambdas, self.lambdas), pivot)


def _mirror(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The sign that makes a column reach above zero, and then its value nearest zero."""
    negative = (high <= 0) & (low < 0)
    return np.where(negative, -1.0, 1.0), np.where(negative, -high, np.maximum(low, 0.0))


@record("power.state")
@dataclass(frozen=True, eq=False)
class Powers:
    columns: tuple[Label, ...]
    fitted: YeoJohnson | None  # None for the logarithms


@record("power")
@dataclass(frozen=True, kw_only=True)
class Power(Step[Powers]):
    kind = "power"
    rescales = True

    method: PowerMethod = "yeo-johnson"

    def check(self) -> None:
        require_choice("method", self.method, get_args(PowerMethod))

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return self.method == "yeo-johnson"

    def choose(self, offer: Offer) -> list[Label]:
        return amounts(offer.table, offer.numeric(flags=False))

    def learn(self, data: Columns, target: Target | None) -> Powers:
        refuse_blurred_integers(data)
        if not self.learns or not data:
            return Powers(tuple(data), None)
        found = moments(data, spread=False)
        low, high = np.nan_to_num(found.low)[:, np.newaxis], np.nan_to_num(found.high)[:, np.newaxis]
        ends = np.hstack([low, high])
        if (too_large := np.abs(ends) > yeo_johnson.LARGEST).any():
            raise FeatureError(
                f"{_first(data, slice(None), ends, too_large)}, too large to raise to a power. Use method='log', "
                "or divide it by a constant first."
            )
        parts = data.scan(lambda numbers, which: YeoJohnson.fit(numbers, low[which], high[which]))
        return Powers(tuple(data), YeoJohnson(*map(np.vstack, zip(*(vars(p).values() for p in parts), strict=True))))

    def apply(self, state: Powers, data: Columns) -> Columns:
        at = np.arange(len(state.columns))[data.positions_in(state.columns)]

        def bend(numbers: Floats, which: slice, out: Floats) -> None:
            with np.errstate(all="ignore"):
                if state.fitted is not None:
                    out[:] = state.fitted.part(at[which]).apply(numbers)
                else:
                    (np.log if self.method == "log" else np.log1p)(numbers, out=out)
            if (outside := _unanswered(numbers, out) | np.isinf(numbers)).any():
                data.require_finite(allow_missing=True)
                raise FeatureError(
                    f"{_first(data, which, numbers, outside)}, which has no {self.method}. {_WAY_OUT[self.method]}"
                )

        return data.map_numbers(bend)

    def invert(self, state: Powers, data: Columns) -> Columns:
        at = np.arange(len(state.columns))[data.positions_in(state.columns)]
        remarks = []

        def unbend(values: Floats, which: slice, out: Floats) -> None:
            if state.fitted is None:
                with np.errstate(over="ignore"):
                    (np.exp if self.method == "log" else np.expm1)(values, out=out)
                if (outside := _unanswered(values, out)).any():
                    raise FeatureError(
                        f"{_first(data, which, values, outside)}, too large to be a logarithm. Pass values on "
                        "the scale of the recipe's output."
                    )
                return
            fitted = state.fitted.part(at[which])
            out[:] = fitted.invert(values)
            if (outside := _unanswered(values, out)).any():
                np.copyto(out, np.where(values > 0, fitted.high, fitted.low), where=outside)
                remarks.append(_first(data, which, values, outside))

        restored = data.map_numbers(unbend)
        if remarks:
            warn(f"{min(remarks)}, which no number is transformed to. It becomes the end of the training range.")
        return restored

    def summary(self, state: Powers) -> pd.DataFrame:
        table = pd.DataFrame({"method": self.method}, index=label_index(state.columns, "column"))
        return table if state.fitted is None else table.assign(**{"lambda": state.fitted.lambdas[:, 0]})


def _unanswered(given: Floats, answers: Floats) -> Mask:
    return ~(np.isfinite(answers) | np.isnan(given))


def _first(data: Columns, which: slice, numbers: Floats, offending: Mask) -> str:
    column, row = np.argwhere(offending)[0]
    return f"column {show(list(data)[which][column])} holds {numbers[column, row]:g}"
