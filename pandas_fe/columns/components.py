"""What the projections share: reading complete numeric columns, and labelling components."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pandas_fe.columns.column import Floats
from pandas_fe.columns.dtypes import LARGEST_EXACT_INTEGER, object_array
from pandas_fe.columns.frames import shared_matrix
from pandas_fe.columns.labels import Label, label_index
from pandas_fe.columns.measures import moments
from pandas_fe.columns.table import Columns
from pandas_fe.errors import FeatureError, show
from pandas_fe.stats.rounding import clear_residue
from pandas_fe.stats.scatter import Scatter, Variables, project

_MOST_STACKED_ROWS = 5_000
_MOST_COPIED_CELLS = 100_000
_SQUARABLE = (1e-120, 1e120)


def require_rows(n_rows: int) -> None:
    if n_rows < 2:
        raise FeatureError("one sample has no variance to analyse. Fit on more rows, then replay on this row.")


def require_columns(data: Columns) -> None:
    if not data:
        raise FeatureError("there is no numeric column to project. Encode categories first with one_hot.")


def variables(data: Columns) -> Variables:
    """The columns as numbers, gaps and infinities included. They must not be written to."""
    if len(data) * data.n_rows > _MOST_COPIED_CELLS and (matrix := shared_matrix(data)) is not None:
        return matrix  # type: ignore[no-any-return]
    if data.n_rows <= _MOST_STACKED_ROWS:
        return data.matrix()
    return data.each(lambda label, column: column.numbers(label))


def checked_matrix(data: Columns) -> Floats:
    """The columns as a read-only (columns x rows) matrix. Names one with a gap, an infinity or a number too large."""
    matrix = np.asarray(variables(data))
    if not -_SQUARABLE[1] < matrix.min(initial=0) <= matrix.max(initial=0) < _SQUARABLE[1]:
        require_squarable(data)
    return matrix


def checked_scatter(data: Columns, numbers: Variables) -> Scatter:
    """The scatter of `numbers`, which are some or all rows of `data`. Names a column that spoils it."""
    scatter = Scatter.of(numbers)
    with np.errstate(all="ignore"):
        size, centre = np.sqrt(scatter.squares), np.abs(scatter.mean)
    usual = (size < _SQUARABLE[1]) & (centre < LARGEST_EXACT_INTEGER)
    usual &= (size > _SQUARABLE[0]) | (centre > _SQUARABLE[0]) | ((size == 0) & (centre == 0))
    if not usual.all():
        require_squarable(data.pick(label for label, fine in zip(data, usual, strict=True) if not fine))
    return scatter


def require_squarable(data: Columns) -> None:
    """Name the first column that has a gap or an infinity, or whose squares floating point cannot hold."""
    data.require_finite()
    found = moments(data)
    for label, size in zip(data, np.fmax(-found.low, found.high), strict=True):
        if size > _SQUARABLE[1] or 0 < size < _SQUARABLE[0]:
            raise FeatureError(
                f"column {show(label)} holds numbers of size {size:.3g}, too extreme to be squared. Run scale first."
            )


def to_scores(data: Columns, centre: Floats, axes: Floats) -> Floats:
    """Each row's position along `axes`, as a (components x rows) matrix."""
    scores = project(variables(data), centre, axes)
    if not np.isfinite(scores).all():
        require_squarable(data)
    return scores


def given_scores(data: Columns, keys: Sequence[Label], prefix: str) -> Floats:
    """The components to invert, as a (components x rows) matrix. One that is absent is 0, its training mean."""
    named = zip(keys, component_names(prefix, len(keys)), strict=True)
    present = Columns({name: data[key] for key, name in named if key in data}, data.n_rows)
    scores = present.matrix()
    if np.isinf(scores).any():
        present.require_finite(allow_missing=True)
    if len(present) == len(keys):
        return scores
    padded = np.zeros((len(keys), data.n_rows))
    padded[[key in data for key in keys]] = scores
    return padded


def from_scores(columns: Sequence[Label], scores: Floats, centre: Floats, patterns: Floats, size: Floats) -> Columns:
    """The columns `centre + patterns.T @ scores`. `size` is that of the numbers that cancel to give each."""
    numbers = patterns.T @ scores
    numbers += centre[:, np.newaxis]
    clear_residue(numbers, size[:, np.newaxis])
    return Columns.from_matrix(columns, numbers)


def component_names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def component_index(prefix: str, count: int) -> pd.Index:
    return label_index(component_names(prefix, count), "component")


def loadings_table(columns: Sequence[Label], axes: Floats, prefix: str) -> pd.DataFrame:
    return pd.DataFrame(axes.T, label_index(columns, "column"), component_index(prefix, len(axes)), copy=True)


def summary_table(keys: Sequence[Label], parts: Sequence[pd.Series]) -> pd.DataFrame:
    """A step's summary: one row for each component."""
    table = pd.concat(parts, axis=1)
    table["output"] = object_array(keys)
    return table


def by_component(values: Floats, prefix: str, name: str) -> pd.Series:
    return pd.Series(values, component_index(prefix, len(values)), name=name, copy=True)
