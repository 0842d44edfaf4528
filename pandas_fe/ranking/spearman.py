"""Spearman's correlation: `pearson` on ranks, taken among the rows where both sides are present."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.ranking.features import Feature
from pandas_fe.ranking.links import against, summarise
from pandas_fe.ranking.pearson import from_link
from pandas_fe.ranking.problem import Positions, Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.runtime.progress import run_tracked
from pandas_fe.stats.association import Link
from pandas_fe.stats.moments import Moments
from pandas_fe.stats.ranks import mean_ranks


def score(problem: Problem) -> Scores:
    data, target = problem.data, problem.target
    found = np.empty((len(Link._fields), len(data.features)))
    measure = against(ranked(target))

    def together(numbers: Floats, which: Positions) -> None:
        ranks = mean_ranks(numbers)
        found[:, which] = measure(ranks, Moments.of(ranks))

    def alone(at: int) -> None:
        found[:, at : at + 1] = rank_link(data.features[at], target)

    # A feature's gaps change the ranks of a numeric target.
    apart = (data.n_levels > 0) | ((data.moments.count < data.n_rows) & (target.levels is None))
    data.scan("spearman", together, np.flatnonzero(~apart))
    run_tracked("spearman", alone, np.flatnonzero(apart).tolist(), data.threads_for(apart.sum() * data.n_rows))
    found[0, data.n_levels <= 2] *= target.sign
    return from_link(Link(*found), problem.p_values, problem.wants_noise)


def ranked(feature: Feature) -> Feature:
    """Levels have no ranks, and stay as they are."""
    return feature if feature.levels is not None else replace(feature, values=mean_ranks(feature.values[np.newaxis])[0])


def rank_link(x: Feature, y: Feature) -> Link:
    both = np.flatnonzero(x.present() & y.present())
    return summarise(ranked(x.take(both)), ranked(y.take(both))).link()
