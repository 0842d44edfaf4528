"""Dropping columns that say nothing, or nothing new."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.labels import label_index
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.steps.base import Filter, Offer


@record("drop_redundant.finding")
class Finding(NamedTuple):
    reason: Literal["constant", "id", "duplicate", "correlated", ""]
    like: Label = None  # the column that says the same
    correlation: float = np.nan


@record("drop_redundant.state")
@dataclass(frozen=True)
class Findings:
    candidates: tuple[Label, ...]
    redundant: dict[Label, Finding]


@record("drop_redundant")
@dataclass(frozen=True, kw_only=True)
class DropRedundant(Filter[Findings]):
    kind = "drop_redundant"

    correlation: float | None = 0.95
    ids: bool = True

    def check(self) -> None:
        require_choice("ids", self.ids, (True, False))
        limit = self.correlation
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Real) or not 0 < float(limit) <= 1):
            raise FeatureError(
                f"correlation={show(limit)} cannot be used. Pass a number above 0 and up to 1, or None to keep "
                "correlated columns."
            )

    def choose(self, offer: Offer) -> list[Label]:
        return list(offer.features)

    def learn(self, data: Columns, target: Target | None) -> Findings:
        from pandas_fe.selection.correlated import correlated
        from pandas_fe.selection.duplicates import constants_and_duplicates
        from pandas_fe.selection.identifiers import identifiers

        if data.n_rows < 2:
            raise FeatureError("in a table of one row every column is constant. Fit on more rows.")
        if target is not None and target.label is not None:
            data = data.without([target.label])
        constants, duplicates = constants_and_duplicates(data)
        found = dict.fromkeys(constants, Finding("constant"))
        found |= {label: Finding("duplicate", first) for label, first in duplicates.items()}
        if self.ids:
            ids = identifiers(data.without(constants))
            found |= dict.fromkeys(ids.union(label for label in duplicates if duplicates[label] in ids), Finding("id"))
        if self.correlation is not None:
            rest = data.without(found)
            numeric = rest.pick(label for label, column in rest.items() if column.kind in ("number", "bool"))
            found |= {label: Finding("correlated", *by) for label, by in correlated(numeric, self.correlation).items()}
        return Findings(tuple(data), {label: found[label] for label in data if label in found})

    def dropped(self, state: Findings) -> list[Label]:
        return list(state.redundant)

    def summary(self, state: Findings) -> pd.DataFrame:
        kept = Finding("")
        findings = [state.redundant.get(label, kept) for label in state.candidates]
        index = label_index(state.candidates, "column")
        table = {
            "kept": np.array([finding is kept for finding in findings], dtype=bool),
            "reason": [finding.reason for finding in findings],
            "like": pd.Series(object_array([finding.like for finding in findings]), index, dtype=object),
            "correlation": np.array([finding.correlation for finding in findings], dtype=float),
        }
        return pd.DataFrame(table, index)
