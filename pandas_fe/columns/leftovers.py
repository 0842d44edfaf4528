"""What a file leaves in a frame that is not data: empty rows, and the index that `to_csv` wrote."""

from __future__ import annotations

from collections.abc import Container

import numpy as np

from pandas_fe.columns.labels import Label
from pandas_fe.columns.table import Columns
from pandas_fe.errors import show, warn

SAVED_INDEX = "Unnamed: 0"

_FEWEST_COLUMNS = 3  # with fewer, gaps coincide by chance
_FEWEST_ROWS = 10  # with fewer, the user sees them all
_ROWS_AT_EACH_END = 1_000


def warn_of_saved_index(features: Container[Label]) -> None:
    if SAVED_INDEX in features:
        warn(
            f"column {show(SAVED_INDEX)} is used as a feature, but looks like row numbers saved with the file. "
            "Drop it, or read the file with index_col=0."
        )


def warn_of_empty_rows(table: Columns) -> None:
    """Point out rows without any value, which filling would turn into examples. A long table's ends are searched."""
    if len(table) < _FEWEST_COLUMNS or table.n_rows < _FEWEST_ROWS:
        return
    head = min(table.n_rows, _ROWS_AT_EACH_END)
    rows = np.concatenate([np.arange(head), np.arange(max(head, table.n_rows - head), table.n_rows)])
    for column in table.values():
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub":
            return
        rows = rows[column.take(rows).missing()]
        if not len(rows):
            return
    warn(
        f"the table has empty rows, such as the one at position {rows[0]:,}, and they are kept as examples. "
        "Drop them first with drop_missing(how='all')."
    )
