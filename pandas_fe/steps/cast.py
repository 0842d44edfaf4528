"""Columns that the user made categorical, or numeric, with plain pandas. Later steps choose columns by that."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.dtypes import Dtype
from pandas_fe.columns.labels import label_index
from pandas_fe.columns.restore import restore
from pandas_fe.records import record
from pandas_fe.steps.base import Offer, Step, each_column


@record("cast")
@dataclass(frozen=True, kw_only=True)
class Cast(Step[None]):
    kind = "cast"
    learns = False

    dtypes: Mapping[Label, Dtype]

    def choose(self, offer: Offer) -> list[Label]:
        return list(self.dtypes)

    def learn(self, data: Columns, target: Target | None) -> None:
        return None

    def apply(self, state: None, data: Columns) -> Columns:
        return each_column(data, (restore(column, self.dtypes[label]) for label, column in data.items()))

    def invert(self, state: None, data: Columns) -> Columns:
        return data  # the engine restores dtypes

    def summary(self, state: None) -> pd.DataFrame:
        return pd.DataFrame({"dtype": list(map(str, self.dtypes.values()))}, index=label_index(self.dtypes, "column"))
