"""Dtypes as text that means the same under pandas 2 and 3."""

from __future__ import annotations

import pandas as pd

from pandas_fe.columns.dtypes import OBJECT, Dtype
from pandas_fe.columns.zones import zone_name

_DEFAULT_TEXT = "default text"
_ARROW_TEXT = "utf8[pyarrow]"  # "string[pyarrow]" would be read as pandas' own string dtype


def dtype_to_text(dtype: Dtype) -> str:
    if isinstance(dtype, pd.StringDtype):
        return f"string[{dtype.storage}]" if dtype.na_value is pd.NA else _DEFAULT_TEXT
    if isinstance(dtype, pd.DatetimeTZDtype):
        return f"datetime64[{dtype.unit}, {zone_name(dtype.tz)}]"
    return _ARROW_TEXT if str(dtype) == "string[pyarrow]" else str(dtype)


def dtype_from_text(text: str) -> Dtype:
    """The dtype, or object where this installation cannot build it. That affects no value."""
    if text == _DEFAULT_TEXT:
        return pd.Series([""]).dtype
    try:
        return pd.api.types.pandas_dtype(text)
    except (TypeError, ValueError, ImportError, NotImplementedError, NameError):
        return OBJECT
