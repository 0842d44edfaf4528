"""What every plot needs: axes, and labels and legends that show users' text as typed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import NDArray

from pandas_fe.columns import Floats
from pandas_fe.columns.display import label_text
from pandas_fe.errors import FeatureError
from pandas_fe.runtime.options import require_count

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}
MARKERS = "os^DvPX*"  # so that colour is never the only difference
INK = "#39424c"
MOST_POINTS = 10_000

_LONGEST_LABEL = 32
_ROW_HEIGHT = 0.26


def axes(ax: Axes | None, *, rows: int | None = None, size: tuple[float, float] = (7.2, 4.4)) -> Axes:
    """`ax`, or those of a new figure that is tall enough for this many labelled rows."""
    if ax is None:
        from matplotlib import pyplot

        height = size[1] if rows is None else min(1.4 + _ROW_HEIGHT * max(rows, 3), 60)
        ax = pyplot.figure(figsize=(size[0], height), layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise FeatureError(f"ax is {type(ax).__name__}, not matplotlib axes. Pass one Axes, or leave it out.")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def short(label: object) -> str:
    return label_text(label, _LONGEST_LABEL)


def name_axes(ax: Axes, x: str = "", y: str = "", title: str = "") -> Axes:
    ax.set_xlabel(x, **AS_TYPED)
    ax.set_ylabel(y, **AS_TYPED)
    ax.set_title(title, loc="left", fontsize="medium", **AS_TYPED)
    return ax


def name_rows(ax: Axes, labels: Sequence[object]) -> None:
    """One label for each of the rows 0, 1, ..., from the top down."""
    ax.set_yticks(range(len(labels)), [short(label) for label in labels], **AS_TYPED)
    ax.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def legend(ax: Axes, handles: Sequence[Artist], labels: Iterable[object], title: str | None = None) -> None:
    """Beside the axes, where it covers nothing."""
    # Some releases of matplotlib skip labels that begin with an underscore, so the texts are set afterwards.
    made = ax.legend(handles, ["-"] * len(handles), loc="upper left", bbox_to_anchor=(1, 1), frameon=False, title=title)
    made.get_title().set(**AS_TYPED)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set(text=short(label), **AS_TYPED)


def largest(sizes: Floats, top: int) -> NDArray[np.intp]:
    """The positions of the `top` largest, largest first. NaN comes last."""
    require_count("top", top)
    return np.argsort(-sizes, kind="stable")[:top]


def some_of(title: str, shown: int, total: int, noun: str = "features") -> str:
    """A title that owns up to what was left out."""
    return title if shown >= total else f"{title} ({shown:,} of {total:,} {noun})"


def point_style(n_points: int) -> dict[str, Any]:
    """Smaller and fainter as there are more."""
    size, alpha = np.clip(900 / np.sqrt(max(n_points, 1)), 7, 30), np.clip(25 / np.sqrt(max(n_points, 1)), 0.35, 0.9)
    return {"s": float(size), "alpha": float(alpha), "linewidths": 0}
