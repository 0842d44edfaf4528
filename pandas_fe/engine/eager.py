"""Running one step on a frame, after accounting for what plain pandas did since the last one."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from pandas_fe.columns import Column, Columns
from pandas_fe.columns.frames import from_frame, to_frame
from pandas_fe.columns.labels import Header
from pandas_fe.columns.restore import restore
from pandas_fe.columns.target import resolve_target
from pandas_fe.engine import attrs, lost
from pandas_fe.engine.attrs import Carried
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.edits import Changes, Snapshot
from pandas_fe.engine.fitting import Run, afresh, begin, extend
from pandas_fe.errors import FeatureError, Naming
from pandas_fe.steps.arrange import Arrange
from pandas_fe.steps.base import Spec
from pandas_fe.steps.cast import Cast
from pandas_fe.steps.target import DeclareTarget
from pandas_fe.steps.unrecorded import Unrecorded


def run_step(frame: pd.DataFrame, spec: Spec, target_values: object = None) -> pd.DataFrame:
    """`frame` after `spec`, carrying the longer chain."""
    carried = attrs.read(frame)
    with Naming(spec.kind):
        table = from_frame(frame)
        if isinstance(spec, DeclareTarget) and carried.chain.source is None:
            fresh = replace(carried.chain, specs=(), steps=(), target=None)
            chain = extend(Run(fresh, table), spec).chain
            return _with_state(frame, table, replace(carried, chain=chain))
        start = _catch_up(carried, frame, table)
        given = None
        if target_values is not None:
            given = resolve_target(target_values, table, frame.index, start.chain.target)
        run = extend(start, spec, given)
    if run.rows is None:
        lost.remember(spec.kind, table, run.table, run.chain.steps[-1] if run.chain.steps else None)
    index = frame.index if run.rows is None else frame.index[run.rows]
    return finish(run.chain, run.table, index, frame)


def finish(chain: Chain, table: Columns, index: pd.Index, like: object) -> pd.DataFrame:
    """The frame for a table that `chain` produced."""
    out = to_frame(table, index, chain.header)
    return attrs.write(out, Carried(chain, Snapshot.of(out, table)), like)


def reset(frame: pd.DataFrame) -> pd.DataFrame:
    """`frame` as the start of a new recipe. Only what is known of the target and the 0/1 columns is kept."""
    table, old = from_frame(frame), attrs.read(frame).chain
    chain = afresh(old.target if old.target is not None and old.target.label in table else None, began_prepared=True)
    return _with_state(
        frame, table, Carried(replace(chain, target_columns=old.target_columns, indicators=old.indicators))
    )


def known_chain(frame: pd.DataFrame) -> Chain:
    """The chain that `frame` carries."""
    carried = attrs.read(frame)
    if carried.lost_steps:
        raise FeatureError(
            f"this frame went through {', '.join(carried.lost_steps)}, but its file did not keep their state. "
            "Save the recipe beside the data with recipe.save, and use pandas_fe.load."
        )
    if carried.chain.source is None and carried.chain.target is None:
        raise FeatureError(
            "this frame carries no steps: none was run, or a merge or concat dropped them. Take .fe.recipe "
            "from a step's own result, and use that."
        )
    return carried.chain


def current_chain(frame: pd.DataFrame) -> Chain:
    """The chain that leads to `frame` as it is now. Columns added since the last step are no part of it."""
    chain, table = known_chain(frame), from_frame(frame)
    # If features are gone as well, an added column may be one of them renamed.
    if chain.source is not None and all(label in table for label in chain.features):
        table = table.pick(filter(set(chain.outputs).__contains__, table))
    return _catch_up(attrs.read(frame), frame, table, at_end=True).chain


def _with_state(frame: pd.DataFrame, table: Columns, carried: Carried) -> pd.DataFrame:
    return attrs.write(to_frame(table, frame.index, Header.of(frame.columns)), carried, frame)


def _catch_up(carried: Carried, frame: pd.DataFrame, table: Columns, at_end: bool = False) -> Run:
    """The carried chain, with whatever plain pandas has done since recorded as a step or as a gap."""
    chain = carried.chain
    if chain.source is None:
        run = Run(begin(chain, table, Header.of(frame.columns)), table)
        gap = None if chain.began_prepared else lost.recognise(table)
        gap = Unrecorded(lost_steps=carried.lost_steps) if carried.lost_steps else gap
        return run if gap is None else extend(run, gap)

    changes = Changes() if carried.snapshot is None else carried.snapshot.compare(frame, table)
    changed = changes.changed if changes.certain or not at_end else ()
    labels = tuple(table)
    if not changed and not changes.cast_from and labels == chain.outputs:
        return Run(chain, table)
    known = set(chain.outputs)
    added = tuple(label for label in labels if label not in known)
    removed = tuple(label for label in chain.outputs if label not in table)
    if changed or added:
        unverified = bool(changed) and not changes.certain
        return extend(
            Run(chain, table), Unrecorded(changed=changed, added=added, removed=removed, unverified=unverified)
        )

    # The steps below record what they found, so they are shown the table as it was; a dropped column is empty.
    before = Columns({label: table.get(label, Column(None)) for label in chain.outputs}, table.n_rows)
    before.update({label: restore(table[label], dtype) for label, dtype in changes.cast_from.items()})
    run = Run(chain, before)
    if labels != chain.outputs:
        in_order = labels == tuple(label for label in chain.outputs if label in table)
        run = extend(run, Arrange(drop=removed, sequence=() if in_order else labels))
    if changes.cast_from:
        run = extend(run, Cast(dtypes={label: table[label].dtype for label in changes.cast_from}))
    return replace(run, table=table)
