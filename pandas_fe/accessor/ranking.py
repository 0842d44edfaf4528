"""The ranking methods of `df.fe`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from pandas_fe.accessor.base import AccessorBase
from pandas_fe.columns import Columns, Label, Labels
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import Header, as_labels, require_listed
from pandas_fe.errors import Naming

if TYPE_CHECKING:
    from pandas_fe.ranking import Methods, Options


class RankingMethods(AccessorBase):
    def rank_features(
        self,
        target: object = None,
        *,
        methods: Methods = ("pearson", "mic", "dcor", "rf", "permutation"),
        columns: Labels = None,
        options: Options | None = None,
        p_values: bool = False,
        groups: Mapping[Label, Labels] | Literal["source"] | None = None,
        bootstrap: int = 0,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
    ) -> pd.DataFrame:
        """Score every feature against the target, best first. Text, dates and gaps need no preparation.

        Args:
            target: A label or values. By default the declared target.
            methods: Any of "pearson", "spearman", "f_test", "chi2", "mutual_info", "mic", "dcor", "rf",
                "permutation", "linear", "ridge", "lasso", "rfe" and "stability"; or a function of two Series
                (feature, target) whose result is larger for a better feature. SciPy's correlations count by size.
            columns: The features to rank. By default all. The target is always left out.
            options: By method, as in `{"mic": {"alpha": 0.5}, "rf": {"n_estimators": 1000}}`.
            p_values: Add `<method>_p` and the Benjamini-Hochberg `<method>_q` for each method that has a test.
            groups: Columns to rank as one, by name of the group; or "source", which ranks a chain's dummies
                and other derived columns as the column that they came from.
            bootstrap: How many resamples to take for 95% intervals: `<method>_low`, `<method>_high`,
                `rank_low` and `rank_high`.
            n_jobs: How many threads to use. The result does not depend on it.

        Returns:
            A row for each feature, with a column for each method, `rank` (1 is best) and `n` (rows used).
            Several methods are combined by how far each score clears what noise would reach.
            `attrs["notes"]` lists the approximations made and the columns left out.

        >>> x = np.linspace(-1, 1, 101)
        >>> table = pd.DataFrame({"x": x, "parity": np.arange(101) % 2, "y": x**2})
        >>> table.fe.rank_features("y", methods=["pearson", "mic", "dcor"]).round(2).abs()
                 pearson   mic  dcor  rank    n
        feature
        x           0.00  1.00  0.49     1  101
        parity      0.02  0.12  0.04     2  101
        """
        from pandas_fe.ranking import rank

        with Naming("rank_features"):
            features, found = self._features_and_target(columns, target)
            return rank(
                features,
                found,
                methods=methods,
                options=options,
                p_values=p_values,
                groups=self._by_source(features) if groups == "source" else groups,
                bootstrap=bootstrap,
                noise=False,
                random_state=random_state,
                n_jobs=n_jobs,
            ).table

    def associations(
        self,
        method: Literal["pearson", "spearman", "mic", "dcor", "mutual_info"] = "pearson",
        *,
        columns: Labels = None,
        options: Mapping[str, Any] | None = None,
        n_jobs: int | None = -1,
    ) -> pd.DataFrame:
        """How strongly each feature goes with each other, on the rows where both are present.

        Text, dates and gaps are read as `rank_features` reads them.

        Args:
            columns: By default all but the declared target.
            options: The method's own, as in `{"alpha": 0.5}` for "mic".

        >>> table = pd.DataFrame({"x": [1, 2, 3, 4], "y": [4, 3, 2, 1], "kind": ["a", "b", "c", "a"]})
        >>> table.fe.associations().round(2)
                 x     y  kind
        x     1.00 -1.00  0.32
        y    -1.00  1.00  0.32
        kind  0.32  0.32  1.00
        """
        from pandas_fe.ranking.associations import associations

        with Naming("associations"):
            table = from_frame(self._frame)
            labels = list(table.without(self._chain.target_columns)) if columns is None else as_labels(columns)
            require_listed(labels, table)
            header = Header.of(self._frame.columns)
            return associations(table.pick(labels), method, options, n_jobs, header)

    def _by_source(self, features: Columns) -> dict[Label, Labels]:
        origins = self._chain.origins
        groups: dict[Label, list[Label]] = {}
        for label in features:
            groups.setdefault(origins.get(label, label), []).append(label)
        return dict(groups)
