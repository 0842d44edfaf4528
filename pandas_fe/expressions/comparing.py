"""Comparisons of numbers, text and dates, and differences of dates."""

from __future__ import annotations

from itertools import islice

import numpy as np

from pandas_fe.columns import Floats, Mask
from pandas_fe.columns.calendar import DAY, split_seconds
from pandas_fe.columns.dates import Instants, read_instants
from pandas_fe.columns.labels import fold
from pandas_fe.errors import FeatureError, show, show_some, warn
from pandas_fe.expressions.values import Number, Text, Value, gaps_of

COMPARISONS: dict[str, np.ufunc] = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
}  # fmt: skip
_MOST_SPELLINGS = 1_000


def condition(holds: Mask, gaps: Mask) -> Number:
    values = holds.astype(np.float64)
    values[np.flatnonzero(gaps)] = np.nan
    return Number(values, is_condition=True)


def compare(symbol: str, left: Value, right: Value) -> Number:
    if isinstance(left, Instants) or isinstance(right, Instants):
        one, other = days_between(left, right), np.zeros(1)
    elif isinstance(left, Number) and isinstance(right, Number):
        one, other = left.values, right.values
    elif isinstance(left, Text) and isinstance(right, Text):
        one, other = _positions(left, right, ordered=symbol not in ("==", "!="))
    else:
        text = next(side for side in (left, right) if isinstance(side, Text))
        raise FeatureError(
            f"it compares a number with {describe(text)}. Put text in quotes and numbers without, or convert the "
            "column with pd.to_numeric."
        )
    return condition(COMPARISONS[symbol](one, other), np.isnan(one) | np.isnan(other))


def describe(text: Text) -> str:
    example = show_some(islice(text.column.coded(text.label).seen(), 1))
    return f"the text {example}" if text.label is None else f"the text in column {show(text.label)} ({example})"


def _positions(left: Text, right: Text, *, ordered: bool) -> tuple[Floats, Floats]:
    """Both sides as places in one list of levels."""
    sides = [side.column.coded(side.label) for side in (left, right)]
    if ordered:
        known = left.order or right.order
        if not known or (right.order or known) != known:
            raise FeatureError(
                f"{describe(left)} and {describe(right)} have no common order. Make it an ordered categorical, "
                "or use map_ordinal first; convert numbers with pd.to_numeric and dates with pd.to_datetime."
            )
        if strays := [level for side in sides for level in side.seen() if level not in known]:
            raise FeatureError(f"{show(strays[0])} has no place in the order {show_some(known)}. Correct it.")
    else:
        known = tuple(dict.fromkeys(sides[0].levels + sides[1].levels))
        _warn_of_near_miss(left, right)
        _warn_of_near_miss(right, left)
    place = {level: at for at, level in enumerate(known)}
    one, other = (np.array([*map(place.get, levels), None], dtype=np.float64)[codes] for codes, levels in sides)
    return one, other


def _warn_of_near_miss(text: Text, literal: Text) -> None:
    if text.label is None or literal.label is not None or len(literal.column.coded().levels) != 1:
        return
    (wanted,) = literal.column.coded().levels
    for level in text.column.coded().levels[:_MOST_SPELLINGS]:
        if level != wanted and fold(level) == fold(wanted):
            warn(
                f"column {show(text.label)} holds {show(level)}, which does not equal {show(wanted)}. If they "
                "mean the same, correct the expression or clean the column."
            )
            return


def days_between(left: Value, right: Value) -> Floats:
    """`left - right`. A date in quotes that has no zone is in the zone of the other side."""
    one, other = _as_dates(left), _as_dates(right)
    if (one.zone is None) != (other.zone is None):
        naive = left if one.zone is None else right
        if not isinstance(naive, Text) or naive.label is not None:
            raise FeatureError("it mixes dates with a time zone and without. Use .dt.tz_localize on those without.")
        one, other = (Instants(side.clock(side.zone), None) for side in (one, other))
    (seconds, ticks, rate), (other_seconds, other_ticks, other_rate) = map(split_seconds, (one.stamps, other.stamps))
    days: Floats = (seconds - other_seconds + (ticks / rate - other_ticks / other_rate)) / DAY
    days[gaps_of(one) | gaps_of(other)] = np.nan
    return days


def _as_dates(value: Value) -> Instants:
    if isinstance(value, Number):
        raise FeatureError("it mixes a date and a number. Subtract two dates to get days, or use datetime_parts.")
    if isinstance(value, Instants):
        return value
    try:
        return read_instants(value.label, value.column)
    except FeatureError:
        if value.label is not None:
            raise
        raise FeatureError(f"{describe(value)} is not a date. Write it as '2024-01-31'.") from None
