"""Principal components in a kernel's feature space: exact, or through landmarks (Nystrom's method)."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pandas_fe.errors import FeatureError, warn
from pandas_fe.runtime.blas import single_threaded_blas
from pandas_fe.stats.eigen import Eigenpairs, fixed_signs, iterate, leading, suits_iteration
from pandas_fe.stats.kernels import Basis, Kernel, Triangle
from pandas_fe.stats.moments import Floats
from pandas_fe.stats.scatter import Scatter

_EPSILON = float(np.finfo(float).eps)
_SAMPLE_ROWS = 20_000
_SPARE_DIRECTIONS = 24
_SKETCH_LANDMARKS = 256
_LEAST_SKETCHED_ROWS = 4_000
_CHUNK_CELLS = 1 << 22
_LARGEST_VALUE = 1e140


class KernelComponents(NamedTuple):
    """A row's components are `weights @ kernel(points, row) - offsets`, the points being the training `rows`."""

    rows: NDArray[np.intp]
    weights: Floats
    offsets: Floats
    eigenvalues: Floats
    scores: Floats  # the components of those points


def exact(kernel: Kernel, data: Floats, count: int) -> KernelComponents:
    """Up to `count` components with positive eigenvalues."""
    with np.errstate(all="ignore"):
        basis = Basis(kernel, data)
    size, count = basis.size, min(count, basis.size - 1)
    if suits_iteration(size, count):
        with single_threaded_blas():  # idle BLAS threads spin, which would slow the triangle's
            # Before the triangle, so that their memory does not add up.
            sketch = _sketch(kernel, data) if size >= _LEAST_SKETCHED_ROWS else None
            triangle = Triangle(basis)
            means = triangle.means
            noise = _noise(kernel, means)
            values, vectors, images = iterate(
                lambda rows: _centred(triangle.times(_centred(rows))), size, count, noise, sketch
            )
    else:
        matrix, means = _whole(basis)
        noise = _noise(kernel, means)
        matrix -= means
        matrix -= (means - means.mean())[:, np.newaxis]
        values, vectors = leading(matrix, count)
        images = vectors @ matrix
    positive = _positive(values, noise)
    factors = (fixed_signs(vectors[positive]) / np.sqrt(values[positive]))[:, np.newaxis]
    weights = _centred(vectors[positive]) * factors
    return KernelComponents(np.arange(size), weights, weights @ means, values[positive], images[positive] * factors)


def with_landmarks(kernel: Kernel, data: Floats, count: int, n_landmarks: int, seed: int) -> KernelComponents:
    """As `exact`, within the span of some random rows. Time is linear in the rows.

    A sample narrows that span to its main directions, and all rows then settle the components among those.
    """
    n_rows = data.shape[1]
    drawn = np.random.default_rng(seed).choice(n_rows, min(max(_SAMPLE_ROWS, n_landmarks), n_rows), replace=False)
    rows = np.sort(drawn[:n_landmarks])
    with np.errstate(all="ignore"):
        basis = Basis(kernel, data[:, rows])
    matrix, means = _whole(basis)
    noise = _noise(kernel, means)
    weights, signs = _features(matrix, count)
    if len(drawn) < n_rows and len(weights) > 2 * (count + _SPARE_DIRECTIONS):
        values, mixes = _rotate(_scatter(basis, weights, data[:, drawn])[0], signs)
        main = _largest(values, count + _SPARE_DIRECTIONS)
        main[:count] = True
        weights, signs = mixes[main] @ weights, np.sign(values[main])
    products, centre = _scatter(basis, weights, data)
    values, mixes = _rotate(products, signs)
    positive = np.flatnonzero(_positive(values, noise * n_rows / n_landmarks))[:count]
    weights, offsets = mixes[positive] @ weights, mixes[positive] @ centre
    scores = weights @ matrix - offsets[:, np.newaxis]
    flips = fixed_signs(scores)[:, np.newaxis]
    return KernelComponents(rows, weights * flips, offsets * flips[:, 0], values[positive], scores * flips)


def _sketch(kernel: Kernel, data: Floats) -> Eigenpairs:
    """Rough eigenpairs of the centred kernel matrix, from a few landmarks."""
    rows = np.random.default_rng(0).choice(data.shape[1], _SKETCH_LANDMARKS, replace=False)
    with np.errstate(all="ignore"):
        basis = Basis(kernel, data[:, rows])
    matrix, means = _whole(basis)
    require_bounded(kernel, means)
    weights, signs = _features(matrix, 1)
    features = basis.weigh(weights, data)
    require_bounded(kernel, features)
    features = _centred(features)
    values, mixes = _rotate(features @ features.T, signs)
    kept = values > 1e-3 * values.max(initial=0)
    return values[kept], (mixes[kept] / np.sqrt(values[kept])[:, np.newaxis]) @ features


def _features(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Weights and signs from the landmarks' kernel matrix.

    With features = weights @ kernel(landmarks, rows), the kernel is near features.T @ diag(signs) @ features.
    """
    values, vectors = np.linalg.eigh(matrix)
    real = np.abs(values) > 8 * _EPSILON * len(values) * np.abs(values).max()
    if (values[real] < 0).any():
        # An indefinite kernel's small eigenvalues are near 0 by chance, and dividing by them invents components.
        real &= _largest(values, max(len(values) // 3, count))
    return (vectors[:, real] / np.sqrt(np.abs(values[real]))).T, np.sign(values[real])


def _scatter(basis: Basis, weights: Floats, data: Floats) -> tuple[Floats, Floats]:
    """The features' centred cross-products on `data`, and their means."""
    if not len(weights):
        return np.empty((0, 0)), np.empty(0)
    step = max(_CHUNK_CELLS // len(weights), 1)
    chunks = (basis.weigh(weights, data[:, start : start + step]) for start in range(0, data.shape[1], step))
    scatter = reduce(Scatter.merge, map(Scatter.of, chunks))
    require_bounded(basis.kernel, scatter.mean)
    return scatter.times(np.eye(len(weights))), scatter.mean


def _rotate(products: Floats, signs: Floats) -> Eigenpairs:
    """The kernel's eigenvalues, falling, and the mixes of features that are their components."""
    if (signs > 0).all():
        return leading(products, len(products))
    squares, directions = np.linalg.eigh(products)
    real = squares > 8 * _EPSILON * squares[-1]
    root = directions[:, real] * np.sqrt(squares[real])
    signed = signs[:, np.newaxis] * root
    values, mixes = np.linalg.eigh(root.T @ signed)
    mixes = signed @ mixes / np.sqrt(np.maximum(np.abs(values), np.finfo(float).tiny))
    return values[::-1], mixes.T[::-1]


def _whole(basis: Basis) -> tuple[Floats, Floats]:
    """The kernel matrix of the points, and its row means."""
    with np.errstate(all="ignore"):
        matrix = basis.tile(basis.points, slice(None))
        return matrix, matrix.mean(axis=1)


def _centred(vectors: Floats) -> Floats:
    return vectors - vectors.mean(axis=1, keepdims=True)  # type: ignore[no-any-return]


def _largest(values: Floats, count: int) -> NDArray[np.bool_]:
    return np.argsort(np.argsort(-np.abs(values))) < count


def _positive(values: Floats, noise: float) -> NDArray[np.bool_]:
    return values > max(10 * noise, 1e-12 * np.abs(values).max(initial=0))


def require_bounded(kernel: Kernel, values: Floats) -> None:
    if not (np.abs(values) < _LARGEST_VALUE).all():
        raise FeatureError(f"the {kernel.name} kernel overflows on numbers this large. Run scale first.")


def _noise(kernel: Kernel, means: Floats) -> float:
    """How far rounding moves an eigenvalue, given the kernel's row means. Checks that they are of any use."""
    require_bounded(kernel, means)
    if kernel.name == "rbf" and len(means) > 10 and np.count_nonzero(means * len(means) < 1.001) > len(means) / 2:
        warn(
            f"at gamma={kernel.gamma:.3g} most rows are too far from all others for the kernel to relate them, so "
            "the components say little. Run scale first, or lower gamma."
        )
    return float(8 * _EPSILON * np.abs(means).sum())
