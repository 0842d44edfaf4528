"""Each level to the target's smoothed mean at that level."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Column, Columns, Floats, Label, Target
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.labels import as_text, label_index
from pandas_fe.columns.levels import Levels, sort_levels
from pandas_fe.columns.outcomes import LevelSums, Outcomes, TargetSums
from pandas_fe.columns.target import order_classes
from pandas_fe.columns.text import refuse_numbers_as_text, warn_of_spellings
from pandas_fe.errors import FeatureError, require_choice, show, show_some
from pandas_fe.records import record
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.credibility import assign_folds, estimate_smoothing, shrunk_means
from pandas_fe.steps.base import Inverse, MergingStep, New, Offer

EncodingMethod: TypeAlias = Literal["mean", "woe"]

_MOST_FOLDS = 100


@record("target_encode.column")
@dataclass(frozen=True, eq=False)
class Encoding:
    """One column's slots: its levels, then unseen, then missing."""

    levels: Levels
    counts: Floats
    values: Floats  # outputs x slots
    smoothing: Floats  # for each output


@record("target_encode.state")
@dataclass(frozen=True, eq=False)
class Encodings:
    columns: dict[Label, Encoding]
    suffixes: tuple[str, ...]  # one for each output of a column
    origin: float  # the mean of an amount; 0 for classes

    @cached_property
    def keys(self) -> dict[Label, list[New]]:
        return {
            label: [New(f"{as_text(label)}_{suffix}", (label,), part) for part, suffix in enumerate(self.suffixes)]
            for label in self.columns
        }


@record("target_encode")
@dataclass(frozen=True, kw_only=True)
class TargetEncode(MergingStep[Encodings, TargetSums]):
    kind = "target_encode"
    supervised = True

    target: Any = None
    method: EncodingMethod = "mean"
    smooth: float | Literal["auto"] = "auto"
    cv: int = 5
    random_state: int | None = 0

    def check(self) -> None:
        require_choice("method", self.method, get_args(EncodingMethod))
        require_count("cv", self.cv, 2, _MOST_FOLDS)
        if self.random_state is not None:
            require_count("random_state", self.random_state, 0, 2**32 - 1)
        if not (0 <= self.smooth < np.inf if isinstance(self.smooth, Real) else str(self.smooth) == "auto"):
            raise FeatureError(f"smooth={show(self.smooth)} is not known. Use 'auto', or a number of rows, 0 or more.")

    def choose(self, offer: Offer) -> list[Label]:
        labels = offer.of_kind("category")
        for label in labels:
            refuse_numbers_as_text(label, offer.table[label], "list it in target_encode(columns)")
        return labels

    def tally(self, data: Columns, target: Target | None) -> TargetSums:
        assert target is not None
        if target.label is not None and target.label in data:
            raise FeatureError(f"column {show(target.label)} is the target itself. Leave it out of the columns.")
        if self.method == "woe" and not target.is_classes:
            raise FeatureError(
                f"weight of evidence needs classes, but {_named(target.label)} holds amounts. Use method='mean'."
            )
        return TargetSums.of(data, target)

    def conclude(self, tally: TargetSums) -> Encodings:
        classes = order_classes(tally.class_counts, tally.positive).values if tally.class_counts else ()
        if len(classes) < 2 and not tally.moments.count[0]:
            found = f"has only the class {show_some(classes)}" if classes else "has no values"
            raise FeatureError(f"{_named(tally.target)} {found}, so there is nothing to learn. Fit on more rows.")
        origin, deviation = float(tally.moments.mean[0]), tally.moments.deviation
        suffixes = [f"{self.method}_{as_text(name)}" for name in classes] if len(classes) > 2 else [self.method]
        if tally.class_counts:
            sizes = np.array([tally.class_counts.counts[name] for name in classes])
            shares = sizes[-len(suffixes) :] / sizes.sum()
            deviation = np.sqrt(shares * (1 - shares))
        sums = tally.sums_for(classes[-len(suffixes) :], origin)
        columns = {label: self._encoding(label, found, origin, deviation) for label, found in sums.items()}
        return Encodings(columns, tuple(suffixes), origin)

    def _encoding(self, label: Label, found: LevelSums, origin: float, deviation: Floats) -> Encoding:
        found = found.on(Levels(tuple(sort_levels(compress(found.levels.values, found.counts[1:].tolist())))))
        warn_of_spellings(label, found.levels.position)
        counts = np.concatenate([found.counts[1:], [0.0], found.counts[:1]])
        sums = np.hstack([found.sums[:, 1:], np.zeros((len(found.sums), 1)), found.sums[:, :1]])
        if self.smooth == "auto":
            excess = sums - counts * (sums.sum(axis=1, keepdims=True) / counts.sum())
            smoothing = estimate_smoothing(counts, excess, deviation)
        else:
            smoothing = np.full(len(sums), float(self.smooth))
        values = self._values(label, counts, sums, smoothing[:, np.newaxis], origin)
        return Encoding(found.levels, counts, values, smoothing)

    def _values(self, label: Label, counts: Floats, sums: Floats, smoothing: Floats, origin: float) -> Floats:
        means, overall = shrunk_means(counts, sums, smoothing)
        if self.method == "mean":
            return means + origin
        with np.errstate(divide="ignore", invalid="ignore"):
            evidence = np.log(means * (1 - overall)) - np.log((1 - means) * overall)
        evidence = np.where((overall > 0) & (overall < 1), evidence, 0.0)  # a fold may lack a rare class
        if self.smooth == 0 and ((counts > 0) & ((sums == 0) | (sums == counts))).any():
            raise FeatureError(
                f"column {show(label)} has a level in which a class never occurs, so its weight of evidence is "
                "infinite. Set smooth above 0, or use group_rare first."
            )
        return evidence

    def apply(self, state: Encodings, data: Columns) -> Columns:
        def look_up(label: Label, column: Column) -> tuple[Floats, NDArray[Any]]:
            encoding, coded = state.columns[label], column.coded(label)
            return encoding.values[:, encoding.levels.lookup(coded)], coded.codes

        made = _gathered(state, data, look_up)
        for label, column in data.items():
            state.columns[label].levels.warn_of_near_misses(label, column)
        return made

    def apply_training(self, state: Encodings, data: Columns, target: Target | None) -> Columns:
        """Each row is encoded from the other folds, so that its own target cannot reach it."""
        assert target is not None
        outcomes = Outcomes(target, state.origin)
        folds = np.full(data.n_rows, self.cv)  # rows without a target form a last fold, with nothing to hold out
        folds[outcomes.rows] = assign_folds(outcomes.classes, int(target.present.sum()), self.cv, self.random_state)

        def look_up(label: Label, column: Column) -> tuple[Floats, NDArray[Any]]:
            encoding, coded = state.columns[label], column.coded(label)
            shape = self.cv + 1, len(encoding.counts)
            cells = (encoding.levels.lookup(coded).astype(np.intp) % shape[1]).take(coded.codes) + folds * shape[1]
            counts, sums = outcomes.by_group(cells, shape[0] * shape[1])
            counts, sums = counts.reshape(shape), sums[-len(state.suffixes) :].reshape(-1, *shape)
            others = counts.sum(axis=0) - counts, sums.sum(axis=1, keepdims=True) - sums
            values = self._values(label, *others, encoding.smoothing[:, np.newaxis, np.newaxis], state.origin)
            return values.reshape(len(values), -1), cells

        return _gathered(state, data, look_up)

    def inverse(self, state: Encodings) -> Inverse:
        return "none"  # a cross-fitted value may lie nearest to another level's

    def invert(self, state: Encodings, data: Columns) -> Columns:
        return data

    def levels(self, state: Encodings) -> Mapping[Label, Levels]:
        return {label: encoding.levels for label, encoding in state.columns.items()}

    def summary(self, state: Encodings) -> pd.DataFrame:
        rows = [
            (label, level, int(count), *values)
            for label, one in state.columns.items()
            for level, count, values in zip([*one.levels.values, None, None], one.counts, one.values.T, strict=True)
            if count
        ]
        table = pd.DataFrame([row[2:] for row in rows], columns=["count", *state.suffixes])
        table.insert(0, "level", pd.Series(object_array([row[1] for row in rows]), dtype=object))
        return table.set_axis(label_index((row[0] for row in rows), "column"))


def _named(target: Label) -> str:
    return "the target" if target is None else f"the target {show(target)}"


def _gathered(
    state: Encodings, data: Columns, look_up: Callable[[Label, Column], tuple[Floats, NDArray[Any]]]
) -> Columns:
    """The outputs of each column, from an (outputs x entries) table and each row's entry in it."""
    width = len(state.suffixes)
    require_dense_size(data.n_rows, width * len(data), "List fewer columns, or use group_rare on the target.")
    matrix = np.empty((width * len(data), data.n_rows))
    start = {label: at * width for at, label in enumerate(data)}

    def write(label: Label, column: Column) -> None:
        table, entries = look_up(label, column)
        table.take(entries, axis=1, out=matrix[start[label] : start[label] + width], mode="wrap")

    data.each(write)
    return Columns.from_matrix([key for label in data for key in state.keys[label]], matrix)
