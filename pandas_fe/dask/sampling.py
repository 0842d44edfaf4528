"""A seeded sample of rows: each row draws a number, and the lowest draws are kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import dask
import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from numpy.typing import NDArray

from pandas_fe.columns import Column, Columns, Floats
from pandas_fe.runtime.options import require_count

_ROWS = 100_000
_FEWEST_ROWS = 1_000
_MOST_CELLS = 20_000_000
_SLACK = 4  # how many times its even share of the sample a partition sends


def configured_rows(option: str, default: int) -> int:
    rows = dask.config.get(f"pandas_fe.{option}", default)
    require_count(f"pandas_fe.{option}", rows, 2)
    return int(rows)


def sample_size(n_columns: int) -> int:
    return configured_rows("sample_rows", min(_ROWS, max(_MOST_CELLS // max(n_columns, 1), _FEWEST_ROWS)))


def quota(size: int, n_partitions: int) -> int:
    """How many rows of each partition are enough, unless the partitions are very uneven."""
    return min(size, _SLACK * size // n_partitions + _FEWEST_ROWS)


def draws(n_rows: int, number: int, seed: int) -> Floats:
    return np.random.default_rng([seed, number]).random(n_rows)


def stacked(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The parts in order, with their categories united. An empty part's dtypes count for nothing."""
    filled = [part for part in parts if len(part)] or parts[:1]
    whole: pd.DataFrame = filled[0] if len(filled) == 1 else concat(filled)  # type: ignore[no-untyped-call]
    return whole


@dataclass(frozen=True)
class Sample:
    rows: pd.DataFrame  # in the table's order
    draws: Floats
    size: int
    withheld: float  # the lowest draw that a partition kept back for its quota

    @staticmethod
    def of(part: pd.DataFrame, number: int, size: int, most: int, seed: int) -> Sample:
        drawn = draws(len(part), number, seed)
        kept, withheld = _lowest(drawn, most)
        return Sample(part.take(kept), drawn[kept], size, withheld)

    @staticmethod
    def merge(parts: Sequence[Sample]) -> Sample:
        size, drawn = parts[0].size, np.concatenate([part.draws for part in parts])
        limit = _lowest(drawn, size)[1]
        rows = stacked([part.rows[part.draws < limit] for part in parts])
        return Sample(rows, drawn[drawn < limit], size, min(part.withheld for part in parts))

    @property
    def is_fair(self) -> bool:
        """Whether it is the sample that no quota would have given."""
        return self.withheld == np.inf or (len(self.draws) == self.size and self.draws.max() < self.withheld)


def _lowest(drawn: Floats, count: int) -> tuple[NDArray[np.intp], float]:
    """The positions of the lowest draws, and the next draw above them."""
    limit = np.partition(drawn, count)[count] if len(drawn) > count else np.inf
    return np.flatnonzero(drawn < limit), float(limit)


def shares(table: Columns, seed: int | None) -> Floats:
    """A number from 0 to 1 for each row, drawn from its values.

    Two passes must put a row in the same fold, and after a shuffle its position differs between them.
    """
    mixed = np.full(table.n_rows, seed or 0, dtype=np.uint64)
    for column in table.values():
        if column.kind != "other":
            mixed = pd.util.hash_array(mixed) + _hashes(column)
    repeats = pd.Series(mixed).groupby(mixed, sort=False).cumcount().to_numpy(np.uint64)
    return (pd.util.hash_array(pd.util.hash_array(mixed) + repeats) >> np.uint64(11)) / 2.0**53


def _hashes(column: Column) -> NDArray[np.uint64]:
    if column.kind == "number":  # the last bits of a matrix product depend on the row's position
        return pd.util.hash_array(column.numbers(None).view(np.uint64) >> np.uint64(16))
    return np.asarray(pd.util.hash_pandas_object(column.series(), index=False), dtype=np.uint64)
