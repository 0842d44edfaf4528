"""Reading a user's scikit-learn model: its predictions, and its weights by name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.columns.display import label_text
from pandas_fe.columns.frames import to_frame
from pandas_fe.columns.labels import Header, label_index, require_labels
from pandas_fe.errors import FeatureError, show, show_some


def is_fitted(model: Any) -> bool:
    if isinstance(model, type) or not hasattr(model, "fit") or not hasattr(model, "predict"):
        raise FeatureError(f"model={show(model)} is not a model. Pass a scikit-learn one, such as Ridge().")
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def fit(model: Any, features: Columns, target: Target) -> Any:
    """A copy of the model, fitted on the rows that have a target."""
    if is_classifier(model) and not target.is_classes:
        raise FeatureError("the model is a classifier, but the target holds amounts. Pass a regressor.")
    if not is_classifier(model) and target.column.kind == "category":
        raise FeatureError("the target holds classes, but the model is not a classifier. Pass one that is.")
    rows = np.flatnonzero(target.present)
    values = np.array(target.column.take(rows).series().tolist())
    return clone(model).fit(_as_input(model, features.take(rows), named=_all_text(features)), values)


def inputs_of(model: Any, features: Columns) -> Columns:
    """The columns that a fitted model takes, in its order."""
    if hasattr(model, "feature_names_in_"):
        labels = model.feature_names_in_.tolist()
        require_labels(labels, features)
        return features.pick(labels)
    if getattr(model, "n_features_in_", len(features)) != len(features):
        raise FeatureError(
            f"the model was fitted on {model.n_features_in_:,} unnamed columns, but there are {len(features):,}: "
            f"{show_some(features)}. Use the frame that it was fitted on, or pass it unfitted."
        )
    return features


def predict(model: Any, features: Columns) -> NDArray[Any]:
    data = _as_input(model, inputs_of(model, features), named=hasattr(model, "feature_names_in_"))
    return np.asarray(model.predict(data)).reshape(features.n_rows)


def _all_text(features: Columns) -> bool:
    return all(type(label) is str for label in features)


def _as_input(model: Any, features: Columns, *, named: bool) -> pd.DataFrame:
    """Raw columns are left to a pipeline. For a bare model, one that it cannot take is named here."""
    if not isinstance(model, Pipeline):
        tags = getattr(model, "__sklearn_tags__", None)
        features.require_finite(allow_missing=tags is None or tags().input_tags.allow_nan)
    frame = to_frame(features, pd.RangeIndex(features.n_rows), Header())
    # scikit-learn takes only text for names, and warns where fitting and predicting differ in having them.
    return frame if named else frame.set_axis(range(len(features)), axis=1)


def regions_of(
    model: Any, plotted: Columns, target: Target, decoded: Sequence[object]
) -> Callable[[Floats], NDArray[np.intp]]:
    """From points in the plotted columns to positions in the target's classes, or -1."""
    if not is_fitted(model) and target.is_classes and is_classifier(model):
        model = fit(model, plotted, target)
    if not target.is_classes or not is_classifier(model):
        raise FeatureError("decision regions need a classifier and a target of classes. Leave model out.")
    taken = getattr(model, "n_features_in_", len(plotted))
    if taken != len(plotted):
        raise FeatureError(
            f"the model was fitted on {taken:,} columns, but the plot shows {show_some(plotted)}. "
            "Pass it unfitted, and a copy is fitted on those."
        )
    # It may have learned the labels as they are now, or as they were before encoding.
    known = model.classes_.tolist()
    spellings = [list(target.classes.values), list(decoded)]
    classes = max(spellings, key=lambda spelling: sum(level in spelling for level in known))
    position = {level: at for at, level in enumerate(classes)}
    if not any(level in position for level in known):
        raise FeatureError(
            f"the model predicts {show_some(known)}, but the target holds {show_some(classes)}. Pass it unfitted."
        )

    def classify(points: Floats) -> NDArray[np.intp]:
        predicted = predict(model, Columns.from_matrix(plotted, np.ascontiguousarray(points.T)))
        return np.array([position.get(level, -1) for level in predicted.tolist()], dtype=np.intp)

    return classify


def weights_of(model: Any, features: Columns, decode: Callable[[list[Any]], list[Any]]) -> pd.DataFrame:
    """A row for each feature; one column, named for what it measures, or a column for each class."""
    final = model[-1] if isinstance(model, Pipeline) else model
    if not hasattr(final, "coef_"):
        raise FeatureError(f"{type(final).__name__} has no coefficients. Pass a linear model, or use plot.ranking.")
    names: list[Label] = list(getattr(model, "feature_names_in_", ())) or list(inputs_of(model, features))
    if isinstance(model, Pipeline) and len(model) > 1:
        given = None if hasattr(model, "feature_names_in_") else [label_text(name) for name in names]
        names = model[:-1].get_feature_names_out(given).tolist()
    weights = np.atleast_2d(final.coef_.toarray() if hasattr(final.coef_, "toarray") else final.coef_)
    classes = decode(final.classes_.tolist()) if is_classifier(final) else []
    if len(weights) == 1:
        columns = [f"Coefficient, towards {label_text(classes[-1])}" if classes else "Coefficient"]
    elif len(weights) == len(classes) and not hasattr(final, "support_vectors_"):
        columns = classes
    else:
        raise FeatureError(
            f"{type(final).__name__} has {len(weights)} sets of coefficients that are not one for each class. "
            "Pass a model of one target, such as LogisticRegression or LinearSVC."
        )
    return pd.DataFrame(weights.T, label_index(names), label_index(columns))
