"""Plots with a row for each feature: rankings, gaps, selections and coefficients."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pandas_fe.columns import Floats, Mask
from pandas_fe.columns.display import GREY, PALETTE, percent_text
from pandas_fe.errors import FeatureError
from pandas_fe.plot import canvas, matrices

_EXTRAS = ("_p", "_q", "_low", "_high")


def _bars(ax: Axes | None, labels: Sequence[object], values: Floats, colours: str | Sequence[str] = PALETTE[0]) -> Axes:
    ax = canvas.axes(ax, rows=len(labels))
    ax.barh(range(len(labels)), _drawable(values), height=0.7, color=colours)
    ax.grid(axis="x", alpha=0.3)
    canvas.name_rows(ax, labels)
    return ax


def _drawable(values: Floats) -> Floats:
    """No score has no length, and an infinite one is a little longer than any other."""
    longest = 1.1 * np.abs(values[np.isfinite(values)]).max(initial=0) or 1.0
    return np.nan_to_num(values, posinf=longest, neginf=-longest)


def ranking(table: pd.DataFrame, top: int, ax: Axes | None) -> Axes:
    if "rank" not in table.columns or "n" not in table.columns:
        raise FeatureError("the table is not a ranking. Pass what rank_features returned, or a target.")
    extras = {f"{name}{suffix}" for name in table.columns for suffix in _EXTRAS} | {"rank", "n", "verdict"}
    methods = [name for name in table.columns if name not in extras]
    rows = canvas.largest(-table["rank"].to_numpy(float), top)
    labels, title = table.index[rows].tolist(), canvas.some_of("Best first", len(rows), len(table))
    if len(methods) == 1:
        return canvas.name_axes(_bars(ax, labels, table[methods[0]].to_numpy(float)[rows]), methods[0], title=title)
    ax, marks = canvas.axes(ax, rows=max(len(rows), len(methods))), []
    for at, method in enumerate(methods):
        scores = table[method].to_numpy(float)
        sizes = np.where(np.isnan(scores), np.nan, _drawable(scores))
        sizes = sizes.clip(min=0) if method == "permutation" else np.abs(sizes)  # there, below 0 is useless
        shares = sizes[rows] / (np.nan_to_num(sizes).max(initial=0) or 1.0)
        heights = np.arange(len(rows)) + 0.5 * (at / (len(methods) - 1) - 0.5)  # equal scores must not hide each other
        marker = canvas.MARKERS[(at + at // len(PALETTE)) % len(canvas.MARKERS)]
        marks.append(ax.scatter(shares, heights, s=34, color=PALETTE[at % len(PALETTE)], marker=marker, linewidths=0))
    for row in range(0, len(rows), 2):
        ax.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.15, linewidth=0, zorder=0)
    ax.set_xlim(-0.03, 1.03)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    canvas.name_rows(ax, labels)
    canvas.legend(ax, marks, methods)
    return canvas.name_axes(ax, "Score, as a share of the method's best", title=title)


def missing(table: pd.DataFrame, top: int, ax: Axes | None) -> Axes:
    shares = table["share"].to_numpy(float)
    n_gappy = int(np.count_nonzero(shares))
    rows = canvas.largest(shares, top)[:n_gappy]
    ax = _bars(ax, table.index[rows].tolist(), shares[rows])
    for row, (share, count) in enumerate(zip(shares[rows], table["missing"].to_numpy()[rows], strict=True)):
        text = f"{percent_text(share)} ({count:,})"
        inside = share > 0.7 * shares.max()
        ax.annotate(
            text,
            (share, row),
            (-4 if inside else 4, 0),
            textcoords="offset points",
            ha="right" if inside else "left",
            va="center",
            fontsize="small",
            color="white" if inside else None,
            **canvas.AS_TYPED,
        )
    ax.set_xlim(0, shares.max(initial=0) or 1)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    title = f"Gaps in {n_gappy:,} of {len(table):,} columns" if n_gappy else "No column has gaps"
    return canvas.name_axes(ax, "Rows missing", title=title + (f" (the worst {top:,})" if n_gappy > top else ""))


def selection(summary: pd.DataFrame, top: int, ax: Axes | None) -> Axes:
    """Bars for up to `top` candidates; for more, a mark for each at its place in the table."""
    kept = summary["kept"].to_numpy(bool)
    has_scores = "score" in summary.columns and bool(summary["score"].notna().any())
    scores = summary["score"].to_numpy(float) if has_scores else np.ones(len(kept))
    colours = [PALETTE[0] if flag else GREY for flag in kept]
    handles: list[Artist] = [Patch(color=PALETTE[0]), Patch(color=GREY)]
    score_name = "Score" if has_scores else ""
    if len(canvas.largest(scores, top)) == len(kept):
        ax = _bars(ax, summary.index.tolist(), scores, colours)
        for tick, flag in zip(ax.get_yticklabels(), kept, strict=True):
            tick.set_fontweight("bold" if flag else "normal")  # a kept feature may have no bar to colour
        if not has_scores:
            ax.set_xticks([])
            for row in np.flatnonzero(~kept).tolist():
                ax.text(0.02, row, summary["reason"].iloc[row], va="center", color="black", **canvas.AS_TYPED)
        canvas.name_axes(ax, score_name)
    else:
        ax = canvas.name_axes(_mask(ax, kept, _drawable(scores)), "Position among the candidates", score_name)
        if not has_scores:
            ax.set_yticks([])
    canvas.legend(ax, handles, ["kept", "dropped"])
    return canvas.name_axes(ax, ax.get_xlabel(), ax.get_ylabel(), f"Kept {kept.sum():,} of {len(kept):,} features")


def _mask(ax: Axes | None, kept: Mask, scores: Floats) -> Axes:
    ax = canvas.axes(ax, size=(7.2, 3.2))
    layers = [(np.flatnonzero(~kept), GREY), (np.flatnonzero(kept), PALETTE[0])]
    for places, colour in sorted(layers, key=lambda layer: -len(layer[0])):  # the fewer go on top
        ax.vlines(places, 0, scores[places], color=colour, linewidth=float(np.clip(250 / len(kept), 0.8, 5)))
    ax.scatter(np.flatnonzero(kept), scores[kept], s=12, color=PALETTE[0], zorder=3)
    return ax


def coefficients(weights: pd.DataFrame, top: int, ax: Axes | None) -> Axes:
    """`weights` has a row for each feature, and one column or a column for each class."""
    values = weights.to_numpy(float)
    sizes = np.abs(values).max(axis=1)
    rows, n_zero = canvas.largest(sizes, top), int((sizes == 0).sum())
    title = canvas.some_of(
        "Largest coefficients" if len(rows) < len(values) else "Coefficients", len(rows), len(values)
    )
    title += f"; {n_zero:,} {'is' if n_zero == 1 else 'are'} 0" if n_zero else ""
    if weights.shape[1] > 1:
        return canvas.name_axes(matrices.heatmap(weights.iloc[rows], None, "Coefficient", ax), "Class", title=title)
    shown = values[rows, 0]
    ax = _bars(ax, weights.index[rows].tolist(), shown, [PALETTE[0] if value > 0 else PALETTE[1] for value in shown])
    ax.axvline(0, color=canvas.INK, linewidth=0.8)
    return canvas.name_axes(ax, str(weights.columns[0]), title=title)
