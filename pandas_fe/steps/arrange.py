"""Columns that the user dropped or reordered with plain pandas, recorded so that replay does the same."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.labels import label_index
from pandas_fe.records import record
from pandas_fe.steps.base import Filter, Offer


@record("arrange")
@dataclass(frozen=True, kw_only=True)
class Arrange(Filter[tuple[Label, ...]]):
    kind = "arrange"
    learns = False

    drop: tuple[Label, ...] = ()
    sequence: tuple[Label, ...] = ()  # empty: the order did not change

    def choose(self, offer: Offer) -> list[Label]:
        # A refit on fewer rows may not make every dummy that was dropped.
        return [label for label in self.drop if label in offer.table]

    def learn(self, data: Columns, target: Target | None) -> tuple[Label, ...]:
        return tuple(data)

    def dropped(self, state: tuple[Label, ...]) -> tuple[Label, ...]:
        return state

    def order(self, state: tuple[Label, ...], labels: list[Label]) -> list[Label]:
        position = {label: at for at, label in enumerate(self.sequence)}
        return sorted(labels, key=lambda label: position.get(label, len(position)))

    def summary(self, state: tuple[Label, ...]) -> pd.DataFrame:
        kept = [False] * len(state) + [True] * len(self.sequence)
        return pd.DataFrame({"kept": kept}, index=label_index([*state, *self.sequence], "column"))
