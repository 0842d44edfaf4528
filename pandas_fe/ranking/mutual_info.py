"""Mutual information, in nats."""

from __future__ import annotations

from functools import partial

from pandas_fe.ranking.chance import information_noise
from pandas_fe.ranking.pairs import score_pairs
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.information import mutual_information


def score(problem: Problem, *, n_neighbors: int = 3, n_permutations: int = 999) -> Scores:
    require_count("mutual_info: n_neighbors", n_neighbors)
    measure = partial(mutual_information, n_neighbors=n_neighbors)
    noise = partial(information_noise, n_neighbors=n_neighbors)
    return score_pairs(problem, "mutual_info", measure, noise, n_permutations)
