"""Principal axes from cross-products, with small components kept accurate beside large ones."""

from __future__ import annotations

import numpy as np

from pandas_fe.stats.eigen import fixed_signs, leading
from pandas_fe.stats.moments import Floats
from pandas_fe.stats.scatter import Scatter

_EPSILON = float(np.finfo(float).eps)
# An ordinary solver errs by rounding of the largest eigenvalue, which is harmless down to this share of it.
_WELL_RESOLVED = 1e-5
# Rounding, of float32 input too, gives a direction without spread less than this share of its variables' spread.
_NO_SPREAD = 5e-7


def principal_axes(scatter: Scatter, count: int) -> tuple[Floats, Floats]:
    """The `count` leading axes as orthonormal rows, and the sum of squares along each: 0 if it is only rounding."""
    squares = scatter.squares
    varies = squares > 0
    found = min(count, int(varies.sum()))
    sums, axes = np.zeros(count), np.zeros((count, len(squares)))
    if found:
        unit = squares.max()
        part = scatter.only(varies)
        solve = _of_factor if part.is_factor else _of_products
        sums[:found], axes[:found, slice(None) if varies.all() else varies] = solve(part, found, unit)
    # A constant has an axis to itself, so that it comes back exactly.
    axes[np.arange(found, count), np.flatnonzero(~varies)[: count - found]] = 1
    if count == len(squares):  # one Newton step towards orthogonality, on which the exact inverse rests
        axes += axes @ (np.eye(count) - axes.T @ axes) / 2
    noise = _NO_SPREAD**2 * squares + scatter.count * (2 * _EPSILON * scatter.mean * varies) ** 2
    sums[sums <= np.square(axes) @ noise] = 0
    if (np.diff(sums) > 0).any():
        order = np.argsort(-sums, kind="stable")
        sums, axes = sums[order], axes[order]
    axes *= fixed_signs(axes)[:, np.newaxis]
    return sums, axes


def _is_graded(squares: Floats) -> bool:
    return bool(squares.min() < _WELL_RESOLVED * squares.max())


def _of_products(scatter: Scatter, count: int, unit: float) -> tuple[Floats, Floats]:
    sums, axes = leading(scatter.held / unit, count)
    if sums[-1] > _WELL_RESOLVED * sums[0]:
        return sums * unit, axes
    # Correlations are free of the scales, so they tell a small component from rounding.
    size = np.sqrt(scatter.squares)
    shares, directions = np.linalg.eigh(scatter.held / np.outer(size, size))
    real = shares > 8 * _EPSILON * shares[-1]
    factor = size[:, np.newaxis] * directions[:, real] * np.sqrt(shares[real])
    return _singular(factor, count, _is_graded(scatter.squares))


def _of_factor(scatter: Scatter, count: int, unit: float) -> tuple[Floats, Floats]:
    factor = scatter.held
    rank = min(count, scatter.count - 1)  # centring takes one dimension
    sums, mixes = leading(factor.T @ factor / unit, rank)
    if sums[-1] < 100 * _WELL_RESOLVED * sums[0]:  # stricter, since the axes must also come out orthogonal
        return _singular(factor, count, _is_graded(scatter.squares))
    sums = sums * unit
    axes = (mixes / np.sqrt(sums)[:, np.newaxis]) @ factor.T
    if rank == count:
        return sums, axes
    least_used = np.einsum("ij,ij->j", axes, axes).argmin()
    spare = -axes[:, least_used] @ axes
    spare[least_used] += 1
    return np.append(sums, 0), np.vstack([axes, spare / np.linalg.norm(spare)])


def _singular(factor: Floats, count: int, graded: bool) -> tuple[Floats, Floats]:
    """The axes of `factor @ factor.T`. Jacobi's method is slower, but exact to the scale of each variable."""
    complete = count > factor.shape[1]
    if graded:
        from scipy.linalg.lapack import dgejsv

        # joba=2 allows for rows of any scale; jobu=1 completes the basis.
        values, vectors, _, work, _, _ = dgejsv(factor, joba=2, jobu=int(complete), jobv=0, jobr=0, jobp=1)
        values = values * (work[0] / work[1])
    else:
        vectors, values, _ = np.linalg.svd(factor, full_matrices=complete)
    return np.append(values**2, np.zeros(count))[:count], vectors.T[:count]
