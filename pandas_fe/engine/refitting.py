"""Fitting a whole list of specs afresh, as scikit-learn and `evaluate` ask for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.labels import Header, free_name
from pandas_fe.columns.target import Declared
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitting import Run, begin, declare, extend
from pandas_fe.engine.replay import in_output_order, replay
from pandas_fe.errors import FeatureError
from pandas_fe.records import same
from pandas_fe.steps.base import Spec
from pandas_fe.steps.target import DeclareTarget
from pandas_fe.steps.unrecorded import Unrecorded


def declared_in(specs: Sequence[Spec]) -> Declared | None:
    """The first target that the specs name."""
    for spec in specs:
        if isinstance(spec, DeclareTarget):
            return Declared(spec.column, spec.task, spec.positive)
        if (label := getattr(spec, "target", None)) is not None:
            return Declared(label)
    return None


def with_target(table: Columns, values: Column, label: Label) -> tuple[Columns, Label]:
    """`table` with `values` as its column `label`, or under a new label if that is None."""
    label = free_name("target", table) if label is None else label
    return Columns({**table, label: values}, table.n_rows), label


def fit_specs(
    specs: Sequence[Spec], table: Columns, header: Header, target: Declared | None, start: Chain | None = None
) -> Run:
    """Fit every spec in turn. `target` is kept out of the features from the first step on."""
    chain = start or Chain()
    if target is not None and target.label in table:
        chain = declare(chain, target)
    run = Run(begin(chain, table, header), table)
    for at, spec in enumerate(specs, 1):
        if isinstance(spec, Unrecorded):
            spec.refuse()
        for option, unsaved in spec.unsaved_options().items():
            raise FeatureError(
                f"{spec.kind} was saved without its {option}={unsaved.description}, so it replays but cannot "
                f"be fitted again. Supply it with set_params({spec.kind}__{option}=...)."
            )
        if isinstance(spec, DeclareTarget) and target is not None and spec.column == target.label:
            spec = replace(spec, task=target.task, positive=target.positive)
        run = extend(run, spec, later=specs[at:])
    return replace(run, chain=replace(run.chain, specs=tuple(specs)))


def training_output(run: Run, table: Columns) -> Columns:
    """What a pipeline's next step is fitted on. Rows that training dropped are replayed, so `y` still fits."""
    trained = in_output_order(run.chain, run.table)
    if run.rows is None or not run.chain.hides_target:
        return trained
    whole = replay(run.chain, table)
    for label, column in trained.items():
        # Only cross-fitted columns differ from their replay, and those are floats.
        if column.dtype == whole[label].dtype == np.float64:
            values = whole[label].values.copy()
            values[run.rows] = column.values
            whole[label] = Column(values)
    return whole


def refuse_refit_on_output(specs: Sequence[Spec], carried: Chain) -> None:
    """Fitting a recipe on its own output would teach it that the raw data is already scaled or encoded."""
    asked, done = ([spec for spec in some if not isinstance(spec, DeclareTarget)] for some in (specs, carried.specs))
    if done and same(done[: len(asked)], asked[: len(done)]) and asked:
        for fitted in carried.transforming:
            if fitted.step.rescales or (fitted.keys and not set(fitted.columns).issubset(fitted.keys)):
                raise FeatureError(
                    f"the data has already been through this recipe's {fitted.kind}. Pass the raw table, from "
                    "before the first step."
                )
