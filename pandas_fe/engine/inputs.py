"""Replaying and inverting a chain on whatever the user passes: a frame, a record or an array."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.frames import from_frame, from_record, to_frame
from pandas_fe.columns.restore import restore
from pandas_fe.columns.target import same_values
from pandas_fe.engine import attrs, lost
from pandas_fe.engine.attrs import Carried
from pandas_fe.engine.backends import backend_for
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.eager import finish
from pandas_fe.engine.fitting import afresh
from pandas_fe.engine.replay import decode, invert, replay
from pandas_fe.errors import FeatureError, Naming, show_some
from pandas_fe.steps.base import Filter

_ONE_ROW = pd.RangeIndex(1)


def transform(chain: Chain, data: pd.DataFrame | Mapping[Any, object]) -> pd.DataFrame:
    with Naming("transform"):
        if isinstance(data, pd.DataFrame):
            table = from_frame(data)
            return finish(chain, replay(chain, table, already_done(chain, data, table)), data.index, data)
        record = from_record(data)
        table = replay(chain, record)
        # A record has no dtypes of its own, so what passes through takes those of training.
        dtypes = zip(chain.inputs, chain.source.dtypes if chain.source else (), strict=True)
        dtype_of = {id(record[label]): dtype for label, dtype in dtypes if label in record}
        for label, column in table.items():
            if id(column) in dtype_of and (typed := restore(column, dtype_of[id(column)])) is not column:
                table[label] = typed if typed.kind != "bool" or same_values(typed, column) else column
        return finish(chain, table, _ONE_ROW.copy(), None)


def already_done(chain: Chain, frame: pd.DataFrame, table: Columns) -> Chain | None:
    """The first part of `chain` that `frame` has been through, if any."""
    carried = attrs.read(frame)
    earlier = carried.chain
    way_out = "Pass the raw data, or call .fe.reset() on it if it is raw as it stands."
    if earlier.transforming and chain.continues(earlier):
        changes = None if carried.snapshot is None else carried.snapshot.compare(frame, table)
        if changes is not None and changes.changed and not _only_filters(earlier):
            raise FeatureError(
                f"the data has been through the recipe's first steps, and {show_some(changes.changed)} "
                f"changed since, so it is unclear which steps are left. {way_out}"
            )
        return earlier
    if chain.began_prepared or any(gap.lost_steps for gap in chain.gaps):
        return None
    ours = {fitted.kind for fitted in chain.transforming if fitted.step.rescales}
    repeated = [kind for kind in carried.lost_steps if kind in ours] + [
        fitted.kind
        for fitted in earlier.transforming
        if fitted.step.rescales and not chain.required.isdisjoint(fitted.columns)
    ]
    if not repeated and earlier.source is None and not earlier.began_prepared:
        repeated = lost.already_rescaled(chain.transforming, table)
    if repeated:
        raise FeatureError(
            f"the data has already been through {repeated[0]}, but not as the start of this recipe (or a merge or a "
            f"file dropped its state), so the result would be on the wrong scale. {way_out}"
        )
    return None


def _only_filters(chain: Chain) -> bool:
    return all(isinstance(fitted.step, Filter) for fitted in chain.transforming)


def inverse_transform(chain: Chain, data: object) -> pd.DataFrame:
    with Naming("inverse_transform"):
        if backend := backend_for(data):
            return cast(pd.DataFrame, backend.inverse_transform(chain, data))
        frame = data if isinstance(data, pd.DataFrame) else _as_output_frame(chain, data)
        chain = part_to_invert(chain, frame)
        out = to_frame(invert(chain, from_frame(frame)), frame.index, chain.header)
    return attrs.write(out, Carried(_restarted(chain, out), inverted=not chain.began_prepared), data)


def part_to_invert(chain: Chain, frame: pd.DataFrame) -> Chain:
    """`chain`, or its first part if `frame` has been through no more."""
    carried = attrs.read(frame)
    if carried.inverted:
        raise FeatureError(
            "the data came from inverse_transform, so it is in the original units already. If it is another "
            "recipe's output, call .fe.reset() on it first."
        )
    earlier = carried.chain
    return earlier if earlier.transforming and chain.continues(earlier) else chain


def _restarted(chain: Chain, frame: pd.DataFrame) -> Chain:
    """An inverted frame is raw again, with the target that was declared before the first step."""
    declared = (fitted.state for fitted in chain.steps[:1] if fitted.kind == "target" and fitted.columns[0] in frame)
    return afresh(next(declared, None), began_prepared=True)


def _as_output_frame(chain: Chain, data: object) -> pd.DataFrame:
    if isinstance(data, Mapping):
        return pd.DataFrame([data])
    if isinstance(data, pd.Series):
        return data.to_frame() if data.name in chain.outputs else data.to_frame().T.infer_objects()
    array = np.asarray(data.toarray() if hasattr(data, "toarray") else data)
    if array.ndim == 1:
        array = array[:, np.newaxis] if len(chain.features) == 1 else array[np.newaxis]
    for labels in (chain.outputs, chain.features):
        if array.ndim == 2 and array.shape[1] == len(labels):
            return pd.DataFrame(array, columns=chain.header.index(list(labels))).infer_objects()
    raise FeatureError(
        f"the array has shape {array.shape}, but the recipe gives {len(chain.features)} feature columns "
        f"({show_some(chain.features)}). Pass them all in that order, or pass a labelled DataFrame."
    )


def decode_values(chain: Chain, values: object, column: Label) -> pd.Series:
    with Naming("decode"):
        if column is None:
            column = _default_column(chain)
        if backend := backend_for(values):
            return cast("pd.Series", backend.decode(chain, values, column))
        label, decoded = decode(chain, Column.of(values), column)
    return decoded.series(values.index if isinstance(values, pd.Series | pd.DataFrame) else None, label)


def _default_column(chain: Chain) -> Label:
    if chain.target is not None:
        return chain.target.label
    raise FeatureError("no target is declared. Say which column the values belong to with column=.")
