"""Feature ranking. `rank` is `score` then `combine`; each method is the module of its name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from pandas_fe.columns import Columns, Label, Labels, Target
from pandas_fe.ranking.combining import Ranking, combine
from pandas_fe.ranking.groups import arrange
from pandas_fe.ranking.intervals import NOTE, intervals
from pandas_fe.ranking.methods import DEFAULT_METHODS, Methods, Options, named
from pandas_fe.ranking.scores import Scores
from pandas_fe.ranking.scoring import Scored, as_seed, score
from pandas_fe.runtime.options import require_count
from pandas_fe.runtime.progress import progress

__all__ = ["DEFAULT_METHODS", "Methods", "Options", "Ranking", "Scored", "Scores", "combine", "rank", "score"]


def rank(
    features: Columns,
    target: Target,
    *,
    methods: Methods = DEFAULT_METHODS,
    options: Options | None = None,
    p_values: bool = False,
    groups: Mapping[Label, Labels] | None = None,
    bootstrap: int = 0,
    noise: bool = True,
    random_state: int | None = 0,
    n_jobs: int | None = -1,
) -> Ranking:
    """Rank the features. Without `noise`, noise levels are found only if the order needs them."""
    if bootstrap:
        require_count("bootstrap", bootstrap, 2)
    methods, rows, seed = list(named(methods).values()), None, as_seed(random_state)
    if groups is not None:
        features, rows = arrange(features, groups)
    noise = noise or len(methods) > 1
    run = partial(score, methods=methods, options=options, groups=rows, noise=noise, random_state=seed, n_jobs=n_jobs)
    with progress():
        scored = run(features, target, p_values=p_values)
        if not bootstrap:
            return combine(scored)
        extra = intervals(scored, run, features, target, bootstrap, seed)
    roster = replace(scored.roster, notes=[*scored.roster.notes, NOTE.format(count=bootstrap)])
    return combine(replace(scored, roster=roster), extra)
