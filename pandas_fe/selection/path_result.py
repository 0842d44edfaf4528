"""The result of `df.fe.regularization_path`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class RegularizationPath:
    """Each table has a row for each strength of the penalty, strongest first.

    Attributes:
        coefficients: A column for each number and each dummy. With more than two classes, the columns are
            (class, feature); with two, the weights are those of the positive or last class.
        intercepts: One column, or one for each of more than two classes.
        errors: `train`, `validation` (the mean over the folds), `validation_std`, and `nonzero` (how many
            weights are not 0).
        best_strength: The one with the least validation error.
        metric: What the errors measure.
        notes: The rows and columns left out, and the gaps filled.
    """

    penalty: Literal["l1", "l2"]
    coefficients: pd.DataFrame
    intercepts: pd.DataFrame
    errors: pd.DataFrame
    best_strength: float
    metric: Literal["mean squared error", "log loss"]
    notes: list[str]

    @property
    def best_coefficients(self) -> pd.Series:
        return self.coefficients.iloc[self.coefficients.index.tolist().index(self.best_strength)]

    def __repr__(self) -> str:
        best, errors = self.best_coefficients, self.errors["validation"]
        return (
            f"<{self.penalty} path over {len(errors)} strengths; the best is {self.best_strength:.3g}, with "
            f"{(best != 0).sum():,} of {len(best):,} weights and a validation {self.metric} of {errors.min():.4g}>"
        )
