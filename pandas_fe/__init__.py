"""Chainable, replayable feature engineering for pandas. Importing it registers ``df.fe``."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

import pandas as pd

from pandas_fe.errors import FeatureError, FeatureWarning

if TYPE_CHECKING:
    from pandas_fe.accessor import FeatureAccessor, Frame
    from pandas_fe.recipe import Recipe, load
    from pandas_fe.report import Report
    from pandas_fe.selection.path_result import RegularizationPath

__all__ = [
    "FeatureAccessor",
    "FeatureError",
    "FeatureWarning",
    "Frame",
    "Recipe",
    "RegularizationPath",
    "Report",
    "fe",
    "load",
]

# Loaded on first use, which keeps `import pandas_fe` as quick as `import pandas`.
_HOME_OF = {
    "FeatureAccessor": "accessor",
    "Frame": "accessor",
    "Recipe": "recipe",
    "load": "recipe",
    "Report": "report",
    "RegularizationPath": "selection.path_result",
}


def fe(frame: pd.DataFrame) -> FeatureAccessor:
    """``frame.fe``, in a form that type checkers and editors can follow.

    >>> fe(pd.DataFrame({"x": [1.0, 3.0]})).scale()["x"].tolist()
    [-1.0, 1.0]
    """
    from pandas_fe.accessor import FeatureAccessor

    return FeatureAccessor(frame)


class _Accessor:
    """pandas 2 would cache a registered accessor on its frame, in a cycle that keeps the frame alive."""

    def __get__(self, frame: pd.DataFrame | None, owner: type) -> object:
        return _load("FeatureAccessor") if frame is None else fe(frame)


def _load(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'pandas_fe' has no attribute {name!r}")
    return getattr(import_module(f"pandas_fe.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:
    __getattr__ = _load
    pd.DataFrame.fe = _Accessor()
