"""Checking options that count something."""

from __future__ import annotations

from math import inf
from numbers import Integral

from pandas_fe.errors import FeatureError, show


def require_count(option: str, value: object, least: int = 1, most: float = inf) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        allowed = f"{least:,} or more" if most == inf else f"from {least:,} to {most:,}"
        raise FeatureError(f"{option}={show(value)} is not allowed. Use a whole number, {allowed}.")
