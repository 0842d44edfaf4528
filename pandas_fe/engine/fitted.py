"""A step together with what it learned and the labels that it reads and writes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from pandas_fe.columns import Columns, Label
from pandas_fe.columns.dtypes import Dtype, object_array
from pandas_fe.columns.restore import restore
from pandas_fe.errors import Naming, show_some
from pandas_fe.records import record
from pandas_fe.steps.base import AnyStep, Filter, Inverse, New


@record("fitted_step")
@dataclass(frozen=True, eq=False, repr=False)
class FittedStep:
    """One step of a fitted recipe. What it learned is in `summary()` and in attributes such as `loadings`."""

    step: AnyStep
    columns: tuple[Label, ...]  # what it learned from
    dtypes: tuple[Dtype, ...]
    state: Any
    keys: tuple[Label, ...] = ()  # its outputs, as `apply` calls them...
    outputs: tuple[Label, ...] = ()  # ...and as the table does

    @property
    def kind(self) -> str:
        return self.step.kind

    @property
    def inverse(self) -> Inverse:
        """Whether the step inverts: "exact", "approximate" or "none"."""
        return self.step.inverse(self.state)

    def summary(self) -> pd.DataFrame:
        """What the step learned, as a labelled table."""
        table = self.step.summary(self.state)
        if "output" in table.columns:
            table["output"] = object_array([self._label_of.get(key, key) for key in table["output"]])
        return table

    def __getattr__(self, name: str) -> Any:
        # Only properties: they are the labelled views, and the fields are the raw arrays behind them.
        state = self.__dict__.get("state")
        if name.startswith("_") or not isinstance(getattr(type(state), name, None), property):
            raise AttributeError(f"this fitted step has no attribute {name!r}; summary() shows what it learned")
        return getattr(state, name)

    def __dir__(self) -> list[str]:
        views = (name for name in dir(type(self.state)) if isinstance(getattr(type(self.state), name), property))
        return [*super().__dir__(), *views]

    def __repr__(self) -> str:
        return f"<fitted {self.kind} on {show_some(self.columns) or 'no columns'}; inverse: {self.inverse}>"

    @cached_property
    def _label_of(self) -> dict[Label, Label]:
        return dict(zip(self.keys, self.outputs, strict=True))

    @cached_property
    def consumed(self) -> tuple[Label, ...]:
        """The columns that the step takes out of the table, before its outputs go in."""
        return tuple(self.step.dropped(self.state)) if isinstance(self.step, Filter) else self.columns

    @cached_property
    def _removed(self) -> frozenset[Label]:
        return frozenset(self.consumed).difference(self.keys)

    def sources(self, key: Label) -> tuple[Label, ...]:
        """The columns that one output is made from."""
        return (key.sources or self.columns) if type(key) is New else (key,)

    def needs(self, wanted: set[Label]) -> set[Label]:
        """The columns that must exist before the step for `wanted` to exist after it."""
        keys = [key for key, label in self._label_of.items() if label in wanted]
        rest = wanted.difference(self.outputs)
        if self.step.columnwise:
            return rest.union(*map(self.sources, keys))
        return rest.union(self.columns) if keys else rest

    def apply(self, table: Columns) -> None:
        """Replay the step on `table`, in place and in no set order. Absent columns were not needed."""
        data = table.pick_present(self.consumed)
        for label in self._removed:
            table.pop(label, None)
        complete = len(data) == len(self.columns)
        if self.keys and (complete or (data and self.step.columnwise)):
            with Naming(self.kind):
                made = self.step.apply(self.state, data)
            table.update(
                made.items() if self.keys == self.outputs else zip(self._labels(made), made.values(), strict=True)
            )
        else:
            for label in data.keys() & table.keys():
                del table[label]

    def invert(self, table: Columns) -> Columns:
        """Undo the step on `table`, in place. Returns the outputs that it took out and cannot undo."""
        made = Columns({key: table.pop(label) for key, label in self._label_of.items() if label in table}, table.n_rows)
        if made and self.inverse != "none":
            dtype_of = dict(zip(self.columns, self.dtypes, strict=True))
            with Naming(self.kind):
                made = self.step.invert(self.state, made)
                undone = made.pick(key for key in made if type(key) is not New)
                restored = undone.each(lambda label, column: restore(column, dtype_of[label]))
            table.update(zip(undone, restored, strict=True))
        elif made:
            table.update({key: column for key, column in made.items() if type(key) is not New})
        stuck = made.pick(key for key in made if type(key) is New)
        return Columns(zip(self._labels(stuck), stuck.values(), strict=True), table.n_rows)

    def _labels(self, keys: Iterable[Label]) -> Iterable[Label]:
        return map(self._label_of.__getitem__, keys)
