"""Rare values against rare classes, where the usual tests take a coincidence of two rows for a relationship."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from pandas_fe.columns import Floats, Mask
from pandas_fe.ranking.links import summarise
from pandas_fe.ranking.methods import SHUFFLED_METHODS
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import CHANCE, CORRELATIONS, Scores
from pandas_fe.stats.association import Comoments, Crosstab, LevelSums
from pandas_fe.stats.moments import Moments

_FEWEST_EXPECTED = 5
_FEWEST_EXPECTED_OF_FOUR = 10  # one degree of freedom has the most skewed tail
_WORTH_CHECKING = 0.1


def checked(name: str, scores: Scores, problem: Problem) -> Scores:
    """A pairwise method's scores, with noise levels and p-values that allow for small expected counts."""
    data, target = problem.data, problem.target
    if target.levels is None or (scores.noise is None and scores.p is None):
        return scores
    known: dict[int, float] = problem.shared.setdefault("sparse", {})
    rarest = int(np.count_nonzero(target.values == target.n_levels - 1))
    enough = _FEWEST_EXPECTED_OF_FOUR * data.n_rows / max(rarest, 1)
    share, is_flag = _flags(data.moments)
    suspects = (data.n_levels > 0) | (is_flag & (np.minimum(share, 1 - share) * data.moments.count < enough))

    def test(at: int) -> float:
        if at not in known:
            feature = data.features[at]
            is_rare = feature.levels is None or np.count_nonzero(feature.values == feature.n_levels - 1) < enough
            known[at] = conditional_p(summarise(feature, target)) if is_rare else np.nan
        return known[at]

    return tempered(name, scores, test, suspects)


def tempered(name: str, scores: Scores, test: Callable[[int], float], suspects: Mask | bool = True) -> Scores:
    """No score is left more significant than `test` of its position, which is asked only of promising ones."""
    noise, p, is_analytic = scores.noise, scores.p, name not in SHUFFLED_METHODS
    passes = np.zeros(len(scores.values), dtype=bool) if noise is None else scores.strength > noise
    promising = passes | (p < _WORTH_CHECKING) if p is not None and is_analytic else passes
    which = np.flatnonzero(promising & suspects)
    if not len(which):
        return scores
    exact = np.full(len(passes), np.nan)
    exact[which] = [test(at) for at in which.tolist()]
    if noise is not None:
        # The score stands to its level as the test's normal deviate stands to that of `CHANCE`.
        ratio = special.ndtri(CHANCE / 2) / special.ndtri(exact.clip(1e-300, 0.5) / 2)
        level = (scores.strength * ratio).clip(max=1) if name in CORRELATIONS else scores.strength * ratio**2
        noise = np.where(passes & (np.isfinite(level) | (ratio > 1)), np.fmax(noise, level), noise)
    return replace(scores, noise=noise, p=np.fmax(p, exact) if p is not None and is_analytic else p)


def _flags(moments: Moments) -> tuple[Floats, Mask]:
    """The share of the higher value, for the columns that have two: only they reach the greatest variance."""
    with np.errstate(all="ignore"):
        span = moments.high - moments.low
        share = (moments.mean - moments.low) / span
        return share, np.abs((moments.deviation / span) ** 2 / (share * (1 - share)) - 1) < 1e-6


def conditional_p(summary: Comoments | LevelSums | Crosstab) -> float:
    """The p-value of a table of counts, given its margins. NaN if it is no such table, or is well filled."""
    if isinstance(summary, LevelSums):
        share, is_flag = _flags(summary.whole)
        if not is_flag[0]:
            return np.nan
        sizes = summary.counts[0]
        high = np.rint(sizes * share + summary.sums[0] * np.sqrt(share * (1 - share)))
        flags, levels = np.divmod(np.arange(2 * len(sizes)), len(sizes))
        summary = Crosstab.of(flags, levels, (2, len(sizes)), np.append(sizes - high, high))
    return _of_table(summary) if isinstance(summary, Crosstab) else np.nan


def _of_table(table: Crosstab) -> float:
    counts, n = table.counts, table.counts.sum()
    rows, columns = np.bincount(table.x, counts)[table.x], np.bincount(table.y, counts)[table.y]
    height, width = len(np.unique(table.x)), len(np.unique(table.y))
    freedom = (height - 1) * (width - 1)
    fewest = _FEWEST_EXPECTED_OF_FOUR if freedom == 1 else _FEWEST_EXPECTED
    if min(height, width) < 2 or rows.min() * columns.min() >= fewest * n:
        return np.nan
    if freedom == 1:
        return _exact(counts[0], rows[0], columns[0], n)
    # Either the whole table bears it out, by the likelihood ratio, which one small cell cannot inflate; or one
    # cell does, by its binomial tail with Bonferroni's factor.
    whole = special.chdtrc(freedom, max(2 * counts @ np.log(counts * n / (rows * columns)), 0))
    draws, share = np.minimum(rows, columns), np.maximum(rows, columns) / n
    return float(min(whole, special.betainc(counts, draws - counts + 1, share).min() * height * width))


def _exact(count: float, row: float, column: float, n: float) -> float:
    """Fisher's hypergeometric chance of a cell at least this far from its expected count."""
    cells = np.arange(max(row + column - n, 0), min(row, column) + 1)
    logs = -special.gammaln(np.array([cells, row - cells, column - cells, n - row - column + cells]) + 1).sum(axis=0)
    chances, expected = np.exp(logs - logs.max()), row * column / n
    return float(chances[np.abs(cells - expected) >= abs(count - expected) - 1e-9].sum() / chances.sum())
