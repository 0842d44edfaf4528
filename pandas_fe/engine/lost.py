"""Recognising columns that a step rewrote in place, after pandas has dropped the frame's state.

A merge or a concat drops `attrs`. A lost encoding shows by itself at replay, but lost scaling would not. So
this process keeps a small, bounded sample of the numbers that steps recently produced.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import isqrt
from threading import Lock

import numpy as np

from pandas_fe.columns import Column, Columns, Floats, Label
from pandas_fe.steps.unrecorded import Unrecorded

_MOST_LABELS = 512
_MOST_COLUMNS_A_STEP = 48
_MOST_A_LABEL = 6
_FEWEST_ROWS_TO_MATCH_WHOLE = 20


@dataclass(frozen=True)
class _Trace:
    kind: str
    n_rows: int
    sample: bytes  # evenly spaced rows of the output
    telling: Floats  # sorted values that the step made and that raw data would hardly hold


_traces: dict[Label, list[_Trace]] = {}
_lock = Lock()


def _stride(n_rows: int) -> int:
    # Two samples of 4 sqrt(n) rows share about 16, in whatever order the rows are.
    return max(n_rows // max(4 * isqrt(n_rows), 1_000), 1)


def remember(kind: str, before: Columns, after: Columns) -> None:
    """Note the numeric columns that a step rewrote under their own labels."""
    rewritten = [
        label
        for label, column in after.items()
        if before.get(label, column) is not column and column.kind == before[label].kind == "number"
    ]
    for label in rewritten[:: len(rewritten) // _MOST_COLUMNS_A_STEP + 1]:
        trace = _trace(kind, before[label], after[label])
        if trace is None:
            continue
        with _lock:
            others = [other for other in _traces.pop(label, []) if other.sample != trace.sample]
            _traces[label] = [trace, *others][:_MOST_A_LABEL]
            if len(_traces) > _MOST_LABELS:
                del _traces[next(iter(_traces))]


def _trace(kind: str, before: Column, after: Column) -> _Trace | None:
    rows = slice(None, None, _stride(len(after)))
    old, new = before.take(rows).numbers(None), after.take(rows).numbers(None)
    made = np.sort(new[(new != old) & np.isfinite(new)])
    if not len(made):
        return None
    # 0.5 or 7 could be in any table; 0.5773502691896258 could not.
    with np.errstate(over="ignore"):
        telling = made[made != np.round(made, 7)]
    if len(telling) and np.count_nonzero(np.diff(telling)) < 2:  # a fill or two bounds may be values of the input
        whole = before.numbers(None)
        telling = np.array([value for value in {telling[0], telling[-1]} if not (whole == value).any()])
    return _Trace(kind, len(after), new.tobytes(), np.sort(telling))


def recognise(table: Columns) -> Unrecorded | None:
    """The gap that a chain would have if it began at `table`."""
    with _lock:
        candidates = {label: traces for label, traces in _traces.items() if label in table}
    found: dict[Label, str] = {}
    stride = _stride(table.n_rows)
    scattered = (
        slice(None) if stride == 1 else np.random.default_rng(0).integers(table.n_rows, size=table.n_rows // stride)
    )
    for label, traces in candidates.items():
        if table[label].kind != "number" or not table.n_rows:
            continue
        spaced = table[label].take(slice(None, None, stride)).numbers(label).tobytes()
        values = np.sort(table[label].take(scattered).numbers(label))
        for trace in traces:
            whole = _FEWEST_ROWS_TO_MATCH_WHOLE <= trace.n_rows == table.n_rows and trace.sample == spaced
            if whole or (values.take(values.searchsorted(trace.telling), mode="clip") == trace.telling).any():
                found.setdefault(label, trace.kind)
    if not found:
        return None
    return Unrecorded(changed=tuple(found), lost_steps=tuple(dict.fromkeys(found.values())))


def explains(gap: Unrecorded, table: Columns) -> bool:
    """Whether `table` has visibly been through the steps that were lost, so that replay skips nothing."""
    seen = recognise(table) if gap.lost_steps and gap.changed else None
    return seen is not None and (set(seen.changed), set(seen.lost_steps)) == (
        set(gap.changed),
        set(gap.lost_steps),
    )
