"""What steps ask of a pass, and which of the coming steps can share one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.gaps import mark_missing
from pandas_fe.columns.labels import as_labels, label_index
from pandas_fe.columns.target import Declared
from pandas_fe.dask.stages import Folds
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitting import choose_columns, declare, find_target, make_offer
from pandas_fe.errors import FeatureError
from pandas_fe.steps.base import AnyStep, Filter, MergingStep, Spec, Step
from pandas_fe.steps.target import DeclareTarget


def merges(step: Spec) -> bool:
    return isinstance(step, MergingStep) and step.merges


def may_drop_rows(step: AnyStep) -> bool:
    return isinstance(step, Filter) and type(step).training_rows is not Filter.training_rows


@dataclass(frozen=True)
class Request:
    """One step's tally. What a partition could judge differently from its neighbour is settled here."""

    step: Any
    labels: tuple[Label, ...]
    numeric: frozenset[Label]  # the columns of text or objects that hold numbers
    target: Declared | None
    folds: Folds | None

    @staticmethod
    def of(step: AnyStep, chain: Chain, table: Columns, labels: Sequence[Label], target: Target | None) -> Request:
        loose = _without_markers(step, _loosely_typed(table.pick(labels)), None)
        numeric = frozenset(label for label, column in loose.items() if column.kind == "number")
        declared = None
        if target is not None:
            declared = Declared(target.label, target.task if step.supervised else "classification", target.positive)
        return Request(
            step, tuple(labels), numeric, declared, Folds.of(step, make_offer(chain, table, target).features)
        )

    @property
    def reads(self) -> set[Label]:
        target = [self.target.label] if self.target is not None and self.step.supervised else []
        return {*self.labels, *target, *(self.folds.by if self.folds else ())}

    def tallies(self, table: Columns) -> list[Any]:
        """One tally, or one for each fold."""
        data = table.pick(self.labels)
        data.update(_without_markers(self.step, _loosely_typed(data), self.numeric))
        data = settled(data, self.numeric)
        target = None if self.target is None else Target.of(table[self.target.label], self.target)
        if self.folds is None or target is None:
            return [self.step.tally(data, target)]
        return [self.step.tally(data.take(rows), target.take(rows)) for rows in self.folds.rows(table)]


def settled(table: Columns, numeric: frozenset[Label]) -> Columns:
    """`table` with just these columns of objects as numbers, whatever this one partition makes them look like."""
    table = Columns(table, table.n_rows)
    for label, column in _loosely_typed(table).items():
        if label in numeric and column.kind != "number":
            table[label] = Column(column.numbers(label))
        elif label not in numeric and column.kind == "number":
            table[label] = _as_levels(column)
    return table


def _as_levels(column: Column) -> Column:
    codes, levels = column.coded()
    return Column(pd.Categorical.from_codes(codes, label_index(levels)).remove_unused_categories())


def _loosely_typed(data: Columns) -> Columns:
    return data.pick(label for label, column in data.items() if column.dtype.kind in "OU")


def _without_markers(step: AnyStep, data: Columns, numeric: frozenset[Label] | None) -> Columns:
    """Text is read as numbers where a marker such as "?" explains it, and not every partition holds one."""
    markers = getattr(step, "missing_values", None)
    if markers is None:
        return data
    marked = mark_missing(data, as_labels(markers), numeric)
    marked.update({label: _as_levels(column) for label, column in marked.items() if column.kind == "category"})
    return marked


def foresee(chain: Chain, table: Columns, specs: Sequence[Spec]) -> list[Request]:
    """The requests of those of `specs` that do not seem to read what an earlier one of them writes.

    A guess is safe: its tally is used only if the step, at its turn, asks for just that.
    """
    found: list[Request] = []
    with suppress(FeatureError):  # it is raised again at the step's turn, if it still holds
        found.extend(_independent(chain, table, specs))
    return found


def _independent(chain: Chain, table: Columns, specs: Sequence[Spec]) -> Iterator[Request]:
    written: set[Label] = set()
    for spec in specs:
        if not isinstance(spec, Step):
            return
        if isinstance(spec, DeclareTarget):
            chain = declare(chain, Declared(spec.column, spec.task, spec.positive))
            continue
        chain = _with_likely_task(chain, table)
        target = find_target(chain, spec, table)
        labels = choose_columns(spec, make_offer(chain, table, target))
        if merges(spec):
            request = Request.of(spec, chain, table, labels, target)
            if written.isdisjoint(request.reads):
                yield request
        if may_drop_rows(spec):
            return
        if not isinstance(spec, Filter):
            written.update(labels)
        elif not spec.learns:
            table = table.without(spec.dropped(spec.learn(table.pick(labels), target)))


def _with_likely_task(chain: Chain, table: Columns) -> Chain:
    """Before any row is seen, numbers are taken for amounts: a tally of prices as classes would be huge."""
    target = chain.target
    if table.n_rows or target is None or target.task is not None or target.label not in table:
        return chain
    amounts = table[target.label].kind == "number" and target.positive is None
    return replace(chain, target=replace(target, task="regression" if amounts else "classification"))
