"""Linear discriminant analysis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Floats, Label, Target, components
from pandas_fe.errors import FeatureError, show, show_some, warn
from pandas_fe.records import record
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.discriminant import discriminants
from pandas_fe.stats.scatter import Scatter
from pandas_fe.steps.base import Inverse, MergingStep, New, Offer

_PREFIX = "LD"


@record("lda.state")
@dataclass(frozen=True, eq=False)
class LinearDiscriminants:
    columns: tuple[Label, ...]
    centre: Floats
    axes: Floats  # (components x columns)
    patterns: Floats  # the columns' regression on the components, which is the inverse
    shares: Floats

    @property
    def loadings(self) -> pd.DataFrame:
        """Each column's weight in each component, in the column's own unit."""
        return components.loadings_table(self.columns, self.axes, _PREFIX)

    @property
    def explained_variance_ratio(self) -> pd.Series:
        """Each component's share of the variance between classes."""
        return components.by_component(self.shares, _PREFIX, "explained_variance_ratio")

    @cached_property
    def keys(self) -> list[New]:
        return [New(name) for name in components.component_names(_PREFIX, len(self.axes))]


@dataclass(frozen=True)
class LdaTally:
    columns: tuple[Label, ...]
    classes: dict[Any, Scatter]

    def merge(self, other: LdaTally) -> LdaTally:
        both = {level: one.merge(other.classes[level]) for level, one in self.classes.items() if level in other.classes}
        return LdaTally(self.columns, self.classes | other.classes | both)


@record("lda")
@dataclass(frozen=True, kw_only=True)
class Lda(MergingStep[LinearDiscriminants, LdaTally]):
    kind = "lda"
    supervised = True
    columnwise = False

    target: Any = None
    n_components: int | None = None

    def check(self) -> None:
        if self.n_components is not None:
            require_count("n_components", self.n_components)

    def choose(self, offer: Offer) -> list[Label]:
        return offer.numeric(flags=True)

    def tally(self, data: Columns, target: Target | None) -> LdaTally:
        assert target is not None
        components.require_columns(data)
        _require_classes(data, target)
        codes, levels = target.column.coded(target.label)
        order = np.argsort(codes, kind="stable")
        _, *groups = np.split(order, np.searchsorted(codes[order], np.arange(len(levels))))  # the first has no class
        numbers = components.variables(data)
        classes = {
            level: components.checked_scatter(data, _take(numbers, rows))
            for level, rows in zip(levels, groups, strict=True)
            if len(rows)
        }
        return LdaTally(tuple(data), classes)

    def conclude(self, tally: LdaTally) -> LinearDiscriminants:
        n_classes, n_columns = len(tally.classes), len(tally.columns)
        if n_classes < 2:
            held = f"only the class {show_some(tally.classes)}" if n_classes else "no values"
            raise FeatureError(f"the target has {held}. Fit on rows of two or more classes.")
        if all(scatter.count == 1 for scatter in tally.classes.values()):
            raise FeatureError("every class has a single row. Use a target whose classes repeat, or more rows.")
        most = min(n_classes - 1, n_columns)
        if (self.n_components or 0) > most:
            raise FeatureError(
                f"n_components={self.n_components} is more than {n_classes:,} classes in {n_columns:,} numeric "
                f"columns can give. Ask for at most {most:,}."
            )
        found = discriminants(list(tally.classes.values()), self.n_components or most)
        if not len(found.axes):
            raise FeatureError("the classes have the same means, so no straight axis separates them. Try kpca.")
        if len(found.axes) < (self.n_components or 0):
            warn(
                f"the class centres differ along only {len(found.axes)} of the {self.n_components} axes asked for, "
                "so the result has fewer columns. Lower n_components."
            )
        return LinearDiscriminants(tally.columns, *found)

    def apply(self, state: LinearDiscriminants, data: Columns) -> Columns:
        return Columns.from_matrix(state.keys, components.to_scores(data, state.centre, state.axes))

    def inverse(self, state: LinearDiscriminants) -> Inverse:
        return "approximate"

    def invert(self, state: LinearDiscriminants, data: Columns) -> Columns:
        scores = components.given_scores(data, state.keys, _PREFIX)
        return components.from_scores(state.columns, scores, state.centre, state.patterns, np.abs(state.centre))

    def summary(self, state: LinearDiscriminants) -> pd.DataFrame:
        ratio = state.explained_variance_ratio
        return components.summary_table(state.keys, [ratio, ratio.cumsum().rename("cumulative_ratio")])


def _require_classes(data: Columns, target: Target) -> None:
    if not target.is_classes:
        subject = "the target" if target.label is None else f"the target {show(target.label)}"
        raise FeatureError(
            f"{subject} holds amounts, not classes. If its numbers are classes, declare it with "
            "target(column, task='classification'); otherwise use pca."
        )
    if target.label is not None and target.label in data:
        raise FeatureError(f"column {show(target.label)} is the target, so it would give itself away. Leave it out.")


def _take(numbers: Floats | list[Floats], rows: np.ndarray) -> Floats | list[Floats]:
    return numbers.take(rows, axis=1) if isinstance(numbers, np.ndarray) else [one.take(rows) for one in numbers]
