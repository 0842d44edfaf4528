"""The target: whether it holds classes or numbers, and its values in the form that methods need."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns.column import Column, Floats, Mask
from pandas_fe.columns.labels import Label, require_labels, suggestion
from pandas_fe.columns.levels import LevelCounts, Levels
from pandas_fe.columns.table import Columns
from pandas_fe.columns.text import refuse_numbers_as_text, sample_rows, warn_of_spellings
from pandas_fe.errors import FeatureError, show, show_some
from pandas_fe.records import record

Task: TypeAlias = Literal["classification", "regression"]

_MOST_INTEGER_CLASSES = 20


@record("declared_target")
@dataclass(frozen=True)
class Declared:
    """Which column is the target. Without a task, its values decide."""

    label: Label
    task: Task | None = None
    positive: Any = None


@dataclass(frozen=True)
class Target:
    """A target's values. `label` is the column that holds it, and so must not count as a feature."""

    label: Label
    column: Column
    task: Task
    positive: Any = None

    @staticmethod
    def of(column: Column, declared: Declared) -> Target:
        task = declared.task or infer_task(declared.label, column)
        if declared.task is None and column.kind == "category":  # declaring a target looks at all its rows
            warn_of_spellings(declared.label, sample_rows(column).coded().seen())
        return Target(declared.label, column, task, declared.positive)

    @property
    def is_classes(self) -> bool:
        return self.task == "classification"

    @cached_property
    def present(self) -> Mask:
        return ~self.column.missing()

    @cached_property
    def classes(self) -> Levels:
        """The classes in sorted order, except that a declared positive class comes last."""
        return order_classes(LevelCounts.of(self.label, self.column), self.positive)

    @cached_property
    def values(self) -> Floats:
        """Numbers, or positions in `classes`; NaN where the target is missing."""
        if self.is_classes:
            return np.where(self.present, self.classes.encode(self.label, self.column), np.nan)
        Columns({self.label: self.column}, len(self.column)).require_finite(allow_missing=True)
        return self.column.numbers(self.label)

    def take(self, rows: NDArray[Any]) -> Target:
        return replace(self, column=self.column.take(rows))


def order_classes(counts: LevelCounts, positive: Any) -> Levels:
    classes = counts.sorted()
    return Levels(tuple(classes if positive is None else sorted(classes, key=lambda c: bool(c == positive))))


def infer_task(label: Label, column: Column) -> Task:
    """Text, bool, categorical and a few repeated integers are classes; other numbers are amounts."""
    if column.kind in ("category", "bool"):
        refuse_numbers_as_text(label, column, "declare it with task='classification'")
        return "classification"
    numbers = column.numbers(label)
    numbers = numbers[~np.isnan(numbers)]
    for part in (numbers[:1_000], numbers):  # the first rows settle most amounts at once
        distinct = pd.unique(part)
        if len(distinct) > _MOST_INTEGER_CLASSES or (distinct != np.rint(distinct)).any():
            return "regression"
    return "classification" if len(numbers) >= 2 * len(distinct) or len(distinct) == 2 else "regression"


def require_positive(target: Target) -> None:
    classes = target.classes.values if target.is_classes else ()
    if target.positive not in classes:
        found = f"Its classes are {show_some(classes)}." if classes else "It holds amounts, not classes."
        raise FeatureError(
            f"positive={show(target.positive)} is not a class of column {show(target.label)}."
            f"{suggestion(target.positive, classes)} {found}"
        )
    if len(classes) > 2:
        raise FeatureError(
            f"positive= needs two classes, but column {show(target.label)} has {show_some(classes)}. Leave it out."
        )


def is_values(target: object) -> bool:
    """Whether a `target` argument gives values, not a label."""
    return isinstance(target, list) or (hasattr(target, "__array__") and not isinstance(target, np.generic))


def resolve_target(target: object, data: Columns, index: pd.Index, declared: Declared | None) -> Target:
    """The target that a supervised method was given: a label, values, or None for the declared one."""
    if is_values(target):
        column = _aligned(target, index)
        label = find_holder(data, column, getattr(target, "name", None), declared)
        same = declared is not None and label == declared.label and same_values(data[label], column)
        return Target.of(column, declared if declared is not None and same else Declared(label))
    if target is None and declared is None:
        raise FeatureError("no target is declared. Pass target=, or call .fe.target(column) first.")
    if declared is None or (target is not None and target != declared.label):
        declared = Declared(target)
    require_labels([declared.label], data)
    return Target.of(data[declared.label], declared)


def _aligned(values: object, index: pd.Index) -> Column:
    """A Series is matched to the rows by index, and anything else by position."""
    if isinstance(values, pd.Series) and not values.index.equals(index):
        if not (values.index.is_unique and index.isin(values.index).all()):
            raise FeatureError(
                "the target's index does not match the frame's. Align the two, or pass target.to_numpy() "
                "to match them by position."
            )
        values = values.reindex(index)
    column = Column.of(values)
    if len(column) != len(index):
        raise FeatureError(f"the target has {len(column):,} values for {len(index):,} rows. Pass one for each row.")
    return column


def find_holder(data: Columns, values: Column, name: Label, declared: Declared | None) -> Label:
    """The column of `data` that holds the target given as `values`, or None."""
    if name is not None and name in data and _is_recoding(data[name], values):
        return name
    if declared is not None and declared.label in data:
        return declared.label
    if name is None and data.n_rows > 1:
        return next((label for label, column in data.items() if same_values(column, values)), None)
    return None


def same_values(one: Column, other: Column) -> bool:
    numeric = [column.kind in ("number", "bool") for column in (one, other)]
    if all(numeric):
        first, second = one.numbers(None), other.numbers(None)
        if len(first) and (first[0] < second[0] or first[0] > second[0]):  # settles nearly every column of a wide table
            return False
        return np.array_equal(first, second, equal_nan=True)
    if any(numeric) or "other" in (one.kind, other.kind):
        return False
    codes, levels = one.coded()
    return np.array_equal(codes, Levels(tuple(levels)).encode(None, other))


def _is_recoding(column: Column, values: Column) -> bool:
    """Whether `values` is the column relabelled, thresholded or monotonically transformed.

    A shared name is not enough: tomorrow's price is a fair target beside today's.
    """
    if column.kind == "other":
        return False
    both = ~(column.missing() | values.missing())
    if column.kind == "number" and values.kind in ("number", "bool"):
        steps = np.diff(values.numbers(None)[both][np.argsort(column.numbers(None)[both])])
        if (steps >= 0).all() or (steps <= 0).all():
            return True
        if len(column.coded().levels) > _MOST_INTEGER_CLASSES:
            return False
    pairs = pd.DataFrame({"from": column.coded().codes[both], "to": values.coded().codes[both]})
    return bool(pairs.drop_duplicates()["from"].is_unique)
