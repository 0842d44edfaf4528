"""Declaring the target."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from pandas_fe.columns import Columns, Label, Target, Task
from pandas_fe.columns.labels import label_index
from pandas_fe.columns.target import Declared, infer_task, require_positive
from pandas_fe.columns.text import warn_of_spellings
from pandas_fe.errors import FeatureError, require_choice
from pandas_fe.records import record
from pandas_fe.steps.base import Filter, Offer


@record("target")
@dataclass(frozen=True, kw_only=True)
class DeclareTarget(Filter[Declared]):
    kind = "target"
    learns = False

    column: Label
    task: Task | None = None
    positive: Any = None

    def check(self) -> None:
        require_choice("task", self.task, (None, "classification", "regression"))
        if isinstance(self.column, list):
            raise FeatureError("there is one target. Pass a single label, not a list.")

    def choose(self, offer: Offer) -> list[Label]:
        return [self.column]

    def learn(self, data: Columns, target: Target | None) -> Declared:
        column = data[self.column]
        task = self.task or ("classification" if self.positive is not None else infer_task(self.column, column))
        target = Target.of(column, Declared(self.column, task, self.positive))
        if self.positive is not None:
            require_positive(target)
        if target.is_classes:
            warn_of_spellings(self.column, column.coded(self.column).seen())
        else:
            column.numbers(self.column)
        return Declared(self.column, target.task, self.positive)

    def dropped(self, state: Declared) -> list[Label]:
        return []

    def summary(self, state: Declared) -> pd.DataFrame:
        return pd.DataFrame(
            {"task": [state.task], "positive": [state.positive]}, index=label_index([state.label], "column")
        )
