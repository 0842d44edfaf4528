"""Mixed columns as the complete numeric matrix that models need."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns import Columns, Floats, Label
from pandas_fe.columns.labels import as_text
from pandas_fe.errors import show_some
from pandas_fe.ranking.problem import FeatureSet, Positions, flaw_notes, flaws_of, read_features
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.stats.association import standardised
from pandas_fe.stats.moments import Moments

MOST_DUMMIES = 100


@dataclass(frozen=True)
class Design:
    """Numbers keep one column, with gaps at the mean. Levels get dummies, commonest first, and gaps are a level."""

    matrix: Floats  # (rows x columns), in Fortran order
    owners: Positions  # for each matrix column, its feature's position in `labels`; ascending
    labels: list[Label]
    names: list[Label]  # for each matrix column, its feature's label or `label_level`
    notes: tuple[str, ...]

    def columns_of(self, features: Any) -> Positions:
        """The matrix columns of the features at these positions."""
        return np.flatnonzero(np.isin(self.owners, features))

    def total(self, by_column: NDArray[Any]) -> Floats:
        """For each feature, the sum over its columns."""
        return np.bincount(self.owners, by_column, len(self.labels)).astype(np.float64)

    def weights(self, coefficients: NDArray[Any]) -> Floats:
        """For each feature, its one coefficient, or the Euclidean norm of several (dummies, or classes)."""
        coefficients = np.atleast_2d(coefficients)
        unit = np.abs(coefficients).max(initial=0) or 1.0  # so that the squares neither overflow nor vanish
        norms = unit * np.sqrt(self.total(((coefficients / unit) ** 2).sum(axis=0)))
        if len(coefficients) > 1:
            return norms
        return np.where(np.bincount(self.owners, minlength=len(norms)) == 1, self.total(coefficients[0]), norms)


def design(features: Columns, *, standardise: bool = False, drop_first: bool = False) -> Design:
    """The design of these columns. Constant, empty and id columns own no matrix column.

    Two levels always get one dummy, for the rarer. With `drop_first`, more levels too get none for the
    commonest, as least squares needs.
    """
    data = read_features(features)
    flaws, labels = flaws_of(data), list(features)
    usable = np.flatnonzero(flaws == "")
    made = design_of(data.pick(usable), standardise=standardise, drop_first=drop_first)
    return Design(made.matrix, usable[made.owners], labels, made.names, (*flaw_notes(labels, flaws), *made.notes))


def design_of(data: FeatureSet, *, standardise: bool = False, drop_first: bool = False) -> Design:
    """As `design`, for features that have been read."""
    labels = [feature.label for feature in data.features]
    gappy = data.moments.count < data.n_rows
    kinds = np.minimum(data.n_levels, MOST_DUMMIES) + gappy
    widths = np.where(data.n_levels == 0, 1, kinds - (drop_first | (kinds == 2)))
    starts, owners = widths.cumsum() - widths, np.repeat(np.arange(len(labels)), widths)
    require_dense_size(data.n_rows, len(owners), "Use fewer columns, or a sample of the rows.")
    matrix, names = np.empty((len(owners), data.n_rows)), [labels[at] for at in owners.tolist()]

    def fill(numbers: Floats, which: Positions) -> None:
        if standardise:
            numbers = standardised(numbers, data.moments_at(which))
        elif gappy[which].any():
            numbers = np.where(np.isnan(numbers), data.moments.mean[which, np.newaxis], numbers)
        matrix[starts[which]] = numbers

    data.scan("design", fill, np.flatnonzero(data.n_levels == 0))
    for at in np.flatnonzero(data.n_levels):
        feature, block = data.features[at], slice(starts[at], starts[at] + widths[at])
        codes = np.where(feature.values < 0, kinds[at] - 1, np.minimum(feature.values, MOST_DUMMIES - 1))
        dummies = (codes == np.arange(kinds[at] - widths[at], kinds[at])[:, np.newaxis]).astype(np.float64)
        matrix[block] = standardised(dummies, Moments.of(dummies)) if standardise else dummies
        levels = feature.levels or []
        levels = [*levels[: MOST_DUMMIES - 1], "other"] if len(levels) > MOST_DUMMIES else levels
        levels = [*levels, "missing"][kinds[at] - widths[at] : kinds[at]]
        names[block] = [f"{as_text(feature.label)}_{as_text(level)}" for level in levels]

    notes = []
    if filled := [labels[at] for at in np.flatnonzero(gappy & (data.n_levels == 0))]:
        notes.append(f"For models, gaps were filled with the mean in {show_some(filled)}.")
    if crowded := [labels[at] for at in np.flatnonzero(data.n_levels > MOST_DUMMIES)]:
        notes.append(f"For models, all but the {MOST_DUMMIES - 1} commonest levels share one in {show_some(crowded)}.")
    return Design(matrix.T, owners, labels, names, tuple(notes))
