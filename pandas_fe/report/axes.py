"""Scales from values to percentages of a chart, with round ticks."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np
from numpy.typing import ArrayLike

from pandas_fe.columns import Floats

_DAY = 86_400
_TIME_UNITS = {"d": _DAY, "h": 3_600, "min": 60, "s": 1}
_CALENDAR_UNITS = {"Y": 365.25 * _DAY, "M": 30.44 * _DAY, "D": _DAY, "m": 60, "s": 1}


@dataclass(frozen=True)
class Axis:
    """`unit` is "date" or "duration" for seconds, "share" for fractions, and anything else for plain numbers."""

    low: float
    high: float
    unit: str

    @staticmethod
    def around(values: ArrayLike, unit: str, margin: float = 0.04) -> Axis:
        low, high = float(np.min(values)), float(np.max(values))
        room = (high - low) * margin if high > low else abs(low) / 10 or 1.0
        return Axis(low - room, high + room, unit)

    def place(self, values: ArrayLike) -> Floats:
        shares: Floats = (np.asarray(values) - self.low) / (self.high - self.low)
        return np.round(100 * shares, 1)

    def ticks(self, room: int = 36) -> list[tuple[float, str]]:
        """Places and labels, as many as fit side by side in `room` characters."""
        found: list[tuple[float, str]] = []
        for most in (8, 5, 4, 3, 2):
            fewer = self._dates(most) if self.unit == "date" else self._numbers(most)
            if found and len(fewer) < 2:  # one label is no scale
                found = found[:: max(len(found) - 1, 1)]
                break
            found = fewer
            if len(found) <= 6 and sum(len(text) + 2 for _, text in found) <= room:
                break
        return [(float(self.place(value)), text) for value, text in found]

    def _numbers(self, most: int) -> list[tuple[float, str]]:
        size, suffix = (0.01, "%") if self.unit == "share" else (1.0, "")
        if self.unit == "duration":
            name = next((name for name, size in _TIME_UNITS.items() if self.high - self.low >= 3 * size), "s")
            size, suffix = _TIME_UNITS[name], f" {name}"
        low, high = self.low / size, self.high / size
        step = _round_step(high / most - low / most)
        values = [count * step for count in range(ceil(low / step), floor(high / step) + 1)]
        return [(value * size, _tick_text(value, step, max(-low, high)) + suffix) for value in values]

    def _dates(self, most: int) -> list[tuple[float, str]]:
        span = self.high - self.low
        unit = next((unit for unit, size in _CALENDAR_UNITS.items() if span >= 2 * size), "s")
        first, last = (np.datetime64(int(end), "s").astype(f"M8[{unit}]").astype(int) for end in (self.low, self.high))
        wanted = max(span / _CALENDAR_UNITS[unit] / most, 1)
        steps = {"M": (1, 2, 3, 6, 12), "m": (1, 5, 15, 30, 60, 180, 360, 720, 1440)}.get(unit)
        step = next(step for step in steps if step >= wanted) if steps else int(_round_step(wanted))
        moments = np.arange((first // step + 1) * step, last + 1, step).astype(f"M8[{unit}]")
        return [(float(moment.astype("M8[s]").astype(int)), str(moment).split("T")[-1]) for moment in moments]


def _round_step(least: float) -> float:
    power = 10.0 ** floor(log10(least))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)


def _tick_text(value: float, step: float, largest: float) -> str:
    if not value:
        return "0"
    if largest >= 1e15 or largest < 1e-4:
        return f"{value:.{floor(log10(largest)) - floor(log10(step)) + 1}g}"
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if step >= size / 10 and largest >= max(size, 1e4):
            return f"{value / size:,g}{suffix}"
    return f"{value:{',' if largest >= 1e4 else ''}.{max(-floor(log10(step)), 0)}f}"  # years take no comma


def number_text(value: float) -> str:
    """About three significant digits.

    >>> [number_text(value) for value in (0.01234, 12.34, 1984.2, 163500.4, 2e20)]
    ['0.0123', '12.3', '1984', '163,500', '2e+20']
    """
    if 100 <= abs(value) < 1e15:
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"
    return f"{value + 0.0:.3g}"
