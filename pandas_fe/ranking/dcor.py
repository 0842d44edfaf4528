"""Distance correlation: of one column by our kernel, and of a group through the dcor package."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.errors import FeatureError
from pandas_fe.ranking.chance import dcor_limit, dcor_noise
from pandas_fe.ranking.features import Feature
from pandas_fe.ranking.pairs import permutation_p, score_pairs, shuffles
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.runtime.options import require_count
from pandas_fe.runtime.progress import run_tracked
from pandas_fe.stats.association import standardised
from pandas_fe.stats.distance import distance_correlation
from pandas_fe.stats.moments import Moments

_MOST_GROUP_ROWS = 10_000  # a matrix of distances then takes 800 MB


def score(problem: Problem, *, n_permutations: int = 999, group_rows: int = 2_000) -> Scores:
    require_count("dcor: group_rows", group_rows, 2)
    if group_rows > _MOST_GROUP_ROWS:
        raise FeatureError(f"dcor: group_rows={group_rows:,} is past the limit. Use at most {_MOST_GROUP_ROWS:,}.")
    if problem.n_units == len(problem.units):
        return score_pairs(problem, "dcor", distance_correlation, dcor_noise, n_permutations)

    found, sizes = np.full((3, problem.n_units), np.nan), np.bincount(problem.units)
    if (sizes == 1).any():
        singles = replace(problem, data=problem.data.pick(np.flatnonzero(sizes[problem.units] == 1)))
        scores = score_pairs(singles, "dcor", distance_correlation, dcor_noise, n_permutations)
        found[:, sizes == 1] = scores.values, scores.noise, scores.values if scores.p is None else scores.p
    sample, notes = problem.sample("For groups, dcor", group_rows)
    groups = [[sample.data.features[at] for at in members] for members in problem.members if len(members) > 1]
    target = _centred_distances([sample.target])
    results = run_tracked("dcor", lambda group: _of_group(group, target, sample, n_permutations), groups, 1)
    found[:, sizes > 1] = np.transpose(results)
    notes += ("For groups, dcor standardised the numbers and put gaps at the mean.",)
    return Scores(found[0], found[1], found[2] if problem.p_values else None, notes, pairwise=True)


def _of_group(group: list[Feature], target: tuple[Floats, float], problem: Problem, most: int) -> list[float]:
    """The score, its noise level and its p-value."""
    from dcor import mean_product

    (a, a_mean), (b, b_mean) = _centred_distances(group), target
    value = math.sqrt(max(mean_product(a, b), 0))

    def shuffled(_: int, rng: np.random.Generator, count: int) -> list[float]:
        orders = shuffles(len(b), rng, count)
        return [math.sqrt(max(mean_product(a, b.take(order, 0).take(order, 1)), 0)) for order in orders]

    p = math.nan
    if problem.p_values:
        (p,) = permutation_p("dcor", np.array([value]), (0,), shuffled, most, problem.seed, problem.data.n_jobs)
    return [value, dcor_limit(max(a_mean * b_mean, 1), len(a)), p]


def _centred_distances(features: list[Feature]) -> tuple[Floats, float]:
    """The doubly centred distances and the mean distance, both over the distance deviation."""
    from dcor import distances, double_centered, mean_product

    squares = np.zeros((len(features[0].values),) * 2)
    if numeric := [feature.values for feature in features if feature.levels is None]:
        numbers = np.array(numeric)
        squares += distances.pairwise_distances(standardised(numbers, Moments.of(numbers)).T, exponent=2)
    for feature in features:
        if feature.levels is not None:  # two levels are as far apart as two standardised halves
            squares += 4.0 * (feature.values != feature.values[:, np.newaxis])
    mean = float(np.sqrt(squares, out=squares).mean())
    centred = double_centered(squares, out=squares)
    deviation = math.sqrt(mean_product(centred, centred)) or 1.0
    centred /= deviation
    return centred, mean / deviation
