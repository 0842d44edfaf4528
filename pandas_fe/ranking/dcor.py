"""Distance correlation."""

from __future__ import annotations

from pandas_fe.ranking.chance import dcor_noise
from pandas_fe.ranking.pairs import score_pairs
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.stats.distance import distance_correlation


def score(problem: Problem, *, n_permutations: int = 999) -> Scores:
    return score_pairs(problem, "dcor", distance_correlation, dcor_noise, n_permutations)
