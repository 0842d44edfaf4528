"""Between DataFrames and `Columns`, sharing the columns that nothing touched."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from pandas_fe.columns.column import Column, MatrixRow
from pandas_fe.columns.dtypes import FLOAT, Array, Dtype, object_array, unwrap
from pandas_fe.columns.labels import Header, require_distinct
from pandas_fe.columns.table import Columns
from pandas_fe.errors import FeatureError

# Up to this many rows or bytes, copying a column costs less than asking pandas for it.
_SHORT = 5_000
_SHORT_BYTES = 200_000
_BATCH = 2_048
_FEWEST_SLICED = 64
# pandas warns on `frame[label] = ...` once a frame has 100 separate blocks.
_MOST_BLOCKS = 32


class _Reader:
    """Fetches a frame's arrays on demand; short ones of one dtype in batches."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self.n_rows = frame, len(frame)
        self.dtypes: list[Dtype] = frame.dtypes.tolist()
        self._fetched: dict[int, Array] = {}

    def fetch(self, position: int) -> Array:
        dtype = self.dtypes[position]
        if (
            position not in self._fetched
            and isinstance(dtype, np.dtype)
            and self.n_rows * dtype.itemsize <= _SHORT_BYTES
        ):
            start = position - position % _BATCH
            alike = [at for at, other in enumerate(self.dtypes[start : start + _BATCH], start) if other is dtype]
            if len(alike) > 2:
                part = self.frame if len(alike) == len(self.dtypes) else self.frame.take(alike, axis=1)
                self._fetched.update(zip(alike, np.ascontiguousarray(part.to_numpy(dtype).T), strict=True))
        fetched = self._fetched.get(position)
        return unwrap(self.frame.iloc[:, position]) if fetched is None else fetched


class _FrameColumn(Column):
    __slots__ = ("position", "reader")

    def __init__(self, reader: _Reader, position: int, dtype: Dtype) -> None:
        self._values = self._coded = self._kind = self._converted = None
        self.dtype, self.reader, self.position = dtype, reader, position

    def _load(self) -> Array:
        return self.reader.fetch(self.position)

    def run_with(self, columns: Sequence[Any]) -> pd.DataFrame | None:
        """`columns`, which begin with this one, as a slice of the frame, if they are neighbours of type float64."""
        reader, start, stop = self.reader, self.position, self.position + len(columns)
        positions = [column.position for column in columns if type(column) is _FrameColumn and column.reader is reader]
        if positions != list(range(start, stop)) or any(dtype is not FLOAT for dtype in reader.dtypes[start:stop]):
            return None
        return reader.frame.iloc[:, start:stop]

    def matrix_with(self, columns: Sequence[Any]) -> Array | None:
        run = self.run_with(columns) if len(columns) >= _FEWEST_SLICED else None
        return None if run is None else np.ascontiguousarray(run.to_numpy().T)


def from_frame(frame: pd.DataFrame) -> Columns:
    """A frame's columns. Nothing is read until a step asks for it."""
    reader, labels = _Reader(frame), frame.columns.tolist()
    made = map(_FrameColumn, repeat(reader), range(len(labels)), reader.dtypes)
    columns = Columns(zip(labels, made, strict=True), reader.n_rows)
    if frame.columns.nlevels == 1 and frame.columns.hasnans:  # NaN equals no label, not even itself
        raise FeatureError("a column's label is missing (None or NaN). Give that column a name.")
    if len(columns) < len(labels):
        require_distinct(labels, "Give each column its own label, or drop the repeats.")
    return columns


def from_record(record: Mapping[Any, object]) -> Columns:
    """One row, from a dict."""
    return Columns({label: Column(_cell(value)) for label, value in record.items()}, 1)


def _cell(value: object) -> Array:
    if isinstance(value, float | int | np.number | np.bool_):
        return np.array([value])
    return object_array([value])


def to_frame(data: Columns, index: pd.Index, header: Header) -> pd.DataFrame:
    """A DataFrame of these columns that no edit can connect to another frame."""
    columns = list(data.values())
    if data.n_rows > _SHORT:
        data.each(lambda _, column: None if isinstance(column, _FrameColumn | MatrixRow) else column.values)
    pieces, order = [], []
    for build, positions in _group(columns, data.n_rows):
        pieces.append(build([columns[at] for at in positions], index))
        order += positions
    if not pieces:
        frame = pd.DataFrame(index=index)
    else:
        frame = pieces[0] if len(pieces) == 1 else pd.concat(pieces, axis=1, ignore_index=True)
    if len(pieces) > 1 and order != sorted(order):
        frame = frame.take(np.argsort(order), axis=1)
    frame.columns = header.index(list(data))
    frame.attrs = {}
    return frame


def _group(columns: list[Column], n_rows: int) -> list[tuple[Any, list[int]]]:
    """Which columns become one piece of the frame, and the function that builds each piece."""
    if columns and type(columns[0]) is MatrixRow and columns[0].matrix_with(columns) is not None:
        return [(_block, list(range(len(columns))))]
    groups: defaultdict[tuple[Any, object], list[int]] = defaultdict(list)
    for at, column in enumerate(columns):
        if type(column) is _FrameColumn:
            groups[_shared, id(column.reader)].append(at)
        elif not isinstance(column.dtype, np.dtype):
            groups[_extensions, None].append(at)
        elif n_rows <= _SHORT:
            groups[_block, column.dtype].append(at)
        else:
            groups[_block, id(column.matrix) if type(column) is MatrixRow else (at,)].append(at)
    if len(groups) > _MOST_BLOCKS:
        for key in [key for key in groups if key[0] is _block]:
            positions = groups.pop(key)
            groups[_block, str(columns[positions[0]].dtype)] += positions
    return [(build, positions) for (build, _), positions in groups.items()]


def _shared(columns: list[_FrameColumn], index: pd.Index) -> pd.DataFrame:
    # Going through pandas keeps its copy-on-write bookkeeping, or copies where that is off.
    piece = columns[0].reader.frame.take([column.position for column in columns], axis=1)
    piece.index = index
    return piece


def _extensions(columns: list[Column], index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame({at: column.values for at, column in enumerate(columns)}, index=index, copy=False)


def _block(columns: list[Column], index: pd.Index) -> pd.DataFrame:
    first, matrix = columns[0], columns[0].matrix_with(columns)
    if len(columns) == 1 and matrix is None and first.values.flags.owndata and first.values.flags.writeable:
        matrix = first.values[np.newaxis]
    # Part of a matrix is copied out, so that the rest of it can be freed.
    elif matrix is None or (isinstance(first, MatrixRow) and len(matrix) < len(first.matrix)):
        matrix = np.array([column.values for column in columns], dtype=first.dtype)
    return pd.DataFrame(matrix.T, index=index, dtype=matrix.dtype, copy=False)


def shared_matrix(data: Columns) -> Array | None:
    """The columns as the (columns x rows) float matrix that they already lie in, if they do. Never a copy."""
    columns = list(data.values())
    first = columns[0]
    if any(column.dtype is not FLOAT for column in columns):
        return None
    if not isinstance(first, _FrameColumn):
        return first.matrix_with(columns)
    run = first.run_with(columns)
    # One row tells whether pandas holds them in one block.
    if run is None or not np.may_share_memory(run.iloc[:1].to_numpy(), first.values):
        return None
    return run.to_numpy().T
