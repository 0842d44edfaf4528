"""How a chain travels with a Dask frame, and what was done to the frame since.

A step's result holds a mark in its expression. Reading the expression back to that mark shows the operations
in between. Only those known to leave values alone are accepted, so one that Dask adds or renames makes replay
raise; it cannot make it wrong.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from dask.dataframe.api import new_collection  # type: ignore[attr-defined]
from dask.dataframe.dispatch import make_meta

from pandas_fe.columns import Columns, Label
from pandas_fe.dask.passes import DaskFrame
from pandas_fe.engine import attrs
from pandas_fe.engine.attrs import Carried
from pandas_fe.engine.edits import Changes, Checksums
from pandas_fe.engine.profile import Profile
from pandas_fe.errors import FeatureError, warn

# These choose, order or index rows, or choose columns. `Assign` and `RenameFrame` say which columns they touch.
_TRACEABLE = {
    "Assign", "ClearDivisions", "Drop", "DropDuplicates", "DropnaFrame", "Filter", "FilterAlign", "Head", "Loc",
    "LocAlign", "LocElement", "LocList", "LocSlice", "LocUnknown", "NLargest", "NSmallest", "Partitions",
    "Projection", "Query", "RearrangeByColumn", "RenameAxis", "RenameFrame", "Repartition", "RepartitionFreq",
    "ResetIndex", "ResolveOverlappingDivisions", "Sample", "SetIndex", "SetIndexBlockwise", "Shuffle", "SortValues",
    "Split", "SplitTake", "Tail",
}  # fmt: skip
_PERSISTED = "FromGraph"  # all that is left of an expression after persist


@dataclass(frozen=True)
class Survey:
    sample: pd.DataFrame
    n_rows: int
    profile: Profile | None = None  # until the first transforming step


@dataclass(frozen=True)
class Lineage:
    carried: Carried
    changed: frozenset[Label] = frozenset()  # the columns that may have been edited since the last step
    survey: Survey | None = None  # as long as the frame has the very same rows
    whole: frozenset[Label] = frozenset()  # the chain's inputs that were integers or bools, so without gaps

    def stand_in(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame`, which has some rows or none, carrying what makes the engine treat it as the Dask frame."""
        edits = _KnownEdits(dict.fromkeys(self.changed.intersection(self.carried.chain.outputs), 0))
        return attrs.write(frame.copy(deep=False), replace(self.carried, snapshot=edits))


class _KnownEdits(Checksums):
    def compare(self, frame: pd.DataFrame, table: Columns) -> Changes:
        return Changes(tuple(label for label in table if label in self.by_label))


class Mark(str):
    """The note that a pandas frame carries in its attrs. The lineage stays on the client."""

    lineage: Lineage
    keys: list[Any]  # of the result's partitions, which `persist` keeps

    def __deepcopy__(self, memo: object) -> Mark:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def put_mark(meta: pd.DataFrame, lineage: Lineage) -> Mark:
    """Mark a result's metadata too, since that alone outlives `persist`."""
    ((key, text),) = attrs.write(pd.DataFrame(), lineage.carried).attrs.items()
    mark = Mark(text)
    mark.lineage, meta.attrs = lineage, {**meta.attrs, key: mark}
    return mark


def meta_of(collection: DaskFrame) -> Any:
    return make_meta(collection)  # type: ignore[no-untyped-call]


def empty_like(frame: DaskFrame) -> pd.DataFrame:
    """The frame's columns and dtypes, without rows."""
    meta = meta_of(frame)
    if not isinstance(meta, pd.DataFrame):
        raise FeatureError("this takes a Dask DataFrame, not a Series. Call .to_frame() on it.")
    return meta.copy()


def trace(frame: DaskFrame) -> Lineage:
    """The last step that `frame` came from, and the columns that may have been edited since."""
    node, changed = frame.expr, set()
    while type(node).__name__ in _TRACEABLE:
        changed.update(_touched(node))
        node = node.frame
    mark = _own_mark(node)
    if mark is not None:
        survey = mark.lineage.survey if node is frame.expr else None
        return replace(mark.lineage, changed=mark.lineage.changed | changed, survey=survey)
    earlier = [*_earlier(node), *_in_metadata(node)]
    found = max(earlier, key=lambda one: (len(one.chain.transforming), len(one.lost_steps)), default=Carried())
    if found.chain.transforming and type(node).__name__ == _PERSISTED:
        warn(
            "this frame was persisted after other Dask operations, which can no longer be told from edits, so "
            "its recipe will not replay. Persist straight after a step, and filter or repartition after that."
        )
    return Lineage(found, frozenset(frame.columns))


def was_persisted(frame: DaskFrame) -> bool:
    """Whether some of the frame's history is hidden by `persist`."""
    return any(type(node).__name__ == _PERSISTED for node in frame.expr.walk())


def _touched(node: Any) -> list[Label]:
    if type(node).__name__ == "Assign":
        return list(node.keys)
    before = list(node.frame.columns)
    if type(node).__name__ == "RenameFrame":
        return [new for old, new in zip(before, node.columns, strict=True) if new != old]
    return list(set(node.columns).difference(before))


def _own_mark(node: Any) -> Mark | None:
    """The mark, if `node` is a step's very result."""
    if type(node).__name__ != _PERSISTED:
        return next((operand for operand in node.operands if isinstance(operand, Mark)), None)
    mark = _mark_in(meta_of(new_collection(node)))
    return mark if mark is not None and mark.keys == node.operand("keys") else None


def _mark_in(meta: object) -> Mark | None:
    return next((value for value in getattr(meta, "attrs", {}).values() if isinstance(value, Mark)), None)


def _earlier(top: Any) -> Iterator[Carried]:
    """What the nearest steps, and the sources, behind an untraceable operation carry."""
    nodes, seen = [top], set()
    while nodes:
        node = nodes.pop()
        if id(node) in seen or not node.ndim:
            continue
        seen.add(id(node))
        if (mark := _own_mark(node)) is not None:
            yield mark.lineage.carried
        elif below := [one for one in node.dependencies() if type(one).__name__ != "DelayedsExpr"]:
            nodes += reversed(below)
        else:
            yield from _in_metadata(node)


def _in_metadata(node: Any) -> Iterator[Carried]:
    meta = meta_of(new_collection(node))
    if (mark := _mark_in(meta)) is not None:
        yield mark.lineage.carried
    elif isinstance(meta, pd.DataFrame) and meta.attrs:
        # From a file or a pandas frame. Its edits are unknown, so only the note that steps ran is believed.
        noted = pd.DataFrame()
        noted.attrs = {key: str(value) for key, value in meta.attrs.items()}
        carried, target = attrs.read(noted), attrs.read(meta).chain.target  # the note cannot spell every label
        yield replace(carried, chain=replace(carried.chain, target=target))
