"""Leaving columns out."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.labels import label_index
from pandas_fe.errors import FeatureError
from pandas_fe.records import record
from pandas_fe.steps.base import Filter, Offer


@record("drop")
@dataclass(frozen=True, kw_only=True)
class Drop(Filter[tuple[Label, ...]]):
    kind = "drop"
    learns = False

    def check(self) -> None:
        if self.columns is None:
            raise FeatureError("columns=None names nothing to drop. Pass a label or a list of labels.")

    def choose(self, offer: Offer) -> list[Label]:
        return []

    def learn(self, data: Columns, target: Target | None) -> tuple[Label, ...]:
        return tuple(data)

    def dropped(self, state: tuple[Label, ...]) -> tuple[Label, ...]:
        return state

    def summary(self, state: tuple[Label, ...]) -> pd.DataFrame:
        return pd.DataFrame({"kept": False}, index=label_index(state, "column"))
