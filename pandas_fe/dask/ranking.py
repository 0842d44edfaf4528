"""Ranking the features of a Dask frame in two passes: one for a sample, one for sums and whole columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dask.delayed import delayed

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.levels import LevelCounts
from pandas_fe.columns.target import Declared
from pandas_fe.dask.passes import DaskFrame, call, for_each, merged, shipped
from pandas_fe.dask.requests import settled
from pandas_fe.dask.sampling import configured_rows, draws, stacked
from pandas_fe.ranking import Methods, Options, Scored, Scores, combine, score
from pandas_fe.ranking.features import Feature, class_sign, commonest_first
from pandas_fe.ranking.methods import FOREST_METHODS, PAIRWISE_METHODS, named, scorers
from pandas_fe.ranking.pearson import sign_notes
from pandas_fe.ranking.pearson_sums import PearsonSums
from pandas_fe.ranking.problem import ID, Roster, flaw_notes, pose

_PAIR_ROWS = 1_000_000
_MOST_BATCHES = 32


class _Totals(NamedTuple):
    sums: PearsonSums | None
    n_missing: int  # rows without a target
    n_paired: int
    levels: dict[Label, LevelCounts]

    @property
    def level_order(self) -> dict[Label, list[Any]]:
        """Which of two levels counts as 1 is decided here, once, for every method."""
        return {label: commonest_first(found.counts) for label, found in self.levels.items()}


@dataclass(frozen=True)
class _Scan:
    """What one partition gives: its totals, then its part of each batch."""

    target: Declared
    summed: list[Label]
    twofold: list[Label]
    numeric: frozenset[Label]
    batches: list[list[Label]]
    share: float
    seed: int

    def __call__(self, part: pd.DataFrame, number: int) -> list[Any]:
        table = from_frame(part)
        target = Target.of(table[self.target.label], self.target)
        n_present = int(target.present.sum())
        sums = None
        if self.summed and n_present:
            sums = PearsonSums.of(settled(table.pick(self.summed), self.numeric), target)
        rows = np.flatnonzero(target.present & (draws(len(part), number, self.seed) < self.share))
        labels = ([*dict.fromkeys([*batch, self.target.label])] for batch in self.batches)
        counted = table.pick(self.twofold).take(target.present)
        levels = {label: LevelCounts.of(label, column) for label, column in counted.items()}
        return [_Totals(sums, len(part) - n_present, len(rows), levels), *(part[some].take(rows) for some in labels)]


def _added(parts: list[_Totals]) -> _Totals:
    sums, n_missing, n_paired, levels = zip(*parts, strict=True)
    found = [one for one in sums if one is not None]
    counts = {label: reduce(LevelCounts.merge, (one[label] for one in levels)) for label in levels[0]}
    return _Totals(reduce(PearsonSums.merge, found) if found else None, sum(n_missing), sum(n_paired), counts)


def _score_batch(run: Callable[..., Scored], target: Declared, labels: list[Label], given: list[Any]) -> Scored:
    level_order, *parts = given
    table = from_frame(stacked(parts))
    # Whether the order needs noise levels depends on the other batches too.
    return run(
        table.pick(labels), Target.of(table[target.label], target), n_jobs=1, noise=True, level_order=level_order
    )


def rank(
    frame: DaskFrame,
    sample: Columns,
    target: Target,
    n_rows: int,
    *,
    methods: Methods,
    options: Options | None,
    p_values: bool,
    seed: int,
    n_jobs: int | None,
) -> pd.DataFrame:
    """`sample` and `target` are a sample of the features and the target in `frame`, which has `n_rows`."""
    chosen, labels = named(methods), list(sample)
    scorers(list(chosen.values()), options)  # refuses bad options before any work
    paired = [name for name in chosen if name in PAIRWISE_METHODS and name != "pearson"]
    joint = [name for name in chosen if name not in PAIRWISE_METHODS]
    run = partial(_score, chosen, options or {}, p_values=p_values, noise=len(chosen) > 1, random_state=seed)
    problem, roster = pose(sample, target)
    twofold = [one.label for one in (problem.target, *problem.data.features) if one.n_levels in (1, 2)]

    scan = _Scan(
        Declared(target.label, target.task, target.positive),
        [label for label, flaw in zip(labels, roster.flaws, strict=True) if flaw != ID and "pearson" in chosen],
        twofold,
        frozenset(label for label, column in sample.items() if column.kind == "number"),
        _batches(labels) if paired else [],
        configured_rows("pair_rows", _PAIR_ROWS) / n_rows,
        seed,
    )
    totals, batches = _read(frame, scan, partial(run, paired))
    sums, n_missing, n_paired, _ = totals

    found: dict[str, Scores] = {}
    notes = [f"Rows left out because the target is missing: {n_missing:,}."] if n_missing else []
    # The roster describes the most rows that any method saw.
    if joint:
        on_sample = run(joint, sample, target, n_jobs=n_jobs, level_order=totals.level_order)
        found |= on_sample.methods
        notes += _sample_notes(joint, int(target.present.sum()), n_rows - n_missing)
    if paired:
        by_column = Scored.join(batches)
        found, roster = found | by_column.methods, by_column.roster
        notes += _sample_notes(paired, n_paired, n_rows - n_missing)
    if "pearson" in chosen:
        found["pearson"], roster = _pearson(sums, roster, p_values)
    if any(scores.signed for scores in found.values()):
        notes += sign_notes(_levels(totals, target))
    roster = replace(roster, notes=notes + flaw_notes(labels, roster.flaws))
    return combine(Scored(roster, {name: found[name] for name in chosen})).table


def _score(chosen: Mapping[str, Any], options: Options, names: list[str], *problem: Any, **settings: Any) -> Scored:
    has_forest = any(name in FOREST_METHODS for name in names)
    theirs = {name: one for name, one in options.items() if name in names or (has_forest and name in FOREST_METHODS)}
    return score(*problem, methods=[chosen[name] for name in names], options=theirs, **settings)


def _batches(labels: list[Label]) -> list[list[Label]]:
    width = -(-len(labels) // _MOST_BATCHES)
    return [labels[start : start + width] for start in range(0, len(labels), width)]


def _read(frame: DaskFrame, scan: _Scan, run: Callable[..., Scored]) -> tuple[_Totals, list[Scored]]:
    parts = for_each(frame, scan)
    counted, *pieces = ([delayed(getitem)(part, at) for part in parts] for at in range(len(scan.batches) + 1))
    jobs = (shipped(partial(_score_batch, run, scan.target, batch)) for batch in scan.batches)
    totals = merged(counted, _added)
    level_order = totals.level_order
    scored = [delayed(call)(job, [level_order, *some]) for job, some in zip(jobs, pieces, strict=True)]
    found, batches = delayed((totals, scored)).compute()
    return found, batches


def _sample_notes(names: Sequence[str], n_used: int, n_rows: int) -> list[str]:
    return [f"{', '.join(names)} used a random sample of {n_used:,} of {n_rows:,} rows."] if n_used < n_rows else []


def _pearson(sums: PearsonSums | None, roster: Roster, p_values: bool) -> tuple[Scores, Roster]:
    """Scores for every column of the roster, and the roster as all rows show it."""
    summed = np.array([sums is not None and label in sums.pairs for label in roster.labels])

    def spread(part: Any, blank: Any = np.nan) -> Any:
        whole = np.array(np.broadcast_to(blank, len(summed)))
        whole[summed] = part
        return whole

    if sums is None:
        return Scores(spread([])), roster
    link, scores = sums.link(), sums.scores(p_values=p_values)
    parts = {
        name: spread(getattr(scores, name)) for name in ("values", "noise", "p") if getattr(scores, name) is not None
    }
    flaws = np.where(np.isnan(parts["values"]), roster.flaws, "")
    return replace(scores, **parts), replace(roster, n=spread(link.n, roster.n), flaws=flaws)


def _levels(totals: _Totals, target: Target) -> list[Feature]:
    """The columns with two levels, as the scores numbered them."""
    found = [Feature(label, target.column, np.empty(0), levels) for label, levels in totals.level_order.items()]
    for one in found:
        if one.label == target.label:
            one.sign = class_sign(one.levels or [], target.column.dtype, target.positive)
    return found
