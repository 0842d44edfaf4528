"""A light table: a dict from label to column."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import filterfalse
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns.column import Column, Floats
from pandas_fe.columns.labels import Label
from pandas_fe.errors import FeatureError, show
from pandas_fe.runtime.threads import run_tasks

Result = TypeVar("Result")

_BATCH_CELLS = 1 << 17  # a batch of numbers fits the processor's cache
_THREADED_CELLS = 1 << 19  # below this, starting threads costs more than it saves


class Columns(dict[Label, Column]):
    """Columns of equal length, in order. Matrices made from them are (columns x rows), like pandas' own."""

    __slots__ = ("n_rows",)

    def __init__(self, columns: Mapping[Any, Column] | Iterable[tuple[Any, Column]], n_rows: int) -> None:
        super().__init__(columns)
        self.n_rows = n_rows

    @staticmethod
    def from_matrix(labels: Iterable[Label], matrix: NDArray[Any]) -> Columns:
        """Label the rows of a freshly made (columns x rows) matrix."""
        return Columns(zip(labels, Column.rows_of(matrix), strict=True), matrix.shape[1])

    def pick(self, labels: Iterable[Label]) -> Columns:
        labels = list(labels)
        if len(labels) == len(self) and labels == list(self):  # copying a dict is quicker than building one
            return Columns(self, self.n_rows)
        return Columns(zip(labels, map(self.__getitem__, labels), strict=True), self.n_rows)

    def pick_present(self, labels: Iterable[Label]) -> Columns:
        """As `pick`, skipping the labels that are not here."""
        return self.pick(filter(self.__contains__, labels))

    def without(self, labels: Iterable[Label]) -> Columns:
        unwanted = labels if isinstance(labels, dict | frozenset) else set(labels)
        return self.pick(filterfalse(unwanted.__contains__, self))

    def take(self, rows: NDArray[Any]) -> Columns:
        """The rows at these positions, or under this mask."""
        positions = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return Columns(zip(self, self.each(lambda _, column: column.take(positions)), strict=True), len(positions))

    def each(self, task: Callable[[Label, Column], Result]) -> list[Result]:
        """`task` of every column, on threads when the columns are long."""
        if self.n_rows < _BATCH_CELLS:
            return [task(label, column) for label, column in self.items()]
        return run_tasks(lambda item: task(*item), list(self.items()))

    def matrix(self) -> Floats:
        """All columns as one new (columns x rows) float64 matrix, with NaN for missing."""
        matrix = np.empty((len(self), self.n_rows))
        self.scan(lambda numbers, which: np.copyto(matrix[which], numbers))
        return matrix

    def complete_matrix(self) -> Floats:
        """As `matrix`, for methods that can use neither gaps nor infinities."""
        matrix = self.matrix()
        if not np.isfinite(matrix).all():
            self.require_finite()
        return matrix

    def require_finite(self, *, allow_missing: bool = False) -> None:
        """Name the first column that holds an infinity or, unless allowed, a gap."""
        for label, column in self.items():
            numbers = column.numbers(label)
            if (infinite := np.isinf(numbers)).any():
                raise FeatureError(
                    f"column {show(label)} holds {numbers[infinite][0]} in {infinite.sum():,} rows. Replace "
                    "infinities first, for example with impute(missing_values=[np.inf, -np.inf])."
                )
            if not allow_missing and (gaps := int(np.isnan(numbers).sum())):
                raise FeatureError(f"column {show(label)} is missing in {gaps:,} rows. Run impute first.")

    def scan(self, task: Callable[[Floats, slice], Result]) -> list[Result]:
        """`task(numbers, which)` for batches of whole columns, in order.

        `numbers` is a (columns x rows) matrix that must not be written to, and `which` says which columns
        it holds. Long columns come one at a time without a copy and short ones many at a time, so the
        same vectorised code is quick on tall tables, wide tables and one record.
        """
        labels, columns = list(self), list(self.values())
        width = max(_BATCH_CELLS // max(self.n_rows, 1), 1)

        def run(start: int) -> Result:
            which = slice(start, min(start + width, len(labels)))
            matrix = columns[start].matrix_with(columns[which])
            if matrix is not None:
                return task(matrix.astype(np.float64, copy=False), which)
            rows = list(map(Column.numbers, columns[which], labels[which]))
            return task(rows[0][np.newaxis] if len(rows) == 1 else np.array(rows), which)

        n_jobs = -1 if len(labels) * self.n_rows >= _THREADED_CELLS and width < 64 else 1
        return run_tasks(run, range(0, len(labels), width), n_jobs)

    def map_numbers(self, task: Callable[[Floats, slice, Floats], object]) -> Columns:
        """New float64 columns under the same labels, which `task(numbers, which, out)` writes to `out`."""
        out = np.empty((len(self), self.n_rows))
        self.scan(lambda numbers, which: task(numbers, which, out[which]))
        return Columns.from_matrix(self, out)

    def positions_in(self, labels: tuple[Label, ...]) -> NDArray[np.intp] | slice:
        """Where these columns stand among `labels`, for indexing a state's arrays."""
        if len(self) == len(labels) and tuple(self) == labels:
            return slice(None)
        position = {label: at for at, label in enumerate(labels)}
        return np.array([position[label] for label in self], dtype=np.intp)
