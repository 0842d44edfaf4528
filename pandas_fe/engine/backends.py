"""Where a recipe sends a frame that is not in memory. `pandas_fe.dask` registers itself here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

import pandas as pd

from pandas_fe.columns import Label
from pandas_fe.engine.chain import Chain
from pandas_fe.errors import FeatureError
from pandas_fe.steps.base import Spec


class Backend(NamedTuple):
    # Given the frame, the specs and how to fit them on a pandas frame; returns the chain and the training output.
    fit: Callable[[Any, Sequence[Spec], Callable[[pd.DataFrame], Chain]], tuple[Chain, Callable[[], Any]]]
    transform: Callable[[Chain, Any], Any]
    inverse_transform: Callable[[Chain, Any], Any]
    decode: Callable[[Chain, Any, Label], Any]


@singledispatch
def backend_for(data: object) -> Backend | None:
    """What handles `data`, or None if it is in memory."""
    if is_lazy(data):
        raise FeatureError(
            f"this is a Dask {type(data).__name__}. To work on it in partitions, `import pandas_fe.dask` and pass "
            "a Dask DataFrame; to work on it in memory, call .compute() first."
        )
    return None


def is_lazy(data: object) -> bool:
    """Whether NumPy or pandas would compute all of `data` on reading it."""
    return hasattr(type(data), "__dask_graph__")
