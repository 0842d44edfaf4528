"""Any column as numbers, or as levels whose numbering owes nothing to their spelling or order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Column, Floats, Label, Mask, Target
from pandas_fe.columns.dates import holds_dates, read_instants
from pandas_fe.columns.dtypes import FLOAT, is_ordered
from pandas_fe.columns.levels import sort_levels
from pandas_fe.columns.text import refuse_numbers_as_text
from pandas_fe.errors import FeatureError, show

_SECOND = np.timedelta64(1, "s")


@dataclass(slots=True)
class Feature:
    """A feature or the target, ready for scoring."""

    label: Label
    column: Column
    values: NDArray[Any]  # float64 with NaN for missing; or codes, commonest level first, with -1
    levels: list[Any] | None = None
    sign: int = 1  # -1 where, of two levels, the first is the one that counts as 1
    rows: NDArray[np.intp] | None = None  # of `column`, if not all

    @property
    def n_levels(self) -> int:
        """0 for numbers."""
        return 0 if self.levels is None else len(self.levels)

    def present(self) -> Mask:
        return ~np.isnan(self.values) if self.levels is None else self.values >= 0

    def floats(self) -> Floats:
        """The numbers or codes, with NaN for missing."""
        return self.values if self.levels is None else np.where(self.values < 0, np.nan, self.values)

    def take(self, rows: NDArray[np.intp]) -> Feature:
        """Some rows, with the levels numbered as before."""
        taken = rows if self.rows is None else self.rows[rows]
        return Feature(self.label, self.column, self.values.take(rows), self.levels, self.sign, taken)

    def series(self) -> pd.Series:
        """The values as the user gave them."""
        return (self.column if self.rows is None else self.column.take(self.rows)).series(name=self.label)

    def outcome(self) -> NDArray[Any]:
        """A target's numbers or codes for a user's model. Of two classes, the one that counts as 1 is 1."""
        return self.values.copy() if self.sign > 0 else 1 - self.values


def read_feature(label: Label, column: Column) -> Feature:
    """Dates (ISO text too) and durations become seconds, and an ordered categorical its levels' positions."""
    if column.dtype is FLOAT:
        return Feature(label, column, column.values)
    if is_ordered(column.dtype):
        codes = column.series().array.codes
        return Feature(label, column, np.where(codes < 0, np.nan, codes))
    if column.kind == "category" and holds_dates(column):
        column = Column(read_instants(label, column).stamps)
    if column.kind == "category":
        refuse_numbers_as_text(label, column, "convert it with .astype('category')")
        return read_levels(label, column)
    return Feature(label, column, _numbers(label, column))


def _numbers(label: Label, column: Column) -> Floats:
    if column.kind in ("number", "bool"):
        return column.numbers(label)
    series = column.series()
    if isinstance(column.dtype, pd.PeriodDtype):
        series = series.dt.start_time
    elif column.kind == "other":
        column.coded(label)
        raise FeatureError(f"column {show(label)} holds {column.dtype}, which has no order. Convert or drop it.")
    if column.kind == "duration":
        return np.asarray(pd.TimedeltaIndex(series).to_numpy() / _SECOND)
    moments = pd.DatetimeIndex(pd.to_datetime(series, utc=True, cache=False)).tz_localize(None).to_numpy()
    return np.asarray((moments - np.datetime64(0, "s")) / _SECOND)


def read_levels(label: Label, column: Column) -> Feature:
    """The levels that occur, commonest first; equally common ones in order of appearance, or sorted if two."""
    coded = column.coded(label)
    appearing = pd.unique(coded.codes)
    appearing = appearing[appearing >= 0]
    if len(appearing) == 2 and coded.levels[appearing[0]] != sort_levels(coded.levels[at] for at in appearing)[0]:
        appearing = appearing[::-1]
    order = appearing[np.argsort(-coded.counts()[appearing], kind="stable")]
    renumber = np.full(len(coded.levels) + 1, -1, dtype=coded.codes.dtype)
    renumber[order] = np.arange(len(order))
    return Feature(label, column, renumber.take(coded.codes), [coded.levels[code] for code in order.tolist()])


def commonest_first(counts: Mapping[Any, int]) -> list[Any]:
    """Counted levels, in the order that `read_levels` gives them."""
    return sorted(sort_levels(counts) if len(counts) == 2 else counts, key=counts.__getitem__, reverse=True)


def as_tick_box(feature: Feature) -> Feature:
    """One value beside gaps as one level, so that models see where it is present."""
    return feature if feature.levels is not None else read_levels(feature.label, feature.column)


def read_target(target: Target) -> Feature:
    if not target.is_classes:
        return Feature(target.label, target.column, target.values)
    feature = read_levels(target.label, target.column)
    feature.sign = class_sign(feature.levels or [], target.column.dtype, target.positive)
    return feature


def class_sign(levels: list[Any], dtype: Any, positive: Any) -> int:
    """-1 if the first of two classes counts as 1: because it is the positive one, or the greater."""
    if len(levels) != 2:
        return 1
    first, second = levels
    if positive is not None:
        return -1 if first == positive else 1
    if is_ordered(dtype):
        return -1 if dtype.categories.get_loc(first) > dtype.categories.get_loc(second) else 1
    numeric = isinstance(first, int | float) and isinstance(second, int | float)
    return -1 if numeric and first > second else 1
