"""Centred cross-products that merge across blocks of rows, and products with centred data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pandas_fe.runtime.blas import share_out
from pandas_fe.stats.moments import Floats

# A (variables x rows) matrix, or its rows apart, which spares a long table the copy.
Variables: TypeAlias = Floats | list[Floats]

_BLOCK_CELLS = 1 << 18
_LEAST_BLOCK_ROWS = 2_048
_ORIGIN_ROWS = 31
_LEAST_UNSHIFTED_ROWS = 20_000
_MOST_THREADED_VARIABLES = 256  # above this BLAS's own threads do as well, with one sum in memory


def _block_rows(variables: Variables) -> int:
    return max(_BLOCK_CELLS // len(variables), _LEAST_BLOCK_ROWS)


def _shifted(variables: Variables, rows: slice, origin: Floats) -> Floats:
    if isinstance(variables, np.ndarray):
        return variables[:, rows] - origin[:, np.newaxis] if origin.any() else variables[:, rows]
    block = np.concatenate([values[rows] for values in variables]).reshape(len(variables), -1)
    if origin.any():
        block -= origin[:, np.newaxis]
    return block


def _sample(variables: Variables) -> Floats:
    """A few evenly spaced rows, each variable sorted."""
    spaced = slice(None, None, len(variables[0]) // _ORIGIN_ROWS + 1)
    return np.sort(_shifted(variables, spaced, np.zeros(len(variables))), axis=1)


def _origin(sample: Floats, centre: Floats) -> Floats:
    """`centre`; or zeros, which spare a pass, if 0 is within every spread of it, so that no digits are lost."""
    eighth = sample.shape[1] // 8
    with np.errstate(all="ignore"):
        near = (np.abs(centre) < sample[:, -1 - eighth] - sample[:, eighth]).all()
    return np.zeros_like(centre) if near else centre


def project(variables: Variables, centre: Floats, axes: Floats) -> Floats:
    """`axes @ (variables - centre)`. Centring comes first, so that large offsets cost no digits."""
    out = np.empty((len(axes), len(variables[0])))
    origin = _origin(_sample(variables), centre) if out.shape[1] > _LEAST_UNSHIFTED_ROWS else centre
    offsets = (axes @ (centre - origin))[:, np.newaxis]

    def fill(blocks: Iterator[slice]) -> None:
        with np.errstate(all="ignore"):  # callers look at the result
            for rows in blocks:
                np.matmul(axes, _shifted(variables, rows, origin), out=out[:, rows])
                if origin is not centre:
                    out[:, rows] -= offsets

    share_out(fill, out.shape[1], _block_rows(variables))
    return out


@dataclass(frozen=True)
class Scatter:
    """Sums of products of deviations from the mean. Gaps, infinities and overflow leave them not finite.

    With fewer rows than variables, `held` is a narrow matrix F that stands for the products F @ F.T.
    """

    count: int
    mean: Floats
    held: Floats

    @staticmethod
    def of(variables: Variables) -> Scatter:
        n_variables, count = len(variables), len(variables[0])
        if not count:
            return Scatter(0, np.zeros(n_variables), np.empty((n_variables, 0)))
        with np.errstate(all="ignore"):
            if count >= n_variables:
                return _of_many_rows(variables)
            # Starting from one of the rows makes a constant's deviations exactly 0.
            first = np.asarray(variables)[:, 0]
            deviations = variables - first[:, np.newaxis]
            shift = deviations.mean(axis=1)
            deviations -= shift[:, np.newaxis]
            return Scatter(count, first + shift, deviations)

    @property
    def is_factor(self) -> bool:
        return bool(self.held.shape[1] < len(self.held))

    @property
    def squares(self) -> Floats:
        """Each variable's sum of squared deviations."""
        return np.einsum("ij,ij->i", self.held, self.held) if self.is_factor else self.held.diagonal()

    def times(self, matrix: Floats) -> Floats:
        """The cross-products times `matrix`."""
        return self.held @ (self.held.T @ matrix if self.is_factor else matrix)

    def merge(self, other: Scatter) -> Scatter:
        """The scatter of both blocks of rows together."""
        if not (self.count and other.count):
            return self if self.count else other
        count, shift = self.count + other.count, other.mean - self.mean
        between = shift[:, np.newaxis] * np.sqrt(self.count * other.count / count)
        return Scatter(count, self.mean + shift * (other.count / count), _add([self, other], between))

    @staticmethod
    def pooled(groups: Sequence[Scatter]) -> Scatter:
        """The scatter of all rows, each around the mean of its own group."""
        count, first = sum(group.count for group in groups), groups[0].mean
        mean = first + sum((group.mean - first) * (group.count / count) for group in groups)
        return Scatter(count, mean, _add(groups, np.empty((len(mean), 0))))

    def only(self, kept: NDArray[np.bool_]) -> Scatter:
        """The scatter of the variables under a mask."""
        if kept.all():
            return self
        held = _smaller_form(self.held[kept]) if self.is_factor else self.held[np.ix_(kept, kept)]
        return Scatter(self.count, self.mean[kept], held)


def _smaller_form(factor: Floats) -> Floats:
    return factor if factor.shape[1] < len(factor) else factor @ factor.T


def _add(parts: Sequence[Scatter], factor: Floats) -> Floats:
    """The sum of the parts' cross-products and those of `factor`."""
    factor = np.hstack([*(part.held for part in parts if part.is_factor), factor])
    squares = [part.held for part in parts if not part.is_factor]
    return sum(squares, factor @ factor.T) if squares else _smaller_form(factor)


def _of_many_rows(variables: Variables) -> Scatter:
    # One pass around a point near the mean is as accurate as two. A median is exact for a constant.
    n_variables, count = len(variables), len(variables[0])
    sample = _sample(variables)
    origin = sample[:, sample.shape[1] // 2]
    if count > _LEAST_UNSHIFTED_ROWS:
        origin = _origin(sample, origin)

    def add_up(blocks: Iterator[slice]) -> tuple[Floats, Floats]:
        sums, products = np.zeros(n_variables), np.zeros((n_variables, n_variables))
        with np.errstate(all="ignore"):
            for rows in blocks:
                block = _shifted(variables, rows, origin)
                sums += block @ np.ones(block.shape[1])
                products += block @ block.T
        return sums, products

    least = 4 if n_variables <= _MOST_THREADED_VARIABLES else count
    (sums, products), *others = share_out(add_up, count, _block_rows(variables), least=least)
    for more_sums, more_products in others:
        sums += more_sums
        products += more_products
    shift = sums / count
    products -= count * np.outer(shift, shift)
    return Scatter(count, origin + shift, products)
