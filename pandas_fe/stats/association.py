"""Pearson's r, the correlation ratio and Cramér's V, from summaries that merge across blocks of rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pandas_fe.stats.moments import Floats, Moments

Integers = NDArray[np.signedinteger[Any]]


class Link(NamedTuple):
    """How strongly each variable goes with another. `r` is NaN where either is constant.

    It has a sign only between numbers and two levels, where level 1 counts as the greater.
    """

    r: Floats
    n: Floats
    freedom: Floats  # the degrees of freedom that the fit uses
    table_rank: Floats  # for levels against levels, the shorter side of the table less one; otherwise 0

    @property
    def spare(self) -> Floats:
        """The degrees of freedom that are left."""
        return self.n - self.freedom - 1


def standardised(numbers: Floats, moments: Moments) -> Floats:
    """Each row of a matrix with mean 0 and deviation 1. Gaps and constants become 0."""
    scores = _centred(numbers, moments)
    scores /= _unit(moments)[:, np.newaxis]
    return scores


def _centred(numbers: Floats, moments: Moments) -> Floats:
    deviations: Floats = numbers - moments.mean[:, np.newaxis]
    if (moments.count < numbers.shape[1]).any():
        np.copyto(deviations, 0.0, where=np.isnan(deviations))
    return deviations


def _unit(moments: Moments) -> Floats:
    return np.where(moments.deviation > 0, moments.deviation, 1.0)


@dataclass(frozen=True)
class Comoments:
    """Several numeric variables against one, each on the rows where it is present."""

    x: Moments
    y: Moments
    r: Floats

    @staticmethod
    def against(other: Floats) -> Callable[[Floats, Moments], Comoments]:
        """A function that summarises any matrix, given its moments, against this complete vector."""
        whole = Moments.of(other[np.newaxis])
        whole_scores = standardised(other[np.newaxis], whole)

        def of(numbers: Floats, x: Moments) -> Comoments:
            y, scores = whole, whole_scores
            if (x.count < len(other)).any():
                paired = np.where(np.isnan(numbers), np.nan, other)
                y = Moments.of(paired)
                scores = standardised(paired, y)
            products = np.einsum("ij,ij->i", _centred(numbers, x), scores) / _unit(x)
            return Comoments(x, y, products / np.maximum(x.count, 1))

        return of

    def merge(self, other: Comoments) -> Comoments:
        x, y = self.x.merge(other.x), self.y.merge(other.y)
        x_unit, y_unit = _unit(x), _unit(y)
        r = np.zeros(len(self.r))
        for part in (self, other):
            within = part.r * (part.x.deviation / x_unit) * (part.y.deviation / y_unit)
            between = ((part.x.mean - x.mean) / x_unit) * ((part.y.mean - y.mean) / y_unit)
            r += part.x.count / np.maximum(x.count, 1) * (within + between)
        return Comoments(x, y, r)

    def link(self) -> Link:
        r = np.where((self.x.deviation > 0) & (self.y.deviation > 0), self.r.clip(-1, 1), np.nan)
        return Link(r, self.x.count.astype(np.float64), np.ones(len(r)), np.zeros(len(r)))


@dataclass(frozen=True)
class LevelSums:
    """Several numeric variables against the levels of one. Matrices are (variables x levels)."""

    whole: Moments
    counts: Floats
    sums: Floats  # of standardised values

    @staticmethod
    def against(codes: Integers, n_levels: int) -> Callable[[Floats, Moments], LevelSums]:
        """A function that summarises any matrix, given its moments, against a level for every row."""
        sizes = np.bincount(codes, minlength=n_levels).astype(np.float64)
        members = np.equal.outer(np.arange(n_levels), codes).astype(np.float64) if n_levels <= 4 else None

        def by_level(matrix: NDArray[Any]) -> Floats:
            if members is None:
                return np.array([np.bincount(codes, row, n_levels) for row in matrix], dtype=np.float64)
            return np.einsum("ij,kj->ik", matrix, members)  # type: ignore[no-any-return]

        def of(numbers: Floats, whole: Moments) -> LevelSums:
            is_complete = (whole.count == len(codes)).all()
            counts = np.tile(sizes, (len(numbers), 1)) if is_complete else by_level(~np.isnan(numbers))
            return LevelSums(whole, counts, by_level(_centred(numbers, whole)) / _unit(whole)[:, np.newaxis])

        return of

    def renumbered(self, positions: Integers, n_levels: int) -> LevelSums:
        """With each level moved to its position among `n_levels`."""
        counts, sums = np.zeros((2, len(self.counts), n_levels))
        counts[:, positions], sums[:, positions] = self.counts, self.sums
        return LevelSums(self.whole, counts, sums)

    def merge(self, other: LevelSums) -> LevelSums:
        whole = self.whole.merge(other.whole)
        unit = _unit(whole)
        sums = np.zeros(self.sums.shape)
        for part in (self, other):
            sums += part.sums * (part.whole.deviation / unit)[:, np.newaxis]
            sums += part.counts * ((part.whole.mean - whole.mean) / unit)[:, np.newaxis]
        return LevelSums(whole, self.counts + other.counts, sums)

    def link(self) -> Link:
        n, levels = self.whole.count.astype(np.float64), (self.counts > 0).sum(axis=1)
        rows = np.maximum(n, 1)[:, np.newaxis]
        sums = self.sums - self.counts * (self.sums.sum(axis=1, keepdims=True) / rows)  # the mean's rounding
        ratio = np.sqrt((sums**2 / np.maximum(self.counts, 1) / rows).sum(axis=1).clip(max=1))
        if sums.shape[1] == 2:
            ratio *= np.sign(sums[:, 1])
        r = np.where((self.whole.deviation > 0) & (levels > 1), ratio, np.nan)
        return Link(r, n, levels - 1.0, np.zeros(len(r)))


@dataclass(frozen=True)
class Crosstab:
    """Levels against levels: the cells that hold any rows."""

    x: Integers
    y: Integers
    counts: Floats
    shape: tuple[int, int]

    @staticmethod
    def of(x: Integers, y: Integers, shape: tuple[int, int], counts: Floats | None = None) -> Crosstab:
        """Of a pair of levels for every row, or for every `counts` rows."""
        cells = x.astype(np.intp) * shape[1] + y
        if shape[0] * shape[1] > 4 * len(cells):
            filled, cells = np.unique(cells, return_inverse=True)
            sizes = np.bincount(cells, counts)
        else:
            sizes = np.bincount(cells, counts)
            filled = np.flatnonzero(sizes)
            sizes = sizes[filled]
        return Crosstab(*np.divmod(filled, max(shape[1], 1)), sizes.astype(np.float64), shape)

    def renumbered(self, x_positions: Integers, y_positions: Integers, shape: tuple[int, int]) -> Crosstab:
        return replace(self, x=x_positions[self.x], y=y_positions[self.y], shape=shape)

    def merge(self, other: Crosstab) -> Crosstab:
        x, y = np.append(self.x, other.x), np.append(self.y, other.y)
        return Crosstab.of(x, y, self.shape, np.append(self.counts, other.counts))

    def link(self) -> Link:
        x_sizes, y_sizes = np.bincount(self.x, self.counts), np.bincount(self.y, self.counts)
        rows, columns, n = np.count_nonzero(x_sizes) - 1, np.count_nonzero(y_sizes) - 1, self.counts.sum()
        r = np.nan
        if min(rows, columns) > 0 and self.shape == (2, 2):
            both = self.counts[(self.x == 1) & (self.y == 1)].sum()
            r = (n * both - x_sizes[1] * y_sizes[1]) / np.sqrt(x_sizes.prod() * y_sizes.prod())
        elif min(rows, columns) > 0:
            phi_squared = (self.counts**2 / (x_sizes[self.x] * y_sizes[self.y])).sum() - 1
            r = np.sqrt(np.clip(phi_squared / min(rows, columns), 0, 1))
        return Link(*np.array([[r], [n], [rows * columns], [max(min(rows, columns), 1)]], dtype=np.float64))
