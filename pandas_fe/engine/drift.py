"""How new data differs from the table that a chain was fitted on."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.dates import holds_dates
from pandas_fe.columns.labels import label_index
from pandas_fe.columns.levels import Levels
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.profile import Profile, digest, epoch_seconds
from pandas_fe.errors import show_some

_NUMBERS = ["missing_train", "missing_new", "unseen", "out_of_range"]
_FIELDS = ["changes", "dtype_train", "dtype_new", *_NUMBERS, "unseen_levels"]
_LEVELS_LISTED = 10


def compare(chain: Chain, profile: Profile, table: Columns) -> pd.DataFrame:
    coded = _levels_of_inputs(chain)
    rows: dict[Label, dict[str, Any]] = {}
    for at, label in enumerate(profile.labels):
        trained = {
            "dtype_train": str(profile.dtypes[at]),
            "missing_train": profile.n_missing[at] / max(profile.n_rows, 1),
        }
        if label in table:
            rows[label] = trained | _compare_column(profile, at, table[label], coded.get(label))
        elif label in chain.required:
            rows[label] = trained | {"changes": "absent"}
    for label, column in table.without(profile.labels).items():
        rows[label] = {"changes": "extra", "dtype_new": str(column.dtype)}
    report = pd.DataFrame(list(rows.values()), index=label_index(rows, "column"), columns=_FIELDS)
    counts = ["unseen", "out_of_range"]
    report = report.astype(dict.fromkeys(_NUMBERS, float)).fillna(dict.fromkeys(counts, 0))
    return report.astype(dict.fromkeys(counts, int))


def _levels_of_inputs(chain: Chain) -> dict[Label, Levels]:
    """The levels that steps learned from columns still in their raw form, numeric codes among them."""
    found: dict[Label, Levels] = {}
    raw = {label: label for label in chain.inputs}  # by the label that each has now
    for fitted in chain.steps:
        found.update({raw[label]: known for label, known in fitted.step.levels(fitted.state).items() if label in raw})
        if fitted.kind == "rename":
            old = (fitted.sources(key)[0] for key in fitted.keys)
            raw.update({new: raw.pop(label) for label, new in zip(old, fitted.outputs, strict=True) if label in raw})
        elif fitted.kind not in ("impute", "cast"):
            for label in fitted.consumed:
                raw.pop(label, None)
    return found


def _compare_column(profile: Profile, at: int, column: Column, levels: Levels | None) -> dict[str, Any]:
    label, n_rows, n_missing = profile.labels[at], len(column), int(column.missing().sum())
    changes = []
    had_values = profile.n_missing[at] < profile.n_rows
    if column.kind != profile.kinds[at] and had_values and n_missing < n_rows:
        changes.append(f"dtype: was {profile.kinds[at]}, now {column.kind}")
    if _shares_differ(int(profile.n_missing[at]), profile.n_rows, n_missing, n_rows):
        changes.append("missing rate")
    unseen = {} if levels is None and holds_dates(column) else _unseen(label, column, profile, levels)
    if unseen:
        changes.append(f"unseen {show_some(unseen, 3)}")
    outside = 0
    if column.kind == profile.kinds[at] and (column.kind == "number" or column.dtype.kind == "M"):
        numbers = column.numbers(label) if column.kind == "number" else epoch_seconds(column)
        outside = int(np.count_nonzero((numbers < profile.low[at]) | (numbers > profile.high[at])))
    if outside:
        ends = (profile.low[at], profile.high[at])
        low, high = (f"{end:g}" if column.kind == "number" else np.datetime64(round(end), "s") for end in ends)
        changes.append(f"outside {low} to {high}")
    return {
        "changes": "; ".join(changes),
        "dtype_new": str(column.dtype),
        "missing_new": n_missing / max(n_rows, 1),
        "unseen": sum(unseen.values()),
        "out_of_range": outside,
        "unseen_levels": list(unseen)[:_LEVELS_LISTED],
    }


def _unseen(label: Label, column: Column, profile: Profile, levels: Levels | None) -> dict[Any, int]:
    digests = profile.level_digests.get(label)
    if column.kind == "other" or (digests is None and levels is None):
        return {}
    counts = sorted(column.coded(label).seen().items(), key=lambda pair: -pair[1])
    known, known_digests = (
        {} if levels is None else levels.position,
        set([] if digests is None else digests.tolist()),
    )
    return {level: count for level, count in counts if level not in known and digest(level) not in known_digests}


def _shares_differ(old: int, n_old: int, new: int, n_new: int) -> bool:
    """Gaps where there were none, or a share that is more than three standard errors away."""
    if not n_old or not n_new or not old:
        return new > 0
    pooled = (old + new) / (n_old + n_new)
    return bool(abs(old / n_old - new / n_new) > 3 * np.sqrt(pooled * (1 - pooled) * (1 / n_old + 1 / n_new)))
