"""Amounts: the numeric columns that can be reshaped, which 0/1 columns cannot."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from pandas_fe.columns.column import Floats, Mask
from pandas_fe.columns.labels import Label
from pandas_fe.columns.measures import moments, quantiles
from pandas_fe.columns.table import Columns

_FIRST_ROWS = 256


def amounts(table: Columns, labels: Iterable[Label]) -> list[Label]:
    """These numeric columns, without those that hold 0, 1 and nothing else."""
    data = table.pick(labels)
    flags = np.concatenate([np.zeros(0, bool), *data.scan(lambda numbers, _: _are_flags(numbers))])
    return [label for label, is_flag in zip(data, flags.tolist(), strict=True) if not is_flag]


def _are_flags(numbers: Floats) -> Mask:
    for part in (numbers[:, :_FIRST_ROWS], numbers):  # the first rows settle most amounts at once
        zeros, ones = part == 0, part == 1
        flags: Mask = (zeros | ones | np.isnan(part)).all(axis=1)
        if not flags.any():
            return flags
    flags &= zeros.any(axis=1) & ones.any(axis=1)
    return flags


def refuse_blurred_integers(data: Columns) -> None:
    """Raise for integers so large and so close that floats would merge them. Their first row gives them away."""
    whole = data.pick(label for label, column in data.items() if column.dtype.kind in "iu" and data.n_rows)
    large = whole.pick(
        label for label, column in whole.items() if not abs(column.take(slice(1)).numbers(label)[0]) < 1e15
    )
    if large:
        moments(large)


def finite_quantiles(data: Columns, shares: Sequence[float]) -> Floats:
    """As `measures.quantiles`, with infinities ignored as gaps are. `shares` starts at 0 and ends at 1."""
    found = quantiles(data, shares)
    infinite = np.isinf(found[0]) | np.isinf(found[-1])
    if infinite.any():
        found[:, infinite] = quantiles(without_infinities(data.pick(compress(data, infinite.tolist()))), shares)
    return found


def without_infinities(data: Columns) -> Columns:
    """The columns as floats, with gaps in place of infinities."""
    return data.map_numbers(lambda numbers, _, out: np.copyto(out, np.where(np.isinf(numbers), np.nan, numbers)))
