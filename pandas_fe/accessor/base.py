"""What every group of `df.fe` methods needs: the frame, its chain, its target and its features."""

from __future__ import annotations

import pandas as pd

from pandas_fe.columns import Columns, Labels, Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import as_labels, require_listed
from pandas_fe.columns.target import resolve_target
from pandas_fe.engine import attrs
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitting import make_offer, with_current_target
from pandas_fe.errors import FeatureError


class AccessorBase:
    def __init__(self, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise FeatureError(f"fe takes a pandas DataFrame, not {type(frame).__name__}.")
        self._frame = frame

    @property
    def _chain(self) -> Chain:
        """The chain that the frame carries, with no check for edits since its last step."""
        return attrs.read(self._frame).chain

    def _features_and_target(self, columns: Labels, target: object) -> tuple[Columns, Target]:
        """The listed columns or all, less the target; and the target, given as a label, values or None."""
        table = from_frame(self._frame)
        chain = with_current_target(self._chain, table)
        found = resolve_target(target, table, self._frame.index, chain.target)
        if columns is None:
            return make_offer(chain, table, found).features, found
        labels = as_labels(columns)
        require_listed(labels, table)
        return table.pick(label for label in labels if found.label is None or label != found.label), found
