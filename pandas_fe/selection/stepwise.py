"""Forward, backward and stepwise selection: features enter and leave a regression on their significance."""

from __future__ import annotations

import numpy as np

from pandas_fe.errors import FeatureError
from pandas_fe.ranking.design import design_of
from pandas_fe.selection.candidates import Candidates
from pandas_fe.selection.nested import Nested, NestedLinear, NestedLogistic, Tests
from pandas_fe.selection.request import Request, as_count
from pandas_fe.selection.verdict import Verdict

_DEFAULT_RATE = 0.05


class _Search:
    """The features in the model, and each feature's latest test and move."""

    def __init__(self, model: Nested, inside: list[int]) -> None:
        self.model, self.inside, self.n_steps = model, inside, 0
        self.statistic, self.p, self.step = np.full((3, len(model.groups)), np.nan)

    def _record(self, features: list[int], tests: Tests) -> np.ndarray:
        """Returns the features from most to least significant; of equals, the earlier column first."""
        self.statistic[features], self.p[features] = tests.statistic, tests.p
        # Copies of one column differ by rounding alone.
        log_p = np.log(np.maximum(tests.p, 1e-300)).round(8)
        return np.array(features)[np.lexsort((-tests.strength.round(8), log_p))]

    def test_outside(self) -> np.ndarray:
        outside = np.setdiff1d(np.arange(len(self.p)), self.inside).tolist()
        return self._record(outside, self.model.entering(self.inside, outside)) if outside else np.empty(0)

    def test_inside(self) -> np.ndarray:
        return self._record(self.inside, self.model.leaving(self.inside)) if self.inside else np.empty(0)

    def add(self, level: float) -> bool:
        ordered = self.test_outside()
        return len(ordered) > 0 and self.p[ordered[0]] < level and self._move(int(ordered[0]))

    def drop(self, level: float) -> bool:
        ordered = self.test_inside()
        return len(ordered) > 0 and self.p[ordered[-1]] > level and self._move(int(ordered[-1]))

    def _move(self, feature: int) -> bool:
        self.inside = sorted({feature}.symmetric_difference(self.inside))
        self.n_steps += 1
        self.step[feature] = self.n_steps
        return True


def search_by_significance(request: Request, candidates: Candidates) -> Verdict:
    design, target = design_of(candidates.data, standardise=True, drop_first=True), candidates.target
    n_features, (n_rows, n_columns) = len(design.labels), design.matrix.shape
    if request.search == "backward" and n_rows <= n_columns + 1:
        raise FeatureError(
            f"search='backward' starts from all {n_columns:,} columns and dummies, which needs more than "
            f"{n_columns + 1:,} rows; there are {n_rows:,}. Use search='forward' or 'stepwise'."
        )
    groups = np.split(np.arange(n_columns), np.flatnonzero(np.diff(design.owners)) + 1)
    model = (NestedLogistic if target.is_classes else NestedLinear)(design.matrix.T, groups, target.values)
    search = _Search(model, list(range(n_features)) if request.search == "backward" else [])
    rate = request.fwer / n_features if request.fwer else request.fpr or _DEFAULT_RATE
    enter, leave = rate if isinstance(rate, tuple | list) else (rate, rate)

    if request.k is not None:
        goal = min(as_count(request.k, n_features), n_features)
        while len(search.inside) != goal:
            search.add(np.inf) if request.search == "forward" else search.drop(-np.inf)
        why_in, why_out = f"among the last {goal:,}", f"not among the first {goal:,}"
    else:
        _run(search, request.search, enter, leave)
        why_in, why_out = f"significant at {leave:.3g}", f"not significant at {enter:.3g}"
    search.test_outside()
    search.test_inside()

    kept = np.isin(np.arange(n_features), search.inside)
    reasons = tuple(
        (why_in if stays else why_out) if np.isnan(step) else f"{'entered' if stays else 'left'} at step {step:.0f}"
        for stays, step in zip(kept.tolist(), search.step.tolist(), strict=True)
    )
    details = {"p": search.p, "step": search.step}
    return Verdict(candidates.labels, search.statistic, kept, reasons, details, design.notes)


def _run(search: _Search, direction: str, enter: float, leave: float) -> None:
    if direction == "backward":
        while search.drop(leave):
            pass
        return
    visited: set[tuple[int, ...]] = set()  # tests of different degrees of freedom can go round in a circle
    while tuple(search.inside) not in visited:
        visited.add(tuple(search.inside))
        if not search.add(enter):
            return
        while direction == "stepwise" and search.drop(leave):
            pass
