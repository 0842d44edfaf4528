"""Bootstrap intervals for scores and ranks."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pandas_fe.columns import Columns, Floats, Target
from pandas_fe.ranking.combining import best_first
from pandas_fe.ranking.scoring import Scored
from pandas_fe.runtime.progress import run_tracked

NOTE = "Intervals are 95% and come from {count:,} resamples, each a random half of the rows."


def intervals(
    scored: Scored,
    rescore: Callable[[Columns, Target], Scored],
    features: Columns,
    target: Target,
    count: int,
    seed: int,
) -> dict[str, Floats]:
    """`<method>_low`, `<method>_high`, `rank_low` and `rank_high`.

    Resamples are halves drawn without replacement. Their scores vary as those of the ordinary bootstrap do,
    but repeated rows would pass for dependence under MIC, and leak into the forest's unseen rows. Scores that
    depend on the number of rows shift in a half, so the spread is laid around the score of the whole.
    """
    present = np.flatnonzero(target.present)
    strata = target.values[present]

    def resample(number: int) -> Scored:
        rng = np.random.default_rng([seed, number])
        order = rng.permutation(len(present))
        if target.is_classes:  # every other row of each class, so that none is lost
            order = order[np.argsort(strata[order], kind="stable")]
            taken = (np.arange(len(order)) % 2 == number % 2) | (np.diff(strata[order], prepend=-1) > 0)
        else:
            taken = np.arange(len(order)) < (len(order) + 1) // 2
            if np.ptp(strata[order[taken]]) == 0:
                taken[(strata[order] != strata[order[0]]).argmax()] = True
        rows = present[np.sort(order[taken])]
        return rescore(Columns({label: c.take(rows) for label, c in features.items()}, len(rows)), target.take(rows))

    halves = run_tracked("bootstrap", resample, range(count), 1)
    columns = {}
    for name, scores in scored.methods.items():
        low, middle, high = _quantiles(np.array([half.methods[name].values for half in halves]))
        columns[f"{name}_low"], columns[f"{name}_high"] = scores.values + low - middle, scores.values + high - middle
    own, *ranks = (best_first(each).argsort() + 1 for each in (scored, *halves))
    low, _, high = _quantiles(np.array(ranks))
    columns["rank_low"] = np.minimum(np.floor(low), own).astype(np.int64)
    columns["rank_high"] = np.maximum(np.ceil(high), own).astype(np.int64)
    return columns


def _quantiles(draws: Floats) -> Floats:
    known = np.isfinite(draws)
    found = np.full((3, draws.shape[1]), np.nan)
    some = known.any(axis=0)
    if some.any():
        found[:, some] = np.nanquantile(np.where(known, draws, np.nan)[:, some], [0.025, 0.5, 0.975], axis=0)
    return found
