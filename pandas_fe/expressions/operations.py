"""Every operator and function that an expression may use."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from pandas_fe.columns import Column, Floats
from pandas_fe.columns.dates import Instants, refuse_ambiguous_dates
from pandas_fe.columns.dtypes import LARGEST_EXACT_INTEGER
from pandas_fe.errors import FeatureError, show
from pandas_fe.expressions.comparing import COMPARISONS, compare, condition, days_between, describe
from pandas_fe.expressions.values import Number, Text, Value, gaps_of

_ANY_NUMBER = range(2, 10_000)


def _numbers(value: Value) -> Floats:
    if isinstance(value, Instants):
        raise FeatureError("a date is not a number. Subtract two dates to get days, or use datetime_parts.")
    if isinstance(value, Text):
        if value.label is not None:
            refuse_ambiguous_dates(value.label, value.column)
            value.column.numbers(value.label)  # raises, naming the value that best explains the column
        raise FeatureError(f"{describe(value)} is not a number. Put column names in `backticks`, not in quotes.")
    return value.values


def _arithmetic(compute: Callable[..., Floats]) -> Callable[..., Value]:
    def run(*operands: Value) -> Value:
        arrays = [*map(_numbers, operands)]
        result = compute(*arrays)
        # A division by zero or an overflow has no value, and must not turn into one further on.
        if (infinite := np.isinf(result)).any():
            result[reduce(np.logical_and, map(np.isfinite, arrays), infinite)] = np.nan
        return Number(result)

    return run


def _subtract(left: Value, right: Value) -> Value:
    if isinstance(left, Instants) or isinstance(right, Instants):
        return Number(days_between(left, right))
    return _arithmetic(np.subtract)(left, right)


def _power(base: Floats, exponent: Floats) -> Floats:
    if len(exponent) == 1 and exponent[0] == 2:
        return np.square(base)
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, base**exponent)  # NaN ** 0 would be 1


def _remainder(left: Floats, right: Floats) -> Floats:
    if (rounded := np.isfinite(left) & (np.abs(left) > LARGEST_EXACT_INTEGER)).any():
        raise FeatureError(
            f"{show(left[rounded][0])} is past 2**53, where its remainder is lost to rounding. Take remainders "
            "of the factors first, or pass a callable."
        )
    return np.remainder(left, right)


def _round(values: Floats, decimals: Floats | None = None) -> Floats:
    scale = 1.0 if decimals is None else 10.0 ** np.trunc(decimals)
    return np.where(np.abs(values * scale) >= LARGEST_EXACT_INTEGER, values, np.rint(values * scale) / scale)


def _truth(value: Value) -> Floats:
    values = _numbers(value)
    if not (isinstance(value, Number) and value.is_condition):
        others = values[(values != 0) & (values != 1) & ~np.isnan(values)]
        if len(others):
            raise FeatureError(f"{show(others[0])} is neither true nor false. Write a comparison, such as x != 0.")
    return values


def _connective(decisive: int) -> Callable[..., Value]:
    """As in SQL and pandas, a gap does not matter where another operand decides."""

    def join(left: Floats, right: Floats) -> Floats:
        decided = (left == decisive) | (right == decisive)
        return condition(decided if decisive else ~decided, ~decided & (np.isnan(left) | np.isnan(right))).values

    return lambda *operands: Number(reduce(join, map(_truth, operands)), is_condition=True)


_either = _connective(1)


def _is_in(value: Value, *choices: Value) -> Value:
    tests: Iterable[Value] = (compare("==", value, choice) for choice in choices)
    return reduce(_either, tests)


def _where(test: Value, then: Value, otherwise: Value) -> Value:
    truth = _truth(test)
    if isinstance(then, Text) and isinstance(otherwise, Text):
        sides = [side.column.coded(side.label) for side in (then, otherwise)]
        place = {level: at for at, level in enumerate(dict.fromkeys(sides[0].levels + sides[1].levels))}
        one, other = (np.array([*map(place.get, levels), -1])[codes] for codes, levels in sides)
        return Text(Column.from_codes(np.where(np.isnan(truth), -1, np.where(truth, one, other)), list(place)))
    chosen = np.where(np.isnan(truth), np.nan, np.where(truth, _numbers(then), _numbers(otherwise)))
    return Number(chosen, all(isinstance(side, Number) and side.is_condition for side in (then, otherwise)))


def _is_missing(value: Value) -> Number:
    return Number(gaps_of(value).astype(np.float64), is_condition=True)


def _negate(value: Value) -> Value:
    return Number(1 - _truth(value), is_condition=True)


class Function(NamedTuple):
    run: Callable[..., Value]
    usage: str = "x"
    arity: Container[int] = (1,)


_OF_ONE_NUMBER = "abs sign floor ceil sqrt exp expm1 log log1p log2 log10 sin cos tan tanh"

FUNCTIONS: dict[str, Function] = {
    **{name: Function(_arithmetic(getattr(np, name))) for name in _OF_ONE_NUMBER.split()},
    "round": Function(_arithmetic(_round), "x, decimals", (1, 2)),
    "min": Function(_arithmetic(lambda *arrays: reduce(np.minimum, arrays)), "x, y, ...", _ANY_NUMBER),
    "max": Function(_arithmetic(lambda *arrays: reduce(np.maximum, arrays)), "x, y, ...", _ANY_NUMBER),
    "clip": Function(_arithmetic(lambda x, low, high: np.minimum(np.maximum(x, low), high)), "x, low, high", (3,)),
    "where": Function(_where, "condition, x, y", (3,)),
    "isna": Function(_is_missing),
    "notna": Function(lambda value: _negate(_is_missing(value))),
    "fillna": Function(lambda value, fill: _where(_is_missing(value), fill, value), "x, fill", (2,)),
}

OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": _arithmetic(np.add),
    "-": _subtract,
    "*": _arithmetic(np.multiply),
    "/": _arithmetic(np.divide),
    "//": _arithmetic(np.floor_divide),
    "%": _arithmetic(_remainder),
    "**": _arithmetic(_power),
    "negative": _arithmetic(np.negative),
    "positive": _arithmetic(np.positive),
    "and": _connective(0),
    "or": _either,
    "not": _negate,
    "in": _is_in,
    **{symbol: partial(compare, symbol) for symbol in COMPARISONS},
    **{name: function.run for name, function in FUNCTIONS.items()},
}
