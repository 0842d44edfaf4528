"""Recursive elimination: the share of the features that a feature outlasts, itself included."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from pandas_fe.columns import Floats
from pandas_fe.errors import FeatureError, show
from pandas_fe.ranking.logistic import l2_model
from pandas_fe.ranking.models import Model, fitting
from pandas_fe.ranking.problem import Positions, Problem
from pandas_fe.ranking.ridge import solve
from pandas_fe.ranking.scores import Scores
from pandas_fe.ranking.squares import compress
from pandas_fe.runtime.options import require_count
from pandas_fe.runtime.progress import run_tracked

_ONE_AT_A_TIME = 50  # above this many features, a fifth of them go in each round


def score(problem: Problem, *, model: Any = None, step: int | None = None) -> Scores:
    if step is not None:
        require_count("rfe: step", step)
    sizes = [problem.n_units]
    while sizes[-1] > 1:
        left = sizes[-1]
        sizes.append(max(left - step, 1) if step else left - 1 if left <= _ONE_AT_A_TIME else left - left // 5)
    order = np.arange(problem.n_units)  # best first; the features still in the running lead it
    with fitting(problem, "rfe", iterative=model is not None) as data:
        importances, owners = _importances(data, model), data.design.owners

        def eliminate(size: int) -> None:
            alive = order[:size]
            columns = data.design.columns_of(alive)
            found = np.bincount(owners[columns], importances(columns), problem.n_units)
            order[:size] = alive[np.argsort(-found[alive], kind="stable")]

        run_tracked("rfe", eliminate, sizes[:-1], 1)
    if step is None and problem.n_units > _ONE_AT_A_TIME:
        data.notes.append(f"rfe dropped a fifth of the features at a time while over {_ONE_AT_A_TIME} were left.")
    return data.scores(1 - order.argsort() / len(order))


def _importances(data: Model, model: Any) -> Callable[[Positions], Floats]:
    """A function that fits these columns and says how much each one counts."""
    x, y = data.design.matrix, data.y
    if model is None and not data.n_classes:
        small = compress(x, y, data.problem.data.n_jobs)
        return lambda columns: solve(small[:, columns + 1], small[:, -1], len(y), 1.0)[0] ** 2
    template = l2_model(1.0) if model is None else _seeded(model, data)
    outcome = data.problem.target.outcome()

    def fit(columns: Positions) -> Floats:
        fitted = clone(template).fit(x[:, columns], outcome)
        last = fitted.steps[-1][1] if hasattr(fitted, "steps") else fitted
        if hasattr(last, "coef_"):
            found = (np.atleast_2d(last.coef_) ** 2).sum(axis=0)
        else:
            found = getattr(last, "feature_importances_", ())
        if len(found) != len(columns):
            raise FeatureError(
                f"rfe: model={show(model)} has no coef_ or feature_importances_ for the features. "
                "Use a linear model or a tree model."
            )
        return np.asarray(found)

    return fit


def _seeded(model: Any, data: Model) -> Any:
    if isinstance(model, type) or not hasattr(model, "fit") or not hasattr(model, "get_params"):
        raise FeatureError(f"rfe: model={show(model)} is not a scikit-learn estimator. Pass one, such as Ridge().")
    if is_classifier(model) and not data.n_classes:
        raise FeatureError(f"rfe: model={show(model)} needs classes, but the target holds amounts. Use a regressor.")
    unseeded = [name for name, value in model.get_params().items() if name.endswith("random_state") and value is None]
    return clone(model).set_params(**dict.fromkeys(unseeded, data.problem.seed))
