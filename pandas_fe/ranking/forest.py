"""A random forest's impurity importance (`rf`) and out-of-bag permutation importance (`permutation`)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from pandas_fe.columns import Floats
from pandas_fe.errors import require_choice, show_some
from pandas_fe.ranking.features import Feature
from pandas_fe.ranking.problem import FeatureSet, Positions, Problem
from pandas_fe.ranking.scores import CHANCE, Scores, require_amount
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.association import standardised
from pandas_fe.stats.forest import FOLDS, MOST_LEVELS, Forest, Importances, bin_levels, bin_numbers
from pandas_fe.stats.moments import Moments
from pandas_fe.stats.trees import Bins

_FEWEST_DRAWS = 5_000
_MOST_DRAWS = 20_000
_SAMPLED_SPLIT = 8  # most of a tree's nodes are smaller than this, and they hardly change the order


@dataclass(frozen=True)
class ForestOptions:
    """Named as scikit-learn's, and with its defaults, except that trees on long tables are smaller."""

    n_estimators: int = 100
    max_features: int | float | str | None = "auto"
    max_depth: int | None = None
    min_samples_leaf: int = 1
    max_samples: int | float | None = None


def impurity(problem: Problem, options: ForestOptions) -> Scores:
    found, notes = _grown(problem, options, held_out=problem.wants_noise or "permutation" in problem.shared)
    # What does not carry over to unseen rows is what the forest would have credited to noise.
    carried = found.held_out_impurity.mean(axis=0) - _margin(found.held_out_impurity)
    return Scores(found.impurity, (found.impurity - carried).clip(0, 1), notes=notes)


def permutation(problem: Problem, options: ForestOptions) -> Scores:
    found, notes = _grown(problem, options, held_out=True)
    return Scores(found.permutation.mean(axis=0), _margin(found.permutation), notes=notes)


def _margin(by_fold: Floats) -> Floats:
    # A chance likeness of two rows counts twice, as either may be the unseen one. Folds see it once.
    error = by_fold.std(axis=0, ddof=1) * math.sqrt(2 / FOLDS)
    return special.stdtrit(FOLDS - 1, 1 - CHANCE) * error  # type: ignore[no-any-return]


def _grown(problem: Problem, options: ForestOptions, *, held_out: bool) -> tuple[Importances, tuple[str, ...]]:
    data, target = problem.data, problem.target
    require_count("n_estimators", options.n_estimators)
    require_count("min_samples_leaf", options.min_samples_leaf)
    depth = data.n_rows if options.max_depth is None else options.max_depth
    require_count("max_depth", depth)
    n_draws = _draws(options.max_samples, data.n_rows)
    leaf, is_sampled = int(options.min_samples_leaf), options.max_samples is None and n_draws < data.n_rows
    split = max(2 * leaf, _SAMPLED_SPLIT * is_sampled)
    limits = _features_a_split(options.max_features, problem), int(depth), split, leaf
    key = options.n_estimators, n_draws, limits, held_out
    if key not in problem.shared:
        require_dense_size(2 * n_draws, target.n_levels, "Pool the rare classes, or lower the forest's max_samples.")
        values = _unspelled(target)[np.newaxis]
        values = standardised(values, Moments.of(values)) if target.levels is None else values
        groups = problem.units.astype(np.int32)
        forest = Forest(
            _binned(data), data.n_levels > 0, groups, values[0], target.n_levels, options.n_estimators, n_draws, limits
        )
        problem.shared[key] = forest.importances(problem.seed, data.n_jobs, held_out=held_out)
    notes = []
    if is_sampled:
        notes.append(f"Each tree drew {n_draws:,} of {data.n_rows:,} rows, and split no node of under {split}.")
    if crowded := [data.features[at].label for at in np.flatnonzero(data.n_levels > MOST_LEVELS + 1)]:
        notes.append(f"The forest pooled all but the {MOST_LEVELS} commonest levels of {show_some(crowded)}.")
    return problem.shared[key], tuple(notes)


def _draws(max_samples: float | None, n_rows: int) -> int:
    if max_samples is None:
        return min(n_rows, max(_FEWEST_DRAWS, min(n_rows // 10, _MOST_DRAWS)))
    return _count_or_share("max_samples", max_samples, n_rows)


def _features_a_split(max_features: float | str | None, problem: Problem) -> int:
    n_features = len(problem.units)
    if max_features is None or (max_features == "auto" and problem.target.levels is None):
        return n_features
    if isinstance(max_features, str):
        require_choice("max_features", max_features, ("auto", "sqrt", "log2"))
        return max(int(math.log2(n_features) if max_features == "log2" else math.sqrt(n_features)), 1)
    return _count_or_share("max_features", max_features, n_features)


def _count_or_share(option: str, value: float, whole: int) -> int:
    if isinstance(value, Integral):
        require_count(option, value)
        return min(int(value), whole)
    require_amount(option, value, 1)
    return max(int(value * whole), 1)


def _unspelled(feature: Feature) -> NDArray[Any]:
    """Two equally common levels are numbered by spelling, for signs. Ties in a tree must not follow that."""
    values = feature.values
    if feature.n_levels != 2 or np.count_nonzero(values == 0) != np.count_nonzero(values == 1):
        return values
    return np.where(values < 0, values, values ^ values[feature.present().argmax()])


def _binned(data: FeatureSet) -> Bins:
    bins = np.empty((len(data.features), data.n_rows), dtype=np.uint8)

    def fill(numbers: Floats, which: Positions) -> None:
        bins[which] = bin_numbers(numbers)

    data.scan("binning", fill, np.flatnonzero(data.n_levels == 0))
    for at in np.flatnonzero(data.n_levels):
        bins[at] = bin_levels(_unspelled(data.features[at]))
    return bins
