"""Ordered levels to numbers, in an order that the user gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.dtypes import is_ordered
from pandas_fe.columns.labels import as_labels
from pandas_fe.columns.levels import LevelCounts, Levels
from pandas_fe.columns.numbering import Numbering, numbering_table
from pandas_fe.errors import FeatureError, show
from pandas_fe.records import record
from pandas_fe.steps.base import ByColumn, Inverse, MergingStep, Offer, each_column

Order: TypeAlias = Sequence[Any] | Mapping[Any, float]


@record("map_ordinal")
@dataclass(frozen=True, kw_only=True)
class MapOrdinal(MergingStep[dict[Label, Numbering], ByColumn[LevelCounts]]):
    kind = "map_ordinal"
    learns = False

    mapping: Mapping[Any, Order] | None = None

    def check(self) -> None:
        if self.mapping is None:
            return
        if not isinstance(self.mapping, Mapping):
            raise FeatureError(
                f"{show(self.mapping)} gives no order, and none is guessed. Pass a dict such as "
                "{'size': ['M', 'L', 'XL']}, or nothing to map every ordered categorical."
            )
        # A copy, so that later edits of the user's dict cannot change the recipe.
        object.__setattr__(self, "mapping", {label: _checked(label, o) for label, o in self.mapping.items()})

    def choose(self, offer: Offer) -> list[Label]:
        if self.mapping is not None:
            return list(self.mapping)
        return [label for label, column in offer.features.items() if is_ordered(column.dtype)]

    def tally(self, data: Columns, target: Target | None) -> ByColumn[LevelCounts]:
        return ByColumn(dict(zip(data, data.each(LevelCounts.of), strict=True)))

    def conclude(self, tally: ByColumn[LevelCounts]) -> dict[Label, Numbering]:
        state = {}
        for label, found in tally.tallies.items():
            order = found.dtype.categories.tolist() if self.mapping is None else self.mapping[label]
            numbers = list(order.values()) if isinstance(order, Mapping) else range(len(order))
            state[label] = Numbering(Levels(tuple(order)), np.array(numbers, dtype=float), found.n_missing > 0)
        return state

    def apply(self, state: dict[Label, Numbering], data: Columns) -> Columns:
        def encode(label: Label, column: Column) -> Column:
            if unseen := state[label].levels.describe_unseen(label, column, "in its order"):
                raise FeatureError(f"{unseen} Add the value to the mapping, or correct it.")
            return state[label].encode(label, column)

        return each_column(data, data.each(encode))

    def inverse(self, state: dict[Label, Numbering]) -> Inverse:
        distinct = all(len(set(order.numbers)) == len(order.numbers) for order in state.values())
        return "exact" if distinct else "approximate"

    def invert(self, state: dict[Label, Numbering], data: Columns) -> Columns:
        return each_column(data, data.each(lambda label, column: state[label].decode(label, column)))

    def levels(self, state: dict[Label, Numbering]) -> Mapping[Label, Levels]:
        return {label: order.levels for label, order in state.items()}

    def summary(self, state: dict[Label, Numbering]) -> pd.DataFrame:
        return numbering_table(state)


def _checked(label: Label, order: object) -> Order:
    if isinstance(order, str | set | frozenset) or not hasattr(order, "__iter__"):
        raise FeatureError(
            f"the order for column {show(label)} is {show(order)}. Pass a list of its levels from lowest to "
            "highest, or a dict from level to number."
        )
    levels = as_labels(list(order))
    if len(set(levels)) < len(levels) or any(pd.isna([level]).all() for level in levels):
        raise FeatureError(
            f"the order for column {show(label)} repeats a level or lists a missing value. List each level "
            "once; gaps stay missing unless impute gives them a level first."
        )
    if not isinstance(order, Mapping):
        return levels
    for level, number in order.items():
        if not isinstance(number, Real) or not isfinite(number):
            raise FeatureError(f"column {show(label)} maps {show(level)} to {show(number)}. Map it to a number.")
    return dict(order)
