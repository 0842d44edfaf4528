"""The table of methods, and reading the user's choice of methods and options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from importlib import import_module
from inspect import signature
from typing import Any, TypeAlias

from pandas_fe.columns.labels import free_name, suggestion
from pandas_fe.errors import FeatureError, show, show_some
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores

Method: TypeAlias = str | Callable[..., Any]
Methods: TypeAlias = Method | Iterable[Method]
Options: TypeAlias = Mapping[str, Mapping[str, Any]]
Scorer: TypeAlias = Callable[[Problem], Scores]

DEFAULT_METHODS = ("pearson", "mic", "dcor", "rf", "permutation")
FOREST_METHODS = ("rf", "permutation")
# Each of these is the `score` function of the module of its name, imported on first use.
PAIRWISE_METHODS = ("pearson", "spearman", "f_test", "chi2", "mutual_info", "mic", "dcor")
SHUFFLED_METHODS = ("mic", "dcor", "mutual_info")  # their p-values come from permutations
MODEL_METHODS = ("linear", "ridge", "lasso", "rfe", "stability")
METHODS = (*PAIRWISE_METHODS, *FOREST_METHODS, *MODEL_METHODS)
ZERO_WHEN_CONSTANT = frozenset({"mic", "dcor", "mutual_info", *FOREST_METHODS, *MODEL_METHODS})


def named(methods: Methods) -> dict[str, Method]:
    """Each method under the name of its column."""
    listed = [methods] if isinstance(methods, str) or not isinstance(methods, Iterable) else list(methods)
    if not listed:
        raise FeatureError(f"methods is empty. Use some of {show_some(METHODS, 20)}.")
    found: dict[str, Method] = {}
    for method in listed:
        if callable(method):
            name = getattr(getattr(method, "func", method), "__name__", type(method).__name__).strip("<>")
            taken = [*found, *(other for other in listed if isinstance(other, str)), "rank", "n"]
            found[str(free_name(name, taken))] = method
        elif isinstance(method, str) and method in METHODS:
            found[method] = method
        else:
            raise FeatureError(
                f"method {show(method)} is not known.{suggestion(method, METHODS)} "
                f"Use a function, or one of {show_some(METHODS, 20)}."
            )
    return found


def scorers(methods: Methods, options: Options | None) -> dict[str, Scorer]:
    """Each method with its options. `rf` and `permutation` share a forest, unless each is given its own."""
    found, options = named(methods), {} if options is None else options
    if not isinstance(options, Mapping) or not all(isinstance(given, Mapping) for given in options.values()):
        raise FeatureError(f"options={show(options)} is not by method. Write it as {{'mic': {{'alpha': 0.5}}}}.")
    has_forest = any(name in found for name in FOREST_METHODS)
    for name in options:
        if name not in found and not (has_forest and name in FOREST_METHODS):
            raise FeatureError(f"options has {show(name)}, which is not among the methods. Add it to methods.")
    return {name: _scorer(name, method, options) for name, method in found.items()}


def _scorer(name: str, method: Method, options: Options) -> Scorer:
    given = options.get(name, {})
    if callable(method):
        return partial(_module("custom").score, name=name, function=method, options=given)
    if name not in FOREST_METHODS:
        return partial(_module(name).score, **_checked(name, given, _module(name).score))
    forest = _module("forest")
    given = options.get(name, options.get("rf", options.get("permutation", {})))
    chosen = forest.ForestOptions(**_checked(name, given, forest.ForestOptions))
    return partial(forest.impurity if name == "rf" else forest.permutation, options=chosen)


@cache
def _module(name: str) -> Any:
    return import_module(f"pandas_fe.ranking.{name}")


def _checked(name: str, given: Mapping[str, Any], function: Callable[..., object]) -> Mapping[str, Any]:
    for option in given:
        known = [parameter for parameter in signature(function).parameters if parameter != "problem"]
        if option not in known:
            way_out = f"Its options are {show_some(known, 20)}." if known else "It has no options."
            raise FeatureError(f"method {name!r} has no option {show(option)}.{suggestion(option, known)} {way_out}")
    return given
