"""Stability selection (Meinshausen and Bühlmann 2010): how often the lasso keeps a feature in half the rows."""

from __future__ import annotations

import math

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.ranking.lasso import Lasso
from pandas_fe.ranking.logistic import fit_l1
from pandas_fe.ranking.models import Model, fitting, require_penalty
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.ranking.squares import compress
from pandas_fe.runtime.options import require_count
from pandas_fe.runtime.progress import run_tracked


def score(problem: Problem, *, alpha: float | None = None, n_resamples: int = 100) -> Scores:
    require_penalty("stability", problem, alpha, None)
    require_count("stability: n_resamples", n_resamples)
    with fitting(problem, "stability", iterative=True) as model:
        x, y = model.design.matrix, model.y
        half = (len(y) + 1) // 2
        penalty = alpha / model.unit if alpha else _beyond_noise(model, half)
        x = np.ascontiguousarray(x) if model.n_classes else x

        def chosen(number: int) -> Floats:
            rows = np.sort(np.random.default_rng([problem.seed, number]).choice(len(y), half, replace=False))
            if model.n_classes:
                weights = fit_l1(x[rows], y[rows], model.n_classes, 1 / (penalty * half))[0]
            else:
                weights = Lasso(compress(x, y, 1, rows)).fit(penalty)
            return np.abs(model.design.weights(weights))

        n_jobs = 1 if model.n_classes else problem.data.threads_for(x.size)
        weights = np.array(run_tracked("stability", chosen, range(n_resamples), n_jobs))
    if alpha is None:
        model.notes.append(f"stability used alpha={penalty * model.unit:.3g}, which noise seldom overcomes.")
    return Scores((weights > 0).mean(axis=0), notes=tuple(model.notes), tiebreak=weights.mean(axis=0))


def _beyond_noise(model: Model, n_rows: int) -> float:
    """About the largest pull that any of this many columns of noise would have on the residuals."""
    x, y = model.design.matrix, model.y
    reach = math.sqrt(2 * math.log(max(x.shape[1], 2)) / n_rows)
    if model.n_classes:
        return reach * float((y == 0).std())
    lasso, spread = Lasso(compress(x, y, model.problem.data.n_jobs)), 1.0
    for _ in range(5):  # the residuals' spread and the penalty settle together (Sun and Zhang 2012)
        residuals = lasso.y - lasso.x @ lasso.fit(reach * spread / math.sqrt(2))
        spread = max(math.sqrt(residuals @ residuals / len(y)), 1e-3)
    return reach * spread
