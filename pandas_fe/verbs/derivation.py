"""Verbs that derive, rename and drop columns."""

from __future__ import annotations

from collections.abc import Sequence

from pandas_fe.columns import Labels
from pandas_fe.steps.datetime_parts import DatePart, DatetimeParts
from pandas_fe.steps.drop import Drop
from pandas_fe.verbs.base import R, VerbBase


class DerivationVerbs(VerbBase[R]):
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
