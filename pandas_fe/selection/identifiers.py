"""Telling columns that name their rows from columns that measure something."""

from __future__ import annotations

import re

import numpy as np

from pandas_fe.columns import Column, Columns, Floats, Label
from pandas_fe.columns.dates import holds_dates
from pandas_fe.columns.labels import as_text
from pandas_fe.columns.text import looks_like_id, parse_plain_numbers, refuse_numbers_as_text

_ID_WORD = re.compile(r"(?i:(?<![a-z])(?:uu|gu)?id(?![a-z]))|(?<=[a-z])I[dD](?![a-z])")
_FIRST_ROWS = 1_000
# Measured whole numbers tie about half as often as they differ by one step. So this many such
# neighbours without any tie are no measurement: the chance is (2/3)**19, under 1 in 2,000.
_FEWEST_NEIGHBOURS = 19
_LEAST_SHARE_OF_NEIGHBOURS = 0.05


def identifiers(data: Columns) -> set[Label]:
    """Text with a level for nearly every row, and whole numbers that count the rows or are named as ids."""
    found = {label for label, column in data.items() if column.kind == "category" and _is_text_id(label, column)}
    numbers = data.pick(label for label, column in data.items() if column.kind == "number")
    whole = (flag for batch in numbers.scan(lambda values, _: _are_whole(values[:, :_FIRST_ROWS])) for flag in batch)
    return found.union(
        label for label, flag in zip(numbers, whole, strict=True) if flag and _is_number_id(label, numbers[label])
    )


def _are_whole(numbers: Floats) -> list[bool]:
    return list(((numbers == np.rint(numbers)) | np.isnan(numbers)).all(axis=1).tolist())


def _has_own_levels(column: Column) -> bool:
    counts = column.coded().counts()[:-1]
    return looks_like_id(int(np.count_nonzero(counts)), int(counts.sum()))


def _is_text_id(label: Label, column: Column) -> bool:
    if not _has_own_levels(column) or holds_dates(column):
        return False
    if not _ID_WORD.search(as_text(label)):
        numbers = parse_plain_numbers(column)
        if numbers is None or not _is_number_id(label, numbers):
            refuse_numbers_as_text(label, column, "give it the category dtype")  # prices, say, must not vanish
    return True


def _is_number_id(label: Label, column: Column) -> bool:
    name, numbers = as_text(label), column.numbers(label)
    named = _ID_WORD.search(name) is not None
    first = np.sort(numbers[:_FIRST_ROWS])
    if not named and (first[1:] == first[:-1]).any():
        return False
    ordered = np.sort(numbers[np.isfinite(numbers)])
    if (ordered != np.rint(ordered)).any():
        return False
    if named:
        return _has_own_levels(column)
    steps, counts = np.unique(np.diff(ordered), return_counts=True)
    if 0 in steps:
        return False
    # Steps of 10 may be a grid of doses or times, so they count only under a name such as "PID".
    neighbours = counts.max(initial=0) if name.lower().endswith("id") else counts[steps == 1].sum()
    return bool(neighbours >= max(_FEWEST_NEIGHBOURS, _LEAST_SHARE_OF_NEIGHBOURS * len(ordered)))
