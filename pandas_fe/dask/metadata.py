"""Dtypes that hold for every partition, although some steps give integers only where there is no gap."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from dask.dataframe.utils import UNKNOWN_CATEGORIES
from pandas.api.extensions import take

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.dtypes import FLOAT, OBJECT, Dtype
from pandas_fe.columns.restore import restore
from pandas_fe.dask.remarks import muted
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.errors import FeatureError, show


def is_whole(dtype: Dtype) -> bool:
    """Whether the dtype can hold neither a gap nor a fraction."""
    return isinstance(dtype, np.dtype) and dtype.kind in "iub"


def forward_dtypes(
    empty: Columns, steps: Iterable[FittedStep], informed: Collection[FittedStep] = ()
) -> dict[Label, Dtype]:
    """The dtype of each column that the steps write. The `informed` steps have seen every gap that will come."""
    table, complete, written = Columns(empty, 0), set[Label](), set[Label]()
    for fitted in steps:
        data = table.pick_present(fitted.columns if fitted.step.columnwise and fitted.keys else ())
        gappy = data.pick(label for label in data if label not in complete and not is_whole(data[label].dtype))
        fitted.apply(table)
        written.update(fitted.outputs)
        complete.difference_update(fitted.outputs)
        for label, column in _from_gaps(fitted, gappy).items():
            if not column.missing().any():
                complete.add(label)
            if label in table and (fitted not in informed or isinstance(column.dtype, pd.CategoricalDtype)):
                table[label] = column.take(slice(0))
    return {label: column.dtype for label, column in table.items() if label in written}


def _from_gaps(fitted: FittedStep, empty: Columns) -> Columns:
    """What the step makes of one row that is all missing; nothing, if it refuses that."""
    row = Columns({label: Column(take(one.values, [-1], allow_fill=True)) for label, one in empty.items()}, 1)
    with suppress(FeatureError), muted():
        fitted.apply(row)
        return row
    return Columns({}, 1)


def inverse_dtypes(chain: Chain, empty: Columns, restored: Columns, whole: Collection[Label]) -> dict[Label, Dtype]:
    """The dtype of each column that the inverse writes. Only the `whole` columns are sure to come back so."""
    dtypes = {}
    read = (pair for fitted in chain.steps for pair in zip(fitted.columns, fitted.dtypes, strict=True))
    # Numbers that were objects on the way may have a pooled level among them.
    mixed = {
        label for label, dtype in [*read, *((label, one.dtype) for label, one in empty.items())] if dtype == OBJECT
    }
    for label, column in restored.items():
        given, dtype = empty.get(label), column.dtype
        if column is given:
            continue
        if dtype.kind in "iufb" and label in mixed and label not in whole:
            dtype = OBJECT
        elif (is_whole(dtype) or dtype.kind in "iu") and label not in whole:
            dtype = FLOAT
        elif given is not None and all(isinstance(one, pd.CategoricalDtype) for one in (given.dtype, dtype)):
            added = [level for level in given.dtype.categories if level not in dtype.categories]
            dtype = Column.from_codes(np.empty(0, np.int8), added, dtype).dtype
        dtypes[label] = dtype
    return dtypes


def conform(table: Columns, dtypes: Mapping[Label, Dtype]) -> Columns:
    """Give the columns these dtypes, in place, or refuse if a value would change."""
    for label, dtype in dtypes.items():
        column = table.get(label)
        if column is None or column.dtype == dtype or isinstance(column.dtype, pd.SparseDtype):
            continue
        if table.n_rows and isinstance(dtype, pd.CategoricalDtype) and UNKNOWN_CATEGORIES in dtype.categories:
            continue
        table[label] = restore(column, dtype)
        if table[label].dtype != dtype:
            raise FeatureError(
                f"column {show(label)} comes out as {column.dtype} in one partition, but the Dask frame's dtypes "
                f"imply {dtype}. If an input has gaps that its dtype denies, convert it first with .astype(float)."
            )
    return table
