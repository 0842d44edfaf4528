"""Lazy results: a job for each partition, the metadata that it keeps to, and the mark that it leaves."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Columns, Label
from pandas_fe.columns.dtypes import Dtype
from pandas_fe.columns.frames import from_frame, to_frame
from pandas_fe.columns.labels import Header
from pandas_fe.dask.lineage import Lineage, Mark, empty_like, put_mark
from pandas_fe.dask.metadata import conform
from pandas_fe.dask.passes import DaskFrame, call, shipped
from pandas_fe.errors import Naming

# Gives the new table, and which rows it has, or None for all.
Work = Callable[[Columns], tuple[Columns, NDArray[np.intp] | None]]


@dataclass(frozen=True)
class _Job:
    name: str
    work: Work
    dtypes: Mapping[Label, Dtype]
    header: Header
    notes: Mapping[Any, str]

    def __call__(self, part: pd.DataFrame) -> pd.DataFrame:
        with Naming(self.name):
            table, rows = self.work(from_frame(part))
            out = to_frame(conform(table, self.dtypes), part.index if rows is None else part.index[rows], self.header)
        out.attrs = {**part.attrs, **self.notes}
        return out


def lazily(
    name: str, frame: DaskFrame, work: Work, dtypes: Mapping[Label, Dtype], header: Header, lineage: Lineage
) -> DaskFrame:
    """`work` on each partition. It runs once here without rows, so that errors in the columns show at once."""
    job = _Job(name, work, dtypes, header, {})
    meta = job(empty_like(frame))
    mark = put_mark(meta, lineage)
    job = replace(job, notes={key: str(mark) for key, value in meta.attrs.items() if value is mark})
    out = frame.map_partitions(
        features, shipped(job), mark, meta=meta, enforce_metadata=False, transform_divisions=False
    )
    mark.keys = out.optimize().__dask_keys__()
    return out


def features(part: pd.DataFrame, job: Any, mark: Mark | None = None) -> Any:
    """The task that Dask's dashboard shows. `mark` is an argument so that the expression holds it."""
    return call(job, part)
