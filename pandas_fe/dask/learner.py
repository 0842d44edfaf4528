"""Learning steps from partitions, while the engine runs the chain on a sample."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from pandas_fe.columns import Columns, Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.dask.lineage import Lineage, Survey, empty_like
from pandas_fe.dask.passes import DaskFrame
from pandas_fe.dask.reading import Answer, Findings, Reading
from pandas_fe.dask.remarks import muted
from pandas_fe.dask.requests import Request, foresee, may_drop_rows, merges
from pandas_fe.dask.sampling import sample_size
from pandas_fe.dask.stages import Folds, Stage
from pandas_fe.engine.chain import Chain
from pandas_fe.engine.fitting import Run, add_step, make_offer, note_sample, require_rows
from pandas_fe.engine.profile import Profile
from pandas_fe.errors import FeatureError
from pandas_fe.steps.base import AnyStep, Filter, Spec


class PartitionLearner:
    """The engine's `Learner` for one Dask frame. `stages` is what it has fitted."""

    def __init__(self, frame: DaskFrame, lineage: Lineage, chain: Chain, specs: Sequence[Spec]) -> None:
        """Survey the frame, unless that is done, and in the same pass tally what `specs` will likely ask for."""
        self._frame = frame
        self._answers: list[tuple[Request, Answer]] = []
        self.stages: list[Stage] = []
        self.dropped_rows = False  # so the engine's sample has shrunk, by an unknown share
        survey = lineage.survey
        if survey is None or (chain.source is None and survey.profile is None):
            requests = foresee(chain, from_frame(empty_like(frame)), specs)
            found = self._read(requests, sample_size(len(frame.columns)), profile=chain.source is None)
            survey = Survey(_rows(found), found.n_rows, found.profile)
        self.survey = survey

    def with_profile(self, chain: Chain) -> Chain:
        """`chain`, which began at the sample, as having begun at the whole table."""
        whole: Profile | None = self.survey.profile
        if whole is None or chain.source is None:
            return chain
        return replace(chain, source=replace(whole, dtypes=chain.source.dtypes))

    def __call__(self, run: Run, step: AnyStep, data: Columns, target: Target | None, later: Sequence[Spec]) -> Run:
        folds = Folds.of(step, make_offer(run.chain, run.table, target).features)
        tallies, sample, n_rows = [], data, data.n_rows
        if merges(step) and data:
            tallies = self._tallies(Request.of(step, run.chain, run.table, list(data), target), run, later)
        if tallies:
            state = _concluded(step, tallies)
        else:
            state, sample, n_rows = self._learn_from_sample(step, data, target)
        with muted():  # the partitions report what they meet
            run = add_step(run, step, data, state, target)
        if sample.n_rows < n_rows:
            run = note_sample(run, sample.n_rows, n_rows)
        stage = Stage(run.chain.steps[-1])
        if folds is not None and data:
            stage = _cross_fitted(replace(stage, folds=folds), tallies, data)
        self.stages.append(stage)
        self._forget_outdated(stage, data)
        return run

    def _read(self, requests: Sequence[Request], size: int = 0, *, profile: bool = False) -> Findings:
        found = Reading(tuple(self.stages), requests, size, profile).of(self._frame)
        self._answers += zip(requests, found.answers, strict=True)
        return found

    def _tallies(self, request: Request, run: Run, later: Sequence[Spec]) -> list[Any]:
        known = [asked for asked, _ in self._answers]
        if request not in known:
            foreseen = foresee(run.chain, run.table, [request.step, *later])
            self._read([request, *(other for other in foreseen if other not in (request, *known))])
        answer = next(answer for asked, answer in self._answers if asked == request)
        if isinstance(answer, FeatureError):
            raise answer
        return answer or []

    def _learn_from_sample(self, step: AnyStep, data: Columns, target: Target | None) -> tuple[Any, Columns, int]:
        """The state, the rows that it was learned from, and how many rows those stand for."""
        n_rows = self.survey.n_rows if step.learns and data else data.n_rows
        if step.learns and self.dropped_rows:
            found = self._read([], sample_size(len(self._frame.columns)))
            table, n_rows = from_frame(_rows(found)), found.n_rows
            data, target = table.pick(data), target and replace(target, column=table[target.label])
        require_rows(step, data.n_rows)
        return step.learn(data, target), data, n_rows

    def _forget_outdated(self, stage: Stage, data: Columns) -> None:
        step, fitted = stage.fitted.step, stage.fitted
        if isinstance(step, Filter) and may_drop_rows(step) and step.training_rows(fitted.state, data) is not None:
            self._answers, self.dropped_rows = [], True
        touched = {*fitted.consumed, *fitted.outputs}
        self._answers = [(asked, answer) for asked, answer in self._answers if touched.isdisjoint(asked.reads)]


def _rows(found: Findings) -> pd.DataFrame:
    assert found.sample is not None
    return found.sample.rows


def _concluded(step: Any, tallies: Sequence[Any]) -> Any:
    return step.conclude(reduce(lambda one, other: one.merge(other), tallies))


def _cross_fitted(stage: Stage, tallies: list[Any], data: Columns) -> Stage:
    """Each fold gets the state that the other folds give, from all partitions."""
    step = stage.fitted.step
    if not tallies:
        raise FeatureError("with these options it cannot be cross-fitted in partitions. Fit it on ddf.fe.sample().")
    with muted():
        states = tuple(_concluded(step, tallies[:fold] + tallies[fold + 1 :]) for fold in range(len(tallies)))
        if any(tuple(step.apply(state, data.take(np.arange(0)))) != stage.fitted.keys for state in states):
            raise FeatureError(
                "a class of the target is so rare that all its rows fell in one fold. Pool it with group_rare on "
                "the target, or filter it out."
            )
    return replace(stage, states=states)
