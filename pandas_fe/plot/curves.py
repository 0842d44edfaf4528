"""Plots along a sequence: components, and strengths of a penalty."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pandas_fe.columns.display import GREY, PALETTE
from pandas_fe.plot import canvas

if TYPE_CHECKING:
    from pandas_fe.selection.path_result import RegularizationPath

_MOST_BARS = 60
_LINE_COLOURS = PALETTE[:6]  # yellow is too faint for a line, and black marks the best strength
_DASHES = ("solid", "dashed", "dashdot")


def explained_variance(shares: pd.Series, measure: str, ax: Axes | None) -> Axes:
    ax, values, places = canvas.axes(ax), shares.to_numpy(float), np.arange(1, len(shares) + 1)
    few = len(values) <= _MOST_BARS
    each: Artist = (
        ax.bar(places, values, color=PALETTE[0])[0]
        if few
        else ax.stairs(values, np.arange(len(values) + 1) + 0.5, fill=True, color=PALETTE[0])
    )
    (total,) = ax.plot(places, values.cumsum(), color=PALETTE[5], marker="o" if few else "", markersize=4)
    ax.set_ylim(0, 1.03)
    ax.xaxis.set_major_locator(MaxNLocator(15 if few else 8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.set_xlim(0.4, len(values) + 0.6)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", alpha=0.3)
    canvas.legend(ax, [total, each], ["cumulative", "each"])
    return canvas.name_axes(ax, "Component", measure)


def _along_strengths(path: RegularizationPath, ax: Axes | None) -> tuple[Axes, Artist, str]:
    ax, strengths = canvas.axes(ax), path.errors.index.to_numpy(float)
    if strengths.min() > 0:
        ax.set_xscale("log")
    elif strengths.max() > 0:  # ridge with no penalty at all
        ax.set_xscale("symlog", linthresh=strengths[strengths > 0].min())
    best = ax.axvline(path.best_strength, color=canvas.INK, linestyle="dotted")
    return ax, best, f"best: {path.best_strength:.3g}"


def coefficient_path(path: RegularizationPath, top: int, ax: Axes | None) -> Axes:
    """The `top` features with the largest weights at the best strength are named, and the rest are grey."""
    strengths, weights = path.coefficients.index.to_numpy(float), path.coefficients.to_numpy(float).T
    sizes = np.abs(path.best_coefficients.to_numpy(float)) + 1e-9 * np.abs(weights).mean(axis=1)
    named = canvas.largest(sizes, top)
    ax, best, best_text = _along_strengths(path, ax)
    handles: list[Artist] = []
    for at, row in enumerate(named):
        cycle, colour = divmod(at, len(_LINE_COLOURS))
        style = {"color": _LINE_COLOURS[colour], "linestyle": _DASHES[cycle % len(_DASHES)]}
        handles += ax.plot(strengths, weights[row], marker="o" if len(strengths) < 4 else "", zorder=3, **style)  # type: ignore[arg-type]
    labels = path.coefficients.columns[named].tolist()
    if len(rest := np.delete(weights, named, axis=0)):
        lines = [np.column_stack([strengths, row]) for row in rest]
        handles.append(ax.add_collection(LineCollection(lines, colors=GREY, linewidths=0.8)))
        labels.append(f"{len(rest):,} more")
        ax.autoscale_view()
    canvas.legend(ax, [*handles, best], [*labels, best_text])
    return canvas.name_axes(ax, f"Strength of the {path.penalty.upper()} penalty", "Coefficient")


def error_path(path: RegularizationPath, ax: Axes | None) -> Axes:
    ax, best, best_text = _along_strengths(path, ax)
    strengths = path.errors.index.to_numpy(float)
    train, validation, spread = (
        path.errors[name].to_numpy(float) for name in ("train", "validation", "validation_std")
    )
    band = ax.fill_between(strengths, (validation - spread).clip(0), validation + spread, color=PALETTE[0], alpha=0.15)
    band.set_linewidth(0)
    lines = ax.plot(strengths, validation, color=PALETTE[0], marker=".")
    lines += ax.plot(strengths, train, color=PALETTE[5], linestyle="dashed")
    canvas.legend(ax, [*lines, band, best], ["validation", "training", "± deviation of folds", best_text])
    return canvas.name_axes(ax, f"Strength of the {path.penalty.upper()} penalty", path.metric.capitalize())
