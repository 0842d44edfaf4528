"""Cross-validation that refits the whole chain in every fold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils.parallel import Parallel, delayed

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.frames import from_frame, to_frame
from pandas_fe.columns.labels import Header, label_index, suggestion
from pandas_fe.columns.sparse import for_model
from pandas_fe.columns.target import Declared, is_values, resolve_target
from pandas_fe.engine import attrs
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.refitting import declared_in, fit_specs, refuse_made_target, start_for, still_to_fit, with_target
from pandas_fe.engine.replay import decode, replay
from pandas_fe.errors import FeatureError, show, warn
from pandas_fe.evaluation.decoded import DecodedClassifier, DecodedRegressor, Values
from pandas_fe.evaluation.splitting import Fold, make_folds, order_and_groups, warn_of_leakage
from pandas_fe.recipe import Recipe
from pandas_fe.steps.base import Spec

_TAKE_ONE_AS_POSITIVE = frozenset(
    {"f1", "precision", "recall", "jaccard", "average_precision", "neg_brier_score", "d2_brier_score"}
    | {"positive_likelihood_ratio", "neg_negative_likelihood_ratio"}
)


def evaluate(
    frame: pd.DataFrame,
    recipe: Any,
    model: Any,
    cv: Any,
    scoring: Any,
    target: object,
    time: Label,
    group: Label,
    n_jobs: int | None,
) -> pd.DataFrame:
    carried = attrs.read(frame)
    recipes = {name: still_to_fit(specs, carried.chain) for name, specs in _named_recipes(recipe).items()}
    if (
        not hasattr(model, "__sklearn_tags__")
        or isinstance(model, type)
        or not (is_classifier(model) or is_regressor(model))
    ):
        raise FeatureError(f"{show(model)} is not a model. Pass a scikit-learn classifier or regressor.")
    scorers = _named_scorers(scoring, model)
    table, found = _with_shared_target(frame, recipes, target, model)
    warn_of_leakage(frame, "Evaluate on the raw table, with those steps in the recipe.")

    moments, groups = order_and_groups(table, time, group)
    known = np.flatnonzero(found.present)
    if len(known) < len(frame):
        warn(f"the target {show(found.label)} is missing in {len(frame) - len(known):,} rows, which are left out.")
    if isinstance(cv, int | np.integer) or hasattr(cv, "split"):
        within = (None if values is None else values[known] for values in (moments, groups))
        folds = [(known[train], known[test]) for train, test in make_folds(cv, found.take(known), *within)]
    else:  # given positions count the rows without a target too
        folds = [(a[found.present[a]], b[found.present[b]]) for a, b in make_folds(cv, found, moments, groups)]

    positive = found.classes.values[-1] if found.is_classes and len(found.classes) == 2 else None
    declared = Declared(found.label, found.task, found.positive)
    plain = to_frame(table, pd.RangeIndex(len(frame)), Header())
    scores = Parallel(n_jobs)(
        delayed(_score_fold)(
            plain, fold, specs, start_for(carried, hides_target=True), declared, model, scorers, positive
        )
        for fold in folds
        for specs in recipes.values()
    )
    columns: pd.Index = pd.MultiIndex.from_product([list(recipes), list(scorers)], names=["recipe", "score"])
    if isinstance(recipe, Recipe):
        columns = label_index(scorers)
    elif len(scorers) == 1:
        columns = label_index(recipes, "recipe")
    return pd.DataFrame(np.reshape(scores, (len(folds), -1)), pd.RangeIndex(len(folds), name="fold"), columns)


def _named_recipes(recipe: Any) -> dict[Label, tuple[Spec, ...]]:
    named = (
        recipe
        if isinstance(recipe, Mapping)
        else dict(enumerate(recipe if isinstance(recipe, list | tuple) else [recipe]))
    )
    if not named or not all(isinstance(one, Recipe) for one in named.values()):
        raise FeatureError("the first argument must be a Recipe, such as out.fe.recipe, or a list or dict of them.")
    return {name: tuple(one.steps) for name, one in named.items()}


def _named_scorers(scoring: Any, model: Any) -> dict[Label, Any]:
    if scoring is None:
        scoring = "accuracy" if is_classifier(model) else "r2"
    if not isinstance(scoring, Mapping):
        several = scoring if isinstance(scoring, list | tuple) else [scoring]
        scoring = {
            one if isinstance(one, str) else f"score_{at}" if len(several) > 1 else "score": one
            for at, one in enumerate(several)
        }
    for one in scoring.values():
        if not callable(one) and one not in get_scorer_names():
            raise FeatureError(
                f"scoring={show(one)} is not known.{suggestion(one, get_scorer_names())} "
                "Use a name from sklearn.metrics.get_scorer_names(), or make_scorer."
            )
    return dict(scoring)


def _with_shared_target(
    frame: pd.DataFrame, recipes: Mapping[Label, Sequence[Spec]], target: object, model: Any
) -> tuple[Columns, Target]:
    """The table with the target as one of its columns, and that target with the model's task."""
    table = from_frame(frame)
    declarations = [one for one in map(declared_in, recipes.values()) if one is not None]
    labels = {one.label for one in declarations} | ({target} if target is not None and not is_values(target) else set())
    if len(labels) > 1:
        raise FeatureError(
            f"the targets differ: {', '.join(sorted(map(show, labels)))}. Give all recipes the same one."
        )
    on_frame = attrs.read(frame).chain.target
    declared = next(iter(declarations), on_frame)
    if declared is not None:
        for specs in recipes.values():
            refuse_made_target(specs, table, declared.label)
        if declared.positive is None and on_frame is not None and on_frame.label == declared.label:
            declared = on_frame
    found = resolve_target(target, table, frame.index, declared)
    table, label = with_target(
        table, found.column, found.label if declared is None or found.label is not None else declared.label
    )
    if is_classifier(model):
        return table, Target(label, found.column, "classification", found.positive)
    return table, Target(label, found.column, "regression")


def _score_fold(
    frame: pd.DataFrame,
    fold: Fold,
    specs: Sequence[Spec],
    start: Chain,
    declared: Declared,
    model: Any,
    scorers: Mapping[Label, Any],
    positive: object,
) -> list[float]:
    train, test = (from_frame(frame.take(rows)) for rows in fold)
    run = fit_specs(specs, train, Header(), declared, start)
    chain = run.chain
    label = declared.label if chain.target is None else chain.target.label
    if label not in run.table:
        raise FeatureError(f"the recipe drops or splits up the target {show(label)}. Leave it as one column.")
    fitted = clone(model).fit(_model_input(run.table.pick(chain.features)), _plain(run.table[label]))
    features = _model_input(replay(chain, test.without([declared.label])).pick(chain.features))
    truth = _plain(test[declared.label])

    def original(values: Values) -> Values:
        return _plain(decode(chain, Column.of(values), label)[1])

    def is_positive(values: Values) -> Values:
        return np.array([value == positive for value in values], dtype=int)

    scores = []
    for scorer in scorers.values():
        if isinstance(scorer, str) and scorer in _TAKE_ONE_AS_POSITIVE and positive is not None:
            view, wanted = (
                DecodedClassifier(fitted, lambda values: is_positive(original(values))),
                is_positive(truth),
            )
        else:
            view, wanted = (
                (DecodedClassifier if is_classifier(model) else DecodedRegressor)(fitted, original),
                truth,
            )
        scores.append(float(get_scorer(scorer)(view, features, wanted)))
    return scores


def _model_input(features: Columns) -> pd.DataFrame:
    frame = to_frame(for_model(features), pd.RangeIndex(features.n_rows), Header())
    mixed = len({type(label) for label in features}) > 1  # scikit-learn refuses labels of mixed types
    return frame.set_axis([repr(label) for label in features], axis=1) if mixed else frame


def _plain(column: Column) -> Values:
    """A NumPy array that scikit-learn reads as the same labels or numbers."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return np.asarray(column.values)
    return pd.Series(column.series().tolist()).to_numpy()
