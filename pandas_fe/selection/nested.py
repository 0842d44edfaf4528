"""Tests of whether a feature adds to a linear or a logistic model that holds some others.

A feature is a group of rows in a (columns x rows) matrix: one for a number, one for each level of a category.
Models are fitted on orthonormal bases, so collinear columns cost no degrees of freedom and break nothing.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from pandas_fe.columns import Floats
from pandas_fe.errors import FeatureError
from pandas_fe.ranking.squares import compress

Rows = NDArray[np.intp]

_ALIASED = 1e-7  # of a unit column, what may be left over when others explain it
_UNRELATED = 1e-12  # a row's squared weight in those relations that is only rounding
_PERFECT = 1e-20  # of the target's variance, what rounding leaves after an exact fit
_BATCH_CELLS = 1 << 19
_MOST_WEIGHTS = 2_000  # each Newton step costs their cube
_MOST_ITERATIONS = 50
_CONVERGED = 1e-9


class Tests(NamedTuple):
    """One entry for each feature tested."""

    statistic: Floats  # F, or the likelihood ratio's chi-squared
    p: Floats
    strength: Floats  # about a normal deviate: it orders features whose p-values underflow to 0


def _unit_rows(matrix: Floats) -> Floats:
    """Centred rows of length 1, which takes the intercept out of every model. Constants become 0."""
    centred = matrix - matrix.mean(axis=1, keepdims=True)
    centred[np.ptp(matrix, axis=1) == 0] = 0
    centred /= np.maximum(np.abs(centred).max(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1))


def _basis(rows: Floats) -> Floats:
    """Orthonormal rows that span `rows`."""
    if not len(rows):
        return rows
    vectors, lengths, _ = np.linalg.svd(rows.T, full_matrices=False)
    return np.ascontiguousarray(vectors.T[lengths > _ALIASED])


def _beyond(rows: Floats, basis: Floats) -> Floats:
    return np.asarray(rows - (rows @ basis.T) @ basis)


def _strength(chi_squared: Floats, df: Floats) -> Floats:
    spread = 2 / (9 * np.maximum(df, 1))  # Wilson and Hilferty's cube root
    return np.asarray((np.cbrt(chi_squared / np.maximum(df, 1)) - 1 + spread) / np.sqrt(spread))


class Nested(ABC):
    def __init__(self, matrix: Floats, groups: Sequence[Rows]) -> None:
        self.n_rows, self.groups, self.matrix = matrix.shape[1], groups, _unit_rows(matrix)

    def _columns(self, features: Sequence[int]) -> Floats:
        rows: Rows = np.concatenate([np.empty(0, np.intp), *(self.groups[at] for at in features)])
        return self.matrix[rows]

    def entering(self, inside: Sequence[int], outside: Sequence[int]) -> Tests:
        """The test of adding each of `outside` alone to the model of `inside`."""
        basis = _basis(self._columns(inside))
        gain, df = np.zeros(len(outside)), np.zeros(len(outside))
        left = self._fit(basis, inside)
        singles = np.array([at for at, feature in enumerate(outside) if len(self.groups[feature]) == 1], np.intp)
        extra = _beyond(self._columns([outside[at] for at in singles]), basis)
        length = np.sqrt(np.einsum("ij,ij->i", extra, extra))
        extra /= np.maximum(length, _ALIASED)[:, np.newaxis]
        if not (new := length > _ALIASED).all():
            extra, singles = extra[new], singles[new]
        gain[singles], df[singles] = self._gains(basis, extra[:, np.newaxis]), 1
        for at, feature in enumerate(outside):
            if len(self.groups[feature]) > 1 and len(extra := _basis(_beyond(self._columns([feature]), basis))):
                gain[at], df[at] = self._gains(basis, extra[np.newaxis])[0], len(extra)
        return self._tests(gain, df, left - gain, self.n_rows - 1 - len(basis) - df)

    def leaving(self, inside: Sequence[int]) -> Tests:
        """The test of each of `inside` given all the others."""
        basis = _basis(self._columns(inside))
        left = self._fit(basis, inside)
        coordinates = [self._columns([feature]) @ basis.T for feature in inside]
        own = _own_directions(coordinates)
        df = np.array([len(directions) for directions in own], dtype=float)
        gain = np.array([self._loss(basis, directions) if len(directions) else 0.0 for directions in own])
        return self._tests(gain, df, np.full(len(df), left), np.full(len(df), self.n_rows - 1.0 - len(basis)))

    @abstractmethod
    def _fit(self, basis: Floats, features: Sequence[int]) -> float:
        """Fit the model that `_gains` and `_loss` start from, and return what it leaves unexplained."""

    @abstractmethod
    def _gains(self, basis: Floats, extras: Floats) -> Floats:
        """How much more each of a stack of further orthonormal rows explains."""

    @abstractmethod
    def _loss(self, basis: Floats, directions: Floats) -> float:
        """How much less is explained without these directions, given in the coordinates of `basis`."""

    @abstractmethod
    def _tests(self, gain: Floats, df: Floats, left: Floats, free: Floats) -> Tests: ...


def _own_directions(coordinates: list[Floats]) -> list[Floats]:
    """For each group of rows, an orthonormal basis of what none of the other groups spans."""
    whole = np.vstack(coordinates)
    left, lengths, right = np.linalg.svd(whole)
    duals, relations = left[:, : len(lengths)] / lengths @ right, left[:, len(lengths) :]
    own = []
    for rows in np.split(np.arange(len(whole)), np.cumsum([len(group) for group in coordinates])[:-1]):
        # The mixtures of a group's rows that take part in no linear relation with other rows are its own.
        involvement, mixtures = np.linalg.eigh(relations[rows] @ relations[rows].T)
        directions = mixtures[:, involvement < _UNRELATED].T @ duals[rows]
        own.append(np.linalg.qr(directions.T)[0].T if len(directions) else directions)
    return own


class NestedLinear(Nested):
    """Partial F tests; for one column these are the t tests of its weight."""

    def __init__(self, matrix: Floats, groups: Sequence[Rows], target: Floats) -> None:
        super().__init__(np.vstack([matrix, target]), groups)
        if self.n_rows > 2 * len(self.matrix):  # the triangle has the same inner products in far fewer rows
            self.matrix = compress(self.matrix[:-1].T, self.matrix[-1], -1)[:, 1:].T
        self._target = self.matrix[-1]

    def _fit(self, basis: Floats, features: Sequence[int]) -> float:
        self._weights = basis @ self._target
        self._residual = self._target - self._weights @ basis
        return float(self._residual @ self._residual)

    def _gains(self, basis: Floats, extras: Floats) -> Floats:
        return np.asarray(((extras @ self._residual) ** 2).sum(axis=1))

    def _loss(self, basis: Floats, directions: Floats) -> float:
        return float(((directions @ self._weights) ** 2).sum())

    def _tests(self, gain: Floats, df: Floats, left: Floats, free: Floats) -> Tests:
        testable = (df > 0) & (free > 0) & (gain > _PERFECT)
        df, free = np.maximum(df, 1), np.maximum(free, 1)
        f = np.where(testable, gain / df / (np.maximum(left, _PERFECT) / free), 0.0)
        return Tests(f, special.fdtrc(df, free, f), _strength(f * df, df))


class NestedLogistic(Nested):
    """Likelihood-ratio tests. Unlike Wald's, they do not lose a feature that separates the classes."""

    def __init__(self, matrix: Floats, groups: Sequence[Rows], target: Floats) -> None:
        super().__init__(matrix, groups)
        self._classes = (target == np.unique(target)[1:, np.newaxis]).astype(np.float64)
        self._intercept = np.full((1, self.n_rows), self.n_rows**-0.5)
        self._logits = np.zeros_like(self._classes)
        self._fitted: tuple[int, ...] = ()

    def _fit(self, basis: Floats, features: Sequence[int]) -> float:
        design = np.vstack([self._intercept, basis])
        # A larger model can start where the smaller one ended. The reverse may start far from its optimum.
        start = self._logits if set(self._fitted).issubset(features) else np.zeros_like(self._logits)
        deviance, logits = _newton(design[np.newaxis], self._classes, (start @ design.T)[np.newaxis])
        self._deviance, self._logits, self._fitted = float(deviance[0]), logits[0], tuple(features)
        return self._deviance

    def _gains(self, basis: Floats, extras: Floats) -> Floats:
        shared = np.vstack([self._intercept, basis])
        n_weights = len(self._classes) * (len(shared) + extras.shape[1])
        width = max(_BATCH_CELLS // (n_weights * max(self.n_rows, n_weights)), 1)
        deviances = [np.empty(0)]
        for start in range(0, len(extras), width):
            batch = extras[start : start + width]
            designs = np.concatenate([np.broadcast_to(shared, (len(batch), *shared.shape)), batch], axis=1)
            deviances.append(_newton(designs, self._classes, self._logits @ designs.transpose(0, 2, 1))[0])
        return self._deviance - np.concatenate(deviances)

    def _loss(self, basis: Floats, directions: Floats) -> float:
        rest = _basis(np.eye(len(basis)) - directions.T @ directions) @ basis
        design = np.vstack([self._intercept, rest])[np.newaxis]
        start = (self._logits @ design[0].T)[np.newaxis]
        if _deviance(start @ design, self._classes)[0][0] > 2 * self.n_rows * np.log(len(self._classes) + 1):
            start[:] = 0  # worse than guessing, as happens when the classes were separated
        return float(_newton(design, self._classes, start)[0][0]) - self._deviance

    def _tests(self, gain: Floats, df: Floats, left: Floats, free: Floats) -> Tests:
        ratio = np.where((df > 0) & (free > 0), np.maximum(gain, 0.0), 0.0)
        df = np.maximum(df, 1) * len(self._classes)
        return Tests(ratio, special.chdtrc(df, ratio), _strength(ratio, df))


def _deviance(logits: Floats, classes: Floats) -> tuple[Floats, Floats]:
    """Of a stack of (classes but the first x rows) logits: each one's deviance, and its probabilities."""
    top = logits.max(axis=1, keepdims=True, initial=0.0)
    odds = np.exp(logits - top)
    total = odds.sum(axis=1, keepdims=True) + np.exp(-top)
    return 2 * ((np.log(total) + top).sum(axis=(1, 2)) - np.einsum("bkn,kn->b", logits, classes)), odds / total


def _newton(designs: Floats, classes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Fit a stack of multinomial models at once, from `weights`. Returns their deviances and logits."""
    n_logits, width = weights.shape[1:]
    if n_logits * width > _MOST_WEIGHTS:
        raise FeatureError(
            f"the logistic model would have {n_logits * width:,} weights, past the limit of {_MOST_WEIGHTS:,}. "
            "Pool rare levels or classes, narrow the columns first, or use by='lasso'."
        )
    logits = weights @ designs
    deviance, chances = _deviance(logits, classes)
    active = np.arange(len(designs))
    for _ in range(_MOST_ITERATIONS):
        across = designs.transpose(0, 2, 1)
        gradient = ((classes - chances) @ across).reshape(len(active), -1, 1)
        hessian = np.empty((len(active), n_logits, width, n_logits, width))
        for one, other in zip(*np.triu_indices(n_logits), strict=True):
            variance = chances[:, one] * ((one == other) - chances[:, other])
            hessian[:, one, :, other] = hessian[:, other, :, one] = (designs * variance[:, np.newaxis]) @ across
        size = n_logits * width
        step = np.linalg.solve(hessian.reshape(-1, size, size) + 1e-13 * np.eye(size), gradient)
        expected = (step * gradient).sum(axis=(1, 2))
        move = step.reshape(-1, n_logits, width) @ designs
        for _ in range(_MOST_ITERATIONS):
            tried, chances = _deviance(logits[active] + move, classes)
            if not (worse := tried > deviance[active] + _CONVERGED * (1 + tried)).any():
                break
            move[worse] /= 2
        logits[active] += move
        deviance[active] = tried
        # Convergence is quadratic, so a step this small leaves an error of about its square.
        if not (going := expected > 1e-6).any():
            break
        if not going.all():
            active, designs, chances = active[going], designs[going], chances[going]
    return deviance, logits
