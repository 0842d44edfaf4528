"""Fitted steps as the training rows go through them: rows are dropped, and encodings cross-fitted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.dask.sampling import shares
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.steps.base import AnyStep, Filter, Step


@dataclass(frozen=True)
class Folds:
    """How rows are dealt into folds: by their features, so that the target has no say."""

    by: tuple[Label, ...]
    count: int
    seed: int | None

    @staticmethod
    def of(step: AnyStep, features: Columns) -> Folds | None:
        """None unless the step is cross-fitted."""
        if not step.supervised or type(step).apply_training is Step.apply_training:
            return None
        return Folds(tuple(features), getattr(step, "cv", 5), getattr(step, "random_state", 0))

    def rows(self, table: Columns) -> list[NDArray[np.intp]]:
        folds = (shares(table.pick(self.by), self.seed) * self.count).astype(np.intp)
        return [np.flatnonzero(folds == fold) for fold in range(self.count)]


@dataclass(frozen=True)
class Stage:
    fitted: FittedStep
    folds: Folds | None = None
    states: tuple[Any, ...] = ()  # for each fold, what the other folds teach

    def run(self, table: Columns) -> NDArray[np.intp] | None:
        """Apply the step in place. Returns the rows to keep, or None for all."""
        step = self.fitted.step
        keep = None
        if isinstance(step, Filter):
            keep = step.training_rows(self.fitted.state, table.pick_present(self.fitted.columns))
        if self.folds is None:
            self.fitted.apply(table)
        else:
            self._cross_fit(table, self.folds.rows(table))
        return None if keep is None or keep.all() else np.flatnonzero(keep)

    def _cross_fit(self, table: Columns, folds: list[NDArray[np.intp]]) -> None:
        data = Columns({label: table.pop(label) for label in self.fitted.columns}, table.n_rows)
        parts = [data.take(rows) for rows in folds]
        for part, state in zip(parts, self.states, strict=True):
            replace(self.fitted, state=state).apply(part)
        order = np.argsort(np.concatenate(folds))
        for label in self.fitted.outputs:
            table[label] = Column(np.concatenate([part[label].values for part in parts])[order])


def advance(table: Columns, stages: Sequence[Stage]) -> tuple[Columns, NDArray[np.intp] | None]:
    """`table` after the stages, in no set order; and which of its rows remain, or None for all."""
    table, rows = Columns(table, table.n_rows), None
    for stage in stages:
        if (keep := stage.run(table)) is not None:
            table, rows = table.take(keep), keep if rows is None else rows[keep]
    return table, rows
