"""Fitting an estimator on some of the features, and reading its weights and its validation score."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.ensemble import BaseEnsemble
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.pipeline import Pipeline

from pandas_fe.columns import Floats, Label, Target
from pandas_fe.columns.labels import suggestion
from pandas_fe.errors import FeatureError, show, warn
from pandas_fe.ranking.design import design_of
from pandas_fe.ranking.problem import FeatureSet, Positions
from pandas_fe.ranking.scoring import as_seed
from pandas_fe.runtime.blas import single_threaded_blas
from pandas_fe.runtime.progress import run_tracked
from pandas_fe.runtime.threads import Item, Result, check_cancelled, worker_count
from pandas_fe.selection.request import Request
from pandas_fe.stats.moments import Moments

_THREADED_CELLS = 20_000  # smaller fits spend their time in the interpreter
_COMPARABLE_SPREAD = 30
_LARGEST = 1e30  # trees work in single precision


class Model:
    """The estimator with the design and the target. Features are positions in the design's labels."""

    def __init__(self, estimator: Any, data: FeatureSet, target: Target, request: Request) -> None:
        own = request.by is None  # the user's estimator gets the numbers as they are
        if not own:
            _require_ordinary_size([feature.label for feature in data.features], data.moments)
        if not target.is_classes:
            _require_ordinary_size([target.label], Moments.of(target.values[np.newaxis]))
        self.design, self.name, self._data = design_of(data, standardise=own), type(estimator).__name__, data
        self._y = target.values.astype(np.intp) if target.is_classes else target.values
        self._n_jobs, self._scorer = worker_count(request.n_jobs), _scorer(estimator, request.scoring)
        self._estimator = _prepared(estimator, target, as_seed(request.random_state))
        self._compared_scales, self._fits_once = own, request.search == "rank"
        self._scores_r2 = not target.is_classes and request.scoring in (None, "r2")
        self._has_fitted = False  # after that, the estimator's options need no further check

    def fit(self, features: Positions, rows: Positions | None = None) -> Any:
        check_cancelled()
        estimator = clone(self._estimator)
        if self._grows_trees_apart() and (threads := worker_count(self._n_jobs) if rows is None else 1) > 1:
            estimator.set_params(n_jobs=threads)
        with self._running():
            estimator.fit(self._matrix(features, rows), self._y if rows is None else self._y[rows])
        self._has_fitted = True
        return estimator

    def validate(self, fitted: Any, features: Positions, rows: Positions) -> float:
        if len(rows) < 2 and self._scores_r2:
            raise FeatureError("R² is undefined on a fold of one row. Lower cv, or change scoring.")
        with self._running():
            found = float(self._scorer(fitted, self._matrix(features, rows), self._y[rows]))
        if np.isnan(found):
            raise FeatureError(f"the score of a fold of {len(rows):,} rows is undefined. Change cv or scoring.")
        return found

    def weights(self, fitted: Any, features: Positions, *, norm: int) -> Floats:
        """One for each of `features`: signed if it has a single weight. `norm` joins those of several classes."""
        last, design = fitted[-1] if isinstance(fitted, Pipeline) else fitted, self.design
        linear, columns = hasattr(last, "coef_"), design.columns_of(features)
        if not linear and not hasattr(last, "feature_importances_"):
            raise FeatureError(
                f"{type(last).__name__} has neither coef_ nor feature_importances_. Use a model that has, or "
                "search='forward', which takes any."
            )
        found = last.coef_ if linear else last.feature_importances_
        found = np.atleast_2d(found.toarray() if hasattr(found, "toarray") else found)
        if found.shape[1] != len(columns):
            raise FeatureError(
                f"{self.name} has {found.shape[1]:,} weights for {len(columns):,} columns. Use a pipeline whose "
                "steps keep the columns as they are, such as scalers."
            )
        if linear and last is fitted and not self._compared_scales:
            self._compared_scales = True
            self._warn_of_scales()
        by_column = np.zeros(len(design.owners))
        by_column[columns] = found[0] if len(found) == 1 else np.linalg.norm(found, norm, axis=0)
        return (design.weights(by_column) if linear else design.total(by_column))[features]

    def each(self, stage: str, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`task` of each item, on threads where that is quicker and gives the same result."""
        parts = [self._estimator, *self._estimator.get_params().values()]
        # liblinear draws from one generator for the whole process.
        shares_state = any(
            getattr(part, "solver", "") == "liblinear" or type(part).__name__ in ("LinearSVC", "LinearSVR")
            for part in parts
        )
        threaded = self.design.matrix.size >= _THREADED_CELLS and not shares_state
        with single_threaded_blas():
            return run_tracked(stage, task, items, self._n_jobs if threaded else 1)

    def _grows_trees_apart(self) -> bool:
        return isinstance(self._estimator, BaseEnsemble) and getattr(self._estimator, "n_jobs", 1) is None

    def _matrix(self, features: Positions, rows: Positions | None) -> Floats:
        """A copy if it is needed again, since an estimator may write to it."""
        if self._fits_once:
            return self.design.matrix
        columns = self.design.matrix.T[self.design.columns_of(features)]
        return (columns if rows is None else columns.take(rows, axis=1)).T

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            with config_context(assume_finite=True, skip_parameter_validation=self._has_fitted):
                yield
        except (ValueError, TypeError) as error:
            raise FeatureError(
                f"{self.name} failed: {str(error).rstrip('.')}. Change the model or the data."
            ) from error

    def _warn_of_scales(self) -> None:
        moments = self._data.moments
        # A rare 0/1 column has a tiny deviation, yet its weight is on a natural scale.
        flags = (self._data.n_levels > 0) | ((moments.low == 0) & (moments.high == 1))
        spread = np.where(flags, 0.5, moments.deviation)
        if spread.max() > _COMPARABLE_SPREAD * spread.min():
            wide, narrow = (show(self.design.labels[at]) for at in (spread.argmax(), spread.argmin()))
            warn(
                f"column {wide} spreads {spread.max() / spread.min():,.0f} times as wide as {narrow}, so the weights "
                f"of {self.name} mostly reflect their units. Run scale first, or put a scaler in a pipeline with it."
            )


def _require_ordinary_size(labels: list[Label], moments: Moments) -> None:
    sizes = np.maximum(np.abs(moments.low), np.abs(moments.high))
    for at in np.flatnonzero((sizes > _LARGEST) | (sizes < 1 / _LARGEST))[:1]:
        name = "the target" if labels[at] is None else f"column {show(labels[at])}"
        raise FeatureError(
            f"{name} holds numbers of size {sizes[at]:.0e}, which overflow or vanish in a model. Scale it first."
        )


def _prepared(estimator: Any, target: Target, seed: int) -> Any:
    """A copy that gives the same result every time, and whose class weights go by the classes' numbers."""
    changes: dict[str, Any] = {}
    for key, value in estimator.get_params().items():
        option = key.rpartition("__")[2]
        if option == "random_state" and value is None:
            changes[key] = seed
        elif option == "class_weight" and isinstance(value, dict) and target.is_classes:
            changes[key] = {target.classes.position.get(level, level): weight for level, weight in value.items()}
    return clone(estimator).set_params(**changes)


def _accuracy(fitted: Any, matrix: Floats, y: Any) -> float:
    return float(np.mean(fitted.predict(matrix) == y))


def _r2(fitted: Any, matrix: Floats, y: Any) -> float:
    if np.ptp(y) == 0:
        return float(fitted.score(matrix, y))
    return float(1 - np.mean((np.ravel(fitted.predict(matrix)) - y) ** 2) / np.var(y))


def _scorer(estimator: Any, scoring: Any) -> Callable[[Any, Floats, Any], float]:
    if scoring is None:
        # The two usual defaults are worked out here, since checking their input takes longer than a small fit.
        usual = {RegressorMixin.score: _r2, ClassifierMixin.score: _accuracy}
        return usual.get(getattr(type(estimator), "score", None), lambda fitted, *data: fitted.score(*data))
    if not callable(scoring) and not (isinstance(scoring, str) and scoring in get_scorer_names()):
        raise FeatureError(
            f"scoring={show(scoring)} is not known.{suggestion(scoring, get_scorer_names())} "
            "Use one name from sklearn.metrics.get_scorer_names(), or make_scorer."
        )
    return get_scorer(scoring)  # type: ignore[no-any-return]
