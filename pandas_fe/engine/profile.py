"""What the training table looked like, kept so that new data can be compared with it."""

from __future__ import annotations

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Column, Columns, Floats, Kind, Label
from pandas_fe.columns.dtypes import Dtype
from pandas_fe.columns.labels import as_text
from pandas_fe.columns.text import looks_like_id
from pandas_fe.records import record
from pandas_fe.stats.moments import extremes

_MOST_LEVELS = 10_000
_PROBE_ROWS = 2_000


def digest(level: object) -> int:
    """A level's stand-in, so that a recipe does not spell out columns that no step reads."""
    text = f"{isinstance(level, str)}{as_text(level)}".encode(errors="surrogatepass")
    return int.from_bytes(blake2b(text, digest_size=8).digest(), "little")


def epoch_seconds(column: Column) -> Floats:
    """A datetime column as whole seconds from 1970, in UTC if it has a zone."""
    # pandas changes the unit, since NumPy overflows on the earliest timestamps.
    stamps = pd.DatetimeIndex(column.values).as_unit("s").to_numpy("datetime64[s]")
    return np.where(np.isnat(stamps), np.nan, stamps.view(np.int64))


@record("profile")
@dataclass(frozen=True, eq=False)
class Profile:
    """One entry for each column. Profiles of row blocks merge."""

    labels: tuple[Label, ...]
    dtypes: tuple[Dtype, ...]
    kinds: tuple[Kind, ...]
    n_rows: int
    n_missing: NDArray[np.int64]
    low: Floats  # NaN unless the column is numeric or datetime, which counts in `epoch_seconds`
    high: Floats
    level_digests: dict[Label, NDArray[np.uint64]]  # for categories, unless there are very many

    @staticmethod
    def of(table: Columns) -> Profile:
        kinds = tuple(column.kind for column in table.values())
        numeric = np.array([kind == "number" for kind in kinds], dtype=bool)
        numbers = table.pick(label for label, kind in zip(table, kinds, strict=True) if kind == "number")
        ranges, n_missing = np.full((3, len(numbers)), np.nan), np.zeros(len(table), np.int64)

        def measure(values: Floats, which: slice) -> None:
            gaps = np.isnan(values)
            ranges[:2, which] = extremes(values)
            ranges[2, which] = np.count_nonzero(gaps) if len(gaps) == 1 else gaps.sum(axis=1)

        numbers.scan(measure)
        low, high = np.full((2, len(table)), np.nan)
        low[numeric], high[numeric], n_missing[numeric] = ranges
        others = table.without(numbers)
        described = others.each(lambda _, column: (_digests(column), np.count_nonzero(column.missing())))
        n_missing[~numeric] = [count for _, count in described]
        digests = {label: found for label, (found, _) in zip(others, described, strict=True) if found is not None}
        dtypes = tuple(column.dtype for column in table.values())
        for at, label in enumerate(table if others else ()):
            if dtypes[at].kind == "M":
                low[at : at + 1], high[at : at + 1] = extremes(epoch_seconds(table[label])[np.newaxis])
        return Profile(tuple(table), dtypes, kinds, table.n_rows, n_missing, low, high, digests)

    def merge(self, other: Profile) -> Profile:
        both = (label for label in self.level_digests if label in other.level_digests)
        digests = {label: np.union1d(self.level_digests[label], other.level_digests[label]) for label in both}
        has_values = self.n_missing < self.n_rows
        return Profile(
            self.labels,
            self.dtypes,
            tuple(a if known else b for a, b, known in zip(self.kinds, other.kinds, has_values, strict=True)),
            self.n_rows + other.n_rows,
            self.n_missing + other.n_missing,
            np.fmin(self.low, other.low),
            np.fmax(self.high, other.high),
            {label: found for label, found in digests.items() if len(found) <= _MOST_LEVELS},
        )


def _digests(column: Column) -> NDArray[np.uint64] | None:
    if column.kind not in ("category", "bool"):
        return None
    if len(column) > 10 * _PROBE_ROWS and column.known_codes is None:
        probe = column.take(slice(None, None, len(column) // _PROBE_ROWS))
        if looks_like_id(len(probe.coded().levels), len(probe)):
            return None
    levels = column.coded().seen()
    return None if len(levels) > _MOST_LEVELS else np.sort(np.array([*map(digest, levels)], dtype=np.uint64))
