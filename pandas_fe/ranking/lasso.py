"""Lasso weights on standardised features; L1 logistic regression for classes."""

from __future__ import annotations

import numpy as np
from sklearn.linear_model import lasso_path

from pandas_fe.columns import Floats
from pandas_fe.ranking.logistic import choose_c, fit_l1
from pandas_fe.ranking.models import Model, fitting, least_loss, require_penalty
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.ranking.squares import centred, compress
from pandas_fe.runtime.progress import run_tracked


def score(problem: Problem, *, alpha: float | None = None, C: float | None = None) -> Scores:
    require_penalty("lasso", problem, alpha, C)
    with fitting(problem, "lasso") as model:
        x, y = model.design.matrix, model.y
        if model.n_classes:
            c = C or model.share * (1 / (alpha * len(y)) if alpha else choose_c(model, "lasso", l1=True))
            weights, chosen = fit_l1(x, y, model.n_classes, c / model.share)[0], f"C={c:.3g}"
        elif alpha:
            weights = Lasso(compress(x, y, problem.data.n_jobs)).fit(alpha / model.unit)
        else:
            weights, strength = _cross_validated(model)
            chosen = f"alpha={strength * model.unit:.3g}"
    if alpha is None and C is None:
        model.notes.append(f"Cross-validation chose {chosen} for lasso.")
    return model.scores(model.weights(weights), signed=True)


class Lasso:
    """The lasso on compressed rows. Each fit starts from the one before."""

    def __init__(self, compressed: Floats) -> None:
        self.n_rows = float(compressed[:, 0] @ compressed[:, 0])
        around, self.means = centred(compressed)
        self.x, self.y = np.asfortranarray(around[:, :-1]), np.ascontiguousarray(around[:, -1])
        self.weights = np.zeros(self.x.shape[1])

    def gradients(self) -> Floats:
        return np.abs((self.y - self.x @ self.weights) @ self.x) / self.n_rows

    def fit(self, alpha: float) -> Floats:
        """The solver sees only the columns that can matter, which keeps each call short on a wide table."""
        working = self.weights != 0
        room = max(len(self.x), 50)
        for attempt in range(len(working) + 1):
            pull = np.where(working, 0.0, self.gradients())
            entering = np.flatnonzero(pull > alpha)
            if not len(entering) and (attempt or not working.any()):
                break
            working[entering[np.argsort(-pull[entering])[:room]]] = True
            self.weights[working] = lasso_path(
                np.asfortranarray(self.x[:, working]),
                self.y,
                alphas=np.array([alpha * self.n_rows / len(self.x)]),
                coef_init=self.weights[working],
                precompute=False,
                check_input=False,
                max_iter=2_000,
            )[1][:, 0]
        return self.weights

    def error(self, compressed: Floats) -> float:
        """The sum of squared errors on other compressed rows."""
        intercept = self.means[-1] - self.means[:-1] @ self.weights
        residuals = compressed @ np.concatenate([[-intercept], -self.weights, [1.0]])
        return float(residuals @ residuals)


def _cross_validated(model: Model) -> tuple[Floats, float]:
    n_jobs = model.problem.data.n_jobs
    tests = [compress(model.design.matrix, model.y, n_jobs, rows) for rows in model.folds()]
    folds = [(Lasso(np.vstack(tests[:at] + tests[at + 1 :])), test) for at, test in enumerate(tests)]
    whole = Lasso(np.vstack(tests))
    threads = model.problem.data.threads_for(whole.x.size)

    def loss(alpha: float) -> float:
        run_tracked("lasso", lambda fold: fold[0].fit(alpha), folds, threads)
        return sum(lasso.error(test) for lasso, test in folds)

    alphas = max(whole.gradients().max(), 1e-12) * np.geomspace(1, 1e-3, 31)
    alpha = least_loss(alphas, loss, patience=3)
    whole.weights = np.mean([lasso.weights for lasso, _ in folds], axis=0)
    return whole.fit(alpha), alpha
