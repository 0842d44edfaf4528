"""Verbs that derive, rename and drop columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pandas_fe.columns import Label, Labels
from pandas_fe.errors import FeatureError, show_some
from pandas_fe.expressions.callables import FrameFunction
from pandas_fe.steps.datetime_parts import DatePart, DatetimeParts
from pandas_fe.steps.derive import Derive
from pandas_fe.steps.drop import Drop
from pandas_fe.steps.interactions import Interactions
from pandas_fe.steps.rename import Rename
from pandas_fe.verbs.base import R, VerbBase


class DerivationVerbs(VerbBase[R]):
    def derive(
        self, expressions: Mapping[Any, str | FrameFunction] | None = None, /, **named: str | FrameFunction
    ) -> R:
        """Add columns computed from each row. Later expressions can use earlier ones.

        An expression has up to 5,000 characters and 100 levels, and can hold only:

        - column names, in `backticks` if they are awkward; numbers, 'text', True, False and None
        - `+ - * / // % **`, comparisons, `x in [a, b]`, `and or not` (or `& | ~`) and `x if c else y`
        - abs, sign, floor, ceil, round, sqrt, exp, expm1, log, log1p, log2, log10, sin, cos, tan, tanh, min,
          max, clip(x, low, high), where(c, x, y), isna, notna and fillna(x, fill)

        Numbers come out as float64 and conditions as nullable booleans. A duration, or one date minus another,
        is a number of days. A gap gives a gap, unless the other side of `and` or `or` decides. So does a
        division by zero or an overflow, with a warning. A column made from the target alone is not a feature.

        An existing column can be overwritten by a one-to-one function of itself, such as `log(x)` or
        `x / 1000`, which the inverse and `decode` then undo.

        Args:
            expressions: A dict from new label to expression, for labels that are not identifiers.
            named: The same, as keywords. In place of an expression, a callable takes a frame of every column
                but the target and returns a value for each row; a recipe with one cannot be saved.

        >>> loans = pd.DataFrame({"Amount": [800, 900], "list price": [1000, None]})
        >>> loans.fe.derive(ratio="Amount / `list price`", high="ratio > 0.5")
           Amount  list price  ratio  high
        0     800      1000.0    0.8  True
        1     900         NaN    NaN  <NA>
        """
        if expressions is not None and not isinstance(expressions, Mapping):
            raise FeatureError('derive: the new column needs a name. Write derive(ratio="a / b"), or pass a dict.')
        if repeated := named.keys() & (expressions or {}):
            raise FeatureError(f"derive: {show_some(sorted(repeated))} is given twice. Keep one of them.")
        return self._then(Derive(expressions={**(expressions or {}), **named}))

    def rename(self, mapping: Mapping[Any, Label]) -> R:
        """Give columns other labels. The target stays the target, and two columns can swap.

        >>> pd.DataFrame({"a": [1], "b": [2]}).fe.rename({"a": "area"})
           area  b
        0     1  2
        """
        return self._then(Rename(mapping=dict(mapping) if isinstance(mapping, Mapping) else mapping))

    def drop(self, columns: Labels) -> R:
        """Leave columns out. Replay needs them only if an earlier step made something from them.

        >>> pd.DataFrame({"id": [7, 8], "x": [1, 2]}).fe.drop("id")
           x
        0  1
        1  2
        """
        return self._then(Drop(columns=columns))

    def datetime_parts(
        self, columns: Labels = None, *, parts: DatePart | Sequence[DatePart] | None = None, cyclical: bool = False
    ) -> R:
        """Replace dates with float columns `<name>_<part>`, read in the time zone of training.

        Args:
            columns: By default every column of datetimes, dates or ISO 8601 text. Text such as "01/02/2024"
                is refused. Text with several UTC offsets is read in UTC.
            parts: By default "year", "month", "day", "weekday" (Monday is 0), "hour" (unless every time is
                midnight) and "elapsed" (days since the first date in training). Also "quarter", "week"
                (ISO), "day_of_year", "weekend", "minute" and "second". The inverse reads "elapsed" alone.
            cyclical: Give each part that repeats as `_sin` and `_cos`, so that December is next to January.

        >>> pd.DataFrame({"t": ["2024-02-28", "2024-03-01"]}).fe.datetime_parts()
           t_year  t_month  t_day  t_weekday  t_elapsed
        0  2024.0      2.0   28.0        2.0        0.0
        1  2024.0      3.0    1.0        4.0        2.0
        """
        return self._then(DatetimeParts(columns=columns, parts=parts, cyclical=cyclical))

    def interactions(self, columns: Labels = None, *, degree: int = 2, interaction_only: bool = False) -> R:
        """Add products and powers, up to 100,000 of them, after the columns. A gap gives a gap.

        Args:
            columns: By default every number, but not bool or indicator columns.
            degree: The most factors in a product, up to 10.
            interaction_only: Leave out products that repeat a column, such as squares.

        >>> pd.DataFrame({"a": [2, 3], "b": [5, 7]}).fe.interactions()
           a  b  a^2   a*b   b^2
        0  2  5  4.0  10.0  25.0
        1  3  7  9.0  21.0  49.0
        """
        return self._then(Interactions(columns=columns, degree=degree, interaction_only=interaction_only))
