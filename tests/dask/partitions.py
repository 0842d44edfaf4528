"""Dask frames with chosen partitions, and a count of the passes over them."""

from collections import Counter
from itertools import pairwise
from uuid import uuid4

import dask
import dask.dataframe as dd
import pandas as pd

import pandas_fe.dask  # noqa: F401

_reads = Counter()


def _read(bounds, table, name):
    _reads[name] += 1
    return table.iloc[slice(*bounds)]


def partitioned(table, cuts=(0, 1, 30, 30, 70), name=None):
    """By default the first and the fourth partition are empty, and the second has one row."""
    bounds = list(pairwise([0, *cuts, len(table)]))
    return dd.from_map(_read, bounds, args=[table, name or uuid4().hex], meta=table.iloc[:0], enforce_metadata=False)


def counted(table):
    """A frame, and a function that tells how often it has been read."""
    name = uuid4().hex
    frame = partitioned(table, name=name)
    return frame, lambda: _reads[name] / frame.npartitions


def computed(frame):
    """The frame's rows, after checking that every partition has the promised columns and dtypes."""
    parts = dask.compute(*frame.to_delayed())
    for part in parts:
        assert list(part.columns) == list(frame.columns)
        assert part.dtypes.to_dict() == frame.dtypes.to_dict()
    return pd.concat([part for part in parts if len(part)] or parts[:1])
