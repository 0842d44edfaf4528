"""Kernel functions, computed in tiles that fit the processor's cache. Points are (variables x rows) matrices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from pandas_fe.runtime.blas import share_out
from pandas_fe.stats.moments import Floats

KernelName: TypeAlias = Literal["rbf", "poly", "sigmoid", "linear", "cosine"]

_TILE = 320
_LEAST_FRUGAL_POINTS = 8_000
_MOST_FRUGAL_VARIABLES = 64
# Squared distances from dot products lose digits in proportion to the squared lengths.
_LONGEST_SQUARE = 1e5
# exp is many times slower where it underflows, and so is arithmetic on what it then gives.
_LEAST_EXPONENT = -300.0


@dataclass(frozen=True)
class Kernel:
    name: KernelName
    gamma: float
    degree: int = 3
    coef0: float = 1.0


class Basis:
    """A kernel's values between any rows and some fixed points."""

    def __init__(self, kernel: Kernel, points: Floats) -> None:
        self.kernel, self.size = kernel, points.shape[1]
        # These two ignore a shift once they are centred, and without it a large offset would drown them.
        self._origin = points.mean(axis=1, keepdims=True) if kernel.name in ("rbf", "linear") else 0.0
        self.points = self.prepare(points)

    def prepare(self, rows: Floats) -> Floats:
        """Rows in the form that `tile` takes. For "rbf", their squared lengths and ones follow the variables."""
        if self.kernel.name == "cosine":
            rows = rows / np.maximum(np.abs(rows).max(axis=0), np.finfo(float).tiny)
            return rows / np.maximum(np.linalg.norm(rows, axis=0), 1)  # type: ignore[no-any-return]
        if self.kernel.name != "rbf":
            return rows - self._origin
        prepared = np.ones((len(rows) + 2, rows.shape[1]))
        shifted = np.subtract(rows, self._origin, out=prepared[:-2])
        shifted *= np.sqrt(2 * self.kernel.gamma)
        prepared[-2] = np.einsum("ij,ij->j", shifted, shifted) / -2
        return prepared

    def tile(self, rows: Floats, which: slice, out: Floats | None = None) -> Floats:
        """The (rows x points) values for prepared `rows` and some of the points."""
        kernel, points = self.kernel, self.points[:, which]
        if kernel.name == "rbf":
            return _gaussian(rows, points, out)
        values: Floats = np.matmul(rows.T, points, out=out)
        if kernel.name in ("poly", "sigmoid"):
            values *= kernel.gamma
            values += kernel.coef0
        if kernel.name == "sigmoid":
            np.tanh(values, out=values)
        elif kernel.name == "poly":
            base = values.copy()
            for bit in f"{kernel.degree:b}"[1:]:  # repeated squaring outruns pow many times over
                values *= values
                if bit == "1":
                    values *= base
        return values

    def weigh(self, weights: Floats, rows: Floats) -> Floats:
        """`weights @ kernel(points, rows)`, without ever holding that kernel matrix."""
        out = np.zeros((len(weights), rows.shape[1]))
        height = max(min(rows.shape[1], max(_TILE**2 // self.size, _TILE // 2)), 1)
        spans = _spans(self.size, _TILE**2 // height)

        def fill(blocks: Iterator[slice]) -> None:
            with np.errstate(all="ignore"):  # callers look at the result
                for block in blocks:
                    prepared = self.prepare(rows[:, block])
                    for span in spans:
                        out[:, block] += weights[:, span] @ self.tile(prepared, span).T

        share_out(fill, rows.shape[1], height)
        return out


def _gaussian(rows: Floats, points: Floats, out: Floats | None) -> Floats:
    longest = -min(rows[-2].min(), points[-2].min())
    exponents: Floats
    if -points[-2].min() > _LONGEST_SQUARE:
        from scipy.spatial.distance import cdist

        exponents = np.multiply(cdist(rows[:-2].T, points[:-2].T, "sqeuclidean"), -0.5, out=out)
    elif len(rows) < rows.shape[1]:
        exponents = np.matmul(np.vstack([rows[:-2], rows[-1], rows[-2]]).T, points, out=out)
    else:  # with many variables, two more passes over the result cost less than that copy
        exponents = np.matmul(rows[:-2].T, points[:-2], out=out)
        exponents += rows[-2, :, np.newaxis] + points[-2]
    if -4 * longest < _LEAST_EXPONENT:
        np.maximum(exponents, _LEAST_EXPONENT, out=exponents)
    return np.exp(exponents, out=exponents)


def _spans(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


class Triangle:
    """The kernel matrix of a basis's own points. It is symmetric, so only its lower tiles are made and held."""

    def __init__(self, basis: Basis) -> None:
        self.size, spans = basis.size, _spans(basis.size, _TILE)
        self._places = [(rows, columns) for at, rows in enumerate(spans) for columns in spans[: at + 1]]
        # The triangle alone is just over half the matrix. Making the tiles beside its diagonal afresh each time
        # brings a large one under half, and costs little where the variables are few.
        frugal = basis.size >= _LEAST_FRUGAL_POINTS and len(basis.points) <= _MOST_FRUGAL_VARIABLES
        held = [
            at
            for at, (rows, columns) in enumerate(self._places)
            if not frugal or (rows.start > columns.stop and rows.stop - rows.start == _TILE)
        ]
        self._basis, self._store = basis, dict(zip(held, np.empty((len(held), _TILE**2)), strict=True))

        def fill(shares: Iterator[slice]) -> Floats:
            sums, ones = np.zeros(self.size), np.ones(_TILE)
            with np.errstate(all="ignore"):  # callers look at the means
                for rows, columns, tile in self._tiles(shares, first=True):
                    sums[rows] += tile @ ones[: tile.shape[1]]
                    if rows != columns:
                        sums[columns] += ones[: len(tile)] @ tile
            return sums

        with np.errstate(all="ignore"):
            self.means: Floats = np.sum(share_out(fill, len(self._places), 1), axis=0) / self.size

    def _tiles(self, shares: Iterator[slice], *, first: bool = False) -> Iterator[tuple[slice, slice, Floats]]:
        spare = np.empty(_TILE**2)
        for share in shares:
            rows, columns = self._places[share.start]
            height, width = rows.stop - rows.start, columns.stop - columns.start
            space = self._store.get(share.start, spare)
            tile = space[: height * width].reshape(height, width)
            if first or space is spare:
                self._basis.tile(self._basis.points[:, rows], columns, tile)
            yield rows, columns, tile

    def times(self, vectors: Floats) -> Floats:
        """`vectors @ matrix`."""
        upright = np.ascontiguousarray(vectors.T)

        def multiply(shares: Iterator[slice]) -> Floats:
            out = np.zeros_like(upright)
            for rows, columns, tile in self._tiles(shares):
                out[rows] += tile @ upright[columns]
                if rows != columns:
                    out[columns] += tile.T @ upright[rows]
            return out

        total, *others = share_out(multiply, len(self._places), 1, least=max(len(self._places) // 8, 8))
        return sum(others, total).T
