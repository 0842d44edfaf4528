"""Dask names a pandas frame by its values alone, and hands back a live expression of the same name."""

from __future__ import annotations

import pandas as pd
from dask.tokenize import normalize_token

from pandas_fe.engine import attrs
from pandas_fe.engine.attrs import Carried


def include_chain_in_tokens() -> None:
    """Make frames with equal values but another target or chain different to Dask. Other frames keep their names."""
    of_values = normalize_token.dispatch(pd.DataFrame)  # type: ignore[no-untyped-call]
    (key,) = attrs.write(pd.DataFrame(), Carried()).attrs

    def with_chain(frame: pd.DataFrame) -> object:
        if key not in frame.attrs:
            return of_values(frame)
        return of_values(frame), str(frame.attrs[key]), repr(attrs.read(frame).chain.target)

    normalize_token.register(pd.DataFrame, with_chain)  # type: ignore[no-untyped-call]
