"""Penalised fits at every strength, and their errors.

They take centred tables laid out as [1, x, y]. For least squares the rows may be compressed ones, which have
the same cross-products. Weights are (strengths x outputs x columns), with the intercept first.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.special import expit, log_softmax
from sklearn.linear_model import lasso_path

from pandas_fe.columns import Floats
from pandas_fe.errors import FeatureError
from pandas_fe.ranking.lasso import Lasso
from pandas_fe.ranking.logistic import fit_l1, l2_model, strength_option
from pandas_fe.runtime.threads import check_cancelled

_WIDE = 500  # columns from which the lasso is quicker on a working set


def least_squares(table: Floats, strengths: Floats, *, l1: bool) -> Floats:
    n_rows = table[:, 0] @ table[:, 0]
    mean = table[:, 0] @ table[:, -1] / n_rows
    x, y = table[:, 1:-1], table[:, -1] - mean * table[:, 0]
    if not l1:
        weights = _ridge(x, y, strengths)
    elif x.shape[1] > max(_WIDE, len(x)):
        lasso, weights = Lasso(table), np.empty((len(strengths), x.shape[1]))
        for at, alpha in enumerate(strengths):
            check_cancelled()
            weights[at] = lasso.fit(alpha)
    else:
        x, alphas = np.asfortranarray(x), strengths * n_rows / len(x)
        found = lasso_path(x, y, alphas=alphas, precompute=False, check_input=False, max_iter=10_000)
        weights = found[1].T
    return np.hstack([np.full((len(strengths), 1), mean), weights])[:, np.newaxis]


def _ridge(x: Floats, y: Floats, strengths: Floats) -> Floats:
    """One decomposition serves every strength. At 0 it gives the least-squares weights of least norm."""
    wide, eps = x.shape[1] > 2 * len(x), np.finfo(float).eps * max(x.shape)
    if wide:
        variances, left = np.linalg.eigh(x @ x.T)
    else:
        left, lengths, right = np.linalg.svd(x, full_matrices=False)
        variances = lengths**2
    real = variances > variances.max() * (eps if wide else eps**2)
    shrunk = y @ left[:, real] / (variances[real] + strengths[:, np.newaxis])
    return np.asarray(shrunk @ left[:, real].T @ x if wide else shrunk * lengths[real] @ right[real])


def squared_error(table: Floats, weights: Floats) -> Floats:
    residuals = weights[:, 0] @ table[:, :-1].T - table[:, -1]
    return np.asarray(np.einsum("ij,ij->i", residuals, residuals) / (table[:, 0] @ table[:, 0]))


def logistic(table: Floats, strengths: Floats, n_classes: int, *, l1: bool) -> Floats:
    x, y = np.ascontiguousarray(table[:, 1:-1]), table[:, -1].astype(np.intp)
    if len(np.unique(y)) < n_classes:
        raise FeatureError("a fold has no training rows of one class. Use stratified folds, such as cv=5.")
    if l1:
        return _l1_logistic(x, y, strengths, n_classes)
    path, warm = [], l2_model(1.0)
    for strength in strengths:
        check_cancelled()
        warm.set_params(**strength_option(1 / strength))
        path.append(np.column_stack([warm.fit(x, y).intercept_, warm.coef_]))
    return np.array(path)


def _l1_logistic(x: Floats, y: Any, strengths: Floats, n_classes: int) -> Floats:
    """The solver sees only the columns that pull on the last fit nearly as hard as the penalty holds them."""
    members = y == np.arange(n_classes == 2, n_classes)[:, np.newaxis]
    path, pull = np.zeros((len(strengths), len(members), 1 + x.shape[1])), np.abs(members @ x).max(axis=0)
    for weights, strength in zip(path, strengths, strict=True):
        working, entering = np.zeros(len(pull), dtype=bool), pull >= min(0.8 * strength, pull.max())
        while entering.any():
            check_cancelled()
            working |= entering
            weights[:, 1:][:, working], weights[:, 0] = fit_l1(x[:, working], y, n_classes, 1 / strength)
            pull = np.abs((members - expit(weights[:, 1:] @ x.T + weights[:, :1])) @ x).max(axis=0)
            entering = (pull > strength) & ~working
    return path


def log_loss(table: Floats, weights: Floats, *, l1: bool) -> Floats:
    y, losses = table[:, -1].astype(np.intp), []
    for logits in (one @ table[:, :-1].T for one in weights):
        if len(logits) == 1:
            losses.append(np.logaddexp(0, logits[0] * (1 - 2 * y)).mean())
        else:  # L1 fits each class against the rest, so its probabilities are normalised afterwards
            losses.append(
                -log_softmax(-np.logaddexp(0, -logits) if l1 else logits, axis=0)[y, np.arange(len(y))].mean()
            )
    return np.array(losses)
