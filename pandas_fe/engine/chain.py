"""The fitted state of a whole chain."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from uuid import uuid4

from pandas_fe.columns import Label
from pandas_fe.columns.labels import Header
from pandas_fe.columns.target import Declared
from pandas_fe.engine.fitted import FittedStep
from pandas_fe.engine.profile import Profile
from pandas_fe.records import record, same
from pandas_fe.steps.base import New, Spec
from pandas_fe.steps.target import DeclareTarget
from pandas_fe.steps.unrecorded import Unrecorded


@record("chain")
@dataclass(frozen=True, eq=False)
class Chain:
    """Immutable, so that frames, recipes and threads can share it. Each step makes a longer one."""

    specs: tuple[Spec, ...] = ()  # what was asked for, and so what a refit repeats
    steps: tuple[FittedStep, ...] = ()
    source: Profile | None = None  # None until the first transforming step
    header: Header = field(default_factory=Header)
    outputs: tuple[Label, ...] = ()
    target: Declared | None = None
    target_columns: frozenset[Label] = frozenset()  # the target, and what was made from it alone
    indicators: frozenset[Label] = frozenset()
    began_prepared: bool = False  # knowingly begun on data that other steps had produced
    hides_target: bool = False  # fitted for a model, so the target is left out of the output
    given_as_y: tuple[Label, ...] = ()  # the input column that was not in X

    @cached_property
    def name(self) -> str:
        """Tells this chain from others in a frame's attrs."""
        return uuid4().hex[:16]

    @cached_property
    def transforming(self) -> tuple[FittedStep, ...]:
        return tuple(fitted for fitted in self.steps if not isinstance(fitted.step, DeclareTarget))

    @property
    def gaps(self) -> list[Unrecorded]:
        return [fitted.step for fitted in self.steps if isinstance(fitted.step, Unrecorded)]

    @cached_property
    def features(self) -> tuple[Label, ...]:
        return tuple(label for label in self.outputs if label not in self.target_columns)

    @property
    def inputs(self) -> tuple[Label, ...]:
        return () if self.source is None else self.source.labels

    @cached_property
    def required(self) -> frozenset[Label]:
        """The input columns that replay cannot do without."""
        return self.required_after(0)

    def required_after(self, n_done: int) -> frozenset[Label]:
        wanted = set(self.features)
        for fitted in reversed(self.transforming[n_done:]):
            wanted = fitted.needs(wanted)
        return frozenset(wanted)

    @cached_property
    def untouched_numbers(self) -> frozenset[Label]:
        """The numeric inputs that no step reads."""
        if self.source is None:
            return frozenset()
        described = zip(self.source.labels, self.source.kinds, self.source.n_missing < self.source.n_rows, strict=True)
        numeric = frozenset(label for label, kind, has_values in described if kind == "number" and has_values)
        return numeric.difference(self.target_columns, *(fitted.consumed for fitted in self.steps))

    @cached_property
    def origins(self) -> dict[Label, Label]:
        """For each output that was made from one column alone, such as a dummy, that input column."""
        origin = {label: label for label in self.inputs}
        for fitted in self.steps:
            made = {}
            for key, label in zip(fitted.keys, fitted.outputs, strict=True):
                first, *others = fitted.sources(key)[:2] or (None,)
                if not others and first in origin:
                    made[label] = label if type(key) is New and key.role == "renamed" else origin[first]
            for label in fitted.consumed:
                origin.pop(label, None)
            origin.update(made)
        return origin

    def continues(self, earlier: Chain) -> bool:
        """Whether this chain begins with the transforming steps of `earlier`, fitted alike."""
        done = earlier.transforming
        return same(done, self.transforming[: len(done)])
