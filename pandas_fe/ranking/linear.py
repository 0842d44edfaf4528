"""Unpenalised weights on standardised features: least squares, or logistic regression for classes."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from scipy import special

from pandas_fe.columns import Floats
from pandas_fe.ranking.logistic import l2_model
from pandas_fe.ranking.models import Model, fitting
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import CHANCE, Scores
from pandas_fe.ranking.squares import centred, compress

_NEGLIGIBLE = 1e-10  # of a singular value, beside the largest
_FAINT_PENALTY = 1e8  # as C; it keeps the weights finite when the classes can be separated


def score(problem: Problem) -> Scores:
    with fitting(problem, "linear", drop_first=True) as model:
        x, y = model.design.matrix, model.y
        testing = problem.p_values or problem.wants_noise
        if model.n_classes:
            weights = l2_model(_FAINT_PENALTY).fit(x, y).coef_
            y = (y[:, np.newaxis] == np.arange(1, model.n_classes)).astype(np.float64)
        if testing or not model.n_classes:
            fit = _LeastSquares(centred(compress(x, y, problem.data.n_jobs))[0], x.shape[1])
            weights = weights if model.n_classes else fit.weights.T
            if fit.aliased.any():
                model.notes.append("linear tests features that determine each other as one, and splits their weight.")
        values = model.weights(weights)
        if not testing:
            return model.scores(values, signed=True)
        p, shortfall = _tests(model, fit)
    noise = np.abs(values) * shortfall
    return replace(model.scores(values, signed=True), noise=noise, p=p if problem.p_values else None)


class _LeastSquares:
    """The solution of least norm, for one or several responses."""

    def __init__(self, compressed: Floats, n_columns: int) -> None:
        x, y = compressed[:, :n_columns], compressed[:, n_columns:]
        right, sizes, left = np.linalg.svd(x.T, full_matrices=False)
        self.rank = int((sizes > _NEGLIGIBLE * sizes[0]).sum())
        right, left = right[:, : self.rank], left[: self.rank]
        self.aliased = np.einsum("ij,ij->i", right, right) < 1 - 1e-8
        self.axes = right
        self.factor = right / sizes[: self.rank]  # times its transpose, the inverse of the cross-products
        self.weights = self.factor @ (left @ y)
        residuals = y - left.T @ (left @ y)
        self.errors = residuals.T @ residuals


def _inseparable(model: Model, fit: _LeastSquares) -> list[list[int]]:
    """Every unit, with those that share a linear dependence."""
    owners, axes = model.design.owners[fit.aliased], fit.axes[fit.aliased]
    group = np.arange(len(model.design.labels))
    for owner, linked in zip(owners, np.abs(axes @ axes.T) > 1e-8, strict=True):
        group[np.isin(group, group[owners[linked]])] = group[owner]
    members: dict[int, list[int]] = {}
    for unit, name in enumerate(group.tolist()):
        members.setdefault(name, []).append(unit)
    return list(members.values())


def _tests(model: Model, fit: _LeastSquares) -> tuple[Floats, Floats]:
    """Each unit's p-value given all the others, and by what factor its weight falls short of significance.

    This is the partial F test. For classes it is applied to their indicators (Wilks' lambda, with Rao's F),
    which unlike Wald's test still works where the classes can be separated. Units that determine each other add
    nothing one at a time, so they are tested together.
    """
    design, k = model.design, len(fit.errors)
    p, shortfall = np.full((2, len(design.labels)), np.nan)
    spare = len(model.y) - 1 - fit.rank
    if spare < k:
        return p, shortfall
    whitened = fit.weights @ np.linalg.inv(np.linalg.cholesky(fit.errors + 1e-12 * len(model.y) * np.eye(k))).T
    for unit in _inseparable(model, fit):
        columns = design.columns_of(unit)
        factor, weights, q = fit.factor[columns], whitened[columns], len(columns)
        if fit.aliased[columns].any():
            directions, sizes, _ = np.linalg.svd(fit.axes[columns], full_matrices=False)
            estimable = directions[:, sizes > 0.5].T
            factor, weights, q = estimable @ factor, estimable @ weights, len(estimable)
        if not q:
            continue
        _, log_ratio = np.linalg.slogdet(np.eye(k) + weights.T @ np.linalg.solve(factor @ factor.T, weights))
        t = math.sqrt((k**2 * q**2 - 4) / (k**2 + q**2 - 5)) if k * q > 2 else 1.0
        freedom = k * q, (spare + (q - k - 1) / 2) * t - (k * q - 2) / 2
        statistic = max(math.expm1(log_ratio / t) * freedom[1] / freedom[0], 1e-300)
        p[unit] = special.fdtrc(*freedom, statistic)
        shortfall[unit] = math.sqrt(special.fdtri(*freedom, 1 - CHANCE) / statistic)
    return p, shortfall
