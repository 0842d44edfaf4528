"""The methods of `df.fe` that hold rows out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from pandas_fe.accessor.base import AccessorBase
from pandas_fe.accessor.frame import Frame
from pandas_fe.columns import Label
from pandas_fe.errors import Naming

if TYPE_CHECKING:
    from pandas_fe.recipe import Recipe


class EvaluationMethods(AccessorBase):
    def split(
        self,
        test_size: float = 0.25,
        *,
        stratify: bool = True,
        time: Label = None,
        group: Label = None,
        random_state: int | None = 0,
    ) -> tuple[Frame, Frame]:
        """`(train, test)`: the rows that scikit-learn's `train_test_split` gives with the same seed.

        Warns if steps have already learned from the whole frame.

        Args:
            test_size: A share or a number of rows; with `group`, of groups.
            stratify: Keep the shares of a declared target's classes.
            time: A column of dates or numbers. The latest rows are the test, and no moment is in both parts.
            group: A column. No value of it is in both parts.

        >>> train, test = pd.DataFrame({"day": [3, 1, 4, 2]}).fe.split(time="day")
        >>> train["day"].tolist(), test["day"].tolist()
        ([1, 2, 3], [4])
        """
        from pandas_fe.evaluation.splitting import split_rows

        with Naming("split"):
            train, test = split_rows(self._frame, test_size, stratify, time, group, random_state)
        return cast(Frame, self._frame.take(train)), cast(Frame, self._frame.take(test))

    def evaluate(
        self,
        recipe: Recipe | Sequence[Recipe] | Mapping[Any, Recipe],
        model: Any,
        *,
        cv: Any = 5,
        scoring: Any = None,
        target: object = None,
        time: Label = None,
        group: Label = None,
        n_jobs: int | None = None,
    ) -> pd.DataFrame:
        """Scores by fold, with every step refitted inside each fold.

        The model learns from the target as the recipe leaves it, and is scored in the original labels and
        units. Rows without a target are left out, with a warning.

        Args:
            recipe: One recipe, fitted or not; or a list or dict of them, scored on the same folds.
            model: A scikit-learn estimator.
            cv: As in `cross_val_score`: a number of folds (unshuffled, stratified for classes), a
                splitter, or pairs of row positions.
            scoring: A scikit-learn scorer or its name, or a list or dict of them. By default accuracy or
                R². With two classes, named scorers take the declared positive class, or else the last.
            target: A label or values. By default the one that the recipe or the frame declares.
            time: A column of dates or numbers. Each fold trains on the past and is scored on what follows.
            group: A column. No value of it is on both sides of a fold.
            n_jobs: How many processes fit folds at once.

        Returns:
            A row for each fold. A column for each score, or for each recipe, or for each pair of them.

        >>> from sklearn.linear_model import LinearRegression
        >>> table = pd.DataFrame({"x": range(30), "y": np.arange(30) * 2.5})
        >>> table.fe.evaluate(pandas_fe.Recipe().target("y").scale(), LinearRegression(), cv=2)
               r2
        fold
        0     1.0
        1     1.0
        """
        from pandas_fe.evaluation.scoring import evaluate

        with Naming("evaluate"):
            return evaluate(self._frame, recipe, model, cv, scoring, target, time, group, n_jobs)
