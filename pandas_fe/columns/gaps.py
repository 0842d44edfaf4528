"""Making and filling gaps in columns."""

from __future__ import annotations

from collections.abc import Container, Sequence
from numbers import Real
from typing import Any

import numpy as np

from pandas_fe.columns.column import MISSING, Column, Floats, Mask
from pandas_fe.columns.dtypes import FLOAT
from pandas_fe.columns.labels import Label
from pandas_fe.columns.table import Columns
from pandas_fe.columns.text import parse_plain_numbers


def mark_missing(data: Columns, markers: Sequence[Any], numeric: Container[Label] | None = None) -> Columns:
    """`data` with gaps where it holds one of `markers`.

    Text that is then all plain numbers becomes numbers: in the `numeric` columns, or else wherever a marker
    was what had made it text.
    """
    numbers = [float(marker) for marker in markers if isinstance(marker, Real)]
    texts = {marker.strip() if isinstance(marker, str) else marker for marker in markers}

    def mark(label: Label, column: Column) -> Column:
        if column.kind == "number":
            marked = np.isin(column.numbers(label), numbers)
            return blank_out(label, column, marked) if marked.any() else column
        if column.kind != "category":
            return column
        codes, levels = column.coded(label)
        is_marker = [(level.strip() if isinstance(level, str) else level) in texts for level in levels]
        if any(is_marker):
            column = blank_out(label, column, np.array([*is_marker, False])[codes])
        parsed = parse_plain_numbers(column) if (any(is_marker) if numeric is None else label in numeric) else None
        return column if parsed is None else parsed

    return Columns(zip(data, data.each(mark), strict=True), data.n_rows)


def blank_out(label: Label, column: Column, rows: Mask) -> Column:
    """`column` with gaps in these rows."""
    if column.kind == "number":
        return Column(np.where(rows, np.nan, column.numbers(label)))
    codes, levels = column.coded(label)
    return Column.from_codes(np.where(rows, MISSING, codes).astype(codes.dtype), levels, column.dtype)


def fill_numbers(data: Columns, fills: Sequence[float], had_gaps: Container[Label]) -> Columns:
    """The columns that need filling, as floats. One that has no gap, and had none, keeps its dtype."""

    short = data.n_rows < 5_000  # filling many columns at once then costs less than looking at each

    def needs_filling(label: Label, column: Column) -> bool:
        if label in had_gaps or column.dtype.kind not in "iuf" or (short and column.dtype is FLOAT):
            return True
        plain_integers = isinstance(column.dtype, np.dtype) and column.dtype.kind != "f"
        return not plain_integers and bool(column.missing().any())

    needed = data.each(needs_filling)
    values = np.array(fills, dtype=np.float64)[np.array(needed, dtype=bool)]

    def fill(numbers: Floats, which: slice, out: Floats) -> None:
        np.copyto(out, numbers)
        gaps = np.flatnonzero(np.isnan(out))
        out.put(gaps, values[which] if len(out) == 1 else values[which][gaps // max(out.shape[1], 1)])

    return data.pick(label for label, need in zip(data, needed, strict=True) if need).map_numbers(fill)


def fill_levels(label: Label, column: Column, fill: Any) -> Column:
    """`column` with the level `fill` in its gaps."""
    codes, levels = column.coded(label)
    gaps = codes < 0
    if not gaps.any():
        return column
    if fill not in levels:
        levels = [*levels, fill]
    # A gap's code is -1, so this arithmetic moves it to the fill's; it is faster than a masked write.
    return Column.from_codes(codes + gaps * codes.dtype.type(levels.index(fill) + 1), levels, column.dtype)
