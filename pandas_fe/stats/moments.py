"""Counts, means, deviations and ranges that ignore NaN and merge across blocks of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import reduce

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Squares of numbers outside this range overflow or vanish.
_SAFE = (1e-100, 1e100)
# Temporaries of this many numbers stay in cache, and the allocator reuses them.
_BLOCK = 1 << 19


def extremes(numbers: Floats) -> tuple[Floats, Floats]:
    """The least and greatest value of each row, or NaN for a row without any."""
    return np.fmin.reduce(numbers, axis=1, initial=np.nan), np.fmax.reduce(numbers, axis=1, initial=np.nan)


@dataclass(frozen=True)
class Moments:
    """One entry for each variable. Without values, the mean and deviation are 0 and the range is NaN."""

    count: NDArray[np.int64]
    mean: Floats
    deviation: Floats
    low: Floats
    high: Floats

    @staticmethod
    def of(numbers: Floats, *, spread: bool = True) -> Moments:
        """Of each row of a matrix. Without `spread` the deviation means nothing, which saves two passes."""
        if numbers.shape[1] > _BLOCK:
            starts = range(0, numbers.shape[1], _BLOCK)
            return reduce(Moments.merge, (Moments.of(numbers[:, at : at + _BLOCK], spread=spread) for at in starts))
        low, high = extremes(numbers)
        size = np.fmax(np.abs(low), np.abs(high))
        extreme = np.isfinite(size) & (size > 0) & ((size < _SAFE[0]) | (size > _SAFE[1]))
        unit = np.where(extreme, size, 1.0)
        gaps = np.flatnonzero(np.isnan(numbers))
        count = numbers.shape[1] - np.bincount(gaps // max(numbers.shape[1], 1), minlength=len(numbers))
        divisor = np.maximum(count, 1)
        with np.errstate(invalid="ignore"):  # callers recognise infinities by the range
            values = numbers / unit[:, np.newaxis] if extreme.any() else numbers
            if len(gaps):
                values = values.copy()
                values.put(gaps, 0.0)
            # The clip makes a constant's mean exact, and so its deviation 0.
            mean = np.fmin(np.fmax(values.sum(axis=1) / divisor, low / unit), high / unit)
            deviation = np.zeros(len(numbers))
            if spread:
                centred = values - mean[:, np.newaxis]
                centred.put(gaps, 0.0)
                deviation = np.sqrt(np.einsum("ij,ij->i", centred, centred) / divisor)
            return Moments(count, mean * unit, deviation * unit, low, high)

    @staticmethod
    def join(parts: Sequence[Moments]) -> Moments:
        """The moments of several groups of variables, side by side."""
        if len(parts) == 1:
            return parts[0]
        parts = parts or [Moments.of(np.empty((0, 0)))]
        return Moments(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Moments)))

    def merge(self, other: Moments) -> Moments:
        """The moments of both blocks of rows together."""
        count = self.count + other.count
        mine, theirs = self.count / np.maximum(count, 1), other.count / np.maximum(count, 1)
        with np.errstate(invalid="ignore"):
            shift = other.mean - self.mean
            within = np.hypot(np.sqrt(mine) * self.deviation, np.sqrt(theirs) * other.deviation)
            deviation = np.hypot(within, np.sqrt(mine * theirs) * shift)
            low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
            return Moments(count, self.mean + theirs * shift, deviation, low, high)
