"""What every way of selecting returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Floats, Label, Mask
from pandas_fe.columns.labels import label_index
from pandas_fe.records import record


@record("select_features.state")
@dataclass(frozen=True)
class Verdict:
    """Arrays have an entry for each candidate."""

    candidates: tuple[Label, ...]
    score: Floats
    kept: Mask
    reasons: tuple[str, ...]
    details: dict[str, Floats] = field(default_factory=dict)  # further columns of the summary
    remarks: tuple[str, ...] = ()
    validation: dict[int, float] = field(default_factory=dict)  # by number of features

    @property
    def selected(self) -> list[Label]:
        """The candidates that were kept, in the table's order."""
        return [self.candidates[at] for at in np.flatnonzero(self.kept).tolist()]

    @property
    def notes(self) -> list[str]:
        """The approximations made, and the rows and columns left out."""
        return list(self.remarks)

    @property
    def cv_scores(self) -> pd.Series:
        """The mean validation score by number of features. Empty where nothing was cross-validated."""
        sizes = pd.Index(list(self.validation), dtype=int, name="n_features")
        return pd.Series(list(self.validation.values()), sizes, dtype=float, name="score").sort_index()

    def table(self) -> pd.DataFrame:
        columns: dict[str, NDArray[Any] | list[str]] = {"score": self.score, "kept": self.kept}
        columns["reason"] = list(self.reasons)
        return pd.DataFrame(columns | self.details, label_index(self.candidates, "column"))


def either(kept: Mask, why_kept: str, why_dropped: str) -> tuple[str, ...]:
    return tuple(why_kept if flag else why_dropped for flag in kept.tolist())
