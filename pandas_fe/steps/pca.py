"""Principal component analysis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Target, components
from pandas_fe.errors import FeatureError, require_choice, show, warn
from pandas_fe.records import record
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.principal import principal_axes
from pandas_fe.stats.scatter import Scatter
from pandas_fe.steps.base import Inverse, MergingStep, New, Offer

_PREFIX = "PC"
_NEARLY_ALL = 0.95


@record("pca.state")
@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    columns: tuple[Label, ...]
    centre: Floats
    axes: Floats  # (components x columns), orthonormal
    variances: Floats
    total_variance: float
    divisors: Floats  # what whitening divides each component by; otherwise 1

    @property
    def loadings(self) -> pd.DataFrame:
        """Each column's weight in each component. Every component has length 1."""
        return components.loadings_table(self.columns, self.axes, _PREFIX)

    @property
    def explained_variance(self) -> pd.Series:
        return components.by_component(self.variances, _PREFIX, "explained_variance")

    @property
    def explained_variance_ratio(self) -> pd.Series:
        return components.by_component(self.variances / (self.total_variance or 1), _PREFIX, "explained_variance_ratio")

    @cached_property
    def keys(self) -> list[New]:
        return [New(name) for name in components.component_names(_PREFIX, len(self.axes))]


@dataclass(frozen=True)
class PcaTally:
    columns: tuple[Label, ...]
    scatter: Scatter

    def merge(self, other: PcaTally) -> PcaTally:
        return PcaTally(self.columns, self.scatter.merge(other.scatter))


@record("pca")
@dataclass(frozen=True, kw_only=True)
class Pca(MergingStep[PrincipalComponents, PcaTally]):
    kind = "pca"
    columnwise = False

    n_components: int | float | None = None
    whiten: bool = False

    def check(self) -> None:
        wanted = self.n_components
        if isinstance(wanted, int | np.integer):
            require_count("n_components", wanted)
        elif wanted is not None and not (isinstance(wanted, float | np.floating) and 0 < wanted < 1):
            raise FeatureError(
                f"n_components={show(wanted)} is not a number of components. Use a whole number from 1, a share "
                "of the variance between 0 and 1, or None for all. Columns go in columns=."
            )
        require_choice("whiten", self.whiten, (False, True))

    def choose(self, offer: Offer) -> list[Label]:
        return offer.numeric(flags=True)

    def tally(self, data: Columns, target: Target | None) -> PcaTally:
        components.require_columns(data)
        return PcaTally(tuple(data), components.checked_scatter(data, components.variables(data)))

    def conclude(self, tally: PcaTally) -> PrincipalComponents:
        scatter = tally.scatter
        squares, freedom = scatter.squares, scatter.count - 1
        sums, axes = principal_axes(scatter, self._most_components(scatter.count, len(squares)))
        if self.n_components is not None and self.n_components < 1:
            short_of_share = np.cumsum(sums) <= self.n_components * squares.sum()
            count = max(min(int(short_of_share.sum()) + 1, int(np.count_nonzero(sums))), 1)
            sums, axes = sums[:count], axes[:count].copy()
        _warn_of_dominance(tally.columns, squares)
        divisors = np.ones(len(sums))
        if self.whiten:
            # A component without spread is measured against its columns', so that rounding stays negligible.
            spread = np.sqrt(np.where(sums > 0, sums, np.square(axes) @ squares) / freedom)
            divisors = np.where(spread > 0, spread, 1.0)
        total = float(squares.sum() / freedom)
        return PrincipalComponents(tally.columns, scatter.mean, axes, sums / freedom, total, divisors)

    def _most_components(self, n_rows: int, n_columns: int) -> int:
        components.require_rows(n_rows)
        most = min(n_rows, n_columns)
        if self.n_components is None or self.n_components < 1:
            return most
        if self.n_components > most:
            raise FeatureError(
                f"n_components={self.n_components} is more than {n_rows:,} rows of {n_columns:,} numeric columns "
                f"can give. Ask for at most {most:,}."
            )
        return int(self.n_components)

    def apply(self, state: PrincipalComponents, data: Columns) -> Columns:
        scores = components.to_scores(data, state.centre, state.axes)
        if self.whiten:
            scores /= state.divisors[:, np.newaxis]
        return Columns.from_matrix(state.keys, scores)

    def inverse(self, state: PrincipalComponents) -> Inverse:
        return "exact" if len(state.axes) == len(state.columns) else "approximate"

    def invert(self, state: PrincipalComponents, data: Columns) -> Columns:
        scores = components.given_scores(data, state.keys, _PREFIX)
        # A column takes on rounding from every column that shares a component with it.
        weights = np.abs(state.axes)
        size = np.abs(state.centre) + weights @ np.sqrt(state.variances @ weights**2) @ weights
        patterns = state.axes * state.divisors[:, np.newaxis]
        return components.from_scores(state.columns, scores, state.centre, patterns, size)

    def summary(self, state: PrincipalComponents) -> pd.DataFrame:
        ratio = state.explained_variance_ratio
        parts = [state.explained_variance, ratio, ratio.cumsum().rename("cumulative_ratio")]
        return components.summary_table(state.keys, parts)


def _warn_of_dominance(columns: tuple[Label, ...], squares: Floats) -> None:
    largest = int(squares.argmax())
    if np.count_nonzero(squares) > 1 and squares[largest] > _NEARLY_ALL * squares.sum():
        warn(
            f"column {show(columns[largest])} holds {squares[largest] / squares.sum():.1%} of the variance, so the "
            "first component is little more than that column. Run scale first, unless the columns share a unit."
        )
