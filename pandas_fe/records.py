"""The closed list of classes that a saved recipe may contain."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

Class = TypeVar("Class", bound=type[Any])

RECORDS: dict[str, type[Any]] = {}
RECORD_NAMES: dict[type[Any], str] = {}


def record(name: str) -> Callable[[Class], Class]:
    """Let a dataclass or named tuple be saved under `name`.

    The name and the field names are part of the file format. Fields hold plain data: scalars, tuples,
    lists, dicts, sets, numeric arrays, dtypes and other records. A field added later needs a default.
    """

    def register(cls: Class) -> Class:
        known = RECORDS.setdefault(name, cls)
        if known.__qualname__ != cls.__qualname__:
            raise TypeError(f"the record name {name!r} is taken by {known.__qualname__}")
        RECORD_NAMES[cls] = name
        return cls

    return register


def same(one: Any, other: Any) -> bool:
    """Whether two pieces of plain data are equal, arrays and NaN included."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if is_dataclass(one):
        return all(same(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    if isinstance(one, dict):
        return same(list(one.items()), list(other.items()))
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other or (one != one and other != other))
