"""A step that was fitted on a sample of a table too large for memory."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from pandas_fe.engine.fitted import FittedStep
from pandas_fe.records import record


@record("fitted_step.sampled")
@dataclass(frozen=True, eq=False, repr=False)
class SampledStep(FittedStep):
    n_sampled: int = 0
    n_rows: int = 0

    @property
    def note(self) -> str:
        return f"a sample of {self.n_sampled:,} of {self.n_rows:,} rows"

    def summary(self) -> pd.DataFrame:
        return super().summary().assign(fitted_on=self.note)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; fitted on {self.note}>"
