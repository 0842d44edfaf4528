"""Recursive elimination: fit, drop the weakest feature, and fit again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from pandas_fe.columns import Floats
from pandas_fe.ranking.problem import Positions
from pandas_fe.selection.candidates import Candidates, Fold
from pandas_fe.selection.model import Model
from pandas_fe.selection.request import Request, as_count
from pandas_fe.selection.verdict import Verdict

_ONE_AT_A_TIME = 50  # with more features left, the default model drops a fifth in each round


def eliminate(request: Request, candidates: Candidates) -> Verdict:
    target, n_features, own = candidates.target, len(candidates.labels), request.by is None
    estimator = request.by if not own else LogisticRegression(max_iter=10_000) if target.is_classes else Ridge()
    model = Model(estimator, candidates.data, target, request)
    step = None if own and request.step is None else as_count(request.step or 1, n_features)
    if request.k is None:
        validation = _validate(model, step, candidates.folds(5 if request.cv is None else request.cv))
        count = max(sorted(validation), key=validation.__getitem__)  # of equals, the fewest
        why_kept = f"among the last {count:,}, which validated best"
    else:
        validation, count = {}, min(as_count(request.k, n_features), n_features)
        why_kept = f"among the last {count:,}"

    score, last_round = np.zeros(n_features), np.zeros(n_features)
    for number, (features, _, weights) in enumerate(_rounds(model, step, count), 1):
        score[features], last_round[features] = weights, number
    kept = last_round == last_round.max()
    reasons = tuple(
        why_kept if stays else f"eliminated in round {at:.0f}" for stays, at in zip(kept, last_round, strict=True)
    )
    details = {"rank": last_round.max() - last_round + 1}
    return Verdict(candidates.labels, score, kept, reasons, details, model.design.notes, validation)


def _rounds(
    model: Model, step: int | None, fewest: int, rows: Positions | None = None
) -> Iterator[tuple[Positions, Any, Floats]]:
    """Each round's features, fitted estimator and weights."""
    features = np.arange(len(model.design.labels))
    while True:
        fitted = model.fit(features, rows)
        weights = model.weights(fitted, features, norm=2)
        yield features, fitted, weights
        if len(features) <= fewest:
            return
        count = step or (1 if len(features) <= _ONE_AT_A_TIME else len(features) // 5)
        weakest = np.argsort(np.abs(weights), kind="stable")[: min(count, len(features) - fewest)]
        features = np.delete(features, weakest)


def _validate(model: Model, step: int | None, folds: list[Fold]) -> dict[int, float]:
    """The mean score by number of features. Each fold eliminates on its own training rows."""

    def scores(fold: Fold) -> dict[int, float]:
        rounds = _rounds(model, step, 1, fold[0])
        return {len(features): model.validate(fitted, features, fold[1]) for features, fitted, _ in rounds}

    by_fold = model.each("elimination", scores, folds)
    return {size: float(np.mean([fold[size] for fold in by_fold])) for size in by_fold[0]}
