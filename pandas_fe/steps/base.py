"""The contract between a step and the engine.

A step is a frozen spec of what the user asked for. It learns plain-data state from some columns, applies
that state to each row on its own, and inverts it where it can. The engine does the rest: it checks labels,
keeps the target out, places and names new columns, restores dtypes and puts the step's name on errors.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Protocol, Self, TypeAlias, TypeVar

import pandas as pd

from pandas_fe.columns import Column, Columns, Kind, Label, Labels, Mask, Target
from pandas_fe.columns.labels import as_labels
from pandas_fe.columns.leftovers import warn_of_saved_index
from pandas_fe.columns.levels import Levels
from pandas_fe.columns.target import Declared
from pandas_fe.columns.text import refuse_numbers_as_text
from pandas_fe.errors import Naming
from pandas_fe.records import record

Inverse: TypeAlias = Literal["exact", "approximate", "none"]


@record("new_column")
class New(NamedTuple):
    """The key of a column that a step makes. The engine gives it `name`, or a variant if that is taken."""

    name: Label
    sources: tuple[Label, ...] = ()  # empty: all of the step's columns
    part: int = 0  # tells apart keys that would otherwise be equal
    role: Literal["value", "indicator", "renamed"] = "value"


@record("unsaved_option")
@dataclass(frozen=True)
class Unsaved:
    """Stands in a loaded recipe for an option that is code, such as a model, and that only fitting needs."""

    description: str


@dataclass(frozen=True)
class Offer:
    """The table as a step sees it when choosing columns."""

    table: Columns
    features: Columns  # the table without the target
    target: Declared | None
    indicators: frozenset[Label]  # 0/1 columns that earlier steps made

    def of_kind(self, *kinds: Kind) -> list[Label]:
        return [label for label, column in self.features.items() if column.kind in kinds]

    def numeric(self, *, flags: bool) -> list[Label]:
        """The numeric features; with `flags`, bool and indicator columns too.

        Numbers held as text are refused, since skipping them in silence would pass for success.
        """
        for label in self.of_kind("category"):
            refuse_numbers_as_text(label, self.table[label], "give it the category dtype, or list the columns")
        warn_of_saved_index(self.features)
        if flags:
            return self.of_kind("number", "bool")
        return [label for label in self.of_kind("number") if label not in self.indicators]


@dataclass(frozen=True, kw_only=True)
class Spec(ABC):
    """What one verb asked for. Its fields are the verb's options, which a grid search can set."""

    kind: ClassVar[str]  # the verb's name
    supervised: ClassVar[bool] = False  # needs a target; a field named `target` may hold its label

    columns: Labels = None  # a list from here on, or None for the step's own choice

    def __post_init__(self) -> None:
        if self.columns is not None:
            object.__setattr__(self, "columns", as_labels(self.columns))
        if not self.unsaved_options():
            with Naming(self.kind):
                self.check()

    def unsaved_options(self) -> dict[str, Unsaved]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Unsaved)}

    def check(self) -> None:  # noqa: B027
        """Refuse options that no data could make right."""


@dataclass(frozen=True, kw_only=True)
class Plan(Spec):
    """A verb that looks at the data and stands for other steps. It looks again at every refit."""

    @abstractmethod
    def expand(self, offer: Offer, target: Target | None) -> Iterable[Spec]:
        """The steps to run. `target` is the declared one, if any. A nested plan sees the data at its turn."""


State = TypeVar("State")


@dataclass(frozen=True, kw_only=True)
class Step(Spec, Generic[State]):
    """One transformation. Subclasses and their states are frozen dataclasses marked with `@record`."""

    # Each output can be made from its own sources alone, so `apply` and `invert` also take any subset of their columns.
    columnwise: ClassVar[bool] = True
    # It learns from the rows, so fitting it before a split leaks.
    learns: ClassVar[bool] = True
    # It moves numbers to another scale under their own labels, so running it twice would go unnoticed.
    rescales: ClassVar[bool] = False

    @abstractmethod
    def choose(self, offer: Offer) -> list[Label]:
        """The columns to take when the user lists none."""

    @abstractmethod
    def learn(self, data: Columns, target: Target | None) -> State:
        """What replay needs, as plain data. `target` is never None for a supervised step."""

    @abstractmethod
    def apply(self, state: State, data: Columns) -> Columns:
        """The columns that replace `data`: under its own labels where they stay, under `New` keys otherwise.

        The keys depend on the state alone. An untouched column is returned as it came; all others own
        their arrays.
        """

    def apply_training(self, state: State, data: Columns, target: Target | None) -> Columns:
        """The output for the rows that were learned from. Only cross-fitted steps differ from `apply`."""
        return self.apply(state, data)

    def inverse(self, state: State) -> Inverse:
        """How well `invert` undoes `apply`. With "none" it is not called, and the outputs stay as they are."""
        return "exact"

    @abstractmethod
    def invert(self, state: State, data: Columns) -> Columns:
        """The columns that replace `data`, which holds some or all outputs under the keys from `apply`.

        Values may have been edited or blurred by a lossy step. Outputs that cannot be undone without
        their absent fellows are returned under their keys.
        """

    @abstractmethod
    def summary(self, state: State) -> pd.DataFrame:
        """What was learned, labelled. `New` keys in a column called "output" become the final labels."""

    def levels(self, state: State) -> Mapping[Label, Levels]:
        """The values that the step knows in each categorical column, for `Recipe.check`."""
        return {}


class Summary(Protocol):
    def merge(self, other: Self) -> Self: ...


Tally = TypeVar("Tally", bound=Summary)


@dataclass(frozen=True, kw_only=True)
class MergingStep(Step[State], Generic[State, Tally]):
    """A step that learns from counts and sums, so that blocks of rows can be tallied apart and merged."""

    @property
    def merges(self) -> bool:
        """False for options, such as a median, that need all rows in one tally."""
        return True

    @abstractmethod
    def tally(self, data: Columns, target: Target | None) -> Tally:
        """Sum up some rows, possibly none. Judgements on the whole column belong in `conclude`."""

    @abstractmethod
    def conclude(self, tally: Tally) -> State: ...

    def learn(self, data: Columns, target: Target | None) -> State:
        return self.conclude(self.tally(data, target))


@dataclass(frozen=True)
class ByColumn(Generic[Tally]):
    """One tally for each column."""

    tallies: dict[Label, Tally]

    def merge(self, other: ByColumn[Tally]) -> ByColumn[Tally]:
        return ByColumn({label: tally.merge(other.tallies[label]) for label, tally in self.tallies.items()})


@dataclass(frozen=True, kw_only=True)
class Filter(Step[State]):
    """A step that only drops columns or training rows. Replay does not need the columns that it drops."""

    @abstractmethod
    def dropped(self, state: State) -> Iterable[Label]: ...

    def training_rows(self, state: State, data: Columns) -> Mask | None:
        """The training rows to keep, or None for all. Replay keeps every row."""
        return None

    def order(self, state: State, labels: list[Label]) -> list[Label]:
        """The order of the table's remaining columns."""
        return labels

    def apply(self, state: State, data: Columns) -> Columns:
        return data.without(self.dropped(state))

    def inverse(self, state: State) -> Inverse:
        return "none" if any(True for _ in self.dropped(state)) else "exact"

    def invert(self, state: State, data: Columns) -> Columns:
        return data


def each_column(data: Columns, made: Iterable[Column]) -> Columns:
    """New columns under the labels of `data`."""
    return Columns(zip(data, made, strict=True), data.n_rows)


AnyStep: TypeAlias = Step[Any]
