"""The library's error and warning, and the wording that their messages share."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Collection, Iterable
from contextvars import ContextVar
from itertools import islice
from types import TracebackType

import numpy as np

_current_step: ContextVar[str | None] = ContextVar("pandas_fe_step", default=None)


class FeatureError(ValueError):
    """Input that a step or method cannot use. The message names the cause and a way out."""

    step: str | None = None


class FeatureWarning(UserWarning):
    """A result was produced, but something about the input deserves a look."""


class Naming:
    """Context that starts each error and warning raised inside it with the step's name."""

    def __init__(self, step: str) -> None:
        self._step = step

    def __enter__(self) -> None:
        self._token = _current_step.set(self._step)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        _current_step.reset(self._token)
        if isinstance(error, FeatureError) and error.step is None:
            error.step = self._step
            error.args = (f"{self._step}: {error}",)


def warn(message: str) -> None:
    """Issue a `FeatureWarning` that points at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] == "pandas_fe":
        level, frame = level + 1, frame.f_back
    step = _current_step.get()
    warnings.warn(f"{step}: {message}" if step else message, FeatureWarning, stacklevel=level)


def show(value: object) -> str:
    """A label or value as a message quotes it."""
    text = repr(value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def show_some(values: Iterable[object], most: int = 5) -> str:
    """The first few values, and how many more there are."""
    values = list(values)
    listed = ", ".join(map(show, islice(values, most)))
    return listed if len(values) <= most else f"{listed} and {len(values) - most:,} more"


def require_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not among an option's choices."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        raise FeatureError(f"{option}={show(value)} is not known. Use one of {show_some(choices, 20)}.")
