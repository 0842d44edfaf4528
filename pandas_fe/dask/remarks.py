"""Warnings: getting a worker's to the user, and muting those that would only repeat."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from uuid import uuid4

from pandas_fe.errors import FeatureWarning

THIS_PROCESS = uuid4().hex

_collected: ContextVar[list[str] | None] = ContextVar("pandas_fe_collected", default=None)


class _Collector:
    """Takes the place of `warnings.showwarning`, since `catch_warnings` is not safe on a worker's threads."""

    def __init__(self) -> None:
        self._show = warnings.showwarning

    def __call__(self, message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        collected = _collected.get()
        if collected is not None and category is FeatureWarning:
            collected.append(str(message))
        else:
            self._show(message, category, *place, **more)


@contextmanager
def reported_to(process: str) -> Iterator[None]:
    """Send the library's warnings to the cluster's clients, unless this is the user's own `process`."""
    if process == THIS_PROCESS:
        yield
        return
    from distributed import warn

    if not isinstance(warnings.showwarning, _Collector):
        warnings.showwarning = _Collector()
        warnings.simplefilter("always", FeatureWarning)  # a worker outlives the run that it warned about
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield
    finally:
        _collected.reset(token)
    for message in messages:
        warn(message, FeatureWarning)


@contextmanager
def muted() -> Iterator[None]:
    """For trial runs on the client."""
    with warnings.catch_warnings(action="ignore", category=FeatureWarning):
        yield
