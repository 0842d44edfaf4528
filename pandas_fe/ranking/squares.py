"""Least-squares problems shrunk to a few rows that have the same cross-products, and so the same solutions."""

from __future__ import annotations

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.ranking.problem import Positions
from pandas_fe.runtime.progress import run_tracked

_BLOCK_CELLS = 1 << 16


def compress(x: Floats, y: Floats, n_jobs: int | None, rows: Positions | None = None) -> Floats:
    """A matrix with the cross-products of [1, x, y] on these rows, and no more rows than columns."""
    n_rows = len(x) if rows is None else len(rows)
    y = y.reshape(len(y), -1)
    width = 1 + x.shape[1] + y.shape[1]
    step = max(_BLOCK_CELLS // width, 4 * width)

    def of_block(start: int) -> Floats:
        chosen = slice(start, start + step) if rows is None else rows[start : start + step]
        block = np.empty((width, min(step, n_rows - start)))
        block[0], block[1 : 1 + x.shape[1]], block[1 + x.shape[1] :] = 1.0, x.T[:, chosen], y.T[:, chosen]
        return _triangle(block.T)

    parts = run_tracked("least squares", of_block, range(0, n_rows, step), n_jobs)
    while len(parts) > 1:
        parts = [_triangle(np.vstack(parts[start : start + 8])) for start in range(0, len(parts), 8)]
    return parts[0]


def _triangle(block: Floats) -> Floats:
    return block if len(block) <= block.shape[1] else np.asarray(np.linalg.qr(block, mode="r"))


def centred(compressed: Floats) -> tuple[Floats, Floats]:
    """The form of [x, y] around their means, and those means."""
    ones, rest = compressed[:, 0], compressed[:, 1:]
    means = ones @ rest / (ones @ ones)
    return (rest.T - np.outer(means, ones)).T, means
