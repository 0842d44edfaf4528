"""Fitting a whole list of specs afresh, as scikit-learn and `evaluate` ask for."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from pandas_fe.columns import Column, Columns, Label
from pandas_fe.columns.labels import Header, free_name
from pandas_fe.columns.target import Declared
from pandas_fe.engine.attrs import Carried
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitting import Run, begin, declare, extend
from pandas_fe.engine.replay import in_output_order, replay
from pandas_fe.errors import FeatureError, show, show_some
from pandas_fe.records import same
from pandas_fe.steps.arrange import Arrange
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
        if isinstance(spec, Arrange) and chain.hides_target:  # taking X out of the table must not lose y
            spec = replace(spec, drop=tuple(label for label in spec.drop if label not in run.chain.target_columns))
        run = extend(run, spec, later=specs[at:])
    if chain.hides_target:
        refuse_features_from_target(run.chain, chain.target_columns)
    return replace(run, chain=replace(run.chain, specs=tuple(specs)))


def refuse_features_from_target(chain: Chain, targets: frozenset[Label]) -> None:
    """`targets` are the input columns that hold the target."""
    if leaked := targets & chain.required:
        raise FeatureError(
            f"a feature is made from the target {show_some(leaked)}, so a model would be given its answer. "
            "Leave the target out of the step that names it."
        )


def refuse_made_target(specs: Sequence[Spec], table: Columns, label: Label) -> None:
    """`y` cannot stand for a column that the recipe itself makes: the raw one would stay among the features."""
    earlier = list(takewhile(lambda spec: declared_in([spec]) is None, specs))
    if label in table or not earlier or len(earlier) == len(specs):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            made = fit_specs(earlier, table, Header(), None).table
    except FeatureError:  # they need y, so it is no product of theirs
        return
    if label in made:
        raise FeatureError(
            f"the target {show(label)} is made by an earlier step. Declare the raw column first, with "
            ".target(column); steps that name it may then rename, encode or rescale it."
        )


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
    if _begins_alike(specs, carried):
        for fitted in carried.transforming:
            if fitted.step.rescales or (fitted.step.learns and not set(fitted.consumed).issubset(fitted.keys)):
                raise FeatureError(
                    f"the data has already been through this recipe's {fitted.kind}. Pass the raw table, from "
                    "before the first step."
                )


def still_to_fit(specs: Sequence[Spec], carried: Chain) -> Sequence[Spec]:
    """`specs` without the first ones, if the data has been through those and they learn nothing, as `drop`."""
    refuse_refit_on_output(specs, carried)
    if not _begins_alike(specs, carried) or any(fitted.step.learns for fitted in carried.transforming):
        return specs
    positions = [at for at, spec in enumerate(specs) if not isinstance(spec, DeclareTarget)]
    return specs[positions[: len(_transforming(carried.specs))][-1] + 1 :]


def _transforming(specs: Sequence[Spec]) -> list[Spec]:
    return [spec for spec in specs if not isinstance(spec, DeclareTarget)]


def _begins_alike(specs: Sequence[Spec], carried: Chain) -> bool:
    asked, done = _transforming(specs), _transforming(carried.specs)
    return bool(asked and done) and same(done[: len(asked)], asked[: len(done)])


def start_for(carried: Carried, *, hides_target: bool) -> Chain:
    """An empty chain that knows what the data's own knew of its columns."""
    old = carried.chain
    prepared = bool(old.transforming or carried.lost_steps or old.began_prepared)
    return Chain(
        target_columns=old.target_columns, indicators=old.indicators, began_prepared=prepared, hides_target=hides_target
    )
