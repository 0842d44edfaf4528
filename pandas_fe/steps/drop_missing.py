"""Dropping rows or columns that have gaps."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Label, Mask, Target
from pandas_fe.columns.labels import label_index
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.steps.base import Filter, MergingStep, Offer

Axis: TypeAlias = Literal["rows", "columns", "index", 0, 1]


@record("drop_missing.state")
@dataclass(frozen=True)
class GapCounts:
    n_rows: int
    n_missing: dict[Label, int]

    def merge(self, other: GapCounts) -> GapCounts:
        counts = {label: count + other.n_missing[label] for label, count in self.n_missing.items()}
        return GapCounts(self.n_rows + other.n_rows, counts)


@record("drop_missing")
@dataclass(frozen=True, kw_only=True)
class DropMissing(Filter[GapCounts], MergingStep[GapCounts, GapCounts]):
    kind = "drop_missing"

    axis: Axis = "rows"
    how: Literal["any", "all"] = "any"
    thresh: float | None = None

    def check(self) -> None:
        require_choice("axis", self.axis, get_args(Axis))
        require_choice("how", self.how, ("any", "all"))
        if self.thresh is None:
            return
        most = np.inf if isinstance(self.thresh, Integral) else 1
        if self.how != "any" or not isinstance(self.thresh, Real) or not 0 <= float(self.thresh) <= most:
            raise FeatureError(
                f"thresh={show(self.thresh)} cannot be used. Pass a count of values, or a share from 0.0 to 1.0, "
                "and leave `how` out."
            )

    @property
    def learns(self) -> bool:  # type: ignore[override]
        return self.axis in ("columns", 1)

    def _fewest_present(self, total: int) -> float:
        if self.thresh is None:
            return total if self.how == "any" else min(total, 1)
        return self.thresh if isinstance(self.thresh, Integral) else round(self.thresh * total, 9)

    def choose(self, offer: Offer) -> list[Label]:
        return list(offer.features if self.learns else offer.table)

    def tally(self, data: Columns, target: Target | None) -> GapCounts:
        counts = data.each(lambda _, column: int(np.count_nonzero(column.missing())))
        return GapCounts(data.n_rows, dict(zip(data, counts, strict=True)))

    def conclude(self, tally: GapCounts) -> GapCounts:
        return tally

    def dropped(self, state: GapCounts) -> list[Label]:
        fewest = self._fewest_present(state.n_rows) if self.learns else 0
        return [label for label, count in state.n_missing.items() if state.n_rows - count < fewest]

    def training_rows(self, state: GapCounts, data: Columns) -> Mask | None:
        if self.learns:
            return None
        present = np.full(data.n_rows, len(data), dtype=np.int32)
        for column in data.values():
            present -= column.missing()
        return present >= self._fewest_present(len(data))

    def summary(self, state: GapCounts) -> pd.DataFrame:
        dropped, counts = set(self.dropped(state)), np.array(list(state.n_missing.values()), dtype=int)
        table = {
            "missing": counts,
            "share": counts / max(state.n_rows, 1),
            "kept": [label not in dropped for label in state.n_missing],
        }
        return pd.DataFrame(table, index=label_index(state.n_missing, "column"))
