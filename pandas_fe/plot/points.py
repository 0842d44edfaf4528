"""Plots with a point for each row: projections and residuals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from pandas_fe.columns import Floats
from pandas_fe.columns.display import GREY, PALETTE, random_rows
from pandas_fe.plot import canvas

Codes = NDArray[np.intp]

_GRID = 200
_FEWEST_OF_A_CLASS = 50  # points kept in a sample, so that a rare class stays visible


@dataclass(frozen=True)
class Colouring:
    """The target: numbers, or positions in `classes`. NaN is missing."""

    name: str
    values: Floats
    classes: list[object] | None


def projection(
    points: Floats,
    names: list[str],
    colouring: Colouring | None,
    classify: Callable[[Floats], Codes] | None,
    ax: Axes | None,
) -> Axes:
    """`points` is (rows x 1 or 2). `classify` gives such points' positions in the classes."""
    ax, rows = canvas.axes(ax), random_rows(len(points), canvas.MOST_POINTS)
    flat = points.shape[1] == 1
    y_name = names[1] if not flat else "" if colouring is None else colouring.name
    heights = points[:, 1] if not flat else np.random.default_rng(0).uniform(-0.3, 0.3, len(points))
    if colouring is None:
        ax.scatter(points[rows, 0], heights[rows], color=PALETTE[0], **canvas.point_style(len(rows)))
        if flat:
            ax.set_yticks([])
    elif colouring.classes is None:
        _by_number(
            ax, points[rows, 0], (colouring.values if flat else heights)[rows], colouring.values[rows], colouring
        )
    else:
        groups, labels, group_of = _groups(colouring)
        rows = _with_rare_groups(rows, groups)
        _by_group(ax, points[rows, 0], (heights + groups * flat)[rows], groups[rows], labels, colouring)
        if flat:
            canvas.name_rows(ax, labels)
        if classify is not None:
            _regions(ax, lambda grid: group_of[classify(grid[:, : points.shape[1]])], _colours(labels, colouring))
    sample = "A sample that favours rare classes" if len(rows) > canvas.MOST_POINTS else "A random sample"
    title = canvas.some_of(sample, len(rows), len(points), "rows") if len(rows) < len(points) else ""
    return canvas.name_axes(ax, names[0], y_name, title)


def _by_number(ax: Axes, x: Floats, y: Floats, values: Floats, colouring: Colouring) -> None:
    known, style = ~np.isnan(values), canvas.point_style(len(x))
    if not known.all():
        ax.scatter(x[~known], y[~known], color=GREY, **style)
    if known.any():
        low, high = np.quantile(values[known], [0.01, 0.99])  # or an outlier would leave the rest one colour
        marks = ax.scatter(x[known], y[known], c=values[known], cmap="viridis", vmin=low, vmax=high, **style)
        bar = ax.figure.colorbar(ScalarMappable(marks.norm, marks.cmap), ax=ax, extend="both", aspect=30)
        bar.set_label(colouring.name, **canvas.AS_TYPED)


def _n_named(colouring: Colouring) -> int:
    n_classes = len(colouring.classes or [])
    return n_classes if n_classes <= len(PALETTE) else len(PALETTE) - 1


def _groups(colouring: Colouring) -> tuple[Codes, list[object], Codes]:
    """Each row's group, the groups' labels, and each class's group. Classes beyond the palette are pooled."""
    classes, codes = colouring.classes or [], np.nan_to_num(colouring.values, nan=-1).astype(np.intp)
    counts = np.bincount(codes[codes >= 0], minlength=len(classes))
    named = np.sort(np.argsort(-counts, kind="stable")[: _n_named(colouring)])
    labels, group_of = [classes[at] for at in named], np.full(len(classes) + 1, len(named))
    group_of[named] = np.arange(len(named))
    if len(named) < len(classes):
        labels.append(f"{len(classes) - len(named):,} other classes")
    if (codes < 0).any():
        group_of[-1] = len(labels)
        labels.append("missing")
    return group_of[codes], labels, group_of


def _colours(labels: list[object], colouring: Colouring) -> list[str]:
    return [*PALETTE[: _n_named(colouring)], GREY, GREY][: len(labels)]


def _with_rare_groups(rows: Codes, groups: Codes) -> Codes:
    scarce = np.flatnonzero(np.bincount(groups[rows], minlength=groups.max() + 1) < _FEWEST_OF_A_CLASS)
    members = (np.flatnonzero(groups == group) for group in scarce)
    return np.unique(np.concatenate([rows, *(one[random_rows(len(one), _FEWEST_OF_A_CLASS)] for one in members)]))


def _by_group(ax: Axes, x: Floats, y: Floats, groups: Codes, labels: list[object], colouring: Colouring) -> None:
    colours, style = _colours(labels, colouring), canvas.point_style(len(x))
    markers = [*canvas.MARKERS[: _n_named(colouring)], "o", "X"]
    sizes = np.bincount(groups, minlength=len(labels))
    for group in sorted(range(len(labels)), key=lambda at: (colours[at] != GREY, -sizes[at])):  # the rare on top
        ax.scatter(x[groups == group], y[groups == group], color=colours[group], marker=markers[group], **style)
    keys = [
        Line2D([], [], color=colour, marker=mark, linestyle="") for colour, mark in zip(colours, markers, strict=False)
    ]
    canvas.legend(ax, keys, labels, colouring.name)


def _regions(ax: Axes, group_at: Callable[[Floats], Codes], colours: list[str]) -> None:
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    x, y = np.meshgrid(np.linspace(left, right, _GRID), np.linspace(bottom, top, _GRID))
    groups = group_at(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
    tints = ListedColormap([*colours, GREY])(groups)
    ax.imshow(tints, extent=(left, right, bottom, top), origin="lower", aspect="auto", alpha=0.18, zorder=0)


def residuals(actual: Floats, predicted: Floats, name: str, ax: Axes | None) -> Axes:
    ax, errors = canvas.axes(ax), actual - predicted
    # The worst misses are what the plot is for, so sampling must not lose them.
    worst = np.argsort(-np.abs(errors))[:20] if len(errors) > canvas.MOST_POINTS else np.empty(0, dtype=np.intp)
    rows = np.union1d(random_rows(len(errors), canvas.MOST_POINTS), worst)
    ax.scatter(predicted[rows], errors[rows], color=PALETTE[0], **canvas.point_style(len(rows)))
    ax.axhline(0, color=canvas.INK, linewidth=0.8)
    scale = np.abs(errors).max() or 1.0
    title = f"Root mean squared error {scale * np.sqrt(np.mean((errors / scale) ** 2)):.4g}"
    title = canvas.some_of(title, len(rows), len(errors), "rows, with the worst")
    return canvas.name_axes(ax, f"Predicted {name}", "Actual less predicted", title)
