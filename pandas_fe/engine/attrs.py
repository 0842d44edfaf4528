"""The only module that reads and writes `DataFrame.attrs`, where a chain travels with its frame."""

from __future__ import annotations

import json
import pickle
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from pandas_fe.columns.target import Declared
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.edits import Checksums, Snapshot
from pandas_fe.engine.fitting import afresh

_KEY = "pandas_fe"


@dataclass(frozen=True)
class Carried:
    """What a frame brings along."""

    chain: Chain = field(default_factory=Chain)
    snapshot: Snapshot | Checksums | None = None
    lost_steps: tuple[str, ...] = ()  # a file kept the note that these ran, but not their state
    inverted: bool = False  # back to raw, so there is nothing left to invert


class _Token(str):
    """Short text to pandas, which deep-copies attrs at every operation and writes them to Parquet as JSON."""

    carried: Carried

    def __deepcopy__(self, memo: object) -> _Token:
        return self

    def __copy__(self) -> _Token:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        chain, snapshot = self.carried.chain, self.carried.snapshot
        try:
            pickle.dumps(chain.specs)
        except (pickle.PicklingError, AttributeError, TypeError):  # a user's lambda must not stop the frame
            return str, (str(self),)
        checksums = None if snapshot is None else snapshot.checksums
        return _token, (str(self), replace(self.carried, snapshot=checksums))


def _token(text: str, carried: Carried) -> _Token:
    token = _Token(text)
    token.carried = carried
    return token


def read(frame: object) -> Carried:
    value = frame.attrs.get(_KEY) if isinstance(frame, pd.DataFrame) else None
    if isinstance(value, _Token):
        return value.carried
    return Carried() if value is None else _from_text(value)


def write(frame: pd.DataFrame, carried: Carried, like: object = None) -> pd.DataFrame:
    """Give a new frame its state, and the user's own attrs from the frame that it was made from."""
    attrs = deepcopy(like.attrs) if isinstance(like, pd.DataFrame) else {}
    frame.attrs = {**attrs, _KEY: _token(_to_text(carried), carried)}
    return frame


def _to_text(carried: Carried) -> str:
    chain = carried.chain
    note: dict[str, object] = {"steps": [*carried.lost_steps, *dict.fromkeys(f.kind for f in chain.transforming)]}
    if chain.transforming:  # concat keeps attrs that are equal, so only one chain may have this text
        note["chain"] = chain.name
    if chain.began_prepared:
        note["reset"] = True
    if chain.target is not None:
        target = [chain.target.label, chain.target.task, chain.target.positive]
        if all(part is None or type(part) in (str, int, float, bool) for part in target):
            note["target"] = target
    return json.dumps(note)


def _from_text(text: object) -> Carried:
    try:
        note = json.loads(str(text))
        steps = tuple(map(str, note["steps"]))
        target = Declared(*note["target"]) if "target" in note else None
    except (ValueError, TypeError, KeyError):
        return Carried(lost_steps=("earlier steps",))
    return Carried(afresh(target, began_prepared="reset" in note), lost_steps=steps)
