"""Profiles as shapes in a box of 100 by 100, which the page stretches to any width."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pandas_fe.columns import Floats
from pandas_fe.columns.display import GREY, PALETTE, percent_text
from pandas_fe.report.axes import Axis, number_text
from pandas_fe.report.profiles import Boxes, Curve, Group, Profile, Shares

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class LineChart:
    caption: str
    x_ticks: Ticks
    y_ticks: Ticks
    line: str  # these four are SVG paths
    knots: str
    band: str
    dots: str


class Bar(NamedTuple):
    start: float
    width: float
    colour: str
    shape: str = "bar"  # or "whisker" or "median"


@dataclass(frozen=True)
class RowChart:
    caption: str
    x_ticks: Ticks
    rows: list[tuple[Group, list[Bar]]]
    legend: tuple[tuple[Group, str], ...] = ()
    reference: float | None = None


def draw(profile: Profile, feature: str, target: str) -> LineChart | RowChart:
    if isinstance(profile, Curve):
        return _curve(profile, target)
    if isinstance(profile, Boxes):
        return _boxes(profile, target if profile.of_target else f"{feature} by {target}")
    return _rates(profile, target) if len(profile.classes) == 1 else _stacks(profile, target)


def _points(x: Floats, y: Floats) -> list[str]:
    return [f"{across:g} {100 - up:.4g}" for across, up in zip(x, y, strict=True)]


def _marks(x: Floats, y: Floats) -> str:
    """Strokes of no length, whose round ends stay round however the chart is stretched."""
    return "".join(f"M{point}h0" for point in _points(x, y))


def _curve(curve: Curve, target: str) -> LineChart:
    across = Axis.around(curve.span, curve.unit)
    dots = curve.dots[:, (curve.dots[0] >= across.low) & (curve.dots[0] <= across.high)]
    if curve.rate_of is None:
        ordered, trimmed = np.sort(dots[1]), dots.shape[1] // 100
        # A long tail would flatten the line, so dots may widen the scale only so far.
        bottom, top = curve.bands.min(), curve.bands.max()
        room = top - bottom or np.inf
        reach = ordered[trimmed : len(ordered) - trimmed].clip(bottom - room, top + room)
        up = Axis.around(np.append(curve.bands, reach), "number")
        dots = dots[:, (dots[1] >= up.low) & (dots[1] <= up.high)]
        caption = f"Median {target}, with the middle half shaded."
    else:
        up = Axis.around([0, curve.bands.max()], "share")
        caption = f"Share where {target} is {curve.rate_of}, with a 95% band."
    if curve.when_missing:
        count, value = curve.when_missing
        caption += f" In {count:,} rows with a gap: {percent_text(value) if curve.rate_of else number_text(value)}."
    x, (low, middle, high) = across.place(curve.x), up.place(curve.bands)
    line, band = "L".join(_points(x, middle)), "L".join([*_points(x, low), *_points(x, high)[::-1]])
    scatter = _marks(across.place(dots[0]), up.place(dots[1]))
    return LineChart(caption, across.ticks(), up.ticks(), f"M{line}", _marks(x, middle), f"M{band}Z", scatter)


def _under(axis: Axis, rows: list[tuple[Group, list[Bar]]]) -> Ticks:
    """The ticks that fit in what the rows' names leave."""
    return axis.ticks(31 - min(max(len(group.name) for group, _ in rows), 13))


def _boxes(boxes: Boxes, subject: str) -> RowChart:
    axis, rows = Axis.around(boxes.quantiles, boxes.unit), []
    for group, (least, low, median, high, most) in zip(boxes.groups, axis.place(boxes.quantiles), strict=True):
        light, dark = (PALETTE[4], PALETTE[0]) if group.is_level else (GREY, "#59636e")
        shapes = [
            Bar(least, most - least, light, "whisker"),
            Bar(low, high - low, light),
            Bar(median, 0, dark, "median"),
        ]
        rows.append((group, shapes))
    return RowChart(f"{subject}: median, middle half and middle 80%.", _under(axis, rows), rows)


def _rates(shares: Shares, target: str) -> RowChart:
    axis = Axis(0, min(float(shares.shares.max()) * 1.05, 1), "share")
    rows = [
        (group, [Bar(0, width, PALETTE[0] if group.is_level else GREY)])
        for group, width in zip(shares.groups, axis.place(shares.shares[:, 0]), strict=True)
    ]
    caption = f"Share where {target} is {shares.classes[0].name}. Dashed: all rows, {percent_text(shares.overall)}."
    return RowChart(caption, _under(axis, rows), rows, reference=float(axis.place(shares.overall)))


def _stacks(shares: Shares, target: str) -> RowChart:
    colours = [PALETTE[at] if one.is_level else GREY for at, one in enumerate(shares.classes)]
    widths = 100 * shares.shares
    rows = [
        (group, [Bar(*parts) for parts in zip(starts, row, colours, strict=True) if parts[1]])
        for group, starts, row in zip(shares.groups, widths.cumsum(axis=1) - widths, widths, strict=True)
    ]
    legend = tuple(zip(shares.classes, colours, strict=True))
    return RowChart(f"Shares of {target}:", _under(Axis(0, 1, "share"), rows), rows, legend)
