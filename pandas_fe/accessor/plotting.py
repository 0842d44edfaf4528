"""`df.fe.plot`: finding what each plot shows. The drawing, and so matplotlib, is loaded on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from pandas_fe.accessor.base import AccessorBase
from pandas_fe.columns import Column, Columns, Label, Labels, Target
from pandas_fe.columns.display import label_text
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import as_labels, require_listed
from pandas_fe.engine import replay
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.errors import FeatureError, Naming, require_choice, show

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from pandas_fe.accessor import FeatureAccessor
    from pandas_fe.ranking import Methods

Step = int | str | None


class Plots(AccessorBase):
    """Each plot draws on `ax`, or on a new figure, and returns the axes.

    `top` is how many features are named; the title says when there are more. `step` is a step's name or
    position in the recipe, by default the last one that suits.
    """

    def __init__(self, accessor: FeatureAccessor) -> None:
        super().__init__(accessor._frame)
        self._fe = accessor

    def ranking(
        self, target: object = None, *, methods: Methods | None = None, top: int = 20, ax: Axes | None = None
    ) -> Axes:
        """The best features' scores: bars for one method, and for several a mark each.

        Args:
            target: As in `rank_features`; or a table that it returned, which is drawn as it is.

        >>> table = pd.DataFrame({"a": [1, 2, 1, 2], "b": [1, 2, 3, 5], "y": [0.5, 1.5, 2.5, 3.5]})
        >>> from matplotlib.figure import Figure
        >>> ax = table.fe.plot.ranking("y", methods="pearson", ax=Figure().subplots())
        >>> [label.get_text() for label in ax.get_yticklabels()]
        ['b', 'a']
        """
        from pandas_fe.plot import bars
        from pandas_fe.ranking import DEFAULT_METHODS

        if not isinstance(target, pd.DataFrame) or target.shape[1] == 1:
            target = self._fe.rank_features(target, methods=DEFAULT_METHODS if methods is None else methods)
        with Naming("plot.ranking"):
            return bars.ranking(target, top, ax)

    def missing(self, *, top: int = 30, ax: Axes | None = None) -> Axes:
        """The share of gaps in each column that has any, worst first."""
        from pandas_fe.plot import bars

        with Naming("plot.missing"):
            return bars.missing(self._fe.missing(), top, ax)

    def associations(
        self,
        method: Literal["pearson", "spearman", "mic", "dcor", "mutual_info"] = "pearson",
        *,
        columns: Labels = None,
        top: int = 25,
        ax: Axes | None = None,
    ) -> Axes:
        """The matrix of `df.fe.associations`. Of more than `top` features, the most strongly associated."""
        from pandas_fe.plot import matrices

        matrix = self._fe.associations(method, columns=columns)
        with Naming("plot.associations"):
            if matrix.empty:
                raise FeatureError("there are no features. Pass a frame with columns beside the target.")
            return matrices.associations(matrix, method, top, ax)

    def selection(self, step: Step = None, *, top: int = 40, ax: Axes | None = None) -> Axes:
        """Which candidates `select_features` or `drop_redundant` kept. More than `top` are drawn by position."""
        from pandas_fe.plot import bars

        with Naming("plot.selection"):
            return bars.selection(self._step(step, "select_features", "drop_redundant").summary(), top, ax)

    def explained_variance(self, step: Step = None, *, ax: Axes | None = None) -> Axes:
        """Each component's share of the variance in `pca` or `lda`, and the running total."""
        from pandas_fe.plot import curves

        with Naming("plot.explained_variance"):
            fitted = self._step(step, "pca", "lda")
            measure = "Share of the variance" + (" between classes" if fitted.kind == "lda" else "")
            return curves.explained_variance(fitted.explained_variance_ratio, measure, ax)

    def loadings(self, step: Step = None, *, n_components: int = 5, top: int = 20, ax: Axes | None = None) -> Axes:
        """Each column's weight in the first components of `pca` or `lda`."""
        from pandas_fe.plot import matrices

        with Naming("plot.loadings"):
            return matrices.loadings(self._step(step, "pca", "lda").loadings, n_components, top, ax)

    def projection(
        self, columns: Labels = None, *, target: object = None, model: Any = None, ax: Axes | None = None
    ) -> Axes:
        """The rows in two columns, or along one, coloured by the target in its original labels or units.

        Args:
            columns: By default the first two components of the last `pca`, `lda` or `kpca`.
            target: A label or values. By default the declared target, if any.
            model: A classifier, whose decision regions are shaded. If it is not fitted, a copy is fitted on
                the plotted columns.
        """
        from pandas_fe.plot import canvas, points

        with Naming("plot.projection"):
            plotted = self._plotted(columns)
            plotted.require_finite(allow_missing=True)
            matrix = plotted.matrix().T
            rows = np.flatnonzero(~np.isnan(matrix).any(axis=1))
            if not len(rows):
                raise FeatureError("no row has a value in the plotted columns. Pass rows that do.")
            colouring = classify = None
            if target is not None or model is not None or self._chain.target_columns & set(self._frame.columns):
                found = self._features_and_target(None, target)[1].take(rows)
                name = "target" if found.label is None else canvas.short(found.label)
                classes = self._decoded(list(found.classes.values), found.label) if found.is_classes else None
                amounts = (
                    found.values if found.is_classes else np.array(self._decoded(found.values, found.label), float)
                )
                colouring = points.Colouring(name, amounts, classes)
                if model is not None:
                    from pandas_fe.plot import models

                    classify = models.regions_of(model, plotted.take(rows), found, classes or [])
            return points.projection(matrix[rows], [canvas.short(label) for label in plotted], colouring, classify, ax)

    def regularization_path(
        self,
        target: object = None,
        *,
        penalty: Literal["l1", "lasso", "l2", "ridge"] = "l1",
        show: Literal["coefficients", "errors"] = "coefficients",
        top: int = 10,
        ax: Axes | None = None,
    ) -> Axes:
        """A linear model's weights, or its training and validation errors, against the strength of its penalty.

        Args:
            target: As in `df.fe.regularization_path`; or a path that it returned, which is drawn as it is.
        """
        from pandas_fe.plot import curves
        from pandas_fe.selection.path_result import RegularizationPath

        with Naming("plot.regularization_path"):
            require_choice("show", show, ("coefficients", "errors"))
            if not isinstance(target, RegularizationPath):
                target = self._fe.regularization_path(target, penalty=penalty)
            return curves.error_path(target, ax) if show == "errors" else curves.coefficient_path(target, top, ax)

    def coefficients(self, model: Any, target: object = None, *, top: int = 20, ax: Axes | None = None) -> Axes:
        """A linear model's largest weights. If it is not fitted, a copy is fitted on this frame."""
        from pandas_fe.plot import bars, models

        with Naming("plot.coefficients"):
            if target is None and models.is_fitted(model):  # the frame need not hold the target
                features = from_frame(self._frame).without(self._chain.target_columns)
                label = None if self._chain.target is None else self._chain.target.label
            else:
                model, features, found = self._with_model(model, target)
                label = found.label
            return bars.coefficients(models.weights_of(model, features, lambda one: self._decoded(one, label)), top, ax)

    def residuals(self, model: Any, target: object = None, *, ax: Axes | None = None) -> Axes:
        """A regression's errors on this frame against its predictions, both as the frame holds the target.

        If the model is not fitted, a copy is fitted on this frame.
        """
        from sklearn.base import is_classifier

        from pandas_fe.plot import models, points

        with Naming("plot.residuals"):
            model, features, found = self._with_model(model, target)
            if is_classifier(model):
                raise FeatureError("a classifier has no residuals. Pass a regressor, or use plot.projection.")
            rows = np.flatnonzero(found.present)
            if not len(rows):
                raise FeatureError("the target has no values. Pass rows that have one.")
            actual, predicted = found.column.numbers(found.label)[rows], models.predict(model, features.take(rows))
            return points.residuals(actual, predicted, "target" if found.label is None else label_text(found.label), ax)

    def _with_model(self, model: Any, target: object) -> tuple[Any, Columns, Target]:
        from pandas_fe.plot import models

        features, found = self._features_and_target(None, target)
        if not models.is_fitted(model):
            return models.fit(model, features, found), features, found
        # A pipeline that begins with a recipe may have been fitted on the whole table, target and all.
        return model, from_frame(self._frame) if hasattr(model, "feature_names_in_") else features, found

    def _step(self, step: Step, *kinds: str) -> FittedStep:
        suited = [fitted for fitted in self._chain.steps if fitted.kind in kinds]
        if not suited:
            raise FeatureError(f"this frame has not been through {' or '.join(kinds)}. Plot that step's result.")
        fitted = suited[-1] if step is None else self._fe.recipe[step]
        if fitted.kind not in kinds:
            raise FeatureError(f"step {show(step)} is {fitted.kind}. Choose a {' or '.join(kinds)} step.")
        return fitted

    def _plotted(self, columns: Labels) -> Columns:
        table = from_frame(self._frame)
        made = [fitted.outputs for fitted in self._chain.steps if fitted.kind in ("pca", "lda", "kpca")]
        default = list(made[-1][:2] if made else table.without(self._chain.target_columns))
        labels = default if columns is None else as_labels(columns)
        if len(labels) not in (1, 2):
            raise FeatureError(f"a plot shows one or two columns, not {len(labels):,}. List them, or run pca first.")
        require_listed(labels, table)
        return table.pick(labels)

    def _decoded(self, values: Any, label: Label) -> list[Any]:
        """Values of a column as they were before the chain; or as they are, if they do not map back."""
        if label not in self._chain.outputs:
            return list(values)
        try:
            return replay.decode(self._chain, Column.of(values), label)[1].series().tolist()
        except FeatureError:
            return list(values)
