"""Chi-squared against classes: of the contingency table for levels, and as scikit-learn's for amounts."""

from __future__ import annotations

import numpy as np

from pandas_fe.errors import FeatureError, show
from pandas_fe.ranking.links import links_of, noise_of, p_of
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores


def score(problem: Problem) -> Scores:
    if problem.target.levels is None:
        raise FeatureError("chi2 needs a target of classes, and this one holds amounts. Use 'f_test'.")
    moments = problem.data.moments
    if (moments.low < 0).any():
        at = int((moments.low < 0).argmax())
        raise FeatureError(
            f"chi2 needs counts or other amounts of 0 or more, but column {show(problem.data.features[at].label)} "
            f"holds {moments.low[at]:g}. Use 'f_test', or scale(method='minmax') first."
        )
    link = links_of(problem)
    # An amount's statistic is its sum of squares between classes, over its mean. That follows the chi-squared
    # distribution only for Poisson counts, so the p-value comes from the F test, which allows for any spread.
    dispersion = moments.deviation * (moments.deviation / np.where(moments.mean > 0, moments.mean, 1))
    scale = link.n * np.where(link.table_rank > 0, link.table_rank, dispersion)
    noise = scale * noise_of(link) ** 2 if problem.wants_noise else None
    return Scores(scale * link.r**2, noise, p_of(link) if problem.p_values else None, pairwise=True)
