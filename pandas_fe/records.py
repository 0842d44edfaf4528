"""The closed list of classes that a saved recipe may contain."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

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
