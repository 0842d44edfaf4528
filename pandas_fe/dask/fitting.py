"""Fitting a recipe, or one more step, on a Dask frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Columns
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import Header
from pandas_fe.dask import witness
from pandas_fe.dask.learner import PartitionLearner
from pandas_fe.dask.lineage import Lineage, Survey, empty_like, trace
from pandas_fe.dask.metadata import forward_dtypes
from pandas_fe.dask.passes import DaskFrame
from pandas_fe.dask.replay import whole_columns
from pandas_fe.dask.requests import merges
from pandas_fe.dask.results import lazily
from pandas_fe.dask.stages import Stage, advance
from pandas_fe.engine import attrs, eager
from pandas_fe.engine.attrs import Carried
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitting import declare, learning_by
from pandas_fe.engine.refitting import declared_in, refuse_refit_on_output
from pandas_fe.engine.replay import in_output_order
from pandas_fe.steps.base import Spec


def fit(
    frame: DaskFrame, specs: Sequence[Spec], fit_sample: Callable[[pd.DataFrame], Chain]
) -> tuple[Chain, Callable[[], DaskFrame]]:
    """The fitted chain, and a function that gives its training output."""
    lineage = trace(frame)
    refuse_refit_on_output(specs, lineage.carried.chain)
    target = declared_in(specs) or lineage.carried.chain.target
    learner = PartitionLearner(frame, lineage, Chain() if target is None else declare(Chain(), target), specs)
    with learning_by(learner):
        chain = learner.with_profile(fit_sample(lineage.stand_in(learner.survey.sample)))
    return chain, lambda: _output("fit", frame, learner, Lineage(Carried(chain), whole=whole_columns(frame)))


def run_step(frame: DaskFrame, spec: Spec) -> DaskFrame:
    """`frame` after `spec`, carrying the longer chain."""
    lineage = witness.with_lost_steps(frame, trace(frame))
    before = lineage.carried.chain
    learner = PartitionLearner(frame, lineage, before, [spec])
    survey = learner.survey
    with learning_by(learner):
        sample = eager.run_step(lineage.stand_in(survey.sample), spec)
    carried = replace(attrs.read(sample), snapshot=None)
    if carried.chain.source is None:  # only a target is declared
        return unchanged(spec.kind, frame, Lineage(carried, survey=survey))
    chain = learner.with_profile(carried.chain) if before.source is None else carried.chain
    whole = whole_columns(frame) if before.source is None else lineage.whole
    rescaled = tuple(label for one in learner.stages if one.fitted.step.rescales for label in one.fitted.outputs)
    if rescaled and not learner.dropped_rows:
        witness.remember(spec.kind, survey.sample, sample, rescaled)
    sample.attrs = {}
    # A cross-fitted sample holds other values than its rows do in the partitions.
    stale = learner.dropped_rows or any(stage.folds for stage in learner.stages)
    result = Lineage(Carried(chain), survey=None if stale else Survey(sample, survey.n_rows), whole=whole)
    return _output(spec.kind, frame, learner, result)


def unchanged(name: str, frame: DaskFrame, lineage: Lineage) -> DaskFrame:
    return lazily(name, frame, partial(advance, stages=()), {}, Header.of(frame.columns), lineage)


def _output(name: str, frame: DaskFrame, learner: PartitionLearner, lineage: Lineage) -> DaskFrame:
    chain, steps = lineage.carried.chain, [stage.fitted for stage in learner.stages]
    saw_all = len(learner.survey.sample) == learner.survey.n_rows
    informed = [fitted for fitted in steps if saw_all or merges(fitted.step)]
    dtypes = forward_dtypes(from_frame(empty_like(frame)), steps, informed)
    layout = replace(chain, specs=(), steps=(), source=None)  # earlier steps' state need not travel again
    return lazily(name, frame, partial(_train, learner.stages, layout), dtypes, chain.header, lineage)


def _train(stages: Sequence[Stage], layout: Chain, table: Columns) -> tuple[Columns, NDArray[np.intp] | None]:
    table, rows = advance(table, stages)
    return in_output_order(layout, table), rows
