"""The linear association of each feature with the target, and its distribution under independence."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from pandas_fe.columns import Floats
from pandas_fe.ranking.features import Feature
from pandas_fe.ranking.problem import FeatureSet, Positions, Problem
from pandas_fe.ranking.scores import CHANCE
from pandas_fe.runtime.progress import run_tracked
from pandas_fe.stats.association import Comoments, Crosstab, LevelSums, Link
from pandas_fe.stats.moments import Moments


def links_of(problem: Problem) -> Link:
    """`links` of the problem, which several methods restate."""
    if "links" not in problem.shared:
        problem.shared["links"] = links(problem.data, problem.target)
    return problem.shared["links"]  # type: ignore[no-any-return]


def links(data: FeatureSet, target: Feature) -> Link:
    """Pearson's r, the correlation ratio or Cramér's V of each feature with a target that has no gaps."""
    found = np.empty((len(Link._fields), len(data.features)))
    measure = against(target)

    def of_numbers(numbers: Floats, which: Positions) -> None:
        found[:, which] = measure(numbers, data.moments_at(which))

    def of_levels(at: int) -> None:
        found[:, at : at + 1] = summarise(data.features[at], target).link()

    data.scan("correlation", of_numbers, np.flatnonzero(data.n_levels == 0))
    coded = np.flatnonzero(data.n_levels).tolist()
    run_tracked("correlation", of_levels, coded, data.threads_for(len(coded) * data.n_rows))
    found[0, data.n_levels <= 2] *= target.sign
    return Link(*found)


def against(target: Feature) -> Callable[[Floats, Moments], Link]:
    """A function that links each row of a matrix to the target."""
    summary = _summariser(target.values, target.n_levels if target.levels is not None else None)
    return lambda numbers, moments: summary(numbers, moments).link()


def _summariser(values: NDArray[Any], n_levels: int | None) -> Callable[[Floats, Moments], Comoments | LevelSums]:
    return Comoments.against(values) if n_levels is None else LevelSums.against(values, n_levels)


def summarise(x: Feature, y: Feature) -> Comoments | LevelSums | Crosstab:
    """The mergeable summary that suits two features, on the rows where both are present."""
    both = x.present() & y.present()
    first, second = (x.values, y.values) if both.all() else (x.values[both], y.values[both])
    if x.levels is not None and y.levels is not None:
        return Crosstab.of(first, second, (x.n_levels, y.n_levels))
    if x.levels is not None:
        first, second = second, first
    numbers = first[np.newaxis]
    n_levels = None if x.levels is None and y.levels is None else x.n_levels + y.n_levels
    return _summariser(second, n_levels)(numbers, Moments.of(numbers))


def p_of(link: Link) -> Floats:
    """From the F test (for two numbers, the t test), or for a table the chi-squared test."""
    r, n, freedom, table_rank = link
    p = special.betainc(link.spare / 2, freedom / 2, (1 - r) * (1 + r))
    tables = table_rank > 0
    p[tables] = special.chdtrc(freedom[tables], (n * table_rank * r**2)[tables])
    return np.where(link.spare > 0, p, np.where(tables, p, np.nan))


def noise_of(link: Link) -> Floats:
    """The |r| at which `p_of` gives `CHANCE`."""
    # Quantiles are slow, and most features share theirs.
    shapes, which = np.unique(link.freedom + 1j * link.spare, return_inverse=True)
    squared = np.nan_to_num(special.betaincinv(shapes.real / 2, shapes.imag / 2, 1 - CHANCE), nan=1.0)[which]
    tables = (link.table_rank > 0) & (link.n > 0)
    squared[tables] = special.chdtri(link.freedom[tables], CHANCE) / (link.n * link.table_rank)[tables]
    return np.sqrt(squared.clip(max=1))  # type: ignore[no-any-return]
