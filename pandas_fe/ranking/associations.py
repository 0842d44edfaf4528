"""The matrix of associations among features."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats
from pandas_fe.columns.labels import Header
from pandas_fe.errors import require_choice
from pandas_fe.ranking.features import Feature
from pandas_fe.ranking.links import summarise
from pandas_fe.ranking.methods import ZERO_WHEN_CONSTANT, scorers
from pandas_fe.ranking.pearson import sign_notes
from pandas_fe.ranking.problem import CONSTANT, FeatureSet, Positions, Problem, flaw_notes, flaws_of, read_features
from pandas_fe.ranking.spearman import ranked
from pandas_fe.runtime.blas import single_threaded_blas
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.runtime.progress import progress, run_tracked
from pandas_fe.runtime.threads import worker_count
from pandas_fe.stats.association import standardised

METHODS = ("pearson", "spearman", "mic", "dcor", "mutual_info")

_STRIP_STEPS = 2e9
_LOST_IN_ROUNDING = 1e-6


def associations(
    columns: Columns,
    method: str = "pearson",
    options: Mapping[str, Any] | None = None,
    n_jobs: int | None = -1,
    header: Header | None = None,
) -> pd.DataFrame:
    """Each pair's score, on the rows where both are present. `attrs["notes"]` is as for a ranking."""
    require_choice("method", method, METHODS)
    require_dense_size(len(columns), len(columns), "Choose fewer columns.")
    worker_count(n_jobs)
    scorer, labels = scorers(method, {method: options or {}})[method], list(columns)
    with progress():
        everything = read_features(columns, n_jobs)
        flaws = flaws_of(everything)
        usable = np.flatnonzero(flaws == "")
        data, notes = everything.pick(usable), flaw_notes(labels, flaws)
        matrix = np.empty((len(usable), len(usable)))
        together = _by_products(data, method, matrix)

        # Each of the others is in turn the target of those before it.
        order = np.append(together, np.setdiff1d(np.arange(len(usable)), together))

        def against_earlier(place: int) -> None:
            at, earlier = order[place], order[: place + 1]
            scores = scorer(_problem([data.features[other] for other in earlier], data.features[at], data))
            matrix[at, earlier] = matrix[earlier, at] = scores.values
            notes.extend(scores.notes)

        run_tracked(method, against_earlier, range(len(together), len(order)), 1)

    if len(usable) < len(labels):
        whole = np.full((len(labels), len(labels)), np.nan)
        if method in ZERO_WHEN_CONSTANT:
            scored = (flaws == "") | (flaws == CONSTANT)
            whole[np.ix_(scored, scored)] = 0.0
        whole[np.ix_(usable, usable)] = matrix
        matrix = whole
    if method in ("pearson", "spearman"):
        notes += sign_notes(data.features[at] for at in np.flatnonzero(data.n_levels == 2))
    index = (header or Header()).index(labels)
    table = pd.DataFrame(matrix, index=index, columns=index.copy(), copy=False)
    table.attrs["notes"] = list(dict.fromkeys(notes))
    return table


def _problem(features: list[Feature], target: Feature, data: FeatureSet) -> Problem:
    problem = Problem(FeatureSet(features, data.n_rows, data.n_jobs), target, np.arange(len(features)), 0)
    problem = replace(problem, wants_noise=False)
    present = target.present()
    return problem if present.all() else problem.take(np.flatnonzero(present))


def _by_products(data: FeatureSet, method: str, out: Floats) -> Positions:
    """Fill in the pairs that matrix products can give, and return which features those are."""
    suited = (data.n_levels == 0) & (method in ("pearson", "spearman"))
    if method == "spearman":  # gaps would change the other side's ranks
        suited &= data.moments.count == data.n_rows
    which = np.flatnonzero(suited)
    if not len(which):
        return which
    numeric = data.pick(which)
    if method == "spearman":
        features = run_tracked(method, ranked, numeric.features, data.threads_for(len(which) * data.n_rows))
        numeric = replace(numeric, features=features)
    scores = np.empty((len(which), data.n_rows))
    numeric.scan(method, lambda numbers, at: np.copyto(scores[at[0] : at[-1] + 1], _scores(numeric, numbers, at)))
    correlate = _complete if (numeric.moments.count == data.n_rows).all() else _with_gaps
    of_strip = correlate(numeric, scores)
    height = int(np.clip(_STRIP_STEPS / scores.size, 1, 512))
    block = out if len(which) == len(out) else np.empty((len(which), len(which)))

    def fill(start: int) -> None:
        strip, earlier = slice(start, start + height), slice(start + height)
        found = of_strip(strip, earlier).clip(-1, 1)
        found[:, start:] = (found[:, start:] + found[:, start:].T) / 2
        np.fill_diagonal(found[:, start:], 1.0)
        block[strip, earlier], block[earlier, strip] = found, found.T

    with single_threaded_blas():
        run_tracked(method, fill, range(0, len(which), height), data.n_jobs)
    if block is not out:
        out[np.ix_(which, which)] = block
    return which


def _scores(data: FeatureSet, numbers: Floats, which: Positions) -> Floats:
    return standardised(numbers, data.moments_at(which))


def _complete(data: FeatureSet, scores: Floats) -> Callable[[slice, slice], Floats]:
    return lambda left, right: scores[left] @ scores[right].T / data.n_rows


def _with_gaps(data: FeatureSet, scores: Floats) -> Callable[[slice, slice], Floats]:
    present, squares = np.array([feature.present() for feature in data.features], dtype=np.float64), scores**2

    def of_strip(left: slice, right: slice) -> Floats:
        n = present[left] @ present[right].T
        x, y = scores[left] @ present[right].T, present[left] @ scores[right].T
        xx, yy = n * (squares[left] @ present[right].T), n * (present[left] @ squares[right].T)
        with np.errstate(divide="ignore", invalid="ignore"):
            r = (n * (scores[left] @ scores[right].T) - x * y) / np.sqrt((xx - x**2) * (yy - y**2))
        r[n < 2] = np.nan
        doubtful = (n > 1) & ((xx - x**2 <= _LOST_IN_ROUNDING * xx) | (yy - y**2 <= _LOST_IN_ROUNDING * yy))
        for i, j in np.argwhere(doubtful):  # nearly or wholly constant on the shared rows
            r[i, j] = summarise(data.features[left.start + i], data.features[j]).link().r[0]
        return r

    return of_strip
