"""Verbs that choose columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pandas_fe.columns import Labels
from pandas_fe.selection.request import By, Search
from pandas_fe.steps.drop_redundant import DropRedundant
from pandas_fe.steps.select_features import SelectFeatures
from pandas_fe.verbs.base import R, VerbBase


class SelectionVerbs(VerbBase[R]):
    def select_features(
        self,
        target: object = None,
        *,
        by: By = None,
        search: Search = "rank",
        k: float | None = None,
        threshold: float | str | None = None,
        fpr: float | tuple[float, float] | None = None,
        fdr: float | None = None,
        fwer: float | None = None,
        probes: int | None = None,
        cv: Any = None,
        scoring: Any = None,
        step: float | None = None,
        columns: Labels = None,
        options: Mapping[str, Mapping[str, Any]] | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = -1,
    ) -> R:
        """Keep the best columns and the target. Text, dates and gaps need no preparation.

        At most one of `k`, `threshold`, `fpr`, `fdr`, `fwer` and `probes` says how many stay. With none, a
        ranking keeps what beats noise; an L1 model, its nonzero weights; another estimator, the weights above
        the mean. Constant, empty and id-like text columns are never kept. The step's `summary()` gives each
        candidate's `score`, whether it was `kept`, and the `reason`.

        Args:
            target: A label or values. By default the declared target.
            by: A method of `rank_features`, a list of them, a function of two Series, or a scikit-learn
                estimator. Signed scores count by size. By default the methods that `rank_features` uses,
                or "f_test" for an error rate.
            search: "rank" scores once. "rfe" refits `by` (by default a ridge or logistic regression) and
                drops the weakest, down to `k` or else to the number that validates best. "forward",
                "backward" and "stepwise" move features in and out of a linear or logistic regression on
                their significance; given an estimator, the first two go by its cross-validated score.
            k: How many to keep (an integer), or what share (a float).
            threshold: The least score: a number, "mean", "median", or a multiple such as "0.5*mean".
            fpr: Keep p-values below this. In a search it is 0.05 by default, and "stepwise" also takes a
                pair: the levels to enter and to leave.
            fdr: The false discovery rate to hold (Benjamini-Hochberg).
            fwer: The family-wise error rate to hold (Bonferroni).
            probes: Rank this many shuffled columns too, and keep the features that beat them all.
            cv: For searches that validate: as in `cross_val_score`, 5 folds by default.
            scoring: For those searches: a scikit-learn scorer or its name.
            step: How many features, or what share, "rfe" drops in a round. By default 1, though the default
                model drops a fifth while more than 50 are left.
            columns: The candidates. By default all but the target. Other columns stay.
            options: By method, as in `rank_features`.
            n_jobs: How many threads to use. The result does not depend on it.

        >>> table = pd.DataFrame({"up": [1, 3, 2, 4], "down": [8, 6, 4, 2], "y": [0.5, 1.5, 2.5, 3.5]})
        >>> out = table.fe.select_features("y", by="pearson", k=1)
        >>> list(out.columns)
        ['down', 'y']
        >>> out.fe.recipe["select_features"].summary()
                score   kept                reason  rank
        column
        up        0.8  False  not among the best 1   2.0
        down     -1.0   True      among the best 1   1.0
        """
        return self._then(
            SelectFeatures(
                target=target,
                by=by,
                search=search,
                k=k,
                threshold=threshold,
                fpr=fpr,
                fdr=fdr,
                fwer=fwer,
                probes=probes,
                cv=cv,
                scoring=scoring,
                step=step,
                columns=columns,
                options=options,
                random_state=random_state,
                n_jobs=n_jobs,
            )
        )

    def drop_redundant(self, columns: Labels = None, *, correlation: float | None = 0.95, ids: bool = True) -> R:
        """Drop constant, duplicate, id-like and highly correlated columns, but never the declared target.

        Of columns that say the same, the one with the fewest gaps stays, and of those the first. The step's
        `summary()` gives each one's `reason`, and the column that it is `like`.

        Args:
            columns: The columns to look at. By default all.
            correlation: Drop a numeric column whose Pearson's r with a kept one is at least this large in
                size. None keeps correlated columns.
            ids: Drop text with a different value in nearly every row, and whole numbers that count the rows
                or are named as an id. Measurements and prices are not ids.

        >>> table = pd.DataFrame({"celsius": [0, 35, 20], "fahrenheit": [32, 95, 68], "site": ["a", "a", "a"]})
        >>> table.fe.drop_redundant().fe.recipe["drop_redundant"].summary()
                     kept      reason     like  correlation
        column
        celsius      True                 None          NaN
        fahrenheit  False  correlated  celsius          1.0
        site        False    constant     None          NaN
        """
        return self._then(DropRedundant(columns=columns, correlation=correlation, ids=ids))
