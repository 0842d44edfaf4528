"""The Yeo-Johnson transformation (Biometrika, 2000), for many variables at once.

The textbook formula rounds a column such as 2000..2020 to one value, or overflows on it. Here a variable
that never crosses zero is measured from its `pivot`, the value nearest zero, which changes the result only
by a shift and a factor. Arguments other than the numbers have one row for each variable and one column.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LARGEST = 1e60  # squares of squares of larger numbers overflow

# The slopes at the two ends of a variable differ by at most e to this power more than a square's or a
# logarithm's would. A stronger bend would round distinct values together.
_STRONGEST_BEND = 14.0
_TOLERANCE = 1e-4  # on Newton's last step, which leaves an error of about its square
_MOST_STEPS = 60


def fit_lambdas(numbers: Floats, pivot: Floats) -> Floats:
    """The most likely lambda of each row, by Newton's method within a bracket. NaN is ignored."""
    present = ~np.isnan(numbers)
    count = np.maximum(np.count_nonzero(present, axis=1, keepdims=True), 1)
    shifted = np.where(present, (numbers - pivot) / (1 + pivot), 0.0)
    logs = np.log1p(np.abs(shifted))
    span = logs.max(axis=1, keepdims=True, initial=0.0)
    constant = span < 1e-290
    span[constant] = 1.0
    # In units of the span, every variable's lambda has the same tolerance.
    logs = np.copysign(logs / span, shifted)
    lag = np.where(shifted < 0, 2 * span, 0.0) if (shifted < 0).any() else np.zeros_like(span)
    low, high = np.full_like(span, -_STRONGEST_BEND), 2 * span + _STRONGEST_BEND
    mean_log, scaled, done = logs.sum(axis=1, keepdims=True) / count, span / 2, constant.copy()
    for _ in range(_MOST_STEPS):
        if done.all():
            break
        with np.errstate(invalid="ignore", divide="ignore"):
            slope, curvature = _of_log_deviation(logs, scaled - lag, count)
            step = (mean_log - slope) / curvature
        low, high = np.where(mean_log > slope, scaled, low), np.where(mean_log > slope, high, scaled)
        inside = (low <= scaled + step) & (scaled + step <= high)
        step = np.where(done, 0.0, np.where(inside, step, (low + high) / 2 - scaled))
        scaled = scaled + step
        done |= np.abs(step) < _TOLERANCE
    return np.where(constant, 1.0, scaled / span)


def _of_log_deviation(logs: Floats, rate: Floats, count: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """The first two derivatives, by the rate, of the log of the transformed rows' deviation. Gaps are zeros."""
    rate = np.where(np.abs(rate) < 1e-5, 1e-5, rate)
    value = np.expm1(rate * logs)
    second = (value + 1) * logs
    value /= rate
    first = second - value
    first /= rate
    second *= logs
    second -= first
    second -= first
    second /= rate

    def covariance(one: Floats, other: Floats) -> Floats:
        sums = one.sum(axis=1, keepdims=True) * other.sum(axis=1, keepdims=True)
        products: Floats = np.einsum("ij,ij->i", one, other)[:, np.newaxis] - sums / count
        return products

    variance = covariance(value, value)
    slope = covariance(value, first) / variance
    return slope, (covariance(first, first) + covariance(value, second)) / variance - 2 * slope**2


def transform(numbers: Floats, lambdas: Floats, pivot: Floats) -> Floats:
    """The transformed numbers; not finite where they overflow."""
    with np.errstate(all="ignore"):
        out = np.maximum(numbers, 0.0)
        out -= pivot
        out /= 1 + pivot
        _bend(np.log1p(out, out=out), lambdas)
        negative = numbers < 0
        if negative.any():
            below = _bend(-np.log1p(-np.minimum(numbers, 0.0)), lambdas - 2) * (1 + pivot) ** -lambdas
            out += np.where(negative, below, 0.0)
    return out


def invert(values: Floats, lambdas: Floats, pivot: Floats) -> Floats:
    """The numbers behind `values`; not finite where no number gives the value."""
    with np.errstate(all="ignore"):
        numbers = pivot + (1 + pivot) * np.expm1(_unbend(values, lambdas))
        past_zero = values - _bend(-np.log1p(pivot), lambdas)
        negative = past_zero < 0
        if negative.any():
            below = -np.expm1(-_unbend(past_zero * (1 + pivot) ** lambdas, lambdas - 2))
            numbers = np.where(negative, below, numbers)
    return numbers


def _bend(logs: Floats, rate: Floats) -> Floats:
    """In place."""
    rate = _not_zero(rate)
    logs *= rate
    np.expm1(logs, out=logs)
    logs /= rate
    return logs


def _unbend(values: Floats, rate: Floats) -> Floats:
    rate = _not_zero(rate)
    return np.log1p(values * rate) / rate


def _not_zero(rate: Floats) -> Floats:
    return np.where(rate == 0, 1e-30, rate)
