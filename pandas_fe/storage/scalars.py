"""Labels and levels that JSON has no type for."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from pandas_fe.columns.zones import zone_name


def write_scalar(value: Any) -> tuple[str, Any] | None:
    """The name of the value's reader and the plain data to give it, or None for an unknown type."""
    if value is pd.NA or value is pd.NaT:
        return "missing", str(value)
    match value:
        case float():
            return "float", repr(float(value))
        case dt.datetime() | np.datetime64():
            stamp = pd.Timestamp(value)
            utc = stamp if stamp.tz is None else stamp.tz_convert(None)
            return "timestamp", (str(utc.to_datetime64()), None if stamp.tz is None else zone_name(stamp.tz))
        case dt.timedelta() | np.timedelta64():
            delta = pd.Timedelta(value)
            return "timedelta", (int(delta.to_timedelta64().astype(np.int64)), delta.unit)
        case dt.date() | dt.time():
            return "date" if isinstance(value, dt.date) else "time", value.isoformat()
        case pd.Period():
            return "period", (value.ordinal, value.freqstr)
        case pd.Interval():
            return "interval", (value.left, value.right, value.closed)
        case Decimal() | UUID():
            return "decimal" if isinstance(value, Decimal) else "uuid", str(value)
        case bytes():
            return "bytes", value.hex()
    return None


def _timestamp(parts: tuple[str, str | None]) -> pd.Timestamp:
    stamp = pd.Timestamp(np.datetime64(parts[0]))
    return stamp if parts[1] is None else stamp.tz_localize("UTC").tz_convert(parts[1])


READERS: dict[str, Callable[[Any], Any]] = {
    "missing": {"<NA>": pd.NA, "NaT": pd.NaT}.__getitem__,
    "float": float,
    "timestamp": _timestamp,
    "timedelta": lambda parts: pd.Timedelta(np.timedelta64(*parts)),
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "period": lambda parts: pd.Period(ordinal=parts[0], freq=parts[1]),
    "interval": lambda parts: pd.Interval(*parts),
    "decimal": Decimal,
    "uuid": UUID,
    "bytes": bytes.fromhex,
}
