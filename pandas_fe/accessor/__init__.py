"""`df.fe`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from pandas_fe.accessor.construction import ConstructionMethods
from pandas_fe.accessor.evaluation import EvaluationMethods
from pandas_fe.accessor.frame import Frame
from pandas_fe.accessor.ranking import RankingMethods
from pandas_fe.accessor.reporting import ReportingMethods
from pandas_fe.accessor.selection import SelectionMethods
from pandas_fe.columns import Label
from pandas_fe.columns.frames import from_frame, to_frame
from pandas_fe.columns.labels import Header, label_index
from pandas_fe.columns.sparse import as_sparse
from pandas_fe.columns.target import is_values
from pandas_fe.engine import eager, inputs
from pandas_fe.errors import Naming
from pandas_fe.steps.base import Spec
from pandas_fe.verbs import Verbs

if TYPE_CHECKING:
    from pandas_fe.recipe import Recipe

__all__ = ["FeatureAccessor", "Frame"]


class FeatureAccessor(
    Verbs[Frame], RankingMethods, SelectionMethods, ConstructionMethods, EvaluationMethods, ReportingMethods
):
    """Feature engineering on a DataFrame. Each step returns a new frame that carries the fitted chain."""

    def _then(self, spec: Spec) -> Frame:
        target = getattr(spec, "target", None)
        if is_values(target):
            return cast(Frame, eager.run_step(self._frame, replace(cast(Any, spec), target=None), target))
        return cast(Frame, eager.run_step(self._frame, spec))

    @property
    def recipe(self) -> Recipe:
        """The fitted state of the chain that made this frame.

        >>> recipe = pd.DataFrame({"x": [0, 10]}).fe.scale(method="minmax").fe.recipe
        >>> recipe.transform({"x": 5})
             x
        0  0.5
        """
        from pandas_fe.recipe import fitted_recipe

        with Naming("recipe"):
            return fitted_recipe(eager.current_chain(self._frame))

    def inverse_transform(self, data: object = None) -> Frame:
        """This frame, or `data`, in the original columns, labels and dtypes. See `Recipe.inverse_transform`.

        >>> pd.DataFrame({"c": ["b", "a"]}).fe.one_hot().fe.inverse_transform()["c"].tolist()
        ['b', 'a']
        """
        with Naming("inverse_transform"):
            chain = eager.known_chain(self._frame)
        return cast(Frame, inputs.inverse_transform(chain, self._frame if data is None else data))

    def decode(self, values: object, column: Label = None) -> pd.Series:
        """One column's values, by default the target's, in the original labels or units."""
        with Naming("decode"):
            chain = eager.known_chain(self._frame)
        return inputs.decode_values(chain, values, column)

    def reset(self) -> Frame:
        """Forget the steps so far, so that a new recipe starts here. The target stays declared."""
        with Naming("reset"):
            return cast(Frame, eager.reset(self._frame))

    def missing(self) -> pd.DataFrame:
        """The count and share of gaps in each column, and its dtype.

        >>> pd.DataFrame({"x": [1, None], "y": [3, 4]}).fe.missing()
                missing  share    dtype
        column
        x             1    0.5  float64
        y             0    0.0    int64
        """
        with Naming("missing"):
            table = from_frame(self._frame)
        counts = pd.Series(table.each(lambda _, column: column.missing().sum()), dtype="int64")
        dtypes = [str(column.dtype) for column in table.values()]
        summary = pd.DataFrame({"missing": counts, "share": counts / max(table.n_rows, 1), "dtype": dtypes})
        return summary.set_axis(label_index(table, "column"))

    def to_sparse(self) -> pd.DataFrame:
        """The features with every column sparse, which scikit-learn's models take without making it dense."""
        with Naming("to_sparse"):
            features = from_frame(self._frame).without(self._chain.target_columns)
            return to_frame(as_sparse(features), self._frame.index, Header.of(self._frame.columns))
