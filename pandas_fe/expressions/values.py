"""What an expression computes with, and the way from columns to those values and back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Floats, Label, Mask
from pandas_fe.columns.dates import Instants, holds_dates, read_instants, require_like_training, write_instants
from pandas_fe.columns.dtypes import LARGEST_EXACT_INTEGER, OBJECT
from pandas_fe.errors import FeatureError, show
from pandas_fe.records import record

_DEFAULT_TEXT = pd.Series([""]).dtype


# Each array has one entry for each row, or a single one for a constant.
class Number(NamedTuple):
    values: Floats
    is_condition: bool = False  # 0, 1 or NaN


class Text(NamedTuple):
    column: Column
    label: Label = None  # None unless it is a column as it came
    order: tuple[Any, ...] = ()


Value: TypeAlias = Number | Text | Instants


def constant(value: float | str | None) -> Value:
    if isinstance(value, str):
        return Text(Column.from_codes(np.zeros(1, np.int8), [value]))
    return Number(np.array([value], dtype=np.float64), isinstance(value, bool))


def gaps_of(value: Value) -> Mask:
    if isinstance(value, Text):
        return value.column.missing()
    gaps: Mask = np.isnan(value.values) if isinstance(value, Number) else np.isnat(value.stamps)
    return gaps


def as_column(value: Value) -> Column:
    """A column whose dtype does not depend on the rows. It may share a number's array."""
    if isinstance(value, Text):
        codes, levels = value.column.coded(value.label)
        return Column.from_codes(codes, levels, _DEFAULT_TEXT if value.label is None else value.column.dtype)
    if isinstance(value, Instants):
        return write_instants(Instants(value.stamps.copy(), value.zone), OBJECT)
    return Column(pd.arrays.BooleanArray(value.values == 1, gaps_of(value)) if value.is_condition else value.values)


@record("derive.reading")
@dataclass(frozen=True)
class Reading:
    """How training read a column. Replay reads it alike, even from a record that holds only a gap."""

    kind: Literal["number", "bool", "duration", "text", "date"]
    zone: str | None = None
    order: tuple[Any, ...] = ()

    @staticmethod
    def of(label: Label, column: Column) -> Reading:
        if column.kind in ("number", "bool", "duration"):
            return Reading(column.kind)
        if holds_dates(column):
            return Reading("date", read_instants(label, column).zone)
        if column.kind == "other":
            raise FeatureError(
                f"column {show(label)} holds neither numbers, text nor dates. Convert it, or pass a callable."
            )
        dtype = column.dtype
        if not isinstance(dtype, pd.CategoricalDtype):
            return Reading("number" if dtype == OBJECT and column.missing().all() else "text")
        if dtype.categories.dtype.kind in "iufb":
            return Reading("number")
        return Reading("text", order=tuple(dtype.categories) if dtype.ordered else ())

    def read(self, label: Label, column: Column) -> Value:
        if self.kind == "date":
            found = read_instants(label, column)
            if not np.isnat(found.stamps).all():
                require_like_training(label, found.zone, self.zone)
            return Instants(found.stamps, self.zone)
        if self.kind in ("number", "bool"):
            return Number(_exact_numbers(label, column), self.kind == "bool")
        if column.kind != ("category" if self.kind == "text" else "duration") and not column.missing().all():
            raise FeatureError(
                f"column {show(label)} holds {show(next(iter(column.coded(label).seen())))}, but held "
                f"{'text' if self.kind == 'text' else 'durations'} in training. Convert it with astype."
            )
        return Text(column, label, self.order) if self.kind == "text" else Number(_days(column))


def _days(column: Column) -> Floats:
    if column.missing().all():
        return np.full(len(column), np.nan)
    spans: Any = column.series() if column.dtype.kind == "m" else pd.to_timedelta(column.series())
    days: Floats = (spans / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)
    return days


def _exact_numbers(label: Label, column: Column) -> Floats:
    try:
        numbers = column.numbers(label)
    except OverflowError:  # a Python integer beyond any float
        numbers = np.full(len(column), np.inf)
    if column.dtype.kind in "iuO":
        for value in column.take(np.flatnonzero(np.abs(numbers) >= LARGEST_EXACT_INTEGER)).coded(label).seen():
            if isinstance(value, int):
                raise FeatureError(
                    f"column {show(label)} holds {show(value)}, and arithmetic would round integers from 2**53 "
                    "up. Convert it with astype(float) if that is fine, or pass a callable."
                )
    return numbers
