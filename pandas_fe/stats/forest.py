"""A random forest (Breiman 2001) that is grown only to measure its features."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pandas_fe.runtime.progress import run_tracked
from pandas_fe.runtime.threads import check_cancelled
from pandas_fe.stats.ranks import sort_rows
from pandas_fe.stats.trees import DEPTH, GAP, START, STOP, Bins, Rows, Scratch, Tree, grow, hold_out
from pandas_fe.stats.variable import Floats, Indices

FOLDS = 16
MOST_LEVELS = GAP - 1

_BATCHES = 20
_STEPS_BETWEEN_CHECKS = 20_000_000
_THREADED_CELLS = 5_000
_FEWEST_HELD_OUT = 4_000
# Bins are narrower towards both ends, so that rare extreme values stay apart.
_SHARES = 1 << 16
_BIN_AT_SHARE = (np.arccos(1 - 2 * np.arange(_SHARES) / _SHARES) / np.pi * GAP).astype(np.uint8)


def bin_numbers(numbers: Floats) -> Bins:
    """Each row of a matrix in up to 255 ordered bins, which loses nothing if it has no more distinct values."""
    order, is_new = sort_rows(numbers)
    ranks = is_new.cumsum(axis=1) - 1
    distinct = ranks[:, -1:] + 1
    if (distinct > GAP).any():
        ranks = np.where(distinct > GAP, _BIN_AT_SHARE.take((ranks * (_SHARES / distinct)).astype(np.intp)), ranks)
    bins = np.empty(numbers.shape, dtype=np.uint8)
    bins.put(order, ranks.astype(np.uint8))
    bins[np.isnan(numbers)] = GAP
    return bins


def bin_levels(codes: NDArray[Any]) -> Bins:
    """Codes, commonest first, as bins. Those past `MOST_LEVELS` share one."""
    return np.where(codes < 0, GAP, np.minimum(codes.astype(np.int32), MOST_LEVELS)).astype(np.uint8)


class Importances(NamedTuple):
    """An entry for each group of features. Folds are disjoint sets of rows, and show the sampling error."""

    impurity: Floats  # sums to 1
    held_out_impurity: Floats  # (folds x groups), on the same scale
    permutation: Floats  # (folds x groups)


@dataclass(frozen=True)
class Forest:
    bins: Bins  # (features x rows)
    unordered: NDArray[np.bool_]
    groups: Indices  # the group of each feature
    target: NDArray[Any]  # standardised numbers, or class codes
    n_classes: int  # 0 for numbers
    n_trees: int
    n_draws: int
    limits: tuple[int, int, int, int]  # most features a split, greatest depth, fewest draws a split and a leaf

    def importances(self, seed: int, n_jobs: int | None, *, held_out: bool) -> Importances:
        """Grow the trees. Without `held_out`, only `impurity` is measured, and the rest is 0."""
        # Batches do not depend on the number of threads, so neither do the sums.
        batches = np.array_split(np.arange(self.n_trees), min(_BATCHES, self.n_trees))
        n_jobs = n_jobs if self.bins.size >= _THREADED_CELLS else 1
        parts = run_tracked("forest", lambda trees: self._grow_batch(trees, seed, held_out), batches, n_jobs)
        gains, tallies, n_tested = (reduce(np.add, measures) for measures in zip(*parts, strict=True))
        removed = gains.sum() or 1.0
        tallies *= FOLDS / max(n_tested, 1)
        scale = self.n_trees * self.n_draws / removed
        return Importances(np.bincount(self.groups, gains) / removed, tallies[0] * scale, tallies[1])

    def _rows(self, numbers: NDArray[Any], weights: NDArray[Any]) -> Rows:
        target = self.target.take(numbers)
        outputs, values = (target, np.ones(len(target))) if self.n_classes > 2 else (np.zeros(len(target)), target)
        return Rows(numbers.astype(np.int32), outputs.astype(np.int32), values + 0.0, weights + 0.0)

    def _unseen(self, drawn: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
        """Some of the other rows, in random order."""
        is_new = np.ones(len(self.target), dtype=np.bool_)
        is_new[drawn] = False
        rows = rng.choice(len(is_new), min(len(is_new), max(self.n_draws // 2, _FEWEST_HELD_OUT)), replace=False)
        return rows[is_new[rows]]

    def _grow_batch(self, trees: NDArray[Any], seed: int, held_out: bool) -> tuple[Floats, Floats, int]:
        n_features, n_rows = self.bins.shape
        n_groups, n_outputs = int(self.groups.max()) + 1, self.n_classes if self.n_classes > 2 else 1
        most_nodes = 2 * min(self.n_draws, n_rows)
        rng = np.random.default_rng([seed, trees[0]])
        tree = Tree(
            np.empty((most_nodes, 5), dtype=np.int32),
            np.empty((most_nodes, 4), dtype=np.uint64),
            np.empty((most_nodes, n_outputs)),
            np.zeros(n_features),
        )
        scratch = Scratch(
            rng.integers(2**63, size=1, dtype=np.uint64),
            np.arange(n_features, dtype=np.int32),
            np.zeros(GAP + 1),
            np.zeros((n_outputs, GAP + 1)),
            np.zeros(4, dtype=np.uint64),
            np.zeros(GAP + 1, dtype=np.int32),
            np.zeros(n_outputs),
        )
        tallies, n_tested = np.zeros((2, FOLDS, n_groups if held_out else 1)), 0
        shuffler = rng.spawn(1)[0]  # so that the trees are the same with and without testing
        for _ in trees:
            drawn, repeats = np.unique(rng.integers(n_rows, size=self.n_draws), return_counts=True)
            bins, rows = self.bins, self._rows(drawn, repeats)
            if n_rows > 4 * len(drawn):  # a copy of the few rows in use stays in the processor's cache
                bins, rows = bins.take(drawn, axis=1), rows._replace(numbers=np.arange(len(drawn), dtype=np.int32))
            tree.nodes[0, [START, STOP, DEPTH]] = 0, len(drawn), 0
            node, n_nodes = 0, 1
            while node < n_nodes:
                check_cancelled()
                node, n_nodes = grow(
                    bins, self.unordered, rows, tree, scratch, self.limits, node, n_nodes, _STEPS_BETWEEN_CHECKS
                )
            if held_out:
                unseen = self._rows(self._unseen(drawn, shuffler), np.empty(0))
                last_seen = np.full(n_groups, -1, dtype=np.int32)
                hold_out(self.bins, self.groups, unseen, tree, self.n_classes > 0, last_seen, tallies)
                n_tested += len(unseen.numbers)
        return tree.gains, tallies, n_tested
