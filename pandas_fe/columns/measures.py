"""Statistics of numeric columns that several steps learn. Gaps are ignored and infinities refused."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from pandas_fe.columns.column import Floats
from pandas_fe.columns.dtypes import LARGEST_EXACT_INTEGER
from pandas_fe.columns.labels import Label
from pandas_fe.columns.table import Columns
from pandas_fe.errors import FeatureError, show
from pandas_fe.stats.moments import Moments

_LARGEST_SUMMAND = 1e302


def moments(data: Columns, *, spread: bool = True, only_gaps_change: bool = False) -> Moments:
    """Also refuses integers that floats would merge; with `only_gaps_change`, just in columns that have gaps."""
    found = Moments.join(data.scan(lambda numbers, _: Moments.of(numbers, spread=spread)))
    size = np.fmax(np.abs(found.low), np.abs(found.high))
    if np.isinf(size).any():
        data.require_finite(allow_missing=True)
    if only_gaps_change:
        size = np.where(found.count < data.n_rows, size, 0.0)
    if (size > LARGEST_EXACT_INTEGER).any():
        _refuse_blurred_integers(data, size)
    return found


def _refuse_blurred_integers(data: Columns, size: Floats) -> None:
    for (label, column), largest in zip(data.items(), size, strict=True):
        if column.dtype.kind in "iu" and largest > LARGEST_EXACT_INTEGER:
            series = column.series()
            if 0 < int(series.max()) - int(series.min()) < 1e9 * np.spacing(largest):
                raise FeatureError(
                    f"column {show(label)} holds integers such as {int(series.max())} that differ by less than "
                    "floating point can resolve. Subtract their minimum first, or leave the column out."
                )


def refuse_vast(labels: Iterable[Label], low: Floats, high: Floats) -> None:
    """Raise for numbers whose sums and differences would overflow."""
    vast = np.fmax(-low, high) > _LARGEST_SUMMAND
    if vast.any():
        at = int(vast.argmax())
        raise FeatureError(
            f"column {show(list(labels)[at])} holds {max(low[at], high[at], key=abs):g}, too large to "
            "compute with. Divide the column by a power of ten, or if that value means missing, use "
            "impute(missing_values=)."
        )


def quantiles(data: Columns, shares: Sequence[float]) -> Floats:
    """A (shares x columns) matrix of linearly interpolated quantiles; NaN for a column without values."""

    def of_batch(numbers: Floats, _: slice) -> Floats:
        ordered = np.sort(numbers, axis=1)  # NaN sorts last; a vectorised sort outruns repeated selection
        last = np.maximum(numbers.shape[1] - np.isnan(ordered).sum(axis=1, keepdims=True) - 1, 0)
        position = last * np.asarray(shares)
        below = np.take_along_axis(ordered, np.floor(position).astype(np.intp), axis=1)
        above = np.take_along_axis(ordered, np.ceil(position).astype(np.intp), axis=1)
        with np.errstate(invalid="ignore"):
            return np.where(below == above, below, below + (above - below) * (position % 1)).T

    if not data or not data.n_rows:
        return np.full((len(shares), len(data)), np.nan)
    return np.hstack(data.scan(of_batch))
