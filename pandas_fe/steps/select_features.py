"""Keeping the features that tell most about the target."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.records import record
from pandas_fe.selection.request import Request
from pandas_fe.selection.verdict import Verdict
from pandas_fe.steps.base import Filter, Offer


@record("select_features")
@dataclass(frozen=True, kw_only=True)
class SelectFeatures(Request, Filter[Verdict]):
    kind = "select_features"
    supervised = True

    target: object = None

    def choose(self, offer: Offer) -> list[Label]:
        return list(offer.features)

    def learn(self, data: Columns, target: Target | None) -> Verdict:
        from pandas_fe.selection.selecting import select

        assert target is not None
        return select(self, data if target.label is None else data.without([target.label]), target)

    def dropped(self, state: Verdict) -> list[Label]:
        return [state.candidates[at] for at in np.flatnonzero(~state.kept).tolist()]

    def summary(self, state: Verdict) -> pd.DataFrame:
        return state.table()
