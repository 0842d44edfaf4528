"""The selection methods of `df.fe`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from pandas_fe.accessor.base import AccessorBase
from pandas_fe.columns import Labels
from pandas_fe.errors import Naming

if TYPE_CHECKING:
    from pandas_fe.selection.path_result import RegularizationPath


class SelectionMethods(AccessorBase):
    def regularization_path(
        self,
        target: object = None,
        *,
        penalty: Literal["l1", "lasso", "l2", "ridge"] = "l1",
        strengths: float | Iterable[float] | None = None,
        cv: Any = 5,
        scale: bool = True,
        columns: Labels = None,
        n_jobs: int | None = -1,
    ) -> RegularizationPath:
        """A linear model's weights, and its training and validation error, at each strength of a penalty.

        Categories become dummies and gaps get the mean. Each fold fills and scales from its own training rows.

        Args:
            target: A label or values. By default the declared target.
            penalty: "l1" (or "lasso") or "l2" (or "ridge"). For classes the model is a logistic regression:
                one class against the rest for L1, and multinomial for L2.
            strengths: scikit-learn's `alpha`; for classes, `1 / C`. By default a range from no weights to
                almost no penalty. Ridge also takes 0, which is least squares.
            cv: As in `cross_val_score`: a number of folds (unshuffled, stratified for classes), a
                splitter, or pairs of row positions.
            scale: Standardise the columns, so that weights compare. Without it they are in the table's units.
            columns: The features. By default all but the target.
            n_jobs: How many threads to use. The result does not depend on it.

        Returns:
            The tables `coefficients`, `intercepts` and `errors`, each indexed by strength; and
            `best_strength` with its `best_coefficients`.

        >>> table = pd.DataFrame({"x": [-1, 1] * 10, "z": [1, 1, -1, -1] * 5})
        >>> path = table.fe.regularization_path(2.5 * table["x"] + 0.75 * table["z"], strengths=[2, 1, 0.5])
        >>> path.coefficients.round(3)
        feature     x     z
        strength
        2.0       0.5  0.00
        1.0       1.5  0.00
        0.5       2.0  0.25
        >>> path.best_strength
        0.5
        """
        from pandas_fe.selection.path import regularization_path

        with Naming("regularization_path"):
            features, found = self._features_and_target(columns, target)
            return regularization_path(features, found, penalty, strengths, cv, scale, n_jobs)
