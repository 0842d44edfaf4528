"""Replaying and inverting a chain on each partition."""

from __future__ import annotations

from functools import partial

import pandas as pd

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.dtypes import Dtype
from pandas_fe.columns.frames import from_frame
from pandas_fe.dask.lineage import Lineage, empty_like, meta_of, trace
from pandas_fe.dask.metadata import conform, forward_dtypes, inverse_dtypes, is_whole
from pandas_fe.dask.passes import DaskFrame, shipped
from pandas_fe.dask.results import features, lazily
from pandas_fe.dask.witness import with_lost_steps
from pandas_fe.engine import attrs, inputs, replay
from pandas_fe.engine.attrs import Carried
from pandas_fe.engine.chain import Chain
from pandas_fe.errors import Naming


def whole_columns(frame: DaskFrame) -> frozenset[Label]:
    return frozenset(label for label, dtype in frame.dtypes.items() if is_whole(dtype))


def transform(chain: Chain, frame: DaskFrame) -> DaskFrame:
    empty, lineage = empty_like(frame), with_lost_steps(frame, trace(frame))
    table = from_frame(empty)
    done = inputs.already_done(chain, lineage.stand_in(empty), table)
    replay.replay(chain, table, done)  # its errors say more than a lone step's would
    dtypes = forward_dtypes(table, chain.transforming[0 if done is None else len(done.transforming) :])
    result = Lineage(Carried(chain), whole=whole_columns(frame) if done is None else lineage.whole)
    return lazily("transform", frame, partial(_forward, chain, done), dtypes, chain.header, result)


def _forward(chain: Chain, done: Chain | None, table: Columns) -> tuple[Columns, None]:
    return replay.replay(chain, table, done), None


def inverse_transform(chain: Chain, frame: DaskFrame) -> DaskFrame:
    empty, lineage = empty_like(frame), trace(frame)
    stand_in, table = lineage.stand_in(empty), from_frame(empty)
    chain = inputs.part_to_invert(chain, stand_in)
    unedited = chain is lineage.carried.chain and lineage.changed.isdisjoint(chain.outputs)
    whole = lineage.whole - _blurred(chain) if unedited else ()
    dtypes = inverse_dtypes(chain, table, replay.invert(chain, table), whole)
    result = Lineage(attrs.read(inputs.inverse_transform(chain, stand_in)))
    return lazily("inverse_transform", frame, partial(_backward, chain), dtypes, chain.header, result)


def _blurred(chain: Chain) -> set[Label]:
    """The columns that may come back with other values."""
    blurred: set[Label] = set()
    for fitted in reversed(chain.transforming):
        if fitted.keys and (fitted.inverse != "exact" or not blurred.isdisjoint(fitted.outputs)):
            blurred.update(fitted.columns)
    return blurred


def _backward(chain: Chain, table: Columns) -> tuple[Columns, None]:
    return replay.invert(chain, table), None


def decode(chain: Chain, values: DaskFrame, column: Label) -> DaskFrame:
    meta = meta_of(values)
    given = Column.of(meta)
    label, decoded = replay.decode(chain, given, column)
    # Classes come back as they were, but predicted amounts are not whole.
    is_class = chain.target is not None and (column, "classification") == (chain.target.label, chain.target.task)
    dtypes = inverse_dtypes(
        chain, Columns({label: given}, 0), Columns({label: decoded}, 0), [label] if is_class else ()
    )
    job = partial(_decoded, chain, column, dtypes)
    return values.map_partitions(features, shipped(job), meta=job(meta), enforce_metadata=False)


def _decoded(chain: Chain, column: Label, dtypes: dict[Label, Dtype], part: pd.Series) -> pd.Series:
    with Naming("decode"):
        label, decoded = replay.decode(chain, Column.of(part), column)
        return conform(Columns({label: decoded}, len(part)), dtypes)[label].series(part.index, label)
