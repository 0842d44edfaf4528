"""Which numeric columns `prepare` reshapes for a linear model."""

from __future__ import annotations

from itertools import compress

import numpy as np

from pandas_fe.columns import Columns, Floats, Label, Mask, Target
from pandas_fe.stats.shapes import evidence_of_curvature, fit_of_log_and_plain, ridge_residuals, skewness, standardised
from pandas_fe.stats.yeo_johnson import LARGEST

_SAMPLE_ROWS = 10_000
_SKEWED = 1.0
_SKEWED_WITHOUT_TARGET = 2.0
_LOG_ADVANTAGE = 1.2  # a near tie goes to the plain column, whose weight is easier to read
_CURVED = 1.28  # one time in ten by chance: a needless spline costs little, and a missed one much
_FEWEST_ROWS = 50
_MOST_CURVES = 50
_MOST_FEATURES = 1_000


def skewed(numbers: Columns, target: Target | None) -> list[Label]:
    """The columns with a long right tail; with a target, those whose logarithm follows it more closely."""
    sample, outcomes = _sample(numbers, target)

    def judge(values: Floats, _: slice) -> list[bool]:
        variables = standardised(values)
        chosen: Mask = skewness(variables) > (_SKEWED_WITHOUT_TARGET if outcomes is None else _SKEWED)
        if outcomes is not None and chosen.any():
            of_log, of_plain = fit_of_log_and_plain(variables[chosen], outcomes)
            chosen[chosen] = of_log > _LOG_ADVANTAGE * of_plain
        return list(chosen)

    found = compress(sample, (flag for flags in sample.scan(judge) for flag in flags))
    return [label for label in found if np.nanmax(np.abs(numbers[label].numbers(label))) <= LARGEST]


def curved(features: Columns, candidates: list[Label], target: Target | None) -> list[Label]:
    """The candidates in which a linear model on all the features leaves a curve. Without a target, all that could."""
    if not candidates or len(features) > _MOST_FEATURES or (target is None and len(candidates) > _MOST_CURVES):
        return []
    sample, outcomes = _sample(features, target)
    if sample.n_rows < max(len(features), _FEWEST_ROWS):
        return []
    residuals = np.zeros((1, sample.n_rows)) if outcomes is None else ridge_residuals(sample.matrix(), outcomes)
    tested = sample.pick(candidates).scan(lambda values, _: evidence_of_curvature(standardised(values), residuals))
    evidence = np.concatenate(tested)
    evidence[np.argsort(-evidence, kind="stable")[_MOST_CURVES:]] = -np.inf
    return list(compress(candidates, evidence > (-np.inf if outcomes is None else _CURVED)))


def _sample(table: Columns, target: Target | None) -> tuple[Columns, Floats | None]:
    """Enough of the rows that have a target, and its amounts or an indicator for each class."""
    rows = np.arange(table.n_rows) if target is None else np.flatnonzero(target.present)
    if len(rows) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _SAMPLE_ROWS, replace=False))
    sample = table if len(rows) == table.n_rows else table.take(rows)
    if target is None:
        return sample, None
    values = target.values[rows][np.newaxis]
    if target.is_classes:
        n_classes = len(target.classes)
        values = (values == np.arange(n_classes == 2, n_classes)[:, np.newaxis]).astype(np.float64)
    return sample, standardised(values)
