"""How far the scores can be trusted, and how nearly one feature gives the target away."""

from __future__ import annotations

from math import lgamma, log
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns import Floats, Mask
from pandas_fe.ranking import Ranking
from pandas_fe.ranking.scores import CHANCE, CORRELATIONS

CLEAR, BORDERLINE, NOISE, UNTESTED, UNSCORED = "clear", "borderline", "noise", "untested", "unscored"

_LEAST_IMPORTANCE = 0.02  # of the best one; a forest's noise level is near 0 for a column that it hardly uses
_FEWEST_ROWS = 20
_FEWEST_CHANGES = 12  # of class between neighbours, were the rows in random order
_NO_ACCIDENT = 2e-5  # the chance that noise sorts the classes perfectly


class Evidence:
    """By method, arrays with an entry for each feature, best first.

    Noise passes one level in a hundred, so among many features some always do. A score is `clear` only if it
    passes by a factor that allows for the number of tries.
    """

    def __init__(self, ranking: Ranking) -> None:
        methods, order = ranking.scored.methods, ranking.order
        self.scored: Mask = ranking.scored.roster.flaws[order] == ""
        self.pairwise = {name for name, scores in methods.items() if scores.pairwise}
        self.values = {name: scores.values[order] for name, scores in methods.items()}
        self.strength = {name: scores.strength[order] for name, scores in methods.items()}
        self.noise = {name: scores.noise[order] for name, scores in methods.items() if scores.noise is not None}
        self.passes = {name: self.strength[name] > level + 1e-12 for name, level in self.noise.items()}
        self.n_tries = max(int(self.scored.sum()) * len(self.noise), 1)
        self.clear = {name: self._clear(name) for name in self.noise}

    def _clear(self, name: str) -> Mask:
        quantile, strength = NormalDist().inv_cdf, self.strength[name]
        factor = quantile(CHANCE / 2 / self.n_tries) / quantile(CHANCE / 2)  # Bonferroni's, for a correlation
        clear = self.passes[name] & (strength >= self.noise[name] * (factor if name in CORRELATIONS else factor**2))
        if name not in self.pairwise:
            clear &= strength >= _LEAST_IMPORTANCE * np.nan_to_num(strength).max()
        return clear

    def only_correlated(self) -> Mask:
        """The features that are clear by correlations alone, which one extreme row can bring about."""
        others = {name: flags for name, flags in self.clear.items() if name not in CORRELATIONS}
        return np.asarray((self.count(self.clear) > 0) & (self.count(others) == 0))

    def doubt(self, positions: NDArray[np.intp]) -> None:
        for flags in self.clear.values():
            flags[positions] = False

    def count(self, flags: dict[str, Mask]) -> NDArray[np.intp]:
        """For each feature, how many of these methods flag it."""
        counts = np.zeros(len(self.scored), dtype=np.intp)
        for flag in flags.values():
            counts += flag
        return counts

    def verdicts(self) -> list[str]:
        tested = self.count({name: ~np.isnan(level) for name, level in self.noise.items()})
        cases = [~self.scored, tested == 0, self.count(self.clear) > 0, self.count(self.passes) > 0]
        return list(np.select(cases, [UNSCORED, UNTESTED, CLEAR, BORDERLINE], NOISE).tolist())


def determination(feature: Floats, target: NDArray[Any], is_classes: bool) -> float:
    """The share of the target's variation that the feature accounts for, in any shape. Rows must be shuffled.

    `target` holds codes of classes, or ranks, which keep a few extreme values from deciding.

    It compares how much the target differs between rows that are neighbours in the feature with how much it
    differs between any two. So noise gets about 0 however many levels it has. Where a value is missing counts
    as information, but gaps do not excuse a feature that gives the target away wherever it is present.
    """
    ordered = target[np.argsort(feature, kind="stable")]  # gaps come last
    counts = {len(feature), int(np.count_nonzero(~np.isnan(feature)))}
    measure = _of_classes if is_classes else _of_ranks
    return max([0.0, *(min(measure(ordered[:count]), 1.0) for count in counts if count >= _FEWEST_ROWS)])


def _of_classes(codes: NDArray[Any]) -> float:
    sizes = np.bincount(codes.astype(np.intp)).astype(np.float64)
    unavoidable = int(np.count_nonzero(sizes)) - 1
    expected = float(len(codes) - sizes @ sizes / len(codes)) - unavoidable
    changes = int(np.count_nonzero(np.diff(codes))) - unavoidable
    if expected >= _FEWEST_CHANGES:
        return 1 - changes / expected
    # Too few changes for a share to mean much, but the chance of none at all is known exactly.
    chance = lgamma(unavoidable + 2) + sum(lgamma(size + 1) for size in sizes) - lgamma(len(codes) + 1)
    return float(changes == 0 and chance < log(_NO_ACCIDENT))


def _of_ranks(ranks: Floats) -> float:
    spread = ranks.var(ddof=1)
    return float(1 - np.mean(np.diff(ranks) ** 2) / (2 * spread)) if spread else 0.0
