"""One column, readable as stored values, as float64 numbers or as integer codes."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import take

from pandas_fe.columns.dtypes import (
    FLOAT,
    OBJECT,
    Array,
    Dtype,
    array_of,
    kind_of_dtype,
    kind_of_objects,
    unwrap,
)
from pandas_fe.columns.dtypes import Kind as Kind
from pandas_fe.columns.labels import Label
from pandas_fe.errors import FeatureError, show

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Codes: TypeAlias = NDArray[np.signedinteger[Any]]

MISSING = -1


def code_dtype(n_levels: int) -> np.dtype[Any]:
    """The smallest signed integer type that holds this many codes, with room for two more."""
    return np.min_scalar_type(-n_levels - 3)


class Coded(NamedTuple):
    """A column as positions in `levels`, with -1 for missing. Levels are distinct, in no set order."""

    codes: Codes
    levels: list[Any]

    def counts(self) -> NDArray[np.intp]:
        """Rows at each level, then the rows that are missing. A level may have none."""
        if len(self.levels) <= 16 and len(self.codes) > 10_000:  # byte comparisons outrun bincount
            return np.array([np.count_nonzero(self.codes == code) for code in [*range(len(self.levels)), -1]])
        return np.roll(np.bincount(self.codes + 1, minlength=len(self.levels) + 1), -1)

    def seen(self) -> dict[Any, int]:
        """The count of each level that occurs."""
        pairs = zip(self.levels, self.counts().tolist(), strict=False)
        return {level: count for level, count in pairs if count}


class Column:
    """An immutable column. Each reading is made on first use; never write to what one returns."""

    __slots__ = ("_coded", "_converted", "_kind", "_values", "dtype")

    def __init__(self, values: Array) -> None:
        self._values = values
        self._coded: Coded | None = None
        self._kind: Kind | None = None
        self._converted: Floats | None = None
        self.dtype: Dtype = None if values is None else values.dtype

    @staticmethod
    def rows_of(matrix: NDArray[Any]) -> list[Column]:
        """One column for each row of a freshly made (columns x rows) matrix."""
        dtype = matrix.dtype
        return [MatrixRow(matrix, row, dtype) for row in range(len(matrix))]

    @staticmethod
    def from_codes(codes: Codes, levels: Sequence[Any], dtype: Dtype = OBJECT) -> Column:
        """Labels by position (-1 is missing). They are spelled out, in `dtype`, only if someone asks."""
        column = Column(None)
        column._coded, column.dtype = Coded(codes, list(levels)), dtype
        if not isinstance(dtype, pd.StringDtype) or not all(type(level) is str for level in levels):
            column.settle_dtype()
        return column

    def settle_dtype(self) -> None:
        """Widen the dtype of a coded column where its levels or gaps do not fit."""
        if self.dtype != OBJECT:
            codes, levels = self.coded()
            gap = np.array([MISSING] if codes.min(initial=0) < 0 else [], dtype=np.intp)
            self.dtype = take(array_of(levels, self.dtype), gap, allow_fill=True).dtype

    def _load(self) -> Array:
        codes, levels = self.coded()
        return take(array_of(levels, self.dtype), codes.astype(np.intp), allow_fill=True)

    @property
    def values(self) -> Array:
        """The NumPy or extension array."""
        if self._values is None:
            self._values = self._load()
        return self._values

    @property
    def known_codes(self) -> Coded | None:
        """The codes, if they have been worked out already."""
        return self._coded

    def matrix_with(self, columns: Sequence[Any]) -> NDArray[Any] | None:
        """`columns`, which begin with this one, as a (columns x rows) matrix, if they lie in one already."""
        return None

    def adopt_codes(self, coded: Coded) -> None:
        """Reuse the codes of a column that is known to hold the same values."""
        self._coded = coded

    def __len__(self) -> int:
        return len(self.values if self._coded is None else self._coded.codes)

    @property
    def kind(self) -> Kind:
        """What the column holds. Object columns are judged by their values."""
        if self._kind is None:
            self._kind = "number" if self.dtype is FLOAT else kind_of_dtype(self.dtype) or kind_of_objects(self.values)
        return self._kind

    def missing(self) -> Mask:
        if self._coded is not None:
            return self._coded.codes < 0
        if isinstance(self.dtype, pd.ArrowDtype | pd.Float64Dtype | pd.Float32Dtype) and self.dtype.kind == "f":
            return np.isnan(self.numbers(None))  # these can hold NaN beside NA
        return np.asarray(pd.isna(self.values))

    def numbers(self, label: Label) -> Floats:
        """The values as float64, with NaN for missing. `label` is for the error on anything else."""
        values = self.values
        if self.dtype is FLOAT:
            return values  # type: ignore[no-any-return]
        if self.dtype.kind in "iufb":
            if isinstance(values, np.ndarray):
                return values.astype(np.float64, copy=False)
            if isinstance(self.dtype, pd.SparseDtype):
                return np.asarray(values, dtype=np.float64)
            if self._converted is None:
                self._converted = values.to_numpy(dtype=np.float64, na_value=np.nan)
            return self._converted
        codes, levels = self.coded(label)
        strays = [level for level in self.coded().seen() if not isinstance(level, Real | Decimal | np.bool_)]
        if strays:
            raise FeatureError(_not_numbers(label, strays))
        table = [float(level) if isinstance(level, Real | Decimal | np.bool_) else np.nan for level in levels]
        return np.array([*table, np.nan])[codes]

    def coded(self, label: Label = None) -> Coded:
        """The values as codes into plain Python levels. `label` is for the error on list-like cells."""
        if self._coded is None:
            try:
                self._coded = _factorize(self.values)
            except (TypeError, NotImplementedError) as error:
                raise FeatureError(
                    f"column {show(label)} holds cells that are not single values, such as lists or dicts. "
                    "Explode the column, turn its cells into text, or leave it out."
                ) from error
        return self._coded

    def take(self, rows: NDArray[Any] | slice) -> Column:
        """A copy of the rows at these positions, or under this mask."""
        if self._values is None and self._coded is not None:
            return Column.from_codes(self._coded.codes[rows], self._coded.levels, self.dtype)
        taken = Column(self.values[rows].copy() if isinstance(rows, slice) else self.values[rows])
        if self._coded is not None:
            taken._coded = Coded(self._coded.codes[rows], self._coded.levels)
        return taken

    def series(self, index: pd.Index | None = None, name: Label = None) -> pd.Series:
        series: pd.Series = pd.Series(self.values, index=index, name=name, dtype=self.dtype, copy=True)
        return series

    @staticmethod
    def of(values: object) -> Column:
        """A Series, array or list as a column. A (rows x 1) table counts too."""
        if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
            values = values.iloc[:, 0]
        if not isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray | list | tuple):
            array = np.atleast_1d(np.asarray(values))
            values = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
            if values.ndim != 1:
                raise FeatureError(f"expected one column of values, not shape {array.shape}. Pick one column.")
        return Column(unwrap(values if isinstance(values, pd.Series) else pd.Series(values)))


class MatrixRow(Column):
    """A column that knows its matrix, so that steps and frames can use the matrix without a copy."""

    __slots__ = ("matrix", "row")

    def __init__(self, matrix: NDArray[Any], row: int, dtype: Dtype) -> None:
        self._values = self._coded = self._kind = self._converted = None
        self.matrix, self.row, self.dtype = matrix, row, dtype

    def _load(self) -> Array:
        return self.matrix[self.row]

    def matrix_with(self, columns: Sequence[Any]) -> NDArray[Any] | None:
        matrix, stop = self.matrix, self.row + len(columns)
        rows = [column.row for column in columns if type(column) is MatrixRow and column.matrix is matrix]
        return matrix[self.row : stop] if rows == list(range(self.row, stop)) else None


def _factorize(values: Array) -> Coded:
    if isinstance(values, pd.Categorical):
        levels = values.categories.tolist()
        return Coded(values.codes.astype(code_dtype(len(levels))), levels)
    if len(values) == 1 and type(values[0]) is str:  # one record: not worth a hash table
        return Coded(np.zeros(1, np.int8), [values[0]])
    if isinstance(values.dtype, pd.ArrowDtype) and values.dtype.name == "null[pyarrow]":  # pandas 2 makes NA a level
        return Coded(np.full(len(values), MISSING, np.int8), [])
    codes, uniques = pd.factorize(values)
    if values.dtype.kind in "mM":
        uniques = pd.Index(uniques)
    levels = uniques.tolist()
    if values.dtype == OBJECT:
        levels = [level.item() if isinstance(level, np.number | np.bool_ | np.str_) else level for level in levels]
    elif values.dtype.kind == "f" and not isinstance(values, np.ndarray):
        return _factorize(Column(values).numbers(None))  # NaN beside NA is missing too
    return Coded(codes.astype(code_dtype(len(levels))), levels)


def _not_numbers(label: Label, strays: list[Any]) -> str:
    # Of "1", "2" and "?", the last is the one that explains the column.
    stray = next((value for value in strays if not str(value).replace(".", "", 1).lstrip("-").isdigit()), strays[0])
    if isinstance(stray, str):
        way_out = (
            "If it holds numbers as text, convert it with pd.to_numeric, or read the file with na_values=, "
            "thousands= or decimal=. If it holds categories, encode it first with one_hot or map_ordinal."
        )
    else:
        way_out = "Turn it into numbers first (datetime_parts does so for dates), or leave it out."
    return f"column {show(label)} must be numeric but holds {show(stray)}. {way_out}"
