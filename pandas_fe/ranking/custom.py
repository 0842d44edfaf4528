"""A user's function as a method."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np

from pandas_fe.errors import FeatureError, require_choice, show, show_some, warn
from pandas_fe.ranking.design import design_of
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.runtime.progress import run_tracked


def score(problem: Problem, *, name: str, function: Callable[..., Any], options: Mapping[str, Any]) -> Scores:
    """`function(feature, target)` gives a score, or a score and a p-value, from two Series without gaps.

    The option `signed` is not passed on: it says whether a negative score is as strong as a positive one.
    """
    signed = options.get("signed")
    require_choice(f"{name}: signed", signed, (True, False, None))
    bound = partial(function, **{option: value for option, value in options.items() if option != "signed"})
    if _takes_matrix(function):
        scores = _of_matrix(problem, name, bound, bool(signed))
    else:
        scores = _of_pairs(problem, name, bound)
    if signed is None and not scores.signed and (scores.values < 0).any():
        at = int(np.nanargmin(scores.values))
        warn(
            f"method {name!r} gave column {show(problem.data.features[at].label)} the score {scores.values[at]:.3g}, "
            f"which counts as the worst. If it is a correlation, pass options={{{name!r}: {{'signed': True}}}}. "
            "If larger is better, pass False there."
        )
    return scores if signed is None else replace(scores, signed=signed)


def _called(name: str, subject: str, function: Callable[..., Any], *data: Any) -> Any:
    try:
        return function(*data)
    except Exception as error:
        raise FeatureError(
            f"method {name!r} failed on {subject}, with {type(error).__name__}: {str(error).rstrip('.')}. "
            "Change the function, or encode or leave out the columns that it cannot take."
        ) from error


def _of_pairs(problem: Problem, name: str, function: Callable[..., Any]) -> Scores:
    features, target = problem.data.features, problem.target

    def one(at: int) -> tuple[Any, Any, bool]:
        if features[at].n_levels == 1:  # constant where it is present
            return np.nan, None, False
        rows = np.flatnonzero(features[at].present())
        pair = features[at].take(rows).series(), target.take(rows).series()
        result = _called(name, f"column {show(features[at].label)}", function, *pair)
        value, p = _parts(result)
        if not isinstance(value, Real) or not isinstance(p, Real | None):
            raise FeatureError(
                f"method {name!r} returned {show(value)} for column {show(features[at].label)}. "
                "Return a number, or a number and a p-value."
            )
        return value, p, hasattr(result, "correlation")  # as the results of SciPy's correlations do

    # One thread: nothing says that the function is safe on more.
    values, p, signed = np.array(run_tracked(name, one, range(len(features)), 1), dtype=np.float64).T
    tested = problem.p_values and not np.isnan(p).all()
    return Scores(values, p=p if tested else None, signed=bool(signed.any()), pairwise=True)


def _takes_matrix(function: Callable[..., Any]) -> bool:
    """scikit-learn's score functions, such as `f_classif`, name their first parameter X."""
    with suppress(ValueError):  # some built-in functions have no signature
        return next(iter(signature(function).parameters), "") == "X"
    return False


def _parts(result: Any) -> tuple[Any, Any]:
    return (result[0], result[1]) if isinstance(result, tuple) and len(result) == 2 else (result, None)


def _of_matrix(problem: Problem, name: str, function: Callable[..., Any], signed: bool) -> Scores:
    design = design_of(problem.data)
    values, p = _parts(
        _called(name, f"columns {show_some(design.labels)}", function, design.matrix, problem.target.outcome())
    )
    if np.shape(values) != design.owners.shape:
        raise FeatureError(f"method {name!r} returned {show(values)}. Return one score for each column of X.")
    widths = np.bincount(design.owners)
    starts = widths.cumsum() - widths
    p = (np.fmin.reduceat(p, starts) * widths).clip(max=1) if problem.p_values and p is not None else None
    notes = (f"{name} gives a text column the score of its strongest dummy.",) * int(widths.max() > 1)
    values = np.asarray(values, dtype=np.float64)
    values = np.where(signed & (widths[design.owners] > 1), np.abs(values), values)
    return Scores(np.fmax.reduceat(values, starts), p=p, notes=design.notes + notes)
