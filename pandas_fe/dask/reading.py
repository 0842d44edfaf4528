"""Everything that fitting wants from one pass: tallies, a sample and the table's profile."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import pandas as pd

from pandas_fe.columns import Columns
from pandas_fe.columns.frames import from_frame, to_frame
from pandas_fe.columns.labels import Header
from pandas_fe.dask.passes import DaskFrame, summarise
from pandas_fe.dask.requests import Request
from pandas_fe.dask.sampling import Sample, quota
from pandas_fe.dask.stages import Stage, advance
from pandas_fe.engine.profile import Profile
from pandas_fe.errors import FeatureError

# A request may be a wrong guess, so its error waits until a step asks for it. None: there were no rows.
Answer = list[Any] | FeatureError | None


@dataclass(frozen=True)
class Findings:
    n_rows: int
    answers: list[Answer]
    sample: Sample | None
    profile: Profile | None

    @staticmethod
    def merge(parts: list[Findings]) -> Findings:
        samples = [part.sample for part in parts if part.sample is not None]
        profiles = [part.profile for part in parts if part.profile is not None]
        return Findings(
            sum(part.n_rows for part in parts),
            [reduce(_merged, answers) for answers in zip(*(part.answers for part in parts), strict=True)],
            Sample.merge(samples) if samples else None,
            reduce(Profile.merge, profiles) if profiles else None,
        )


def _merged(one: Answer, other: Answer) -> Answer:
    if other is None or isinstance(one, FeatureError):
        return one
    if one is None or isinstance(other, FeatureError):
        return other
    try:
        return [mine.merge(theirs) for mine, theirs in zip(one, other, strict=True)]
    except FeatureError as error:
        return error.with_traceback(None)


@dataclass(frozen=True)
class Reading:
    stages: Sequence[Stage] = ()  # what the partitions go through first
    requests: Sequence[Request] = ()
    sample_size: int = 0
    profile: bool = False
    seed: int = 0
    quota: int = 0

    def of(self, frame: DaskFrame) -> Findings:
        found = summarise(frame, replace(self, quota=quota(self.sample_size, frame.npartitions)), Findings.merge)
        if found.sample is None or found.sample.is_fair:
            return found
        again = Reading(self.stages, sample_size=self.sample_size, seed=self.seed, quota=self.sample_size)
        return replace(found, sample=summarise(frame, again, Findings.merge).sample)

    def __call__(self, part: pd.DataFrame, number: int) -> Findings:
        table, _ = advance(from_frame(part), self.stages)
        answers = [_answer(request, table) for request in self.requests]
        sample = None
        if self.sample_size:
            rows = to_frame(table, pd.RangeIndex(table.n_rows), Header()) if self.stages else part
            sample = Sample.of(rows, number, self.sample_size, self.quota, self.seed)
        return Findings(table.n_rows, answers, sample, Profile.of(table) if self.profile else None)


def _answer(request: Request, table: Columns) -> Answer:
    try:
        return request.tallies(table) if table.n_rows else None
    except FeatureError as error:
        return error.with_traceback(None)  # its frames would keep the partition alive
