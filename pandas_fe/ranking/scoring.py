"""Running the methods. Results for other columns, or from other methods, can be joined before combining."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.ranking.groups import best_members
from pandas_fe.ranking.methods import (
    DEFAULT_METHODS,
    PAIRWISE_METHODS,
    ZERO_WHEN_CONSTANT,
    Methods,
    Options,
    Scorer,
    scorers,
)
from pandas_fe.ranking.pearson import sign_notes
from pandas_fe.ranking.problem import CONSTANT, Problem, Roster, pose
from pandas_fe.ranking.scores import Scores
from pandas_fe.ranking.sparse import checked
from pandas_fe.runtime.options import require_count
from pandas_fe.runtime.progress import progress
from pandas_fe.runtime.threads import worker_count


@dataclass(frozen=True)
class Scored:
    """Each method's scores, in the order of `roster.labels`. It can be pickled."""

    roster: Roster
    methods: dict[str, Scores]

    @staticmethod
    def join(parts: Sequence[Scored]) -> Scored:
        """The same methods' scores for different columns, one after another."""
        rosters = [part.roster for part in parts]
        roster = Roster(
            [label for roster in rosters for label in roster.labels],
            np.concatenate([roster.n for roster in rosters]),
            np.concatenate([roster.flaws for roster in rosters]),
            [note for roster in rosters for note in roster.notes],
            np.concatenate([roster.n_levels for roster in rosters]),
        )
        return Scored(roster, {name: _joined([part.methods[name] for part in parts]) for name in parts[0].methods})


def _joined(parts: list[Scores]) -> Scores:
    def stacked(pick: Callable[[Scores], Floats | None]) -> Any:
        if all(pick(part) is None for part in parts):
            return None
        return np.concatenate([part.values * np.nan if pick(part) is None else pick(part) for part in parts])

    return Scores(
        stacked(lambda part: part.values),
        stacked(lambda part: part.noise),
        stacked(lambda part: part.p),
        tuple(note for part in parts for note in part.notes),
        any(part.signed for part in parts),
        any(part.pairwise for part in parts),
        stacked(lambda part: part.tiebreak),
    )


def score(
    features: Columns,
    target: Target,
    *,
    methods: Methods = DEFAULT_METHODS,
    options: Options | None = None,
    p_values: bool = False,
    groups: Mapping[Label, Sequence[Label]] | None = None,
    noise: bool = True,
    random_state: int | None = 0,
    n_jobs: int | None = -1,
    level_order: Mapping[Label, list[Any]] | None = None,
) -> Scored:
    """Score the features without ranking them. `groups`, if given, names every row and its columns."""
    chosen = scorers(methods, options)
    if n_jobs != -1:
        worker_count(n_jobs)
    with progress():
        seed = as_seed(random_state)
        problem, roster = pose(features, target, groups=groups, seed=seed, n_jobs=n_jobs, level_order=level_order)
        noise = noise or bool(roster.flattered.any())
        problem = replace(problem, p_values=p_values, wants_noise=noise, shared=dict.fromkeys(chosen))
        found = {name: _run(name, scorer, problem, roster) for name, scorer in chosen.items()}
    if any(scores.signed for scores in found.values()):
        twofold = [problem.target, *(problem.data.features[at] for at in np.flatnonzero(problem.data.n_levels == 2))]
        roster = replace(roster, notes=roster.notes + sign_notes(twofold))
    return Scored(roster, found)


def as_seed(random_state: int | None) -> int:
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    require_count("random_state", random_state, 0)
    return int(random_state) % 2**32


def _run(name: str, scorer: Scorer, problem: Problem, roster: Roster) -> Scores:
    """One method's scores for every row of the roster."""
    usable = roster.flaws == ""
    if usable.any():
        scores = scorer(problem)
        if name in PAIRWISE_METHODS and len(scores.values) == len(problem.units):
            scores = checked(name, scores, problem)
        if len(scores.values) > problem.n_units:
            scores = best_members(name, scores, problem)
    else:
        scores = Scores(np.empty(0))
    if usable.all():
        return scores

    def spread(part: Floats | None, blank: Floats | float = np.nan) -> Any:
        if part is None:
            return None
        whole = np.full(len(usable), blank)
        whole[usable] = part
        return whole

    blank = np.where((roster.flaws == CONSTANT) & (name in ZERO_WHEN_CONSTANT), 0.0, np.nan)
    parts = {part: spread(getattr(scores, part)) for part in ("noise", "p", "tiebreak")}
    return replace(scores, values=spread(scores.values, blank), **parts)
