"""The levels of a categorical column: counting them, ordering them and looking them up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from pandas_fe.columns.column import MISSING, Coded, Codes, Column, code_dtype
from pandas_fe.columns.dtypes import OBJECT, Dtype, is_ordered
from pandas_fe.columns.labels import Label, as_text, fold, suggestion
from pandas_fe.columns.text import stands_for_gap
from pandas_fe.errors import show, show_some, warn
from pandas_fe.records import record

UNSEEN = -2

_MOST_COMPARED = 1_000


def sort_levels(levels: Iterable[Any], dtype: Dtype = OBJECT) -> list[Any]:
    """An ordered categorical's own order; otherwise sorted, with numbers before text where types mix."""
    levels = list(levels)
    if is_ordered(dtype):
        position = {level: at for at, level in enumerate(dtype.categories)}
        return sorted(levels, key=position.__getitem__)
    try:
        return sorted(levels)
    except TypeError:
        return sorted(levels, key=lambda v: (0, v, "") if isinstance(v, Real) else (1, 0, f"{v}{type(v)}"))


@dataclass(frozen=True)
class LevelCounts:
    """How often each level occurs in a column. Counts of row blocks merge into the count of the whole."""

    counts: dict[Any, int]
    n_missing: int
    dtype: Dtype

    @staticmethod
    def of(label: Label, column: Column) -> LevelCounts:
        counts = column.coded(label).seen()
        return LevelCounts(counts, len(column) - sum(counts.values()), column.dtype)

    def merge(self, other: LevelCounts) -> LevelCounts:
        counts = Counter(self.counts)
        counts.update(other.counts)
        return LevelCounts(dict(counts), self.n_missing + other.n_missing, self.dtype)

    def sorted(self) -> list[Any]:
        return sort_levels(self.counts, self.dtype)

    def most_frequent(self) -> Any:
        """The commonest level; of several, the first in sorted order. None without any."""
        top = max(self.counts.values(), default=0)
        tied = [level for level, count in self.counts.items() if count == top]
        return sort_levels(tied)[0] if tied else None


@record("levels")
@dataclass(frozen=True)
class Levels:
    """Known levels in a fixed order."""

    values: tuple[Any, ...]

    @cached_property
    def position(self) -> dict[Any, int]:
        return {level: at for at, level in enumerate(self.values)}

    @cached_property
    def _by_spelling(self) -> dict[str, Any]:
        return {fold(as_text(level)): level for level in self.values[: 10 * _MOST_COMPARED]}

    def __len__(self) -> int:
        return len(self.values)

    def lookup(self, coded: Coded) -> Codes:
        """The position of each of a column's levels, or UNSEEN, then MISSING: a table to index by its codes."""
        position = self.position
        table = [*(position.get(level, UNSEEN) for level in coded.levels), MISSING]
        return np.array(table, dtype=code_dtype(len(self)))

    def encode(self, label: Label, column: Column) -> Codes:
        """Each row's position among these levels, or MISSING, or UNSEEN."""
        coded = column.coded(label)
        return self.lookup(coded).take(coded.codes)

    def warn_of_near_misses(self, label: Label, column: Column) -> None:
        """For steps that take new levels in silence: point out one that is a known level or a gap, spelled anew."""
        coded = column.coded(label)
        for code, level in enumerate(islice(coded.levels, _MOST_COMPARED)):
            if level in self.position:
                continue
            known = self._by_spelling.get(fold(as_text(level)))
            if (known is not None or stands_for_gap(level)) and (coded.codes == code).any():
                way_out = "If it means missing, read the file with na_values=."
                warn(
                    f"column {show(label)} holds {show(level)}, which is treated as a new level. "
                    + (way_out if known is None else f"Did you mean {show(known)}? Spell it as in training.")
                )
                return

    def describe_unseen(self, label: Label, column: Column, source: str = "seen in training") -> str | None:
        """A sentence on the column's values that are not among these levels, if there are any."""
        coded = column.coded(label)
        if all(level in self.position for level in coded.levels):
            return None
        unseen = {level: count for level, count in coded.seen().items() if level not in self.position}
        if not unseen:
            return None
        rows = sum(unseen.values())
        return (
            f"column {show(label)} holds {show_some(unseen)} in {rows:,} row{'s' * (rows != 1)}, "
            f"not {source}.{suggestion(next(iter(unseen)), self.values)}"
        )
