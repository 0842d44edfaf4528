"""Forward, backward and stepwise selection: features enter and leave a regression on their significance."""

from __future__ import annotations

import numpy as np

from pandas_fe.errors import FeatureError
from pandas_fe.ranking.design import design_of
from pandas_fe.selection.candidates import Candidates
from pandas_fe.selection.nested import Nested, NestedLinear, NestedLogistic
from pandas_fe.selection.request import Request, as_count
from pandas_fe.selection.verdict import Verdict

_DEFAULT_RATE = 0.05


class _Search:
    """The features in the model, and each feature's latest test and move."""

    def __init__(self, model: Nested, inside: list[int]) -> None:
        self.model, self.inside, self.n_steps = model, inside, 0
        self.statistic, self.p, self.step, self._strength = np.full((4, len(model.groups)), np.nan)

    def test_outside(self) -> list[int]:
        outside: list[int] = np.setdiff1d(np.arange(len(self.p)), self.inside).tolist()
        if outside:
            self.statistic[outside], self.p[outside], self._strength[outside] = self.model.entering(
                self.inside, outside
            )
        return outside

    def test_inside(self) -> list[int]:
        if inside := self.inside:
            self.statistic[inside], self.p[inside], self._strength[inside] = self.model.leaving(inside)
        return inside

    def add(self, level: float) -> bool:
        best = self._extremes(self.test_outside(), 1)
        return bool(best) and self.p[best[0]] < level and self._move(best[0])

    def drop(self, level: float) -> bool:
        worst = self._extremes(self.test_inside(), -1)
        return bool(worst) and self.p[worst[-1]] > level and self._move(worst[-1])

    def _extremes(self, features: list[int], sign: int) -> list[int]:
        """The most or least significant. Copies of one column differ by rounding alone, and count as tied."""
        tied = np.array(features, dtype=np.intp)
        for evidence in (-np.log(np.maximum(self.p, 1e-300)), self._strength):
            values = sign * evidence[tied]
            tied = tied[np.isclose(values, values.max(initial=-np.inf), rtol=1e-6, atol=1e-9)]
        return list(tied.tolist())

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
