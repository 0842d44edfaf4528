"""Recognising columns that a step rewrote in place, after pandas has dropped the frame's state.

A merge or a concat drops `attrs`. A lost encoding shows by itself at replay, but lost scaling would not. So
this process keeps a small, bounded sample of the values that steps recently produced.
"""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import isqrt
from threading import Lock

import numpy as np

from pandas_fe.columns import Column, Columns, Floats, Label
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.records import same
from pandas_fe.steps.unrecorded import Unrecorded

_MOST_LABELS = 512
_MOST_COLUMNS_A_STEP = 48
_MOST_A_LABEL = 6
_MOST_FILLS = 2  # a step that makes no more values than this fills gaps, pools levels or clips
_FEWEST_ROWS = 20  # in fewer, ordinary values agree by chance


@dataclass(frozen=True, eq=False)
class _Trace:
    """Evenly spaced rows of a column, before and after a step."""

    kind: str
    step: weakref.ref[FittedStep] | None
    n_rows: int
    old: Floats
    new: Floats
    made: Floats  # the distinct values in the cells that changed, sorted
    novel: Floats  # those of them that the input did not hold

    @cached_property
    def telling(self) -> Floats:
        """0.5 or 7 could be in any table; 0.5773502691896258 could not."""
        fractions = self.novel[self.novel != np.rint(self.novel)]  # rounding to decimals moves large whole numbers
        return fractions[fractions != np.round(fractions, 7)]  # type: ignore[no-any-return]

    def matches(self, n_rows: int, spaced: Floats, ordered: Floats) -> bool:
        """Whether a column is this output, given its evenly spaced rows and a sorted random sample."""
        if _FEWEST_ROWS <= self.n_rows == n_rows and self.new.tobytes() == spaced.tobytes():
            return True
        hits = np.count_nonzero(ordered.take(ordered.searchsorted(self.telling), mode="clip") == self.telling)
        if len(self.made) > _MOST_FILLS:
            return bool(hits >= 2)
        return bool(hits) or self._shows_fills(ordered)

    def _shows_fills(self, ordered: Floats) -> bool:
        """Whether the column has the output's values, with the fill about as common as the step made it."""
        if len(ordered) < _FEWEST_ROWS or np.isnan(ordered[-1]) > np.isnan(self.new).any():
            return False
        before, after, now = (np.isin(values, self.made).mean() for values in (self.old, self.new, ordered))
        if after < 3 * before or now * len(ordered) < 3 or not (before + after) / 2 <= now <= 2 * after:
            return False
        present = ordered[~np.isnan(ordered)]
        return len(np.unique(present)) > 2 and (len(self.new) < self.n_rows or bool(np.isin(present, self.new).all()))


_traces: dict[Label, list[_Trace]] = {}
_lock = Lock()


def _stride(n_rows: int) -> int:
    # Two samples of 4 sqrt(n) rows share about 16, in whatever order the rows are.
    return max(n_rows // max(4 * isqrt(n_rows), 1_000), 1)


def _sample(column: Column, rows: slice | np.ndarray) -> Floats:
    """Some rows as numbers. A level is a whole number, which lasts as long as this process's traces do."""
    if column.kind == "number":
        return column.take(rows).numbers(None)
    codes, levels = column.take(rows).coded()
    return np.array([*(hash(str(level)) >> 12 for level in levels), np.nan])[codes]


def remember(kind: str, before: Columns, after: Columns, step: FittedStep | None = None) -> None:
    """Note the columns that a step rewrote under their own labels, and left of the same kind."""
    rewritten = [label for label, column in after.items() if before.get(label, column) is not column]
    rows = slice(None, None, _stride(after.n_rows))
    for label in rewritten[:: len(rewritten) // _MOST_COLUMNS_A_STEP + 1]:
        if not after[label].kind == before[label].kind in ("number", "category"):
            continue
        old, new = _sample(before[label], rows), _sample(after[label], rows)
        made = novel = np.unique(new[(new != old) & np.isfinite(new)])
        if not len(made):
            continue
        if len(made) <= _MOST_FILLS and before[label].kind == "number":  # a median or a bound may be an input value
            novel = made[[not (before[label].numbers(label) == value).any() for value in made]]
        trace = _Trace(kind, None if step is None else weakref.ref(step), after.n_rows, old, new, made, novel)
        with _lock:
            others = [other for other in _traces.pop(label, []) if other.new.tobytes() != new.tobytes()]
            _traces[label] = [trace, *others][:_MOST_A_LABEL]
            if len(_traces) > _MOST_LABELS:
                del _traces[next(iter(_traces))]


def _matching(table: Columns, candidates: dict[Label, list[_Trace]]) -> dict[Label, str]:
    """The columns that match one of their traces, each with the kind of that step."""
    found: dict[Label, str] = {}
    spaced = slice(None, None, stride := _stride(table.n_rows))
    scattered = None if stride == 1 else np.random.default_rng(0).integers(table.n_rows, size=table.n_rows // stride)
    for label, traces in candidates.items():
        if traces and table.n_rows and table[label].kind in ("number", "category"):
            values = _sample(table[label], spaced)
            ordered = np.sort(values if scattered is None else _sample(table[label], scattered))
            for trace in traces:
                if trace.matches(table.n_rows, values, ordered):
                    found[label] = trace.kind
                    break
    return found


def recognise(table: Columns) -> Unrecorded | None:
    """The gap that a chain would have if it began at `table`."""
    with _lock:
        candidates = {label: traces for label, traces in _traces.items() if label in table}
    found = _matching(table, candidates)
    return Unrecorded(changed=tuple(found), lost_steps=tuple(dict.fromkeys(found.values()))) if found else None


def already_rescaled(steps: Sequence[FittedStep], table: Columns) -> list[str]:
    """The kinds of those of `steps` whose own training output `table` visibly holds."""
    kinds: list[str] = []
    for fitted in steps:
        if fitted.step.rescales and table.n_rows > 1:
            with _lock:
                labels = islice((label for label in fitted.columns if label in _traces and label in table), 2)
                known = {label: _traces[label] for label in labels}
            own = {label: [one for one in known[label] if one.step and same(one.step(), fitted)] for label in known}
            kinds += _matching(table, own).values()
    return kinds


def explains(gap: Unrecorded, table: Columns) -> bool:
    """Whether `table` has visibly been through the steps that were lost, so that replay skips nothing."""
    seen = recognise(table) if gap.lost_steps and gap.changed else None
    return seen is not None and (set(seen.changed), set(seen.lost_steps)) == (set(gap.changed), set(gap.lost_steps))
