"""Telling row filters, sorts and samples from edits of values, by comparing a frame with a snapshot."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Coded, Column, Columns, Label
from pandas_fe.columns.dtypes import Dtype, is_ordered
from pandas_fe.columns.frames import from_frame
from pandas_fe.engine.profile import digest

Hashes = NDArray[np.uint64]

_SHORT = 2_000


def _copy_on_write() -> bool:
    return not pd.__version__.startswith("2.") or pd.get_option("mode.copy_on_write") is True


@dataclass(frozen=True)
class Changes:
    changed: tuple[Label, ...] = ()
    certain: bool = True  # False: they differ, but the rows may only have been filtered
    cast_from: Mapping[Label, Dtype] = field(default_factory=dict)  # the same values, as another kind of column


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A step's output as it was. Under copy-on-write it shares the output's memory."""

    frame: pd.DataFrame
    codes: Mapping[Label, Coded] = field(default_factory=dict)  # spares the next step from finding them again

    @staticmethod
    def of(frame: pd.DataFrame, table: Columns) -> Snapshot:
        copy = frame.copy(deep=not _copy_on_write())
        copy.attrs = {}
        return Snapshot(copy, {label: c.known_codes for label, c in table.items() if c.known_codes is not None})

    def compare(self, frame: pd.DataFrame, table: Columns) -> Changes:
        """The columns of `frame` whose values are not the snapshot's. The others get their codes back."""
        cast_from = {}
        if not self._plainly_equals(frame):
            then = from_frame(self.frame)
            now = table.pick(filter(then.__contains__, table))
            then = then.pick(now)
            cast_from = {label: then[label].dtype for label in now if _recast(then[label], now[label])}
            if len(frame) != len(self.frame) or _unequal(then, now):
                return Changes(tuple(_edited(then, self.frame.index, now, frame.index)), cast_from=cast_from)
        for label in self.codes.keys() & table.keys():
            table[label].adopt_codes(self.codes[label])
        return Changes(cast_from=cast_from)

    def _plainly_equals(self, frame: pd.DataFrame) -> bool:
        """For short columns, comparing every value at once is quicker than looking at each column's buffer."""
        try:
            return len(frame) <= _SHORT and frame.equals(self.frame)
        except (TypeError, ValueError, AttributeError):  # pandas cannot compare array cells, or sparse int8
            return False

    @cached_property
    def checksums(self) -> Checksums:
        return Checksums.of(from_frame(self.frame))


@dataclass(frozen=True)
class Checksums:
    """What stands in for a snapshot in a pickle: no data, and so no more than "the same" or "different"."""

    by_label: dict[Label, int]

    @staticmethod
    def of(table: Columns) -> Checksums:
        weights = pd.util.hash_array(np.arange(table.n_rows)) | np.uint64(1)
        return Checksums({label: int(_hashes(column) @ weights) for label, column in table.items()})

    def compare(self, frame: pd.DataFrame, table: Columns) -> Changes:
        now = Checksums.of(table.pick(label for label in table if label in self.by_label)).by_label
        return Changes(tuple(label for label in now if now[label] != self.by_label[label]), certain=False)

    @property
    def checksums(self) -> Checksums:
        return self


def _recast(then: Column, now: Column) -> bool:
    if then.dtype is now.dtype or then.dtype == now.dtype:
        return False
    return then.kind != now.kind or is_ordered(then.dtype) or is_ordered(now.dtype)


def _unequal(then: Columns, now: Columns) -> list[Label]:
    """The columns that differ in any row, position by position."""
    equal = now.each(lambda label, column: _equal(then[label], column))
    return [label for label, same in zip(now, equal, strict=True) if not same]


def _equal(then: Column, now: Column) -> bool:
    one, other = then.values, now.values
    if isinstance(one, pd.arrays.SparseArray) and then.dtype == now.dtype and one.sp_index.equals(other.sp_index):
        return np.array_equal(_hashes(Column(one.sp_values)), _hashes(Column(other.sp_values)))
    if then.dtype == now.dtype and not isinstance(then.dtype, pd.SparseDtype):
        if not isinstance(one, np.ndarray):
            return _same_memory(one, other) or bool(one.equals(other))
        if len(one) <= _SHORT and one.tobytes() == other.tobytes():
            return True
        if one.__array_interface__ == other.__array_interface__:
            return True
        if one.dtype == object:  # a copy holds the very same objects
            if one.tobytes() == other.tobytes():
                return True
        elif one.itemsize <= 8 and np.array_equal(one.view(f"u{one.itemsize}"), other.view(f"u{one.itemsize}")):
            return True
    return np.array_equal(_hashes(then), _hashes(now))


def _same_memory(one: object, other: object) -> bool:
    if not isinstance(one, pd.arrays.ArrowExtensionArray) or not isinstance(other, type(one)):
        return one is other
    return one.__arrow_array__() is other.__arrow_array__()


def _hashes(column: Column) -> Hashes:
    """A hash of each value that is the same whichever dtype holds it. Missing is 0."""
    if column.kind == "other":
        column = Column(np.array([repr(cell) for cell in column.values], dtype=object))
    if column.kind in ("number", "bool"):
        return _number_hashes(column.numbers(None))
    if column.dtype.kind in "mM" and not isinstance(column.dtype, pd.ArrowDtype):
        stamps = pd.DatetimeIndex(column.values) if column.dtype.kind == "M" else pd.TimedeltaIndex(column.values)
        ticks = stamps.as_unit("us").to_numpy(f"{column.dtype.kind}8[us]").view(np.int64)
        zone = np.uint64(digest(getattr(stamps, "tz", None)))  # the same instant elsewhere has other date parts
        return np.where(column.missing(), np.uint64(0), pd.util.hash_array(ticks) ^ zone)
    codes, levels = column.coded()
    if all(isinstance(level, str) for level in levels):
        table = pd.util.hash_array(np.array(levels, dtype=object), categorize=False)
    elif all(isinstance(level, int | float) for level in levels):
        table = _number_hashes(np.array(levels, dtype=np.float64))
    else:
        table = np.array([*map(digest, levels)], dtype=np.uint64)
    return np.append(table, np.uint64(0))[codes]


def _number_hashes(numbers: NDArray[np.float64]) -> Hashes:
    hashes: Hashes = pd.util.hash_array(numbers + 0.0) + np.uint64(1)  # adding 0 turns -0.0 into 0.0
    hashes[np.isnan(numbers)] = 0
    return hashes


def _edited(then: Columns, old_index: pd.Index, now: Columns, index: pd.Index) -> list[Label]:
    """The columns that no choice of the old rows explains."""
    if not now or not now.n_rows:
        return []
    suspects = None
    if index.equals(old_index):
        suspects = _unequal(then, now)
    elif old_index.is_unique and index.nlevels == old_index.nlevels:
        positions = old_index.get_indexer(index)
        if (positions >= 0).all():
            suspects = _unequal(then.take(positions), now)
    renumbered = index.equals(pd.RangeIndex(len(index)))
    if suspects is not None and (not suspects or (not renumbered and index.equals(old_index))):
        return suspects

    # The index may be no guide, so look for each row among the old ones by its values.
    old_rows, rows = _row_hashes(then), _row_hashes(now)
    # reindex pads with empty rows, under labels that are new.
    real = (rows != 0) | (suspects is not None)
    some_agree = suspects is not None and len(suspects) < len(now)
    if real.any() and (renumbered or not some_agree):
        repeats_allowed = len(index) > len(old_index) or not some_agree
        if _drawn_from(old_rows, rows[real], repeats_allowed=repeats_allowed):
            return []
    if suspects is not None and some_agree:
        return suspects
    foreign = [label for label in now if not pd.Index(_hashes(now[label])[real]).isin(_hashes(then[label])).all()]
    return foreign or list(now)


def _row_hashes(table: Columns) -> Hashes:
    """0 for a row that is all missing."""
    hashes = np.zeros(table.n_rows, np.uint64)
    for column in table.values():
        hashes = pd.util.hash_array(hashes) * np.uint64(3) + _hashes(column)
    return hashes


def _drawn_from(old_rows: Hashes, rows: Hashes, *, repeats_allowed: bool) -> bool:
    """Whether `rows` are some of `old_rows`.

    Rows that repeat more often than they did are a sample with replacement only if there are more of them,
    or the old rows were distinctive. Among look-alikes, an edit turns one row into another just as well.
    """
    codes, distinct = pd.factorize(old_rows)
    found = pd.Index(distinct).get_indexer(pd.Index(rows))
    if (found < 0).any():
        return False
    if (np.bincount(found, minlength=len(distinct)) <= np.bincount(codes)).all():
        return True
    return repeats_allowed and (len(rows) > len(old_rows) or len(distinct) > len(old_rows) / 2)
