"""Tables of signed numbers as colours: associations and loadings."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from pandas_fe.columns.display import GREY, PALETTE
from pandas_fe.plot import canvas
from pandas_fe.runtime.options import require_count

_SIGNED = LinearSegmentedColormap.from_list("signed", ["#a84400", PALETTE[1], "white", PALETTE[4], "#00507d"])
_UNSIGNED = LinearSegmentedColormap.from_list("unsigned", ["white", PALETTE[4], "#00507d"])
_MOST_NUMBERED = 15  # columns with room for a number in each cell
_MOST_NAMED = 60
_LEVEL_CHARACTERS = 44  # of column names that fit side by side


def heatmap(table: pd.DataFrame, limit: float | None, measure: str, ax: Axes | None, *, signed: bool = True) -> Axes:
    """Colours run up to `limit`, by default the largest size. Grey is no value."""
    values, (n_rows, n_columns) = table.to_numpy(float), table.shape
    limit = limit or float(np.nan_to_num(np.abs(values)).max(initial=0)) or 1.0
    names = [canvas.short(label) for label in table.columns]
    slanted, named = max(map(len, names)) * n_columns > _LEVEL_CHARACTERS, max(n_rows, n_columns) <= _MOST_NAMED
    width = float(np.clip(4.2 + 0.45 * n_columns, 6, 10)) if named else 7.2
    ax = canvas.axes(ax, rows=n_rows + 6 * slanted if named else 18, size=(width, 0))
    colours = (_SIGNED if signed else _UNSIGNED).with_extremes(bad=GREY)
    image = ax.imshow(values, cmap=colours, vmin=-limit if signed else 0, vmax=limit, aspect="auto")
    ax.figure.colorbar(image, ax=ax, label=measure, aspect=30).outline.set_visible(False)
    ax.spines[:].set_visible(False)
    if named:
        canvas.name_rows(ax, table.index.tolist())
        ax.set_xticks(range(n_columns), names, **canvas.AS_TYPED)
        for tick in ax.get_xticklabels() if slanted else ():
            tick.set(rotation=45 if n_columns <= 20 else 90, ha="right", va="center", rotation_mode="anchor")
        ax.tick_params(axis="x", length=0, pad=6)
    if named and n_columns <= _MOST_NUMBERED:
        for (row, column), value in np.ndenumerate(values):
            if not np.isnan(value):
                text = f"{round(value, 2) + 0.0:.2f}" if 0.1 <= limit < 100 else f"{value:.2g}"
                colour = "white" if abs(value) > 0.8 * limit else "black"
                ax.text(column, row, text, ha="center", va="center", fontsize="small", color=colour)
    return ax


def associations(matrix: pd.DataFrame, method: str, top: int, ax: Axes | None) -> Axes:
    """Of more than `top` features, those with the strongest association with another."""
    sizes = np.nan_to_num(np.abs(matrix.to_numpy(float)))
    np.fill_diagonal(sizes, 0)
    rows = np.sort(canvas.largest(sizes.max(axis=1), top))
    limit = None if method == "mutual_info" else 1.0
    ax = heatmap(matrix.iloc[rows, rows], limit, method, ax, signed=method in ("pearson", "spearman"))
    title = "Associations" if len(rows) == len(matrix) else "Strongest associations"
    return canvas.name_axes(ax, title=canvas.some_of(title, len(rows), len(matrix)))


def loadings(table: pd.DataFrame, n_components: int, top: int, ax: Axes | None) -> Axes:
    require_count("n_components", n_components)
    table = table.iloc[:, :n_components]
    rows = np.sort(canvas.largest(np.abs(table.to_numpy(float)).max(axis=1), top))
    title = canvas.some_of("Loadings" if len(rows) == len(table) else "Largest loadings", len(rows), len(table))
    return canvas.name_axes(heatmap(table.iloc[rows], None, "Loading", ax), title=title)
