"""The largest eigenvalues of a symmetric matrix. Eigenvectors are the rows of what is returned."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from pandas_fe.errors import warn
from pandas_fe.stats.moments import Floats

_LARGEST_DENSE = 400
_LARGEST_FULL = 64  # up to here, all eigenvectors cost less than loading and calling SciPy for a few
_TOLERANCE = 1e-9
_NOISE = 1e-13
_MOST_PASSES = 300
_MOST_BLOCKS = 20
_RANDOM_PART = 1e-2
_NEAREST = 0.9

Eigenpairs: TypeAlias = tuple[Floats, Floats]


def fixed_signs(vectors: Floats) -> Floats:
    """For each row, the sign that makes its largest entry positive. Of entries that tie, the first decides."""
    size = np.abs(vectors)
    largest = (size >= size.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)
    return np.where(vectors[np.arange(len(vectors)), largest] < 0, -1.0, 1.0)


def _block_size(count: int) -> int:
    return max(8, count + count // 2)


def suits_iteration(size: int, count: int) -> bool:
    """Whether `iterate` finds `count` eigenvectors sooner than a dense solver does."""
    return size > max(_LARGEST_DENSE, _MOST_BLOCKS * _block_size(count))


def leading(matrix: Floats, count: int) -> Eigenpairs:
    """The `count` greatest eigenvalues, in falling order, and their eigenvectors."""
    size = len(matrix)
    if suits_iteration(size, count):
        return iterate(lambda vectors: vectors @ matrix, size, count)[:2]
    if size > _LARGEST_FULL and count < size // 8:
        from scipy.linalg import eigh

        values, vectors = eigh(matrix, subset_by_index=(size - count, size - 1), check_finite=False)
        if len(values) == count:  # LAPACK's bisection can come back short where many eigenvalues are equal
            return values[::-1], vectors.T[::-1]
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors.T[::-1][:count]


def iterate(
    times: Callable[[Floats], Floats], size: int, count: int, noise: float = 0, sketch: Eigenpairs | None = None
) -> tuple[Floats, Floats, Floats]:
    """As `leading`, by block Lanczos with restarts, for a matrix known by `times(vectors) = vectors @ matrix`.

    Also returns `times` of the eigenvectors. `noise` is the rounding error of `times`, where that is more than
    the eigenvalues suggest. A `sketch` holds rough eigenpairs, which save passes (Davidson's method).
    """
    width = _block_size(count)
    rough_values, rough = sketch or (np.empty(0), np.empty((0, size)))
    n_blocks = _MOST_BLOCKS // 2 if sketch else _MOST_BLOCKS  # with a sketch, few passes are needed
    basis, images = np.empty((2, n_blocks * width, size))
    used, reduced = 0, np.zeros((len(basis), len(basis)))
    # The random part finds what the sketch has missed.
    block = np.random.default_rng(0).uniform(-1, 1, (width, size)) * (_RANDOM_PART / np.sqrt(size))
    block[: len(rough)] += rough[:width]
    block = _orthonormal(block, basis[:0])
    for _ in range(_MOST_PASSES):
        new, used = slice(used, used + len(block)), used + len(block)
        basis[new], images[new] = block, times(block)
        reduced[new, :used] = images[new] @ basis[:used].T
        values, mixes = np.linalg.eigh(reduced[:used, :used])
        values, mixes = values[::-1], np.ascontiguousarray(mixes.T[::-1])
        vectors, products = mixes[:width] @ basis[:used], mixes[:width] @ images[:used]
        residuals = products - values[:width, np.newaxis] * vectors
        allowed = _TOLERANCE * np.abs(values[:width]) + max(noise, _NOISE * np.abs(values).max())
        unsettled = np.sqrt(np.einsum("ij,ij->i", residuals, residuals)) > allowed
        if not unsettled[:count].any():
            break
        if used + width > len(basis):
            best, kept = mixes[: used // 2], used // 2
            basis[:kept], images[:kept] = best @ basis[:used], best @ images[:used]
            used, reduced[:kept, :kept] = kept, np.diag(values[:kept])
        block, wanted = residuals[unsettled], values[:width][unsettled, np.newaxis]
        if len(rough) > width and wanted.min() > 0:
            # Dividing by the distance to the wanted eigenvalue nearly solves for the error that is left.
            near = np.minimum(rough_values[width:] / wanted, _NEAREST)
            block += (block @ rough[width:].T * (near / (1 - near))) @ rough[width:]
        block = _orthonormal(block, basis[:used])
    else:
        warn("the leading components have nearly equal variance, so the result is one of many mixes of them.")
    return values[:count], vectors[:count], products[:count]


def _orthonormal(block: Floats, basis: Floats) -> Floats:
    """Orthonormal rows that span what `block` adds to `basis`. Overwrites `block`."""
    block /= np.sqrt(np.einsum("ij,ij->i", block, block))[:, np.newaxis]
    for _ in range(2):  # the second round removes what rounding left of the first
        block -= (block @ basis.T) @ basis
        squares, mixes = np.linalg.eigh(block @ block.T)
        kept = squares > 1e-12 * squares[-1]
        block = (mixes[:, kept] / np.sqrt(squares[kept])).T @ block
    return block
