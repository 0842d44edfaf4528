"""Scoring each feature against the target with a kernel, and p-values from shuffling."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns import Floats
from pandas_fe.ranking.features import Feature
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.runtime.options import require_count
from pandas_fe.runtime.progress import run_tracked
from pandas_fe.runtime.threads import check_cancelled
from pandas_fe.stats.variable import Variable

Measure = Callable[[Variable, Variable], float]

_THREADED_ROWS = 1_000  # below this, threads mostly wait for the interpreter
_ENOUGH = 20  # shuffles that match a score, after which its p-value is known well enough
_SHUFFLES_A_TASK = 25


def as_variable(feature: Feature, rows: NDArray[Any] | slice = slice(None)) -> Variable:
    return (Variable.numeric if feature.levels is None else Variable.categorical)(feature.values[rows])


def score_pairs(
    problem: Problem,
    name: str,
    measure: Measure,
    noise: Measure | None,
    n_permutations: int,
    null_key: Callable[[Variable, Variable], Hashable] | None = None,
) -> Scores:
    """`measure` of each feature. Those with the same `null_key` have the same scores when shuffled."""
    require_count(f"{name}: n_permutations", n_permutations)
    data = problem.data
    target = problem.shared.setdefault("variable", as_variable(problem.target))
    complete = (data.moments.count == data.n_rows).tolist()
    n_jobs = data.n_jobs if data.n_rows >= _THREADED_ROWS else 1

    def pair(at: int) -> tuple[Variable, Variable]:
        # Made anew each time: a variable's sort order and ties take several times the column's memory.
        feature = data.features[at]
        if complete[at]:
            return as_variable(feature), target
        present = feature.present()
        return as_variable(feature, present), target.take(present)

    def one(at: int) -> tuple[float, float, Hashable]:
        x, y = pair(at)
        value = measure(x, y)
        level = noise(x, y) if noise and problem.wants_noise else np.nan
        return value, level, null_key(x, y) if null_key and problem.p_values else at

    values, levels, keys = zip(*run_tracked(name, one, range(len(complete)), n_jobs), strict=True)
    found, p = np.array(values, dtype=np.float64), None
    if problem.p_values:

        def shuffled(at: int, rng: np.random.Generator, count: int) -> list[float]:
            x, y = pair(at)
            return [measure(x, y.take(order)) for order in shuffles(len(y), rng, count)]

        p = permutation_p(name, found, keys, shuffled, n_permutations, problem.seed, n_jobs)
    return Scores(found, np.array(levels) if noise else None, p, pairwise=True)


def shuffles(n_rows: int, rng: np.random.Generator, count: int) -> Any:
    for _ in range(count):
        check_cancelled()
        yield rng.permutation(n_rows)


def permutation_p(
    name: str,
    observed: Floats,
    keys: tuple[Hashable, ...],
    shuffled: Callable[[int, np.random.Generator, int], list[float]],
    most: int,
    seed: int,
    n_jobs: int | None,
) -> Floats:
    """Sequential Monte Carlo p-values (Besag and Clifford 1991), which stop early for unremarkable scores.

    `shuffled(at, rng, count)` draws scores of feature `at` under independence.
    """
    sharing: defaultdict[Hashable, list[int]] = defaultdict(list)
    for at, key in enumerate(keys):
        sharing[key].append(at)
    nulls: dict[int, list[float]] = {members[0]: [] for members in sharing.values()}
    unsettled, drawn, p = {members[0]: np.array(members) for members in sharing.values()}, 0, np.ones(len(observed))

    def draw(task: tuple[int, int]) -> list[float]:
        return shuffled(task[0], np.random.default_rng([seed, *task]), min(_SHUFFLES_A_TASK, most - task[1]))

    while unsettled and drawn < most:
        starts = range(drawn, min(2 * drawn + 2 * _SHUFFLES_A_TASK, most), _SHUFFLES_A_TASK)
        tasks = [(first, start) for first in unsettled for start in starts]
        for (first, _), scores in zip(tasks, run_tracked(f"{name} p-values", draw, tasks, n_jobs), strict=True):
            nulls[first] += scores
        drawn, still = starts.stop, {}
        for first, members in unsettled.items():
            matches = (np.array(nulls[first]) >= observed[members, np.newaxis] - 1e-12).cumsum(axis=1)
            settled = matches[:, -1] >= _ENOUGH
            needed = (matches >= _ENOUGH).argmax(axis=1) + 1
            p[members] = np.where(settled, _ENOUGH / needed, (matches[:, -1] + 1) / (drawn + 1))
            if not settled.all():
                still[first] = members[~settled]
        unsettled = still
    return np.where(np.isnan(observed), np.nan, p)
