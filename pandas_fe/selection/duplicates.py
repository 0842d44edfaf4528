"""Finding constant columns, and columns that repeat an earlier one."""

from __future__ import annotations

from collections.abc import Hashable
from zlib import crc32

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Floats, Label
from pandas_fe.columns.dtypes import LARGEST_EXACT_INTEGER


def constants_and_duplicates(data: Columns) -> tuple[set[Label], dict[Label, Label]]:
    """The constant columns, and for each other repeat the first column that it equals.

    One value beside gaps is not constant: where the gaps are may matter.
    """
    numeric = data.pick(label for label, column in data.items() if column.kind in ("number", "bool"))
    coded = data.pick(label for label, column in data.items() if column.kind not in ("number", "bool", "other"))
    checksums = (checksum for batch in numeric.scan(_checksums) for checksum in batch)
    keys: dict[Label, Hashable] = dict(zip(numeric, checksums, strict=True))
    keys.update(zip(coded, coded.each(_coded_checksum), strict=True))

    constants, duplicates = set(), {}
    alike: dict[Hashable, list[Label]] = {}
    for label, key in keys.items():
        if key is None and (label in coded or _is_one_number(data[label])):
            constants.add(label)
            continue
        earlier = alike.setdefault(key, [])
        twins = [other for other in earlier if _equal(data[other], data[label])]
        if twins:
            duplicates[label] = twins[0]
        else:
            earlier.append(label)
    return constants, duplicates


def _checksums(numbers: Floats, _: slice) -> list[int | None]:
    """A checksum of each column, or None for a constant."""
    gaps = np.isnan(numbers)
    plain = numbers + 0.0  # makes -0.0 into 0.0
    plain[gaps] = np.nan  # NaN has many bit patterns
    constant = (plain == plain[:, :1]).all(axis=1) | gaps.all(axis=1)
    return [None if flat else crc32(row.data) for row, flat in zip(plain, constant.tolist(), strict=True)]


def _coded_checksum(label: Label, column: Column) -> Hashable:
    column.coded(label)
    pattern = _pattern(column)
    return (column.kind, crc32(pattern.data)) if pattern.any() else None


def _pattern(column: Column) -> np.ndarray:
    """Levels numbered as they first appear, which is the same however they are spelled. All gaps gives zeros."""
    codes = column.coded().codes
    pattern = pd.factorize(codes)[0].astype(np.int32)
    return np.where(codes < 0, -1, pattern) if pattern.any() else pattern


def _is_blurred(column: Column) -> bool:
    """Whether the column holds integers too large for floats to tell apart."""
    return column.dtype.kind != "f" and bool((np.abs(column.numbers(None)) >= LARGEST_EXACT_INTEGER).any())


def _is_one_number(column: Column) -> bool:
    return not _is_blurred(column) or len(column.coded().seen()) == 1


def _equal(one: Column, other: Column) -> bool:
    if one.kind in ("number", "bool") and not _is_blurred(one) and not _is_blurred(other):
        return np.array_equal(one.numbers(None), other.numbers(None), equal_nan=True)
    if not np.array_equal(_pattern(one), _pattern(other)):
        return False
    # Categories that split the rows alike, such as a code and its name, say the same. Where few levels
    # repeat, any two columns split the rows alike, so the values must match too.
    counts = one.coded().seen()
    if one.kind == "category" and 2 * len(counts) <= sum(counts.values()):
        return True
    present = ~one.missing()
    return bool(one.take(present).series().tolist() == other.take(present).series().tolist())
