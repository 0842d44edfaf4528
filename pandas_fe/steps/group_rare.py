"""Pooling the levels that are too rare to learn from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.dtypes import OBJECT, is_ordered, object_array
from pandas_fe.columns.labels import free_name, label_index
from pandas_fe.columns.levels import UNSEEN, LevelCounts, Levels
from pandas_fe.columns.text import refuse_numbers_as_text, warn_of_spellings
from pandas_fe.errors import FeatureError, show
from pandas_fe.records import record
from pandas_fe.runtime.options import require_count
from pandas_fe.steps.base import ByColumn, Inverse, MergingStep, Offer, each_column


@record("group_rare.column")
@dataclass(frozen=True, eq=False)
class Pooling:
    kept: Levels
    rare: tuple[object, ...]
    counts: tuple[int, ...]  # of the kept levels, then of the rare ones
    pool: str

    @cached_property
    def known(self) -> Levels:
        return Levels((*self.kept.values, *self.rare))

    @cached_property
    def outputs(self) -> list[object]:
        return [*self.kept.values, self.pool]

    @cached_property
    def categorical(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(label_index(self.outputs))

    def apply(self, label: Label, column: Column) -> Column:
        coded = column.coded(label)
        table = self.kept.lookup(coded)
        table[table == UNSEEN] = len(self.kept)
        if isinstance(column.dtype, pd.CategoricalDtype):
            return Column(pd.Categorical.from_codes(table.take(coded.codes), dtype=self.categorical))
        dtype = column.dtype if is_string_dtype(column.dtype) else OBJECT
        return Column.from_codes(table.take(coded.codes), self.outputs, dtype)


@record("group_rare")
@dataclass(frozen=True, kw_only=True)
class GroupRare(MergingStep[dict[Label, Pooling], ByColumn[LevelCounts]]):
    kind = "group_rare"

    min_frequency: float = 0.01
    max_levels: int | None = None
    other: str = "other"

    def check(self) -> None:
        least = self.min_frequency
        if not (least >= 0 if isinstance(least, Integral) else isinstance(least, Real) and 0 <= least < 1):
            raise FeatureError(
                f"min_frequency={show(least)} is neither a number of rows nor a share. Pass, for example, 20 or 0.01."
            )
        if self.max_levels is not None:
            require_count("max_levels", self.max_levels, 1)
        if not isinstance(self.other, str):
            raise FeatureError(f"other={show(self.other)} is not text. Pass a name for the pooled level.")

    def choose(self, offer: Offer) -> list[Label]:
        labels = [label for label in offer.of_kind("category") if not is_ordered(offer.table[label].dtype)]
        for label in labels:
            refuse_numbers_as_text(label, offer.table[label], "list it in group_rare(columns)")
        return labels

    def tally(self, data: Columns, target: Target | None) -> ByColumn[LevelCounts]:
        return ByColumn(dict(zip(data, data.each(LevelCounts.of), strict=True)))

    def conclude(self, tally: ByColumn[LevelCounts]) -> dict[Label, Pooling]:
        return {label: self._pooling(label, found) for label, found in tally.tallies.items()}

    def _pooling(self, label: Label, found: LevelCounts) -> Pooling:
        warn_of_spellings(label, found.counts)  # pooling would hide a misspelt level from later steps
        # An order declares its levels, so those without rows are known too.
        levels = object_array(found.dtype.categories.tolist() if is_ordered(found.dtype) else found.sorted())
        counts = np.array([found.counts.get(level, 0) for level in levels], dtype=np.int64)
        n_rows = 1 if isinstance(self.min_frequency, Integral) else counts.sum() + found.n_missing
        keep = counts / n_rows >= self.min_frequency
        if self.max_levels is not None:
            keep[np.argsort(-counts, kind="stable")[self.max_levels :]] = False
        in_order = (*counts[keep].tolist(), *counts[~keep].tolist())
        return Pooling(
            Levels(tuple(levels[keep])), tuple(levels[~keep]), in_order, str(free_name(self.other, set(levels)))
        )

    def apply(self, state: dict[Label, Pooling], data: Columns) -> Columns:
        pooled = data.each(lambda label, column: state[label].apply(label, column))
        for label, column in data.items():
            state[label].known.warn_of_near_misses(label, column)
        return each_column(data, pooled)

    def inverse(self, state: dict[Label, Pooling]) -> Inverse:
        return "approximate"

    def invert(self, state: dict[Label, Pooling], data: Columns) -> Columns:
        return data

    def levels(self, state: dict[Label, Pooling]) -> Mapping[Label, Levels]:
        return {label: pooling.known for label, pooling in state.items()}

    def summary(self, state: dict[Label, Pooling]) -> pd.DataFrame:
        pools = state.values()
        table = {
            "level": object_array([level for one in pools for level in (*one.kept.values, *one.rare)]),
            "count": np.array([count for one in pools for count in one.counts], dtype=np.int64),
            "becomes": object_array([v for one in pools for v in (*one.kept.values, *[one.pool] * len(one.rare))]),
        }
        return pd.DataFrame(table, index=label_index((c for c, one in state.items() for _ in one.counts), "column"))
