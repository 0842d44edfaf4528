"""A number for each level of a column, and the way back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pandas_fe.columns.column import MISSING, Column, Floats
from pandas_fe.columns.dtypes import object_array
from pandas_fe.columns.labels import Label, label_index
from pandas_fe.columns.levels import Levels
from pandas_fe.columns.restore import nearest
from pandas_fe.records import record


@record("numbering")
@dataclass(frozen=True, eq=False)
class Numbering:
    levels: Levels
    numbers: Floats
    had_gaps: bool  # in training; the output is then float whether or not the rows at hand have any

    def encode(self, label: Label, column: Column) -> Column:
        """Integers where that loses nothing. The caller has dealt with unseen levels."""
        coded = column.coded(label)
        table = np.append(self.numbers, [np.nan, np.nan])[self.levels.lookup(coded)]
        if not self.had_gaps and coded.codes.min(initial=0) >= 0 and (self.numbers % 1 == 0).all():
            return Column(np.nan_to_num(table).astype(np.int64).take(coded.codes))
        return Column(table.take(coded.codes))

    def decode(self, label: Label, column: Column) -> Column:
        """The level with the nearest number."""
        numbers = column.numbers(label)
        found = nearest(numbers, self.numbers) if len(self.numbers) else np.full(len(numbers), MISSING)
        return Column.from_codes(np.where(np.isnan(numbers), MISSING, found), self.levels.values)


def numbering_table(numberings: Mapping[Label, Numbering]) -> pd.DataFrame:
    """One row for each level of each column."""
    labels = [label for label, numbering in numberings.items() for _ in numbering.levels.values]
    levels = [level for numbering in numberings.values() for level in numbering.levels.values]
    numbers = np.concatenate([[], *(numbering.numbers for numbering in numberings.values())])
    codes = numbers.astype(np.int64) if (numbers % 1 == 0).all() else numbers
    return pd.DataFrame({"level": object_array(levels), "code": codes}, index=label_index(labels, "column"))
