"""The parts of a date, by NumPy's calendar arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns.column import Floats
from pandas_fe.columns.dates import Stamps

Whole: TypeAlias = NDArray[np.int64]

DAY = 86_400  # seconds
TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def split_seconds(stamps: Stamps) -> tuple[Whole, Whole, int]:
    """Whole seconds since 1970, the ticks left over, and the ticks in a second. NaT has no meaning here."""
    ticks, rate = stamps.view(np.int64), TICKS_A_SECOND[np.datetime_data(stamps.dtype)[0]]
    seconds = ticks // rate
    return seconds, ticks - seconds * rate, rate


def _floor(days: Whole, unit: str) -> NDArray[Any]:
    return days.view("M8[D]").astype(f"M8[{unit}]")


def _days_into(days: Whole, unit: str) -> Whole:
    return days - _floor(days, unit).astype("M8[D]").view(np.int64)


def _days_in(days: Whole, unit: str) -> Whole:
    start = _floor(days, unit)
    following = start + np.timedelta64(1, unit)  # type: ignore[call-overload]
    length: Whole = (following.astype("M8[D]") - start.astype("M8[D]")).view(np.int64)
    return length


def _weekday(days: Whole) -> Whole:
    return (days + 3) % 7


def _week(days: Whole) -> Whole:
    return _days_into(days - _weekday(days) + 3, "Y") // 7 + 1  # an ISO week belongs to its Thursday's year


def _weeks_in_year(days: Whole) -> Whole:
    thursday = days - _weekday(days) + 3
    return (_days_in(thursday, "Y") - _days_into(thursday, "Y") % 7 + 6) // 7


class Part(NamedTuple):
    value: Callable[[Whole], Whole]  # of days since 1970, or of seconds since midnight
    of_day: bool = True
    period: Callable[[Whole], Whole | int] | None = None
    first: int = 0

    def waves(self, moments: Whole) -> tuple[Floats, Floats]:
        """The sine and cosine of the part's place in its cycle."""
        assert self.period is not None
        angle: Floats = (self.value(moments) - self.first) * (2 * np.pi) / self.period(moments)
        # Rounded, or the sine of a half turn would be 1e-16, which scaling could blow up to a signal.
        return np.sin(angle).round(15), np.cos(angle).round(15)


PARTS = {
    "year": Part(lambda days: _floor(days, "Y").view(np.int64) + 1970),
    "quarter": Part(lambda days: _floor(days, "M").view(np.int64) % 12 // 3 + 1, True, lambda _: 4, 1),
    "month": Part(lambda days: _floor(days, "M").view(np.int64) % 12 + 1, True, lambda _: 12, 1),
    "week": Part(_week, True, _weeks_in_year, 1),
    "day": Part(lambda days: _days_into(days, "M") + 1, True, lambda days: _days_in(days, "M"), 1),
    "day_of_year": Part(lambda days: _days_into(days, "Y") + 1, True, lambda days: _days_in(days, "Y"), 1),
    "weekday": Part(_weekday, True, lambda _: 7),
    "weekend": Part(lambda days: _weekday(days) // 5),
    "hour": Part(lambda seconds: seconds // 3600, False, lambda _: 24),
    "minute": Part(lambda seconds: seconds // 60 % 60, False, lambda _: 60),
    "second": Part(lambda seconds: seconds % 60, False, lambda _: 60),
}


def tabulated(moments: Whole) -> tuple[Whole, Whole | None]:
    """The range of `moments` and their places in it, where a table of that range is less work than they are."""
    if len(moments) > 1_000 and (high := int(moments.max())) - (low := int(moments.min())) < len(moments) // 2:
        return np.arange(low, high + 1), moments - low
    return moments, None
