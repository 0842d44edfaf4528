"""New columns from expressions, or from the user's own functions."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.dtypes import Dtype, object_array
from pandas_fe.columns.labels import label_index, require_labels
from pandas_fe.columns.restore import restore
from pandas_fe.errors import FeatureError, show, warn
from pandas_fe.expressions.callables import FrameFunction, call, require_rowwise
from pandas_fe.expressions.evaluation import evaluate, inverse_of
from pandas_fe.expressions.parsing import parse
from pandas_fe.expressions.values import Number, Reading, Value, as_column, gaps_of
from pandas_fe.records import record
from pandas_fe.steps.base import Inverse, New, Offer, Step


@record("derive.column")
@dataclass(frozen=True)
class Derived:
    name: Label
    reads: tuple[Label, ...]  # columns of the table, and earlier derived ones
    sources: tuple[Label, ...]  # the columns of the table behind those
    overwrites: bool

    @property
    def key(self) -> Label:
        return self.name if self.overwrites else New(self.name, self.sources)


@record("derive.state")
@dataclass(frozen=True, eq=False)
class Derivation:
    derived: tuple[Derived, ...]
    readings: dict[Label, Reading]  # of what expressions read, as it first was
    dtypes: dict[Label, Dtype]  # of what callables are given


@record("derive")
@dataclass(frozen=True, kw_only=True)
class Derive(Step[Derivation]):
    """Columnwise in a wider sense: it makes each output whose sources are all there."""

    kind = "derive"
    learns = False

    expressions: Mapping[Any, str | FrameFunction] = field(default_factory=dict)

    def check(self) -> None:
        if not isinstance(self.expressions, Mapping) or not self.expressions:
            raise FeatureError('there is nothing to derive. Write derive(ratio="a / b"), or pass a dict of these.')
        for name, expression in self.expressions.items():
            with self._about(name):
                if not isinstance(expression, str) and not callable(expression):
                    raise FeatureError("replay could not make that again. Pass an expression as text, or a callable.")
                if isinstance(expression, str) and not parse(expression).names():
                    raise FeatureError("it reads no column. Write column names bare or in `backticks`, not in quotes.")

    @property
    def rescales(self) -> bool:  # type: ignore[override]
        given = self.expressions.items()
        return any(isinstance(text, str) and str(name) in parse(text).names() for name, text in given)

    @contextmanager
    def _about(self, name: Label) -> Iterator[None]:
        try:
            yield
        except FeatureError as error:
            error.args = (f"in {show(name)} = {show(self.expressions[name])}, {error}",)
            raise

    def _resolve(self, table: Collection[Label], features: Collection[Label]) -> list[Derived]:
        """What each expression reads. Callables are given `features`, and what was derived from those alone."""
        behind: dict[Label, tuple[Label, ...]] = {label: (label,) for label in table}
        derived = []
        for name, expression in self.expressions.items():
            with self._about(name):
                if isinstance(expression, str):
                    reads = tuple(_bind(expression, behind).values())
                else:
                    reads = tuple(label for label in behind if all(source in features for source in behind[label]))
                if not reads:
                    raise FeatureError("there is no column but the target. Use an expression to read that.")
                if name in table and not (
                    isinstance(expression, str) and reads == (name,) and inverse_of(parse(expression))
                ):
                    raise FeatureError(
                        f"column {show(name)} exists, and could not be restored once overwritten. Derive it under "
                        "a new name, then drop the old column and rename the new one."
                    )
            behind[name] = tuple(dict.fromkeys(source for label in reads for source in behind[label]))
            derived.append(Derived(name, reads, behind[name], name in table))
        return derived

    def choose(self, offer: Offer) -> list[Label]:
        needed = {label for column in self._resolve(offer.table, offer.features) for label in column.sources}
        return [label for label in offer.table if label in needed]

    def learn(self, data: Columns, target: Target | None) -> Derivation:
        features = data if target is None else data.without([target.label])
        state = Derivation(tuple(self._resolve(data, features)), {}, {})
        for column in state.derived:
            for label in filter(data.__contains__, column.reads):
                if callable(self.expressions[column.name]):
                    state.dtypes[label] = data[label].dtype
                elif label not in state.readings:
                    state.readings[label] = Reading.of(label, data[label])
            if column.overwrites and state.readings[column.name].kind != "number":
                raise FeatureError(f"column {show(column.name)} exists, and is not numeric. Use a new name.")
        return state

    def apply(self, state: Derivation, data: Columns) -> Columns:
        return self._derive(state, data, training=False)

    def apply_training(self, state: Derivation, data: Columns, target: Target | None) -> Columns:
        return self._derive(state, data, training=True)

    def _derive(self, state: Derivation, data: Columns, *, training: bool) -> Columns:
        table, made = Columns(data, data.n_rows), Columns(data, data.n_rows)
        values: dict[Label, Value] = {}
        for column in state.derived:
            name, expression = column.name, self.expressions[column.name]
            if not all(label in data for label in column.sources):
                continue
            with self._about(name):
                if callable(expression):
                    result = _call(expression, state, table.pick(column.reads), data, training)
                else:
                    for label in column.reads:
                        if label not in values:
                            reading = state.readings.get(label) or Reading.of(label, table[label])
                            values[label] = reading.read(label, table[label])
                    values[name] = _compute(name, expression, {label: values[label] for label in column.reads})
                    result = as_column(values[name])
            table[name] = made[column.key] = result
        return made

    def inverse(self, state: Derivation) -> Inverse:
        return "approximate" if any(column.overwrites for column in state.derived) else "exact"

    def invert(self, state: Derivation, data: Columns) -> Columns:
        restored = Columns(data, data.n_rows)
        for column in state.derived:
            if not all(label in data for label in column.sources):
                continue
            if column.overwrites:
                undo = inverse_of(parse(str(self.expressions[column.name])))
                assert undo is not None
                numbers = Number(data[column.name].numbers(column.name).copy())
                restored[column.name] = as_column(evaluate(undo, {undo.names()[0]: numbers}))
            else:
                restored.pop(column.key, None)
        return restored

    def summary(self, state: Derivation) -> pd.DataFrame:
        table = {
            "expression": [getattr(given, "__name__", str(given)) for given in self.expressions.values()],
            "sources": object_array([column.sources for column in state.derived]),
        }
        return pd.DataFrame(table, index=label_index(self.expressions, "column"))


def _bind(expression: str, labels: Collection[Label]) -> dict[str, Label]:
    """The label that each name stands for. One that is not text, such as 0, is written as it prints."""
    bound: dict[str, Hashable] = {name: name for name in parse(expression).names()}
    if any(name not in labels for name in bound):
        printed = {str(label): label for label in labels}
        bound = {name: name if name in labels else printed.get(name, name) for name in bound}
        require_labels(bound.values(), labels)
    return bound


def _compute(name: Label, expression: str, values: Mapping[Label, Value]) -> Value:
    tree = parse(expression)
    result = evaluate(tree, {text: values[label] for text, label in _bind(expression, values).items()})
    if isinstance(result, Number) and not tree.operands:
        return result._replace(values=result.values.copy())
    gaps = gaps_of(result)
    if gaps.any() and all(leaf.value is not None for leaf in tree.leaves()):
        n_undefined = np.count_nonzero(gaps & ~reduce(np.logical_or, map(gaps_of, values.values())))
        if n_undefined:
            warn(
                f"{show(name)} = {show(expression)} has no value in {n_undefined:,} rows (a division by zero, an "
                "overflow, the log of 0 or the like), so they are missing. Choose one with where or fillna."
            )
    return result


def _call(function: FrameFunction, state: Derivation, given: Columns, data: Columns, training: bool) -> Column:
    for label, column in given.items():
        # A record has no dtypes of its own, and `.dt` or `.cat` needs those of training.
        if column is data.get(label) and column.dtype == object:
            given[label] = restore(column, state.dtypes[label])
    result = call(function, given)
    if training:
        require_rowwise(function, given, result)
    return result
