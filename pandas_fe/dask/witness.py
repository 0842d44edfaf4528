"""Recognising rescaled columns after a merge and a `persist` have left no trace of their steps.

The engine recognises its own output by looking at a sample, which in a large table would miss the few values
that it knows. So those values are looked for in every partition.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from threading import Lock

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label
from pandas_fe.columns.frames import from_frame
from pandas_fe.dask.lineage import Lineage, was_persisted
from pandas_fe.dask.passes import DaskFrame, summarise
from pandas_fe.engine import lost

_ROWS = 500
_MOST_LABELS = 512
_MOST_A_LABEL = 3 * _ROWS

_made: dict[Label, Floats] = {}
_lock = Lock()


def remember(kind: str, before: pd.DataFrame, after: pd.DataFrame, labels: tuple[Label, ...]) -> None:
    """Note some values that a step wrote under these labels. The frames are the same sample."""
    rows = slice(None, None, len(before) // _ROWS + 1)
    old = from_frame(before.iloc[rows]).pick_present(labels)
    new = from_frame(after.iloc[rows]).pick_present(old)
    lost.remember(kind, old, new)
    with _lock:
        for label, column in new.items():
            if column.kind == "number":
                _made[label] = np.append(column.numbers(label), _made.pop(label, []))[:_MOST_A_LABEL]
        for label in list(_made)[:-_MOST_LABELS]:
            del _made[label]


def with_lost_steps(frame: DaskFrame, lineage: Lineage) -> Lineage:
    """`lineage`, with the steps that the frame's values show it has been through."""
    carried = lineage.carried
    if carried.chain.source is not None or carried.chain.began_prepared or carried.lost_steps or lineage.survey:
        return lineage
    with _lock:
        known = {label: _made[label] for label in frame.columns if label in _made}
    if not known or not was_persisted(frame):
        return lineage
    found = summarise(frame, partial(_matches, known), _united)
    matrix = np.full((len(known), _MOST_A_LABEL), np.nan)
    for row, values in zip(matrix, found, strict=True):
        row[: len(values)] = values
    gap = lost.recognise(Columns.from_matrix(known, matrix))
    return lineage if gap is None else replace(lineage, carried=replace(carried, lost_steps=gap.lost_steps))


def _matches(known: dict[Label, Floats], part: pd.DataFrame, number: int) -> list[Floats]:
    table = from_frame(part)
    numbers = (table[label].numbers(label) if table[label].kind == "number" else np.empty(0) for label in known)
    return [np.unique(have[pd.Index(have).isin(wanted)]) for have, wanted in zip(numbers, known.values(), strict=True)]


def _united(parts: list[list[Floats]]) -> list[Floats]:
    return [np.unique(np.concatenate(values)) for values in zip(*parts, strict=True)]
