"""What a dtype holds, and building arrays of a given dtype without losing values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

# NumPy and pandas extension arrays (and their dtypes) share an interface but no base class.
Array: TypeAlias = Any
Dtype: TypeAlias = Any
Kind: TypeAlias = Literal["number", "bool", "category", "datetime", "duration", "other"]

OBJECT = np.dtype(object)
FLOAT = np.dtype(np.float64)
LARGEST_EXACT_INTEGER = 2.0**53  # above this, float64 skips whole numbers

_KIND_OF_CODE: dict[str, Kind] = {
    **dict.fromkeys("iuf", "number"),
    **dict.fromkeys("US", "category"),
    "b": "bool",
    "M": "datetime",
    "m": "duration",
}
_KIND_OF_OBJECTS: dict[str, Kind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "integer-na", "decimal"), "number"),
    **dict.fromkeys(("datetime", "datetime64", "date"), "datetime"),
    **dict.fromkeys(("timedelta", "timedelta64"), "duration"),
    "boolean": "bool",
    "complex": "other",
}


def kind_of_dtype(dtype: Dtype) -> Kind | None:
    """The kind that a dtype implies, or None where only the values can tell."""
    if isinstance(dtype, pd.CategoricalDtype | pd.StringDtype | pd.IntervalDtype):
        return "category"
    if dtype.kind != "O":
        return _KIND_OF_CODE.get(dtype.kind, "other")
    if isinstance(dtype, pd.ArrowDtype) and str(dtype).startswith("dictionary"):
        return "category"
    return "other" if isinstance(dtype, pd.PeriodDtype) else None


def kind_of_objects(values: Array) -> Kind:
    objects = np.asarray(values, dtype=object)
    inferred = infer_dtype(objects, skipna=True)
    if inferred != "string":
        # infer_dtype skips only some spellings of missing.
        objects = objects[~pd.isna(objects)]
        inferred = infer_dtype(objects)
    if inferred.startswith("mixed") and any(cell.__hash__ is None for cell in objects):
        return "other"
    return _KIND_OF_OBJECTS.get(inferred, "category")


def is_ordered(dtype: Dtype) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and bool(dtype.ordered)


def object_array(values: Sequence[object]) -> Array:
    """A one-dimensional object array, also when the values are tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def unwrap(series: pd.Series | pd.Index) -> Array:
    """The array behind a Series, without a copy."""
    return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array


def array_of(values: Sequence[object], dtype: Dtype) -> Array:
    """`values` (none missing) in `dtype`, or in a wider one where `dtype` would change any of them."""
    objects = object_array(values)
    if dtype == OBJECT:
        return objects
    if isinstance(dtype, pd.CategoricalDtype):
        known = set(dtype.categories)
        added = list(dict.fromkeys(value for value in values if value not in known))
        # A level that a step added, such as "missing", ranks below the user's own.
        categories = pd.Index([*added, *dtype.categories], tupleize_cols=False) if added else dtype.categories
        position = {level: code for code, level in enumerate(categories)}
        codes = np.array([position[value] for value in values], dtype=np.intp)
        return pd.Categorical.from_codes(codes, categories, ordered=dtype.ordered)
    try:
        typed = pd.Series(objects, dtype=object).astype(dtype)
        if typed.tolist() == list(values):
            return unwrap(typed)
    except (TypeError, ValueError, OverflowError, NotImplementedError):
        pass
    return unwrap(pd.Series(objects, dtype=object).infer_objects())
