"""What each column of a raw table is to `prepare`."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import compress
from typing import Literal, TypeAlias

import numpy as np

from pandas_fe.columns import Column, Columns, Floats, Label
from pandas_fe.columns.dates import holds_dates, refuse_ambiguous_dates
from pandas_fe.columns.dtypes import is_ordered
from pandas_fe.columns.text import looks_like_id, refuse_numbers_as_text
from pandas_fe.errors import FeatureError, show
from pandas_fe.stats.moments import extremes

Role: TypeAlias = Literal["useless", "number", "levels", "ordered", "date", "duration"]
Roles: TypeAlias = defaultdict[Role, list[Label]]

# id, user_id, userId, and what R and pandas call a saved index.
_KEY_NAME = re.compile(r"(?i:(.*[\W_])?id|rownames|index|unnamed: \d+)|.*[a-z]I[dD]")


def survey(features: Columns) -> Roles:
    """The columns in each role. Whether numbers vary is left to `constants`."""
    roles: Roles = defaultdict(list)
    for label, role in zip(features, features.each(_role), strict=True):
        roles[role].append(label)
    return roles


def constants(numbers: Columns) -> list[Label]:
    """The columns that are the same in every row. One value and gaps are two things; infinities alone are none."""

    def are_constant(values: Floats, _: slice) -> list[bool]:
        low, high = extremes(values)
        flags: list[bool] = (
            ~np.isfinite(values).any(axis=1) | ((low == high) & ~np.isnan(values).any(axis=1))
        ).tolist()
        return flags

    return list(compress(numbers, (flag for flags in numbers.scan(are_constant) for flag in flags)))


def count_levels(label: Label, column: Column) -> int:
    """How many levels occur, with missing as one."""
    return int(np.count_nonzero(column.coded(label).counts()))


def _role(label: Label, column: Column) -> Role:
    named_as_key = isinstance(label, str) and _KEY_NAME.fullmatch(label) is not None
    if column.kind == "bool" or (column.kind == "number" and not (named_as_key and _is_whole(column.numbers(label)))):
        return "number"
    if column.kind == "other":
        column.coded(label)  # names list cells
        raise FeatureError(
            f"column {show(label)} holds {column.dtype}, which no step turns into numbers. Convert it (periods "
            "with .dt.to_timestamp()), or drop it."
        )
    if column.kind in ("datetime", "duration"):
        return "useless" if column.missing().all() else "date" if column.kind == "datetime" else "duration"
    counts = column.coded(label).counts()
    if np.count_nonzero(counts) < 2:
        return "useless"
    if is_ordered(column.dtype):
        return "ordered"
    if holds_dates(column):
        return "date"
    refuse_ambiguous_dates(label, column)
    if not named_as_key:
        refuse_numbers_as_text(label, column, "give it the category dtype")
    n_levels = int(np.count_nonzero(counts[:-1]))
    is_id = looks_like_id(n_levels, len(column)) or (named_as_key and n_levels == len(column) - counts[-1])
    return "useless" if is_id else "levels"


def _is_whole(numbers: Floats) -> bool:
    return np.array_equal(numbers, np.rint(numbers), equal_nan=True)
