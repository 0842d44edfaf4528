"""Ridge weights on standardised features; L2 logistic regression for classes."""

from __future__ import annotations

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.ranking.logistic import choose_c, l2_model
from pandas_fe.ranking.models import fitting, require_penalty
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.ranking.squares import compress


def score(problem: Problem, *, alpha: float | None = None, C: float | None = None) -> Scores:
    require_penalty("ridge", problem, alpha, C)
    with fitting(problem, "ridge") as model:
        x, y = model.design.matrix, model.y
        if model.n_classes:
            c = C or (1 / alpha if alpha else choose_c(model, "ridge", l1=False) * model.share)
            weights, chosen = l2_model(c / model.share).fit(x, y).coef_, f"C={c:.3g}"
        else:
            if len(x) > x.shape[1]:
                small = compress(x, y, problem.data.n_jobs)
                x, y = small[:, 1:-1], small[:, -1]
            weights, strength = solve(x, y, len(model.y), alpha)
            chosen = f"alpha={strength:.3g}"
    if alpha is None and C is None:
        model.notes.append(f"Cross-validation chose {chosen} for ridge.")
    return model.scores(model.weights(weights), signed=True)


def solve(x: Floats, y: Floats, n_rows: int, alpha: float | None) -> tuple[Floats, float]:
    """Weights for centred data, and their penalty: `alpha`, or the best by generalised cross-validation."""
    wide = x.shape[1] > len(x)
    variances, axes = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    variances = variances.clip(min=0)
    along = axes.T @ (y if wide else x.T @ y)
    if alpha is None:
        alphas = n_rows * np.geomspace(1e-7, 10 * x.shape[1], 100)[:, np.newaxis]
        shrunk = variances + alphas
        explained = (along**2 * (variances if wide else 1) * (shrunk + alphas) / shrunk**2).sum(axis=1)
        spare = n_rows - 1 - (variances / shrunk).sum(axis=1)
        # Close to interpolation both parts of the ratio vanish, and it says nothing.
        errors = np.where(spare >= 0.5, (y @ y - explained) / spare.clip(min=0.5) ** 2, np.inf)
        alpha = float(alphas[errors.argmin(), 0])
    weights = axes @ (along / (variances + alpha))
    return x.T @ weights if wide else weights, alpha
