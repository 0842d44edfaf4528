"""What the model-based methods share: the standardised design, a quiet fit, and a search along penalties."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from pandas_fe.columns import Floats
from pandas_fe.errors import FeatureError
from pandas_fe.ranking.design import MOST_DUMMIES, Design, design_of
from pandas_fe.ranking.links import links_of
from pandas_fe.ranking.problem import Positions, Problem
from pandas_fe.ranking.scores import Scores, require_amount
from pandas_fe.runtime.blas import single_threaded_blas
from pandas_fe.stats.association import standardised
from pandas_fe.stats.moments import Moments

N_FOLDS = 5

_ITERATIVE_CELLS = 2_000_000  # one call of a compiled solver, which Ctrl-C cannot stop, stays near a second
_FEWEST_SAMPLED_ROWS = 2_000


@dataclass
class Model:
    """The data of one method's fits."""

    problem: Problem  # perhaps a sample
    design: Design  # with units for features
    y: NDArray[Any]  # standardised numbers, or class codes
    unit: float  # the deviation of a numeric target
    share: float  # of the rows, that are in the sample
    notes: list[str] = field(default_factory=list)

    @property
    def n_classes(self) -> int:
        return self.problem.target.n_levels

    def folds(self) -> list[Positions]:
        """The rows of each fold: random, and with every class spread evenly."""
        order = np.random.default_rng(self.problem.seed).permutation(len(self.y))
        if self.n_classes:
            order = order[np.argsort(self.y[order], kind="stable")]
        return [np.sort(order[fold::N_FOLDS]) for fold in range(min(N_FOLDS, len(order)))]

    def weights(self, coefficients: Floats) -> Floats:
        """Each unit's weight in the target's own units, with the sign of the class that counts as 1."""
        return self.design.weights(coefficients * (self.unit * self.problem.target.sign))

    def scores(self, values: Floats, *, signed: bool = False) -> Scores:
        """Equal scores, such as the lasso's zeros, are ordered by correlation with the target."""
        tiebreak = None
        if len(np.unique(values)) < len(values):
            starts = np.flatnonzero(np.diff(self.problem.units, prepend=-1))
            tiebreak = np.fmax.reduceat(np.abs(links_of(self.problem).r), starts)
        return Scores(values, notes=tuple(self.notes), signed=signed, tiebreak=tiebreak)


@contextmanager
def fitting(problem: Problem, name: str, *, iterative: bool = False, drop_first: bool = False) -> Iterator[Model]:
    """Least squares uses every row. Classes, and other `iterative` fits, get a sample of a large table."""
    n_rows = problem.data.n_rows
    notes: tuple[str, ...] = ()
    if iterative or problem.target.levels is not None:
        width = int(problem.data.n_levels.clip(1, MOST_DUMMIES).sum())
        problem, notes = problem.sample(name, max(_ITERATIVE_CELLS // width, _FEWEST_SAMPLED_ROWS))
    design = design_of(problem.data, standardise=True, drop_first=drop_first)
    if problem.n_units < len(problem.units):
        design = replace(design, owners=problem.units[design.owners], labels=list(range(problem.n_units)))
    y, unit = problem.target.values, 1.0
    if problem.target.levels is None:
        moments = Moments.of(y[np.newaxis])
        y, unit = standardised(y[np.newaxis], moments)[0], float(moments.deviation[0])
    model = Model(problem, design, y, unit, len(y) / n_rows, [*notes, *design.notes])
    with single_threaded_blas(), config_context(assume_finite=True), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield model
    if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
        model.notes.append(f"Some of the fits for {name} stopped before they had fully converged.")


def require_penalty(name: str, problem: Problem, alpha: float | None, c: float | None) -> None:
    if c is not None and (alpha is not None or problem.target.levels is None):
        raise FeatureError(f"{name}: C is for a target of classes, and replaces alpha. Give alpha alone.")
    for option, value in (("alpha", alpha), ("C", c)):
        if value is not None:
            require_amount(f"{name}: {option}", value)


def least_loss(penalties: Iterable[float], loss: Callable[[float], float], patience: int) -> float:
    """The best of these, from strongest to weakest. Weak ones are slow, so stop once several bring no gain."""
    best, lowest, waited = np.nan, np.inf, 0
    for penalty in penalties:
        found = loss(penalty)
        waited = 0 if found < lowest * (1 - 1e-4) else waited + 1
        if found < lowest:
            best, lowest = penalty, found
        if waited >= patience:
            break
    return float(best)
