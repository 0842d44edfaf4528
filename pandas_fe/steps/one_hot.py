"""One 0/1 column for each level."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.column import MISSING, Codes, code_dtype
from pandas_fe.columns.dates import holds_dates
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.labels import as_text, label_index
from pandas_fe.columns.levels import UNSEEN, LevelCounts, Levels
from pandas_fe.columns.text import looks_like_id, refuse_numbers_as_text, warn_of_spellings
from pandas_fe.errors import FeatureError, require_choice, show, warn
from pandas_fe.records import record
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.steps.base import ByColumn, MergingStep, New, Offer

_MOST_LEVELS = 1_000
_NOT_ZERO = 1e-6  # above the rounding noise that later steps leave in an all-zero row


@record("one_hot.column")
@dataclass(frozen=True, eq=False)
class Dummies:
    """One column's slots: its levels, then missing if training had any."""

    label: Label
    levels: Levels
    counts: tuple[int, ...]
    first: int  # the first slot that has a column

    @property
    def has_missing(self) -> bool:
        return len(self.counts) > len(self.levels)

    @cached_property
    def keys(self) -> list[New]:
        names = [*map(as_text, self.levels.values), "missing"]
        slots = range(self.first, len(self.counts))
        return [New(f"{as_text(self.label)}_{names[slot]}", (self.label,), slot, "indicator") for slot in slots]

    def slots(self, column: Column) -> tuple[Codes, bool]:
        """Each row's slot, or a negative number; and whether any row may be without one."""
        coded = column.coded(self.label)
        table = self.levels.lookup(coded)
        if self.has_missing:
            table[-1] = len(self.levels)
        doubtful = UNSEEN in table.tolist() or (not self.has_missing and coded.codes.min(initial=0) < 0)
        return table.take(coded.codes), bool(doubtful)


@record("one_hot")
@dataclass(frozen=True, kw_only=True)
class OneHot(MergingStep[dict[Label, Dummies], ByColumn[LevelCounts]]):
    kind = "one_hot"

    drop: Literal["first"] | None = None
    unknown: Literal["warn", "ignore", "error"] = "warn"
    sparse: bool = False

    def check(self) -> None:
        require_choice("drop", self.drop, (None, "first"))
        require_choice("unknown", self.unknown, ("warn", "ignore", "error"))

    def choose(self, offer: Offer) -> list[Label]:
        labels = offer.of_kind("category")
        for label in labels:
            refuse_numbers_as_text(label, offer.table[label], "list it in one_hot(columns)", codes_too=True)
        return labels

    def tally(self, data: Columns, target: Target | None) -> ByColumn[LevelCounts]:
        return ByColumn(dict(zip(data, data.each(LevelCounts.of), strict=True)))

    def conclude(self, tally: ByColumn[LevelCounts]) -> dict[Label, Dummies]:
        state = {}
        for label, found in tally.tallies.items():
            if self.columns is None:
                _refuse_too_many_levels(label, found)
            warn_of_spellings(label, found.counts)
            levels = found.sorted()
            counts = [found.counts[level] for level in levels] + [found.n_missing] * (found.n_missing > 0)
            state[label] = Dummies(label, Levels(tuple(levels)), tuple(counts), int(self.drop == "first"))
        return state

    def apply(self, state: dict[Label, Dummies], data: Columns) -> Columns:
        widths = [len(state[label].counts) - state[label].first for label in data]
        if not self.sparse:
            way_out = "Use sparse=True, group_rare first, or target_encode for the columns with many levels."
            require_dense_size(data.n_rows, sum(widths), way_out)
        found = dict(zip(data, data.each(lambda label, column: state[label].slots(column)), strict=True))
        doubtful = [label for label in data if found[label][1]]
        if self.unknown == "ignore" and self.drop is None:
            for label in doubtful:
                state[label].levels.warn_of_near_misses(label, data[label])
        else:
            self._report_unseen([_unseen(state[label], data[label]) for label in doubtful])
        keys = [key for label in data for key in state[label].keys]
        if self.sparse:
            made = (column for label in data for column in _sparse(state[label], found[label][0]))
            return Columns(zip(keys, made, strict=True), data.n_rows)
        matrix = np.empty((len(keys), data.n_rows), dtype=np.bool_)
        start = dict(zip(data, np.cumsum([0, *widths]).tolist(), strict=False))

        def write(label: Label, _: Column) -> None:
            slots = found[label][0]
            wanted = np.arange(state[label].first, len(state[label].counts), dtype=slots.dtype)
            np.equal(slots, wanted[:, np.newaxis], out=matrix[start[label] : start[label] + len(wanted)])

        data.each(write)
        return Columns.from_matrix(keys, matrix.view(np.int8))

    def _report_unseen(self, sentences: list[str]) -> None:
        message = " ".join(filter(None, sentences))
        if message and self.drop is not None:
            raise FeatureError(
                f"{message} With drop='first', all zeros would mean the dropped level. Correct the values, or "
                "fit without drop."
            )
        if message and self.unknown == "error":
            raise FeatureError(f"{message} Correct the values, or fit with unknown='warn' to give them all zeros.")
        if message:
            warn(f"{message} Those rows get all zeros.")

    def invert(self, state: dict[Label, Dummies], data: Columns) -> Columns:
        restored = Columns(data, data.n_rows)
        for label, dummies in state.items():
            if all(key in data for key in dummies.keys):
                columns = [(key.name, restored.pop(key)) for key in dummies.keys]
                restored[label] = _strongest(dummies, columns, data.n_rows)
        return restored

    def levels(self, state: dict[Label, Dummies]) -> Mapping[Label, Levels]:
        return {label: dummies.levels for label, dummies in state.items()}

    def summary(self, state: dict[Label, Dummies]) -> pd.DataFrame:
        rows = [
            (label, level, count, key)
            for label, dummies in state.items()
            for level, count, key in zip(
                [*dummies.levels.values, None],
                dummies.counts,
                [None] * dummies.first + dummies.keys,
                strict=False,
            )
        ]
        labels, levels, counts, keys = zip(*rows, strict=True) if rows else ((),) * 4
        table = {
            "level": object_array(levels),
            "count": np.array(counts, dtype=int),
            "output": object_array(keys),
        }
        return pd.DataFrame(table, index=label_index(labels, "column"))


def _refuse_too_many_levels(label: Label, found: LevelCounts) -> None:
    n_levels, n_present = len(found.counts), sum(found.counts.values())
    if n_levels > _MOST_LEVELS or looks_like_id(n_levels, n_present):
        what = "looks like an id" if looks_like_id(n_levels, n_present) else f"is past {_MOST_LEVELS:,} levels"
        if holds_dates(Column(object_array(list(found.counts)))):
            what, way_out = "holds dates", "Use datetime_parts first, drop it"
        else:
            way_out = "Drop it, use group_rare or target_encode"
        raise FeatureError(
            f"column {show(label)} {what}: {n_levels:,} values such as {show(next(iter(found.counts)))} in "
            f"{n_present:,} rows. {way_out}, or list it in one_hot(columns)."
        )


def _unseen(dummies: Dummies, column: Column) -> str:
    sentence = dummies.levels.describe_unseen(dummies.label, column) or ""
    n_missing = 0 if dummies.has_missing else int(column.missing().sum())
    if n_missing:
        sentence += f" column {show(dummies.label)} is missing in {n_missing:,} rows, and never was in training."
    return sentence.strip()


def _sparse(dummies: Dummies, slots: Codes) -> list[Column]:
    from scipy.sparse import csc_matrix

    rows = np.flatnonzero(slots >= dummies.first)
    shape = len(slots), len(dummies.keys)
    matrix = csc_matrix((np.ones(len(rows), np.int8), (rows, slots[rows] - dummies.first)), shape=shape)
    frame = pd.DataFrame.sparse.from_spmatrix(matrix)  # type: ignore[attr-defined]
    return [Column(series.array) for _, series in frame.items()]


def _strongest(dummies: Dummies, columns: list[tuple[Label, Column]], n_rows: int) -> Column:
    """The level whose column is largest in each row, so that blurred values and cluster centres decode."""
    best, total = np.full(n_rows, _NOT_ZERO), np.zeros(n_rows)
    slots = np.full(n_rows, MISSING, dtype=code_dtype(len(dummies.counts)))
    for slot, (name, column) in enumerate(columns, dummies.first):
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "ib"
        values = column.values if plain else column.numbers(name)
        rows = np.flatnonzero(values > _NOT_ZERO)
        rows = rows[values[rows] > best[rows]]
        best[rows], slots[rows] = values[rows], slot
        if dummies.first:
            total += values
    if dummies.first:
        slots[1 - total >= best] = 0
    slots[slots == len(dummies.levels)] = MISSING
    return Column.from_codes(slots, dummies.levels.values)
