"""Class labels to 0..k-1."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.levels import LevelCounts, Levels
from pandas_fe.columns.numbering import Numbering, numbering_table
from pandas_fe.columns.target import order_classes
from pandas_fe.errors import FeatureError, show
from pandas_fe.records import record
from pandas_fe.steps.base import ByColumn, MergingStep, Offer, each_column


@dataclass(frozen=True)
class ClassCounts:
    counts: LevelCounts
    positive: object

    def merge(self, other: ClassCounts) -> ClassCounts:
        return ClassCounts(self.counts.merge(other.counts), self.positive)


@record("encode_labels")
@dataclass(frozen=True, kw_only=True)
class EncodeLabels(MergingStep[dict[Label, Numbering], ByColumn[ClassCounts]]):
    kind = "encode_labels"

    def choose(self, offer: Offer) -> list[Label]:
        if offer.target is None:
            raise FeatureError("no target is declared. Name the columns, or call .fe.target(column) first.")
        if offer.target.task == "regression":
            raise FeatureError(
                f"the target {show(offer.target.label)} holds amounts, not classes. Leave this step out, or "
                "declare the target with task='classification'."
            )
        return [offer.target.label]

    def tally(self, data: Columns, target: Target | None) -> ByColumn[ClassCounts]:
        positive = {} if target is None else {target.label: target.positive}
        found = zip(data, data.each(LevelCounts.of), strict=True)
        return ByColumn({label: ClassCounts(counts, positive.get(label)) for label, counts in found})

    def conclude(self, tally: ByColumn[ClassCounts]) -> dict[Label, Numbering]:
        state = {}
        for label, found in tally.tallies.items():
            classes = order_classes(found.counts, found.positive)
            state[label] = Numbering(classes, np.arange(len(classes), dtype=float), found.counts.n_missing > 0)
        return state

    def apply(self, state: dict[Label, Numbering], data: Columns) -> Columns:
        def encode(label: Label, column: Column) -> Column:
            if unseen := state[label].levels.describe_unseen(label, column):
                raise FeatureError(f"{unseen} Correct the value, or fit on data that has every label.")
            return state[label].encode(label, column)

        return each_column(data, data.each(encode))

    def invert(self, state: dict[Label, Numbering], data: Columns) -> Columns:
        def decode(label: Label, column: Column) -> Column:
            codes, n_classes = column.numbers(label), len(state[label].levels)
            # Fractions are blurred codes or cluster centres; a whole number out of range is a mistake.
            strays = codes[(codes == np.rint(codes)) & ((codes < 0) | (codes >= n_classes))]
            if len(strays):
                raise FeatureError(
                    f"column {show(label)} has codes 0 to {n_classes - 1}, so {strays[0]:g} has no label. "
                    "Check that the values came from this recipe."
                )
            return state[label].decode(label, column)

        return each_column(data, data.each(decode))

    def levels(self, state: dict[Label, Numbering]) -> Mapping[Label, Levels]:
        return {label: classes.levels for label, classes in state.items()}

    def summary(self, state: dict[Label, Numbering]) -> pd.DataFrame:
        return numbering_table(state)
