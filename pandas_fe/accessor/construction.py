"""The construction methods of `df.fe`."""

from __future__ import annotations

from numbers import Real

import pandas as pd

from pandas_fe.accessor.base import AccessorBase
from pandas_fe.columns import Labels
from pandas_fe.columns.amounts import amounts
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import as_labels, require_labels
from pandas_fe.engine.fitting import make_offer
from pandas_fe.errors import FeatureError, Naming, show
from pandas_fe.runtime.options import require_count


class ConstructionMethods(AccessorBase):
    def outliers(
        self,
        target: object = None,
        *,
        k: int = 5,
        columns: Labels = None,
        threshold: float = 5.0,
        random_state: int | None = 0,
    ) -> pd.DataFrame:
        """List the rows that lie far out in one of the top-ranked numeric features. Nothing is changed.

        Args:
            target: A label or values. By default the declared target; without one, every feature is judged.
            k: How many features to judge, best first by `rank_features`. 0/1 columns are not among them.
            columns: The columns to judge, in place of the top-ranked ones.
            threshold: The least score to list. A score is the distance from the median in robust standard
                deviations, measured for each side on its own so that a long tail is not suspect as a whole.

        Returns:
            The suspect rows under their own index, worst first, with the `feature` in which each lies furthest
            out, its `value`, that feature's `median` and the `score`. `attrs["features"]` lists those judged.

        >>> pd.DataFrame({"height": [170, 165, 1800, 175, 180, 160, 172]}).fe.outliers().round()
          feature   value  median  score
        2  height  1800.0   172.0  234.0
        """
        from pandas_fe.ranking.outliers import list_outliers, top_ranked

        with Naming("outliers"):
            require_count("k", k)
            if not isinstance(threshold, Real) or not float(threshold) > 0:
                raise FeatureError(f"threshold={show(threshold)} is not a distance. Pass a number above 0.")
            table, found = from_frame(self._frame), None
            if columns is not None:
                labels = as_labels(columns)
                require_labels(labels, table)
            else:
                if target is not None or self._chain.target is not None:
                    _, found = self._features_and_target(None, target)
                labels = amounts(table, make_offer(self._chain, table, found).numeric(flags=False))
            if not labels:
                raise FeatureError("there is no numeric feature to judge. For rare levels, see group_rare.")
            if found is not None:
                labels = top_ranked(table.pick(labels), found, k, random_state)
            return list_outliers(table.pick(labels), self._frame.index, threshold)
