"""A gap in a chain: something happened to the data that the recipe cannot do again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn

import pandas as pd

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.labels import label_index
from pandas_fe.errors import FeatureError, show_some
from pandas_fe.steps.base import Filter, Inverse, Offer


@dataclass(frozen=True, kw_only=True)
class Unrecorded(Filter[None]):
    """Not a record, on purpose: a recipe with a gap can be neither replayed nor saved."""

    kind = "unrecorded"
    learns = False

    changed: tuple[Label, ...] = ()
    added: tuple[Label, ...] = ()
    removed: tuple[Label, ...] = ()
    lost_steps: tuple[str, ...] = ()  # steps whose state pandas dropped before this chain began
    unverified: bool = False

    def refuse(self) -> NoReturn:
        restart = "call .fe.reset() at that point to start a new recipe there"
        if self.lost_steps:
            where = f" (in {show_some(self.changed)})" if self.changed else ""
            raise FeatureError(
                f"this chain began on data that had been through {', '.join(self.lost_steps)}{where}, but a "
                "merge, a concat or a file dropped that state, so replay would skip those steps. Merge before "
                f"the first step; or, if the data that you will replay is prepared alike, {restart}."
            )
        if self.unverified:
            raise FeatureError(
                f"columns {show_some(self.changed)} differ from what the last step gave, and after pickling "
                f"a filter cannot be told from an edit. Filter before pickling, or {restart}."
            )
        edits = [
            f"{what} {show_some(labels)}"
            for what, labels in (("changed", self.changed), ("added", self.added), ("removed", self.removed))
            if labels
        ]
        aside = " (a rename, perhaps)" if self.added and self.removed else ""
        aside = aside or (" (or brought in rows that it cannot place)" if len(self.changed) > 1 else "")
        raise FeatureError(
            f"plain pandas {' and '.join(edits)}{aside} after a step, and the recipe cannot repeat that. "
            f"Use a recorded step (derive, rename, drop, ...), edit before the first step, or {restart}."
        )

    def choose(self, offer: Offer) -> list[Label]:
        return []

    def learn(self, data: Columns, target: Target | None) -> None:
        return None

    def dropped(self, state: None) -> list[Label]:
        return []

    def inverse(self, state: None) -> Inverse:
        return "none"

    def summary(self, state: None) -> pd.DataFrame:
        edits = {label: what for what in ("changed", "added", "removed") for label in getattr(self, what)}
        return pd.DataFrame({"edit": list(edits.values())}, index=label_index(edits, "column"))
