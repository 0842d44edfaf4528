"""Giving a computed column its original dtype back, where no value is lost by it."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pandas_fe.columns.column import Column, Floats
from pandas_fe.columns.dtypes import OBJECT, Dtype, kind_of_dtype, unwrap

# Scaling and rotating a whole number moves it by far less than this.
_ROUNDING_NOISE = 1e-6


def restore(column: Column, dtype: Dtype) -> Column:
    """`column` in `dtype`. Numbers that are not whole, such as cluster centres, stay floats."""
    if column.dtype == dtype:
        return column
    kind = kind_of_dtype(dtype)
    if kind in ("number", "bool") and (column.kind in ("number", "bool") or column.missing().all()):
        return _restore_numbers(column, dtype)
    if isinstance(dtype, pd.ArrowDtype) and dtype.name.startswith("decimal") and column.dtype.kind == "f":
        return _restore_decimals(column, dtype)
    if dtype == OBJECT:
        return Column(np.asarray(column.series().astype(object)))
    if column.kind == "other":
        return column
    codes, levels = column.coded()
    if isinstance(dtype, pd.CategoricalDtype) and column.kind == "number":
        return _restore_numeric_categories(column, dtype)
    if isinstance(column.dtype, pd.CategoricalDtype) and isinstance(dtype, pd.CategoricalDtype):
        column = Column(column.values.remove_unused_categories())
        codes, levels = column.coded()
    return Column.from_codes(codes, levels, dtype)


def _restore_numbers(column: Column, dtype: Dtype) -> Column:
    numbers = column.numbers(None)
    gaps = np.isnan(numbers)
    if isinstance(dtype, np.dtype | pd.SparseDtype) and dtype.kind != "f" and gaps.any():
        return Column(numbers.copy())
    coded = column.known_codes
    if dtype.kind in "iu" and coded is not None and all(type(level) is int for level in coded.levels):
        return Column.from_codes(*coded, dtype)  # decoded levels are exact, also above 2^53
    if dtype.kind == "b":
        return _cast(numbers >= 0.5, gaps, dtype)
    if dtype.kind == "f":
        return _cast(numbers, gaps, dtype)
    limits = np.iinfo(getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype)))
    if column.dtype.kind in "iu" and not gaps.any():  # float64 would round integers above 2^53
        whole = np.asarray(column.values)
    else:
        numbers = np.where(gaps, 0.0, numbers)
        whole = np.rint(numbers)
        if not _nearly(numbers, whole):
            return column
    if len(whole) and not limits.min <= int(whole.min()) <= int(whole.max()) <= limits.max:
        return column
    return _cast(whole.astype(limits.dtype), gaps, dtype)


def _restore_decimals(column: Column, dtype: Dtype) -> Column:
    numbers, arrow = column.numbers(None), dtype.pyarrow_dtype
    units = np.nan_to_num(numbers * 10.0**arrow.scale, nan=0.0, posinf=np.inf, neginf=-np.inf)
    if not _nearly(units, np.rint(units)) or np.abs(units).max(initial=0) >= 10.0**arrow.precision - 1:
        return column
    return Column(unwrap(pd.Series(numbers.round(arrow.scale), dtype="double[pyarrow]").astype(dtype)))


def _nearly(numbers: Floats, exact: Floats) -> bool:
    if not np.isfinite(numbers).all():
        return False
    return bool((np.abs(numbers - exact) <= _ROUNDING_NOISE + 1e-13 * np.abs(exact).max(initial=0)).all())


def _cast(values: np.ndarray, gaps: np.ndarray, dtype: Dtype) -> Column:
    if isinstance(dtype, np.dtype):
        return Column(values.astype(dtype))
    series = pd.Series(values).astype(dtype)
    return Column(unwrap(series.mask(gaps) if gaps.any() else series))


def _restore_numeric_categories(column: Column, dtype: pd.CategoricalDtype) -> Column:
    exact = set(column.coded().levels).issubset(dtype.categories)
    if exact or kind_of_dtype(dtype.categories.dtype) != "number" or not len(dtype.categories):
        return Column.from_codes(*column.coded(), dtype)
    numbers, levels = column.numbers(None), dtype.categories.to_numpy(np.float64)
    present = ~np.isnan(numbers)
    codes = np.where(present, nearest(numbers, levels), -1)
    if not _nearly(numbers[present], levels[codes[present]]):
        return column
    return Column(pd.Categorical.from_codes(codes, dtype=dtype))


def nearest(numbers: Floats, candidates: Floats) -> np.ndarray:
    """For each number, the position of the closest candidate; of equal candidates, the first."""
    distinct, first = np.unique(candidates, return_index=True)
    return first[np.searchsorted(distinct[:-1] / 2 + distinct[1:] / 2, numbers)]
