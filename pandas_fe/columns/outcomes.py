"""The target summed by the levels of other columns. Sums of row blocks merge."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns.column import Column, Floats
from pandas_fe.columns.labels import Label
from pandas_fe.columns.levels import LevelCounts, Levels
from pandas_fe.columns.table import Columns
from pandas_fe.columns.target import Target
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.stats.moments import Moments


class Outcomes:
    """The rows that have a target: each one's class, or its amount less `origin`."""

    def __init__(self, target: Target, origin: float) -> None:
        self.rows = slice(None) if target.present.all() else np.flatnonzero(target.present)
        values = target.values[self.rows]
        self.classes = values.astype(np.intp) if target.is_classes else None
        self.amounts = None if target.is_classes else values - origin
        self.width = len(target.classes) if target.is_classes else 1

    def by_group(self, groups: NDArray[np.intp], n_groups: int) -> tuple[Floats, Floats]:
        """The rows in each group, and (outcomes x groups) sums: the count of each class, or the amount."""
        require_dense_size(n_groups, self.width, "Use group_rare first, on the column or on the target.")
        groups = groups[self.rows]
        if self.classes is None:
            counts = np.bincount(groups, minlength=n_groups).astype(np.float64)
            return counts, np.bincount(groups, self.amounts, n_groups).astype(np.float64)[np.newaxis]
        cells = np.bincount(self.classes * n_groups + groups, minlength=self.width * n_groups)
        sums = cells.reshape(self.width, n_groups).astype(np.float64)
        return sums.sum(axis=0), sums


@dataclass(frozen=True)
class LevelSums:
    """One column's slots: missing, then its levels."""

    levels: Levels
    counts: Floats
    sums: Floats

    @staticmethod
    def of(label: Label, column: Column, outcomes: Outcomes) -> LevelSums:
        codes, levels = column.coded(label)
        return LevelSums(Levels(tuple(levels)), *outcomes.by_group(codes.astype(np.intp) + 1, len(levels) + 1))

    def on(self, levels: Levels) -> LevelSums:
        """The same sums in the slots of other levels."""
        slots = np.array([0, *(self.levels.position.get(level, -2) + 1 for level in levels.values)])
        return LevelSums(levels, self.counts[slots] * (slots >= 0), self.sums[:, slots] * (slots >= 0))

    def merge(self, other: LevelSums) -> LevelSums:
        levels = Levels(tuple(self.levels.position | other.levels.position))
        mine, theirs = self.on(levels), other.on(levels)
        return LevelSums(levels, mine.counts + theirs.counts, mine.sums + theirs.sums)


@dataclass(frozen=True)
class TargetSums:
    """Amounts are summed less their mean, so that a large offset costs no precision."""

    target: Label
    positive: Any
    class_counts: LevelCounts | None  # None for amounts
    classes: tuple[Any, ...]  # the order of the sums
    moments: Moments
    columns: dict[Label, LevelSums]

    @staticmethod
    def of(data: Columns, target: Target) -> TargetSums:
        moments = Moments.of(np.empty((1, 0)) if target.is_classes else target.values[np.newaxis])
        outcomes = Outcomes(target, moments.mean[0])
        columns = dict(zip(data, data.each(lambda label, column: LevelSums.of(label, column, outcomes)), strict=True))
        counts = LevelCounts.of(target.label, target.column) if target.is_classes else None
        classes = target.classes.values if target.is_classes else ()
        return TargetSums(target.label, target.positive, counts, classes, moments, columns)

    def sums_for(self, classes: tuple[Any, ...], origin: float) -> dict[Label, LevelSums]:
        """The columns' sums for these classes, or of the amounts less this origin."""
        if self.class_counts is None:
            shift = self.moments.mean[0] - origin
            return {c: LevelSums(s.levels, s.counts, s.sums + s.counts * shift) for c, s in self.columns.items()}
        position = Levels(self.classes).position
        at = [position.get(name, -1) for name in classes]
        return {
            label: LevelSums(found.levels, found.counts, np.vstack([found.sums, np.zeros_like(found.counts)])[at])
            for label, found in self.columns.items()
        }

    def merge(self, other: TargetSums) -> TargetSums:
        counts = self.class_counts.merge(other.class_counts) if self.class_counts and other.class_counts else None
        classes, moments = tuple(counts.counts if counts else ()), self.moments.merge(other.moments)
        mine, theirs = (block.sums_for(classes, moments.mean[0]) for block in (self, other))
        columns = {label: found.merge(theirs[label]) for label, found in mine.items()}
        return TargetSums(self.target, self.positive, counts, classes, moments, columns)
