"""What a scorer returns, and the checks on its options."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.errors import FeatureError, show

CHANCE = 0.01  # how often pure noise passes the noise level
CORRELATIONS = ("pearson", "spearman", "dcor")  # other scores grow as the square of these


@dataclass(frozen=True)
class Scores:
    """One method's verdict, with an entry for each feature."""

    values: Floats
    noise: Floats | None = None  # the strength that pure noise of each feature's type and size would reach
    p: Floats | None = None
    notes: tuple[str, ...] = ()
    signed: bool = False  # a negative score is as strong as a positive one
    pairwise: bool = False  # each feature was scored alone, on the rows where it is present
    tiebreak: Floats | None = None  # orders equal scores

    @property
    def strength(self) -> Floats:
        return np.abs(self.values) if self.signed else self.values


def require_amount(option: str, value: object, most: float = np.inf) -> None:
    if not isinstance(value, Real) or not 0 < float(value) <= most or float(value) == np.inf:
        limit = "" if most == np.inf else f" and at most {most:g}"
        raise FeatureError(f"{option}={show(value)} is out of range. Use a number above 0{limit}.")
