"""The F statistic of one feature: from regression, or analysis of variance where a side has levels."""

from __future__ import annotations

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.ranking.links import links_of, noise_of, p_of
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores


def score(problem: Problem) -> Scores:
    link = links_of(problem)

    def statistic(r: Floats) -> Floats:
        # Between two sets of levels, chi-squared for each degree of freedom is on the same scale.
        with np.errstate(divide="ignore", invalid="ignore"):
            scale = np.where(link.table_rank > 0, link.n * link.table_rank, link.spare / ((1 - r) * (1 + r)))
            return r**2 * scale / link.freedom

    noise = statistic(noise_of(link)) if problem.wants_noise else None
    return Scores(statistic(link.r), noise, p_of(link) if problem.p_values else None, pairwise=True)
