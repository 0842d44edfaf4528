"""Adding or dropping one feature at a time, by an estimator's cross-validated score."""

from __future__ import annotations

import numpy as np

from pandas_fe.columns import Floats, Mask
from pandas_fe.ranking.problem import Positions
from pandas_fe.selection.candidates import Candidates, Fold
from pandas_fe.selection.model import Model
from pandas_fe.selection.request import Request, as_count
from pandas_fe.selection.verdict import Verdict

_ROUNDING = 1e-12


def search_by_score(request: Request, candidates: Candidates) -> Verdict:
    """Without `k`, forward stops when no addition helps, and backward when every removal hurts."""
    model = Model(request.by, candidates.data, candidates.target, request)
    folds = candidates.folds(5 if request.cv is None else request.cv)
    n_features, forward = len(candidates.labels), request.search == "forward"
    goal = min(as_count(request.k, n_features), n_features) if request.k else n_features if forward else 1
    inside, score, moved = np.full(n_features, not forward), np.full(n_features, np.nan), np.full(n_features, np.nan)
    validation = {} if forward else {n_features: float(_validated(model, [np.arange(n_features)], folds)[0])}
    current = validation.get(n_features, -np.inf)
    while inside.sum() != goal:
        movable = np.flatnonzero(inside != forward)
        score[movable] = _validated(model, [_toggled(inside, at) for at in movable.tolist()], folds)
        chosen = int(movable[score[movable].argmax()])
        validation[len(_toggled(inside, chosen))] = float(score[chosen])
        if request.k is None and score[chosen] - current <= (_ROUNDING if forward else -_ROUNDING):
            break
        inside[chosen], moved[chosen], current = forward, n_features - len(movable) + 1, score[chosen]

    if request.k is not None:
        unmoved = f"not among the first {goal:,}" if forward else f"among the last {goal:,}"
    else:
        unmoved = "adding it does not raise the score" if forward else "dropping it lowers the score"
    verb = "added" if forward else "dropped"
    reasons = tuple(unmoved if np.isnan(at) else f"{verb} at step {at:.0f}" for at in moved)
    return Verdict(candidates.labels, score, inside, reasons, {"step": moved}, model.design.notes, validation)


def _toggled(inside: Mask, feature: int) -> Positions:
    return np.flatnonzero(inside ^ (np.arange(len(inside)) == feature))


def _validated(model: Model, subsets: list[Positions], folds: list[Fold]) -> Floats:
    def mean_score(features: Positions) -> float:
        return float(np.mean([model.validate(model.fit(features, train), features, test) for train, test in folds]))

    return np.array(model.each("search", mean_score, subsets))
