"""Plain data to JSON and back.

A tuple is a JSON array, and a dict with text keys a JSON object. Anything else is an object whose "$" names
its type: a container, an array, a dtype, a scalar or a record. Only those types can come out of a file.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

import pandas_fe.verbs  # noqa: F401 (importing the steps registers their records)
from pandas_fe.columns.dtypes import array_of
from pandas_fe.errors import FeatureError, show
from pandas_fe.records import RECORD_NAMES, RECORDS
from pandas_fe.steps.base import Filter, Spec, Unsaved
from pandas_fe.storage.dtypes import dtype_from_text, dtype_to_text
from pandas_fe.storage.scalars import READERS, write_scalar

_MOST_INLINE = 64


class _UnsavableError(FeatureError):
    pass


def _field_names(cls: Any) -> list[str]:
    return [field.name for field in fields(cls)] if is_dataclass(cls) else list(cls._fields)


class Encoder:
    def __init__(self) -> None:
        self.arrays: dict[str, bytes] = {}

    def encode(self, value: Any) -> Any:
        if value is None or type(value) in (str, int, bool) or (type(value) is float and isfinite(value)):
            return value
        if type(value) in RECORD_NAMES:
            encode = self._option if isinstance(value, Spec) else lambda owner, name: self.encode(getattr(owner, name))
            return {"$": RECORD_NAMES[type(value)]} | {name: encode(value, name) for name in _field_names(type(value))}
        if isinstance(value, tuple):
            return [*map(self.encode, value)]
        if isinstance(value, list | range | pd.Index | pd.Series):
            return {"$": "list", "items": [*map(self.encode, value)]}
        if isinstance(value, set | frozenset):
            return {"$": "set", "items": sorted(map(self.encode, value), key=repr)}
        if isinstance(value, Mapping):
            if all(type(key) is str and key != "$" for key in value):
                return {key: self.encode(item) for key, item in value.items()}
            return {"$": "dict", "items": [*map(self.encode, value.items())]}
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, pd.CategoricalDtype):
            parts = value.categories.tolist(), value.categories.dtype, bool(value.ordered)
            return {"$": "categorical", "items": self.encode(parts)}
        if isinstance(value, np.dtype | pd.api.extensions.ExtensionDtype):
            return {"$": "dtype", "value": dtype_to_text(value)}
        return self._scalar(value)

    def _scalar(self, value: Any) -> Any:
        if isinstance(value, np.number | np.bool_ | np.str_) and not isinstance(value, np.timedelta64):
            return self.encode(value.item())
        written = write_scalar(value)
        if written is None:
            what = "is code" if callable(value) else f"is of type {type(value).__name__}"
            raise _UnsavableError(f"{show(value)} {what}, and a saved recipe holds only plain data.")
        return {"$": written[0], "value": self.encode(written[1])}

    def _option(self, spec: Spec, name: str) -> Any:
        value = getattr(spec, name)
        try:
            return self.encode(value)
        except _UnsavableError as error:
            if isinstance(spec, Filter):  # it replays from what it learned alone
                return self.encode(Unsaved(getattr(value, "__name__", type(value).__name__)))
            where = (
                f" for {', '.join(show(k) for k, v in value.items() if callable(v))}"
                if isinstance(value, Mapping) and any(map(callable, value.values()))
                else ""
            )
            raise FeatureError(
                f"{spec.kind} cannot be saved{where}: {error} Use an expression or plain values in its place."
            ) from None

    def _array(self, array: np.ndarray) -> Any:
        if array.dtype.kind not in "biuf":
            return self.encode(list(array))
        dtype = array.dtype.newbyteorder("<")
        entry = {"$": "array", "dtype": dtype.str, "shape": list(array.shape)}
        if array.size <= _MOST_INLINE:
            return entry | {"items": self.encode(tuple(array.ravel().tolist()))}
        name = f"arrays/{len(self.arrays)}.bin"
        self.arrays[name] = array.astype(dtype, copy=False).tobytes()
        return entry | {"file": name}


class Decoder:
    def __init__(self, members: Mapping[str, bytes]) -> None:
        self._members = members

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return tuple(map(self.decode, node))
        if not isinstance(node, dict):
            return node
        parts = {key: self.decode(value) for key, value in node.items() if key != "$"}
        match node.get("$"):
            case None:
                return parts
            case "list":
                return list(parts["items"])
            case "set":
                return frozenset(parts["items"])
            case "dict":
                return dict(parts["items"])
            case "array":
                return self._array(parts)
            case "dtype":
                return dtype_from_text(parts["value"])
            case "categorical":
                levels, dtype, ordered = parts["items"]
                values = array_of(levels, dtype)
                return pd.CategoricalDtype(pd.Index(values, dtype=values.dtype, tupleize_cols=False), ordered)
            case name if name in READERS:
                return READERS[name](parts["value"])
            case name if name in RECORDS and set(parts).issubset(_field_names(RECORDS[name])):
                return RECORDS[name](**parts)
        raise FeatureError(f"the file has a {show(node['$'])} that this release does not know. Upgrade pandas_fe.")

    def _array(self, parts: Mapping[str, Any]) -> np.ndarray:
        dtype = np.dtype(parts["dtype"])
        if dtype.kind not in "biuf":
            raise ValueError("an array does not hold numbers")
        flat = (
            np.frombuffer(self._members[parts["file"]], dtype) if "file" in parts else np.array(parts["items"], dtype)
        )
        return flat.reshape(parts["shape"])
