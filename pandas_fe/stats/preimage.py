"""The approximate way back from kernel components: a smooth regression of the variables on them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pandas_fe.stats.kernels import Basis, Kernel
from pandas_fe.stats.moments import Floats

_MOST_ROWS = 4_000
_MOST_BUMPS = 300
_SHARPNESS = (0.5, 4.0, 32.0)
_PENALTIES = np.logspace(-10, 2, 13)


class _Bumps(NamedTuple):
    error: float
    basis: Basis
    weights: Floats


class Preimage:
    """A plane, plus Gaussian bumps for what it misses. Far from the training rows only the plane is left."""

    def __init__(self, scores: Floats, points: Floats) -> None:
        rows = np.random.default_rng(0).permutation(scores.shape[1])[:_MOST_ROWS]
        scores, points = scores[:, rows], points[:, rows]
        self._middle, self._centre = scores.mean(axis=1, keepdims=True), points.mean(axis=1, keepdims=True)
        self._unit = np.sqrt(scores.var(axis=1).sum()) or 1.0
        scores, points = (scores - self._middle) / self._unit, points - self._centre
        self._slopes = np.linalg.lstsq(scores.T, points.T, rcond=None)[0].T
        missed = points - self._slopes @ scores
        self._bumps = min((_fit_bumps(scores, missed, gamma) for gamma in _SHARPNESS), key=lambda fit: fit.error)

    def __call__(self, scores: Floats) -> Floats:
        scores = (scores - self._middle) / self._unit
        points = self._bumps.basis.weigh(self._bumps.weights, scores)
        points += self._slopes @ scores
        points += self._centre
        return points


def _fit_bumps(scores: Floats, wanted: Floats, gamma: float) -> _Bumps:
    """Ridge regression, with the penalty that best predicts each row from the others."""
    basis = Basis(Kernel("rbf", gamma), scores[:, :_MOST_BUMPS])
    features = basis.tile(basis.prepare(scores), slice(None))
    squares, directions = np.linalg.eigh(features.T @ features)
    features = features @ directions
    fits, leverages = wanted @ features, features**2

    def shrinkage(penalty: float) -> Floats:
        return 1 / (np.abs(squares) + penalty * squares[-1])  # type: ignore[no-any-return]

    def error(penalty: float) -> float:
        residuals = wanted - (fits * shrinkage(penalty)) @ features.T
        return float(np.square(residuals / np.maximum(1 - leverages @ shrinkage(penalty), 1e-9)).sum())

    least, penalty = min((error(penalty), penalty) for penalty in _PENALTIES)
    return _Bumps(least, basis, (fits * shrinkage(penalty)) @ directions.T)
