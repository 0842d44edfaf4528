"""Fisher's discriminant axes, from the scatter of each class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pandas_fe.stats.eigen import fixed_signs
from pandas_fe.stats.moments import Floats
from pandas_fe.stats.scatter import Scatter

_EPSILON = float(np.finfo(float).eps)
_NEGLIGIBLE = 1e-4  # a share of a deviation; scikit-learn's tolerance
_APART = 1e-2  # far more than a direction of negligible spread shows by chance


class Discriminants(NamedTuple):
    centre: Floats
    axes: Floats  # (components x variables)
    patterns: Floats  # the variables' regression on the components
    shares: Floats  # of the variance between classes


def discriminants(classes: Sequence[Scatter], most: int) -> Discriminants:
    """Up to `most` axes that separate the classes, best first, each with variance 1 within classes.

    An axis on which the classes differ and have no spread comes first, with variance 1 over all rows.
    """
    within = Scatter.pooled(classes)
    n_rows, freedom = within.count, within.count - len(classes)
    between = np.array([(one.mean - within.mean) * np.sqrt(one.count) for one in classes]).T
    rounding = n_rows * (4 * _EPSILON * within.mean) ** 2
    apart = np.einsum("ij,ij->i", between, between)
    flat = within.squares <= rounding + 1e-24 * apart
    size = np.sqrt(np.where(flat, np.where(apart > rounding, apart, np.inf), within.squares))
    offsets = between / size[:, np.newaxis]

    directions, spreads = _spread_directions(within, np.where(flat, np.inf, size))
    along = directions.T @ offsets
    # With more variables than rows, some mix of them always separates the classes, and that means nothing.
    enough_rows = np.count_nonzero(~flat) <= freedom
    unspread = offsets - directions @ along if enough_rows else offsets * flat[:, np.newaxis]
    perfect, gaps, settled = _significant(unspread, _APART)

    whitened = along / spreads[:, np.newaxis]
    mixes, ratios, _ = _significant(whitened - whitened @ settled.T @ settled, 1e-12)
    strong = ratios > _NEGLIGIBLE * ratios.max(initial=0)
    ordinary = directions @ (mixes[:, strong] / spreads[:, np.newaxis])
    # They must not repeat what the perfect axes tell.
    ordinary -= (perfect / gaps) @ (settled @ offsets.T @ ordinary)

    scaled = np.hstack([perfect / gaps, ordinary]) * np.sqrt(n_rows)
    axes = np.ascontiguousarray(scaled.T[:most] / size)
    axes *= fixed_signs(scaled.T[:most])[:, np.newaxis]
    shares = np.append(gaps**2, np.zeros(strong.sum())) if len(gaps) else ratios**2
    covariances = within.times(axes.T) + between @ (between.T @ axes.T)
    patterns = np.linalg.solve(axes @ covariances, covariances.T)
    return Discriminants(within.mean, axes, patterns, shares[: len(axes)] / shares.sum())


def _spread_directions(within: Scatter, size: Floats) -> tuple[Floats, Floats]:
    """The principal directions (as columns) and deviations of variables divided by `size`, where not negligible."""
    scaled = within.held / size[:, np.newaxis]
    squares, vectors = np.linalg.eigh(scaled.T @ scaled if within.is_factor else scaled / size)
    real = squares > _NEGLIGIBLE**2
    vectors, spreads = vectors[:, real], np.sqrt(squares[real])
    return scaled @ (vectors / spreads) if within.is_factor else vectors, spreads


def _significant(matrix: Floats, least: float) -> tuple[Floats, Floats, Floats]:
    """The part of the singular value decomposition with values above `least`."""
    if np.linalg.norm(matrix) <= least:
        return matrix[:, :0], np.empty(0), matrix[:0]
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    kept = values > least
    return left[:, kept], values[kept], right[kept]
