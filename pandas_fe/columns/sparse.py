"""Sparse columns. scikit-learn keeps a frame sparse only if every column is."""

from __future__ import annotations

import pandas as pd

from pandas_fe.columns.column import Column
from pandas_fe.columns.labels import Label
from pandas_fe.columns.table import Columns


def _is_sparse(column: Column) -> bool:
    return isinstance(column.dtype, pd.SparseDtype) and column.dtype.fill_value == 0


def as_sparse(table: Columns) -> Columns:
    def convert(label: Label, column: Column) -> Column:
        return column if _is_sparse(column) else Column(pd.arrays.SparseArray(column.numbers(label), fill_value=0.0))

    return Columns({label: convert(label, column) for label, column in table.items()}, table.n_rows)


def for_model(features: Columns) -> Columns:
    """All columns sparse if any is, and if all are numbers."""
    columns = features.values()
    if any(map(_is_sparse, columns)) and all(column.kind in ("number", "bool") for column in columns):
        return as_sparse(features)
    return features
