"""Running the user's own function in place of an expression."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns
from pandas_fe.columns.frames import to_frame
from pandas_fe.columns.labels import Header
from pandas_fe.errors import FeatureError, show

FrameFunction: TypeAlias = Callable[[pd.DataFrame], object]

_PROBES = 3


def call(function: FrameFunction, data: Columns) -> Column:
    """What `function` makes of a copy of `data`."""
    index = pd.RangeIndex(data.n_rows)
    try:
        with np.errstate(all="ignore"):
            result = function(to_frame(data, index, Header()).copy())
    except Exception as error:
        hint = " It is given every column but the target; an expression can read that too."
        raise FeatureError(
            f"it raised {type(error).__name__}: {error}.{hint if isinstance(error, KeyError | AttributeError) else ''}"
        ) from error
    column = Column.of(result)
    if len(column) != data.n_rows:
        raise FeatureError(f"it gave {len(column):,} values for {data.n_rows:,} rows. Return one for each row.")
    if not isinstance(result, pd.Series | pd.DataFrame):
        return column.take(slice(None))
    if not result.index.is_unique or (rows := result.index.get_indexer(index)).min(initial=0) < 0:
        raise FeatureError("its result has another index than its argument. Compute it from the argument alone.")
    return column.take(rows)


def require_rowwise(function: FrameFunction, data: Columns, whole: Column) -> None:
    """Refuse a function of other rows, such as a mean or a rank, if a few rows taken alone give it away."""
    present = np.flatnonzero(~whole.missing())
    for row in np.unique(np.linspace(0, len(present) - 1, min(_PROBES, len(present))).astype(int)):
        rows = present[[row]]
        alone, among = call(function, data.take(rows)), whole.take(rows)
        if alone.kind == among.kind == "number":
            tolerance = 1e-4 if among.dtype == np.float32 else 1e-9
            agree = np.allclose(alone.numbers(None), among.numbers(None), tolerance, 1e-12)
        else:
            agree = among.kind == "other" or alone.coded().seen() == among.coded().seen()
        if not agree:
            raise FeatureError(
                f"it gave {show(among.values[0])} for a row in the table and {show(alone.values[0])} for that row "
                "alone, so replay would differ. Use each row's own values only; steps such as scale and "
                "target_encode learn from the others."
            )
