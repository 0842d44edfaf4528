"""Verbs that reshape numbers and encode many levels, and the one that chooses among them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pandas_fe.columns import Labels
from pandas_fe.plans.prepare import Model, Prepare
from pandas_fe.steps.bin import Bin, BinMethod
from pandas_fe.steps.clip import Clip
from pandas_fe.steps.group_rare import GroupRare
from pandas_fe.steps.power import Power, PowerMethod
from pandas_fe.steps.spline import Extrapolation, Knots, Spline
from pandas_fe.steps.target_encode import EncodingMethod, TargetEncode
from pandas_fe.verbs.base import R, VerbBase


class ConstructionVerbs(VerbBase[R]):
    def prepare(self, columns: Labels = None, *, model: Model = "linear", target: object = None) -> R:
        """Turn a raw table into numbers for a model, by ordinary steps that the printed recipe lists.

        It drops ids and constants, and handles gaps, levels, orders, dates, durations and extreme values.
        Gaps and levels that first appear at replay pass in silence. Every refit chooses the steps again.

        Args:
            columns: By default every feature.
            model: "linear" also fills gaps, evens out skew, scales, and adds splines where it finds a curve;
                every value is then finite. "trees" leaves numbers and their gaps as they are.
            target: A label or values. By default the declared one, which is left as it is. Without any,
                columns with many levels keep only the commonest, and skew and curves are judged blind.

        >>> table = pd.DataFrame({"x": [1, None, 3, 2], "c": ["a", "b", "a", "b"], "same": 7})
        >>> out = table.fe.prepare()
        >>> list(out), [step.kind for step in out.fe.recipe]
        (['x', 'x_missing', 'c_a', 'c_b'], ['drop', 'clip', 'impute', 'one_hot', 'scale'])
        """
        return self._then(Prepare(columns=columns, model=model, target=target))

    def spline(
        self,
        columns: Labels = None,
        *,
        n_knots: int = 5,
        degree: int = 3,
        knots: Knots = "quantile",
        extrapolation: Extrapolation = "constant",
        keep: bool = False,
    ) -> R:
        """Replace each column by a B-spline basis, `<name>_sp0`, `<name>_sp1`, ... Missing stays missing.

        A column gives `n_knots + degree - 1` columns, or fewer where ties make knots coincide. A constant
        column passes through. The inverse is exact within the training range.

        Args:
            columns: By default the numbers, without 0/1 columns.
            n_knots: How many knots, the least and greatest training values among them.
            degree: 1 for straight pieces, 3 for cubic ones.
            knots: At "quantile"s of the column, or "uniform"ly spaced.
            extrapolation: Outside the training range the basis stays "constant", or goes on "linear"ly.
            keep: Keep the column beside its basis.

        >>> pd.DataFrame({"x": [0, 1, 4]}).fe.spline(n_knots=2, degree=1)
           x_sp0  x_sp1
        0   1.00   0.00
        1   0.75   0.25
        2   0.00   1.00
        """
        return self._then(
            Spline(columns=columns, n_knots=n_knots, degree=degree, knots=knots, extrapolation=extrapolation, keep=keep)
        )

    def power(self, columns: Labels = None, *, method: PowerMethod = "yeo-johnson") -> R:
        """Make skewed columns more symmetric. Name the target, and `decode` returns predictions in its units.

        Args:
            columns: By default the numeric features, without 0/1 columns.
            method: "yeo-johnson" learns a power for each column, takes any sign, and standardises its
                result, as scikit-learn's `PowerTransformer` does. "log" needs values above 0 and "log1p"
                above -1; others raise.

        >>> out = pd.DataFrame({"price": [1.0, 100.0]}).fe.target("price").fe.power("price", method="log")
        >>> out["price"].round(2).tolist(), out.fe.decode([np.log(50)]).round(2).tolist()
        ([0.0, 4.61], [50.0])
        """
        return self._then(Power(columns=columns, method=method))

    def bin(self, columns: Labels = None, *, bins: int | Sequence[float] = 5, method: BinMethod = "quantile") -> R:
        """Replace numbers by their bin: 0.0, 1.0, ... Missing stays missing, and the inverse gives midpoints.

        A bin holds its lower edge, and the last one its upper edge too.

        Args:
            columns: By default the numbers, without 0/1 columns.
            bins: How many to learn; the outer ones then take whatever lies beyond them. Or the edges, as
                in `pd.cut`; a value outside them raises.
            method: Learn bins of equal count ("quantile") or of equal width ("uniform"). Ties may leave
                fewer quantile bins; a value that would fill a whole bin gets one to itself.

        >>> pd.DataFrame({"age": [7, 18, 80]}).fe.bin(bins=[0, 18, 65, np.inf])["age"].tolist()
        [0.0, 1.0, 2.0]
        """
        return self._then(Bin(columns=columns, bins=bins, method=method))

    def clip(self, columns: Labels = None, *, quantiles: tuple[float, float] = (0.01, 0.99), margin: float = 0.0) -> R:
        """Pull extreme values, infinities too, in to bounds learned from the training rows.

        Args:
            columns: By default the numbers, without 0/1 columns.
            quantiles: The bounds; (0, 1) is the training range. That range is also used where the two
                are equal, so that a column of nearly all zeros is not erased.
            margin: Move each bound out by this multiple of the distance between them. Tukey's fences are
                `quantiles=(0.25, 0.75), margin=1.5`.

        >>> pd.DataFrame({"x": [1, 2, 3, 4, 99]}).fe.clip(quantiles=(0.25, 0.75), margin=1.5)["x"].tolist()
        [1.0, 2.0, 3.0, 4.0, 7.0]
        """
        return self._then(Clip(columns=columns, quantiles=quantiles, margin=margin))

    def group_rare(
        self,
        columns: Labels = None,
        *,
        min_frequency: float = 0.01,
        max_levels: int | None = None,
        other: str = "other",
    ) -> R:
        """Pool rare levels into one. Levels first seen at replay join it, and missing stays missing.

        Args:
            columns: By default text and unordered categorical columns. An ordered one loses its order.
            min_frequency: Keep the levels with at least this many rows (an integer) or this share of them
                (a float).
            max_levels: Of those, keep at most this many: the most frequent, then the first in sorted order.
            other: The pooled level. It gets a suffix if a real level has this name.

        >>> pd.DataFrame({"tree": ["oak", "oak", "elm", "yew"]}).fe.group_rare(min_frequency=2)["tree"].tolist()
        ['oak', 'oak', 'other', 'other']
        """
        return self._then(GroupRare(columns=columns, min_frequency=min_frequency, max_levels=max_levels, other=other))

    def target_encode(
        self,
        columns: Labels = None,
        *,
        target: object = None,
        method: EncodingMethod = "mean",
        smooth: float | Literal["auto"] = "auto",
        cv: int = 5,
        random_state: int | None = 0,
    ) -> R:
        """Replace each level by the target's smoothed mean there, in a column `<name>_mean`. It does not invert.

        Two classes give the share of the positive or last one; more give a column for each. Missing is a
        level of its own, and an unseen level gets the mean of all rows. Training rows are encoded from the
        other folds, so they differ from a replay of the same rows.

        Args:
            columns: By default text and categorical columns.
            target: A label or values. By default the declared one. Rows without it are not learned from.
            method: "mean", or for classes "woe", the weight of evidence: the level's log odds less those
                of all rows.
            smooth: How many rows at the overall mean are added to each level. "auto" estimates it for
                each column, from how much the levels differ.
            cv: The number of folds, shuffled, and stratified for classes.
            random_state: The seed of the folds.

        >>> sales = pd.DataFrame({"city": ["a", "a", "b", "b"], "price": [1.5, 2.5, 5.5, 6.5]})
        >>> sales.fe.target_encode(target="price", smooth=2).fe.recipe.transform(pd.DataFrame({"city": ["a", "z"]}))
           city_mean
        0        3.0
        1        4.0
        """
        return self._then(
            TargetEncode(columns=columns, target=target, method=method, smooth=smooth, cv=cv, random_state=random_state)
        )
