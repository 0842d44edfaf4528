"""Filling gaps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.gaps import blank_out, fill_levels, fill_numbers, mark_missing
from pandas_fe.columns.labels import as_labels, as_text, free_name, label_index, require_labels
from pandas_fe.columns.leftovers import warn_of_empty_rows
from pandas_fe.columns.levels import LevelCounts
from pandas_fe.columns.measures import moments, quantiles
from pandas_fe.columns.text import refuse_numbers_as_text, warn_of_gap_markers
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.records import record
from pandas_fe.stats.moments import Moments
from pandas_fe.steps.base import ByColumn, MergingStep, New, Offer

Strategy: TypeAlias = Literal["auto", "mean", "median", "most_frequent", "constant"]


@record("impute.state")
@dataclass(frozen=True, eq=False)
class Fills:
    fills: dict[Label, Any]
    numeric: frozenset[Label]
    n_missing: dict[Label, int]  # in training, for the columns that had gaps
    whole: frozenset[Label] = frozenset()  # integer columns, whose fills are rounded on the way back

    @cached_property
    def indicators(self) -> dict[Label, New]:
        return {label: New(f"{as_text(label)}_missing", (label,), role="indicator") for label in self.n_missing}


@dataclass(frozen=True)
class ImputeTally:
    columns: tuple[Label, ...]
    n_rows: int
    averaged: tuple[Label, ...]
    moments: Moments
    counted: ByColumn[LevelCounts]
    numeric: frozenset[Label]
    whole: frozenset[Label]
    medians: dict[Label, float] = field(default_factory=dict)  # these do not merge

    def merge(self, other: ImputeTally) -> ImputeTally:
        merged = self.moments.merge(other.moments), self.counted.merge(other.counted)
        return ImputeTally(self.columns, self.n_rows + other.n_rows, self.averaged, *merged, self.numeric, self.whole)


@record("impute")
@dataclass(frozen=True, kw_only=True)
class Impute(MergingStep[Fills, ImputeTally]):
    kind = "impute"

    strategy: Strategy | Mapping[Any, Strategy] = "auto"
    fill_value: Any = None
    indicator: bool = False
    missing_values: Any = None

    def check(self) -> None:
        for strategy in self._strategies:
            require_choice("strategy", strategy, get_args(Strategy))
        if self.fill_value is not None and self.strategy in ("mean", "median", "most_frequent"):
            raise FeatureError("fill_value would be ignored by this strategy. Use strategy='constant'.")

    @property
    def _strategies(self) -> list[Strategy]:
        return list(self.strategy.values()) if isinstance(self.strategy, Mapping) else [self.strategy]

    @property
    def merges(self) -> bool:
        return "median" not in self._strategies

    def _strategy(self, label: Label) -> Strategy:
        strategy = self.strategy.get(label, "auto") if isinstance(self.strategy, Mapping) else self.strategy
        return "constant" if strategy == "auto" and self._constant(label) is not None else strategy

    def _constant(self, label: Label) -> Any:
        return self.fill_value.get(label) if isinstance(self.fill_value, Mapping) else self.fill_value

    def _marked(self, data: Columns, numeric: frozenset[Label] | None = None) -> Columns:
        return data if self.missing_values is None else mark_missing(data, as_labels(self.missing_values), numeric)

    def choose(self, offer: Offer) -> list[Label]:
        named = [label for by in (self.strategy, self.fill_value) if isinstance(by, Mapping) for label in by]
        require_labels(named, offer.table)
        candidates = self._marked(offer.features.pick(offer.of_kind("number", "bool", "category")))
        for label, column in candidates.items():
            if label not in named:
                refuse_numbers_as_text(label, column, "give it the category dtype, or list the columns")
        warn_of_empty_rows(offer.table)
        if self.strategy in ("mean", "median") or isinstance(self.fill_value, Real):
            suited = [label for label, column in candidates.items() if column.kind == "number"]
        elif isinstance(self.fill_value, str):
            suited = [label for label, column in candidates.items() if column.kind == "category"]
        else:
            suited = list(candidates)
        chosen = set(suited).difference(offer.indicators).union(named)
        return [label for label in offer.table if label in chosen]

    def tally(self, data: Columns, target: Target | None) -> ImputeTally:
        whole = frozenset(label for label, column in data.items() if column.dtype.kind in "iu")
        data = self._marked(data)
        strategies = {label: self._strategy(label) for label in data}
        numeric = [label for label in data if data[label].kind == "number" or strategies[label] in ("mean", "median")]
        averaged = data.pick(label for label in numeric if strategies[label] != "most_frequent")
        counted = data.without(averaged)
        middle = data.pick(label for label in averaged if strategies[label] == "median")
        return ImputeTally(
            tuple(data),
            data.n_rows,
            tuple(averaged),
            moments(averaged, spread=False, only_gaps_change=True),
            ByColumn(dict(zip(counted, counted.each(LevelCounts.of), strict=True))),
            frozenset(numeric),
            whole,
            dict(zip(middle, np.nan_to_num(quantiles(middle, [0.5])[0]).tolist(), strict=True)),
        )

    def conclude(self, tally: ImputeTally) -> Fills:
        fills = dict(zip(tally.averaged, tally.moments.mean.tolist(), strict=True)) | tally.medians
        n_missing = dict(zip(tally.averaged, (tally.n_rows - tally.moments.count).tolist(), strict=True))
        for label, counts in tally.counted.tallies.items():
            warn_of_gap_markers(label, counts.counts)
            fills[label], n_missing[label] = (
                self._level(label, counts, label in tally.numeric),
                counts.n_missing,
            )
        if "constant" in self._strategies or self.fill_value is not None:
            for label in tally.averaged:
                if self._strategy(label) == "constant":
                    fills[label] = self._number(label)
        return Fills(
            {label: fills[label] for label in tally.columns},
            tally.numeric,
            {label: n_missing[label] for label in tally.columns if n_missing[label]},
            tally.whole,
        )

    def _number(self, label: Label) -> Any:
        value = self._constant(label)
        if value is not None and not isinstance(value, Real):
            raise FeatureError(
                f"column {show(label)} is numeric, but its fill_value is {show(value)}. Pass a number, or a "
                "dict with a value for each column."
            )
        return 0.0 if value is None else value

    def _level(self, label: Label, counts: LevelCounts, numeric: bool) -> Any:
        strategy, commonest = self._strategy(label), counts.most_frequent()
        if numeric:
            return 0.0 if commonest is None else commonest
        if strategy == "constant" and self._constant(label) is not None:
            return self._constant(label)
        mostly_missing = strategy == "auto" and counts.n_missing > counts.counts.get(commonest, 0)
        if strategy == "constant" or commonest is None or mostly_missing:
            return free_name("missing", counts.counts)
        return commonest

    def apply(self, state: Fills, data: Columns) -> Columns:
        data = self._marked(data, state.numeric)
        numbers = data.pick(filter(state.numeric.__contains__, data))
        made = Columns(data, data.n_rows)
        made.update(fill_numbers(numbers, [state.fills[label] for label in numbers], state.n_missing))
        levels = data.without(numbers)
        filled = levels.each(lambda label, column: fill_levels(label, column, state.fills[label]))
        made.update(zip(levels, filled, strict=True))
        flagged = [label for label in state.n_missing if label in data] if self.indicator else []
        if flagged:
            flags = np.array([data[label].missing() for label in flagged]).view(np.int8)
            made.update(Columns.from_matrix([state.indicators[label] for label in flagged], flags))
        return made

    def invert(self, state: Fills, data: Columns) -> Columns:
        restored = Columns(data, data.n_rows)
        for label in state.fills.keys() & data.keys():
            flag = restored.pop(state.indicators.get(label), None) if label in state.n_missing else None
            if flag is not None:
                restored[label] = blank_out(label, data[label], flag.numbers(label) >= 0.5)
            elif label in state.whole and label in state.n_missing and data[label].dtype.kind == "f":
                numbers, fill = data[label].numbers(label), state.fills[label]
                restored[label] = Column(np.where(np.isclose(numbers, fill, 1e-9, 1e-9), round(fill), numbers))
        return restored

    def summary(self, state: Fills) -> pd.DataFrame:
        table = {
            "fill": pd.Series(object_array(list(state.fills.values())), dtype=object).infer_objects().array,
            "missing": [state.n_missing.get(label, 0) for label in state.fills],
        }
        return pd.DataFrame(table, index=label_index(state.fills, "column"))
