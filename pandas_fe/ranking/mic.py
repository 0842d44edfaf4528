"""The maximal information coefficient."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from hashlib import blake2b

from pandas_fe.ranking.chance import mic_noise
from pandas_fe.ranking.pairs import score_pairs
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores, require_amount
from pandas_fe.runtime.options import require_count
from pandas_fe.stats.mic import mic
from pandas_fe.stats.variable import Variable


def score(
    problem: Problem, *, alpha: float = 0.6, c: float = 15, max_rows: int = 20_000, n_permutations: int = 999
) -> Scores:
    require_amount("mic: alpha", alpha, 1)
    require_amount("mic: c", c)
    require_count("mic: max_rows", max_rows)
    measure = partial(mic, alpha=alpha, c=c, max_rows=max_rows)
    noise = partial(mic_noise, alpha=alpha, c=c, max_rows=max_rows)
    scores = score_pairs(problem, "mic", measure, noise, n_permutations, _pattern_of_ties)
    if problem.data.moments.count.max() <= max_rows:
        return scores
    return replace(scores, notes=(f"mic used every row, but grids no finer than for {max_rows:,} rows.",))


def _pattern_of_ties(x: Variable, y: Variable) -> Hashable:
    """MIC sees only ranks, so its null distribution depends on nothing else."""
    return x.is_categorical, blake2b(x.sizes.tobytes()).digest(), blake2b(y.sizes.tobytes()).digest()
