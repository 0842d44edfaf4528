"""Giving columns other labels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.labels import label_index, require_distinct, require_labels
from pandas_fe.errors import FeatureError, show
from pandas_fe.records import record
from pandas_fe.steps.base import New, Offer, Step


@record("rename")
@dataclass(frozen=True, kw_only=True)
class Rename(Step[dict[Label, New]]):
    kind = "rename"
    learns = False

    mapping: Mapping[Any, Label] = field(default_factory=dict)

    def check(self) -> None:
        if not isinstance(self.mapping, Mapping):
            raise FeatureError(f"{show(self.mapping)} is not a dict. Pass one from old labels to new labels.")
        for old, new in self.mapping.items():
            if new is None or not pd.api.types.is_hashable(new):
                raise FeatureError(f"column {show(old)} cannot be labelled {show(new)}. Use text, a number or a tuple.")

    def choose(self, offer: Offer) -> list[Label]:
        require_labels(self.mapping, offer.table)
        after = [self.mapping.get(label, label) for label in offer.table]
        require_distinct(after, "Choose another label, or rename or drop the other column too.")
        return [label for label in offer.table if label in self.mapping]

    def learn(self, data: Columns, target: Target | None) -> dict[Label, New]:
        return {label: New(self.mapping.get(label, label), (label,), role="renamed") for label in data}

    def apply(self, state: dict[Label, New], data: Columns) -> Columns:
        return Columns({state[label]: column for label, column in data.items()}, data.n_rows)

    def invert(self, state: dict[Label, New], data: Columns) -> Columns:
        return Columns({label: data[key] for label, key in state.items() if key in data}, data.n_rows)

    def summary(self, state: dict[Label, New]) -> pd.DataFrame:
        return pd.DataFrame({"output": object_array(list(state.values()))}, index=label_index(state, "column"))
