"""One pass over the partitions: summarise each, and merge the summaries in a fixed order."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import pandas as pd
from dask.delayed import Delayed, delayed

from pandas_fe.dask.remarks import THIS_PROCESS, reported_to

Result = TypeVar("Result")
DaskFrame = Any  # Dask's collections are not annotated

_FAN_IN = 8


class _Parcel:
    """Keeps Dask from looking inside a value, or taking a function for a task."""

    def __init__(self, content: Any) -> None:
        self.content, self.sender = content, THIS_PROCESS


def shipped(function: Callable[..., object]) -> Delayed:
    """`function` and all that it holds as one node of the graph, which each worker fetches once."""
    node: Delayed = delayed(_Parcel(function), traverse=False)
    return node


def call(parcel: _Parcel, *arguments: object) -> Any:
    """Run a shipped function."""
    with reported_to(parcel.sender):
        return parcel.content(*arguments)


def summarise(
    frame: DaskFrame, of: Callable[[pd.DataFrame, int], Result], merge: Callable[[list[Result]], Result]
) -> Result:
    """`of(partition, its number)`, merged."""
    result: Result = merged(for_each(frame, of), merge).compute()
    return result


def for_each(frame: DaskFrame, of: Callable[[pd.DataFrame, int], object]) -> list[Delayed]:
    job = shipped(of)
    return [delayed(call)(job, part, number) for number, part in enumerate(frame.to_delayed())]


def merged(parts: list[Delayed], merge: Callable[[list[Result]], Result]) -> Any:
    """A tree whose shape owes nothing to the workers, so neither does the rounding of its sums."""
    while len(parts) > 1:
        parts = [delayed(merge)(parts[start : start + _FAN_IN]) for start in range(0, len(parts), _FAN_IN)]
    return parts[0]
