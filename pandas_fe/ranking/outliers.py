"""Rows that lie far out in the features that matter most."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.columns.amounts import refuse_blurred_integers, without_infinities
from pandas_fe.columns.dtypes import object_array
from pandas_fe.ranking import rank

# Three quarters of a normal variable's values on one side of its median lie within this many deviations.
_SHARE, _DEVIATIONS = 0.75, 1.1503


def top_ranked(features: Columns, target: Target, k: int, random_state: int | None) -> list[Label]:
    if len(features) <= k:
        return list(features)
    ranking = rank(without_infinities(features), target, noise=False, random_state=random_state)
    return [ranking.scored.roster.labels[at] for at in ranking.order[:k].tolist()]


def list_outliers(features: Columns, index: pd.Index, threshold: float) -> pd.DataFrame:
    """Each row past `threshold`, with the feature in which it lies furthest out. The worst comes first."""
    refuse_blurred_integers(features)
    worst, value, median = np.zeros((3, features.n_rows))
    which = np.zeros(features.n_rows, np.intp)
    for at, (label, column) in enumerate(features.items()):
        numbers = column.numbers(label)
        centre, scores = _distances(numbers)
        rows = np.flatnonzero(scores > np.maximum(worst, threshold))
        worst[rows], value[rows], median[rows], which[rows] = scores[rows], numbers[rows], centre, at
    rows = np.flatnonzero(worst)
    rows = rows[np.argsort(-worst[rows], kind="stable")]
    labels = object_array(list(features))[which[rows]]
    table = pd.DataFrame({"feature": labels, "value": value[rows], "median": median[rows], "score": worst[rows]})
    table.index, table.attrs["features"] = index[rows], list(features)
    return table


def _distances(numbers: Floats) -> tuple[float, Floats]:
    """The median, and each number's distance from it in deviations. Each side has its own, which allows for skew."""
    halves = np.sort(numbers[np.isfinite(numbers)]) / 2  # so that no difference overflows
    if not len(halves):
        return np.nan, np.abs(numbers)
    centre = halves[(len(halves) - 1) // 2] / 2 + halves[len(halves) // 2] / 2
    below, above = centre - halves[halves < centre][::-1], halves[halves > centre] - centre
    # A lone value cannot be its own yardstick.
    down, up = (side[int(_SHARE * (len(side) - 1))] / _DEVIATIONS if len(side) > 1 else 0.0 for side in (below, above))
    either = max(down, up) or np.abs(halves - centre).max() / np.sqrt(len(halves))
    offsets = numbers / 2 - centre
    with np.errstate(all="ignore"):
        return 2 * centre, np.abs(offsets) / np.where(offsets < 0, down or either, up or either)
