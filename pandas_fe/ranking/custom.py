"""A user's function as a method."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np

from pandas_fe.errors import FeatureError, show
from pandas_fe.ranking.design import design_of
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.runtime.progress import run_tracked


def score(problem: Problem, *, name: str, function: Callable[..., Any], options: Mapping[str, Any]) -> Scores:
    """`function(feature, target)` gives a score, or a score and a p-value, from two Series without gaps."""
    if _takes_matrix(function):
        return _of_matrix(problem, name, lambda *data: function(*data, **options))
    features, target = problem.data.features, problem.target

    def one(at: int) -> tuple[Any, Any]:
        rows = np.flatnonzero(features[at].present())
        value, p = _parts(function(features[at].take(rows).series(), target.take(rows).series(), **options))
        if not isinstance(value, Real) or not isinstance(p, Real | None):
            raise FeatureError(
                f"method {name!r} returned {show(value)} for column {show(features[at].label)}. "
                "Return a number, or a number and a p-value."
            )
        return value, p

    # One thread: nothing says that the function is safe on more.
    values, p = np.array(run_tracked(name, one, range(len(features)), 1), dtype=np.float64).T
    return Scores(values, p=p if problem.p_values and not np.isnan(p).all() else None, pairwise=True)


def _takes_matrix(function: Callable[..., Any]) -> bool:
    """scikit-learn's score functions, such as `f_classif`, name their first parameter X."""
    with suppress(ValueError):  # some built-in functions have no signature
        return next(iter(signature(function).parameters), "") == "X"
    return False


def _parts(result: Any) -> tuple[Any, Any]:
    return (result[0], result[1]) if isinstance(result, tuple) and len(result) == 2 else (result, None)


def _of_matrix(problem: Problem, name: str, function: Callable[..., Any]) -> Scores:
    design = design_of(problem.data)
    values, p = _parts(function(design.matrix, problem.target.outcome()))
    if np.shape(values) != design.owners.shape:
        raise FeatureError(f"method {name!r} returned {show(values)}. Return one score for each column of X.")
    widths = np.bincount(design.owners)
    starts = widths.cumsum() - widths
    p = (np.fmin.reduceat(p, starts) * widths).clip(max=1) if problem.p_values and p is not None else None
    notes = (f"{name} gives a text column the score of its strongest dummy.",) * int(widths.max() > 1)
    return Scores(np.fmax.reduceat(np.asarray(values, dtype=np.float64), starts), p=p, notes=design.notes + notes)
