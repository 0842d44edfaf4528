"""Penalised logistic regression: multinomial for L2, one class against the rest for L1."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from pandas_fe.columns import Floats
from pandas_fe.ranking.models import Model, least_loss
from pandas_fe.runtime.progress import run_tracked


@cache
def _l1_options() -> dict[str, Any]:
    # scikit-learn 1.8 replaced `penalty` by `l1_ratio`.
    return {"penalty": "l1"} if LogisticRegression().get_params().get("penalty") == "l2" else {"l1_ratio": 1.0}


@cache
def _takes_alpha() -> bool:
    return "alpha" in LogisticRegression().get_params()


def strength_option(c: float) -> dict[str, float]:
    """The option that sets this C. scikit-learn 1.10 replaced it by its inverse, `alpha`."""
    return {"alpha": 1 / c} if _takes_alpha() else {"C": c}


def fit_l1(x: Floats, y: Floats, n_classes: int, c: float) -> tuple[Floats, Floats]:
    """Weights and intercepts. Call it on one thread: liblinear's random state belongs to the process."""
    x = np.ascontiguousarray(x)
    kinds = [1] if n_classes == 2 else range(n_classes)
    weights, intercepts = np.zeros((len(kinds), x.shape[1])), np.zeros(len(kinds))
    for at, kind in enumerate(kinds):
        members = (y == kind).view(np.int8)
        if 0 < np.count_nonzero(members) < len(y):
            options = strength_option(c) | _l1_options()
            fitted = LogisticRegression(solver="liblinear", random_state=0, **options).fit(x, members)
            weights[at], intercepts[at] = fitted.coef_[0], fitted.intercept_[0]
    return weights, intercepts


def l2_model(c: float) -> Any:
    return LogisticRegression(max_iter=1_000, warm_start=True, **strength_option(c))


def choose_c(model: Model, name: str, *, l1: bool) -> float:
    """The C with the least cross-validated log loss."""
    x, y = model.design.matrix, model.y
    # A class of one row cannot be both learned and tested, so it is always learned.
    testable = np.bincount(y)[y] > 1
    tests = [rows[testable[rows]] for rows in model.folds() if testable[rows].any()]
    if not tests:
        return 1.0
    folds = [(np.delete(x, rows, axis=0), np.delete(y, rows), x[rows], y[rows], l2_model(1.0)) for rows in tests]

    def fold_loss(fold: tuple[Floats, Floats, Floats, Any, Any], c: float) -> float:
        x_train, y_train, x_test, y_test, warm = fold
        if l1:
            weights, intercepts = fit_l1(x_train, y_train, model.n_classes, c)
        else:
            warm.set_params(**strength_option(c))
            weights, intercepts = warm.fit(x_train, y_train).coef_, warm.intercept_
        logits = x_test @ weights.T + intercepts
        if model.n_classes == 2:
            logits = np.hstack([np.zeros_like(logits), logits])
        elif l1:
            logits = -np.logaddexp(0, -logits)
        return -float(log_softmax(logits, axis=1)[np.arange(len(y_test)), y_test].sum())

    def loss(c: float) -> float:
        return sum(run_tracked(name, lambda fold: fold_loss(fold, c), folds, 1))

    # Below the first value, the L1 penalty leaves no weight and the L2 penalty little.
    gradients = np.array([x.T @ (y == kind) for kind in range(model.n_classes)])
    first = 2 / max(np.abs(gradients).max(), 1.0) if l1 else 1 / len(y)
    return least_loss(first * (2.5 if l1 else 5.0) ** np.arange(9), loss, patience=1 + (not l1))
