"""The scikit-learn side of a recipe: `fit`, `transform`, parameters and feature names."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_array

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import Header, as_text
from pandas_fe.columns.target import Declared, find_holder
from pandas_fe.engine import attrs, inputs, lost
from pandas_fe.engine.backends import Backend, backend_for, is_lazy
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.eager import finish
from pandas_fe.engine.fitting import Run
from pandas_fe.engine.refitting import (
    declared_in,
    fit_specs,
    refuse_made_target,
    start_for,
    still_to_fit,
    training_output,
    with_target,
)
from pandas_fe.errors import FeatureError, Naming, require_choice
from pandas_fe.recipe.parameters import get_options, set_options
from pandas_fe.steps.base import Spec


class UnfittedError(FeatureError, NotFittedError):  # type: ignore[misc]
    pass


# scikit-learn always passes y, if only as None. Its absence marks a call by hand, which keeps the target.
_NOT_PASSED: Any = ...


class Transformer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    chain_: Chain

    def __init__(self, steps: Sequence[Spec] = ()) -> None:
        self.steps = steps

    def fit(self, X: Any, y: Any = _NOT_PASSED) -> Self:
        """Learn every step from `X`.

        `fit(table)` gives the recipe that the same verbs on `table.fe` would. `fit(X, y)`, as a pipeline calls
        it, gives one whose output is for a model: the target is left out, also when `X` holds it.
        """
        if backend := self._backend(X, y):
            self._fit_partitions(backend, X, y)
        else:
            self.chain_ = self._fit(X, y)[2].chain
        return self

    def fit_transform(self, X: Any, y: Any = _NOT_PASSED) -> Any:
        """`fit`, and the training output. Unlike `transform`, this is cross-fitted where a step calls for it."""
        if backend := self._backend(X, y):
            return self._fit_partitions(backend, X, y)()
        frame, table, run = self._fit(X, y)
        self.chain_ = run.chain
        output = training_output(run, table)
        for fitted in run.chain.transforming:
            if fitted.step.rescales and y is _NOT_PASSED and run.rows is None:
                lost.remember(fitted.kind, table, output.pick_present(fitted.columns), fitted)
        index = frame.index if output.n_rows == len(frame) or run.rows is None else frame.index[run.rows]
        return self._in_form_of(X, finish(run.chain, output, index, X))

    def transform(self, X: Any) -> Any:
        """Replay the steps on a DataFrame, or on one record as a dict. Nothing is learned, and no row is dropped.

        Columns are matched by label, extra ones pass through, and the target is not needed. A frame that has
        been through the first steps of this recipe gets only the rest.
        """
        chain = self._fitted
        if isinstance(X, pd.DataFrame | Mapping):
            return inputs.transform(chain, X)
        if isinstance(X, pd.Series):
            return inputs.transform(chain, X.to_dict())
        with Naming("transform"):
            if backend := backend_for(X):
                return backend.transform(chain, X)
        return self._in_form_of(X, inputs.transform(chain, self._as_frame(X)))

    def _backend(self, X: Any, y: Any) -> Backend | None:
        """What fits `X` if it is not in memory, once the arguments are known to suit it."""
        with Naming("fit"):
            if not isinstance(self.steps, tuple | list) or not all(isinstance(spec, Spec) for spec in self.steps):
                raise FeatureError("build a recipe with its verbs, as in Recipe().impute().scale().")
            backend = backend_for(X)
            if is_lazy(y) or (backend and y is not None and y is not _NOT_PASSED):
                raise FeatureError(
                    "on Dask the target stays a column of the frame. Leave y out, and begin the recipe with "
                    ".target(column)."
                )
            return backend

    def _fit_partitions(self, backend: Backend, X: Any, y: Any) -> Callable[[], Any]:
        with Naming("fit"):
            self.chain_, output = backend.fit(X, self.steps, lambda sample: self._fit(sample, y)[2].chain)
        return output

    def _fit(self, X: Any, y: Any) -> tuple[pd.DataFrame, Columns, Run]:
        with Naming("fit"):
            frame = X if isinstance(X, pd.DataFrame) else _from_array(X)
            carried, table = attrs.read(frame), from_frame(frame)
            specs, start = (
                still_to_fit(self.steps, carried.chain),
                start_for(carried, hides_target=y is not _NOT_PASSED),
            )
            # For a model, the target is set aside from the start, wherever the recipe declares it.
            target = declared_in(specs if start.hides_target else specs[:1]) or carried.chain.target
            if y is not None and y is not _NOT_PASSED:
                if target is not None:
                    refuse_made_target(specs, table, target.label)
                table, target, start = _take_in_y(table, y, target, start, labelled=frame is X)
            run = fit_specs(specs, table, Header.of(frame.columns), target, start)
        return frame, table, run

    @property
    def _fitted(self) -> Chain:
        if not self.__sklearn_is_fitted__():
            raise UnfittedError("this recipe is not fitted. Call fit first, or take it from a result's .fe.recipe.")
        return self.chain_

    def __sklearn_is_fitted__(self) -> bool:
        return "chain_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _input_labels(self) -> list[Label]:
        return [label for label in self._fitted.inputs if label not in self._fitted.given_as_y]

    @property
    def n_features_in_(self) -> int:
        return len(self._input_labels())

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        labels = self._input_labels()
        if not all(isinstance(label, str) for label in labels):
            raise AttributeError("feature_names_in_ exists only when every column label is text")
        return np.array(labels, dtype=object)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[np.object_]:
        """The labels of the output columns, as text."""
        chain, labels = self._fitted, self._input_labels()
        names = {label: f"x{label}" for label in labels} if labels == list(range(len(labels))) else {}
        if input_features is not None:
            if len(input_features) != len(labels):
                raise FeatureError(f"input_features should have length equal to the {len(labels)} input columns.")
            if hasattr(self, "feature_names_in_") and list(input_features) != labels:
                raise FeatureError("input_features is not equal to feature_names_in_. Leave it out.")
            names = dict(zip(labels, input_features, strict=True))
        outputs = chain.features if chain.hides_target else chain.outputs
        return np.asarray(object_array([names.get(label, as_text(label)) for label in outputs]))

    def set_output(self, *, transform: str | None = None) -> Self:
        """With "pandas", an array gives a DataFrame too. A DataFrame always does."""
        require_choice("transform", transform, (None, "default", "pandas"))
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # the attribute that clone carries over
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """`steps`, and with `deep` each step's options, such as `pca__n_components`."""
        specs = self.steps if deep and isinstance(self.steps, tuple | list) else ()
        return {"steps": self.steps} | get_options([spec for spec in specs if isinstance(spec, Spec)])

    def set_params(self, **params: Any) -> Self:
        """Change options, such as `pca__n_components`. The recipe must then be fitted again."""
        if params:
            steps = params.pop("steps", self.steps)
            self.steps = set_options(steps, params) if params else steps
            if self.__sklearn_is_fitted__():
                del self.chain_
        return self

    def _as_frame(self, X: Any) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            return X
        frame, labels = _from_array(X, fewest_rows=0), self._input_labels()
        if frame.shape[1] != len(labels):
            raise FeatureError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting {len(labels)} features "
                "as input. Pass them in training order, or pass a labelled DataFrame."
            )
        return frame.set_axis(self._fitted.header.index(labels), axis=1)

    def _in_form_of(self, X: Any, out: pd.DataFrame) -> Any:
        if isinstance(X, pd.DataFrame):
            return out
        wanted = vars(self).get("_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        if wanted == "pandas":
            return pd.DataFrame(out).set_axis(self.get_feature_names_out(), axis=1)
        if len(out.columns) and all(isinstance(dtype, pd.SparseDtype) for dtype in out.dtypes):
            return out.sparse.to_coo().tocsr()  # type: ignore[attr-defined]
        return out.to_numpy(copy=True)


def _from_array(X: Any, fewest_rows: int = 1) -> pd.DataFrame:
    if is_lazy(X):
        raise FeatureError("this takes a table in memory. Pass a part of the Dask frame, such as ddf.fe.sample().")
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        raise FeatureError("several records make a table. Pass pd.DataFrame(records).")
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # NumPy would turn the numbers in mixed rows into text
    array = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest_rows)
    return pd.DataFrame(array).infer_objects()


def _take_in_y(
    table: Columns, y: Any, target: Declared | None, start: Chain, *, labelled: bool
) -> tuple[Columns, Declared | None, Chain]:
    """Put `y` in the table as the target, in place of the column of `X` that holds it, if one does."""
    if len(shape := getattr(y, "shape", None) or np.asarray(y, dtype=object).shape) == 2 and shape[1] > 1:
        held = frozenset(label for label in getattr(y, "columns", ()) if label in table)
        return table, target, replace(start, target_columns=held)
    values = Column.of(y)
    if len(values) != table.n_rows:
        raise FeatureError(f"y has {len(values):,} values for {table.n_rows:,} rows. Pass one for each row.")
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    if target is None:
        holder = find_holder(table, values, name, None) if labelled else None
        target = Declared(name if holder is None and name not in table else holder)
    joined, label = with_target(table, values, target.label)
    task = "classification" if values.kind == "category" else target.task
    # y may be the column already encoded, which has no class of the declared name.
    positive = target.positive if target.positive is not None and target.positive in values.coded().levels else None
    return (
        joined,
        Declared(label, task, positive),
        replace(start, given_as_y=() if label in table else (label,)),
    )
