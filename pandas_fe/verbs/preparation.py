"""Verbs that declare the target, fill gaps, encode and scale."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pandas_fe.columns import Label, Labels, Task
from pandas_fe.steps.drop_missing import Axis, DropMissing
from pandas_fe.steps.encode_labels import EncodeLabels
from pandas_fe.steps.impute import Impute, Strategy
from pandas_fe.steps.map_ordinal import MapOrdinal, Order
from pandas_fe.steps.one_hot import OneHot
from pandas_fe.steps.scale import Scale, ScaleMethod
from pandas_fe.steps.target import DeclareTarget
from pandas_fe.verbs.base import R, VerbBase


class PreparationVerbs(VerbBase[R]):
    def target(self, column: Label, *, task: Task | None = None, positive: object = None) -> R:
        """Declare the target. Later steps leave it alone unless they name it.

        Args:
            column: Its label.
            task: "classification" or "regression". By default text, bool, categorical and up to 20
                repeated integers are classes, and other numbers are amounts.
            positive: Of two classes, the one that counts as 1.

        >>> houses = pd.DataFrame({"area": [40, 80], "price": [1.5, 2.5]})
        >>> houses.fe.target("price").fe.scale()
           area  price
        0  -1.0    1.5
        1   1.0    2.5
        """
        return self._then(DeclareTarget(column=column, task=task, positive=positive))

    def impute(
        self,
        columns: Labels = None,
        *,
        strategy: Strategy | Mapping[Any, Strategy] = "auto",
        fill_value: object = None,
        indicator: bool = False,
        missing_values: object = None,
    ) -> R:
        """Fill gaps. Fills are learned for complete columns too, since new data may have gaps there.

        Args:
            columns: By default every number, bool and category; dates are left alone.
            strategy: "auto" is the mean for numbers, and the most frequent level for categories (the first
                in sorted order on a tie). Where missing is itself the most frequent, it becomes the level
                "missing", which ranks lowest in an ordered categorical. Also "mean", "median",
                "most_frequent", "constant", or a dict of these by column. An empty numeric column gets 0.
            fill_value: The constant, or a dict of constants by column.
            indicator: Add a 0/1 column `<name>_missing` for each column that had gaps in training. The
                inverse then restores those gaps.
            missing_values: A value or a list of values that also mean missing, such as "?" or -999. Text
                that is all plain numbers without them becomes numbers.

        >>> pd.DataFrame({"x": [1, None, 3], "c": ["a", "a", None]}).fe.impute()
             x  c
        0  1.0  a
        1  2.0  a
        2  3.0  a
        """
        return self._then(
            Impute(
                columns=columns,
                strategy=strategy,
                fill_value=fill_value,
                indicator=indicator,
                missing_values=missing_values,
            )
        )

    def drop_missing(
        self,
        columns: Labels = None,
        *,
        axis: Axis = "rows",
        how: Literal["any", "all"] = "any",
        thresh: float | None = None,
    ) -> R:
        """Drop rows or columns that have gaps. Replay drops the same columns, and never drops a row.

        Args:
            columns: The columns to look at. By default all, though the target column is never dropped.
            axis: "rows" or "columns".
            how: Drop where "any" value is missing, or only where "all" are.
            thresh: In place of `how`: keep those with at least this many values (an integer) or this share
                of values (a float).

        >>> pd.DataFrame({"x": [1, None], "y": [3, 4]}).fe.drop_missing(axis="columns")
           y
        0  3
        1  4
        """
        return self._then(DropMissing(columns=columns, axis=axis, how=how, thresh=thresh))

    def map_ordinal(self, mapping: Mapping[Any, Order] | None = None) -> R:
        """Turn ordered levels into numbers. An unmapped value raises, and missing stays missing.

        Args:
            mapping: For each column, its levels from lowest to highest (giving 0, 1, 2, ...) or a dict from
                level to number. By default every ordered categorical, in its own order.

        >>> pd.DataFrame({"size": ["XL", "M"]}).fe.map_ordinal({"size": ["M", "L", "XL"]})
           size
        0     2
        1     0
        """
        return self._then(MapOrdinal(mapping=mapping))

    def encode_labels(self, columns: Labels = None) -> R:
        """Number the sorted labels 0..k-1; a declared positive class gets 1. An unseen label raises.

        Args:
            columns: By default the target.

        >>> out = pd.DataFrame({"y": ["good", "bad"]}).fe.target("y").fe.encode_labels()
        >>> out["y"].tolist(), out.fe.decode([0, 0, 1]).tolist()
        ([1, 0], ['bad', 'bad', 'good'])
        """
        return self._then(EncodeLabels(columns=columns))

    def one_hot(
        self,
        columns: Labels = None,
        *,
        drop: Literal["first"] | None = None,
        unknown: Literal["warn", "ignore", "error"] = "warn",
        sparse: bool = False,
    ) -> R:
        """Make one int8 column for each level, and one for missing if training has gaps.

        Args:
            columns: By default text and categorical columns. One that has more than 1,000 levels, or looks
                like an id or like numbers held as text, is refused unless it is listed.
            drop: "first" leaves out each first level. An unseen value then raises.
            unknown: What an unseen value does: all zeros with a warning, all zeros in silence, or an error.
                One that differs from a known level only in case or padding, or is a mark such as "?", is never silent.
            sparse: Make sparse columns. In a scikit-learn pipeline the whole output is then sparse.

        >>> pd.DataFrame({"color": ["red", "blue"]}).fe.one_hot()
           color_blue  color_red
        0           0          1
        1           1          0
        """
        return self._then(OneHot(columns=columns, drop=drop, unknown=unknown, sparse=sparse))

    def scale(self, columns: Labels = None, *, method: ScaleMethod = "standard") -> R:
        """Put numeric columns on one scale. A constant column becomes 0, and missing stays missing.

        Args:
            columns: By default the numbers, without bool columns and the chain's own 0/1 columns.
            method: "standard" (mean and population deviation), "minmax" (0 to 1) or "robust" (median and
                interquartile range).

        >>> pd.DataFrame({"x": [2, 4, 6]}).fe.scale(method="minmax")["x"].tolist()
        [0.0, 0.5, 1.0]
        """
        return self._then(Scale(columns=columns, method=method))
