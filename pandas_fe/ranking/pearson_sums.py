"""The `pearson` method for a table that is read in blocks of rows."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.text import looks_like_id
from pandas_fe.ranking.features import Feature, class_sign, commonest_first, read_target
from pandas_fe.ranking.links import summarise
from pandas_fe.ranking.pearson import from_link
from pandas_fe.ranking.problem import Positions, read_features
from pandas_fe.ranking.scores import Scores
from pandas_fe.ranking.sparse import conditional_p, tempered
from pandas_fe.stats.association import Crosstab, LevelSums, Link

Counts = dict[Any, int]  # rows by level, in the order in which the summary numbers the levels


@dataclass(frozen=True)
class _Pair:
    summary: Any
    x: Counts | None
    y: Counts | None

    def numbered_as(self, x: Counts | None, y: Counts | None) -> _Pair:
        if isinstance(self.summary, Crosstab):
            shape = len(x or ()), len(y or ())
            return _Pair(self.summary.renumbered(_positions(self.x, x), _positions(self.y, y), shape), x, y)
        if isinstance(self.summary, LevelSums):
            mine, wanted = (self.y, y) if x is None else (self.x, x)
            return _Pair(self.summary.renumbered(_positions(mine, wanted), len(wanted or ())), x, y)
        return self

    def merge(self, other: _Pair) -> _Pair:
        x, y = _added(self.x, other.x), _added(self.y, other.y)
        return _Pair(self.numbered_as(x, y).summary.merge(other.numbered_as(x, y).summary), x, y)


@dataclass(frozen=True)
class PearsonSums:
    """Merge those of consecutive blocks in order. A column must be of one kind in every block."""

    pairs: dict[Label, _Pair]
    target_dtype: Any
    positive: Any

    @staticmethod
    def of(features: Columns, target: Target) -> PearsonSums:
        rows = np.flatnonzero(target.present)
        y = read_target(target.take(rows))
        y_counts = _counts(y)
        read = read_features(features.take(rows), 1).features
        pairs = {x.label: _Pair(summarise(x, y), _counts(x), y_counts) for x in read}
        return PearsonSums(pairs, target.column.dtype, target.positive)

    def merge(self, other: PearsonSums) -> PearsonSums:
        return replace(self, pairs={label: pair.merge(other.pairs[label]) for label, pair in self.pairs.items()})

    def link(self) -> Link:
        """An entry for each column, as one pass over all the rows would give it."""
        found = []
        for pair in self.pairs.values():
            x, y = _commonest_first(pair.x), _commonest_first(pair.y)
            link = pair.numbered_as(x, y).summary.link()
            sign = class_sign(list(y or ()), self.target_dtype, self.positive) if len(x or ()) <= 2 else 1
            is_id = x is not None and looks_like_id(len(x), sum(x.values()))
            found.append(link._replace(r=link.r * (np.nan if is_id else sign)))
        return Link(*np.hstack(found))

    def scores(self, *, p_values: bool = False) -> Scores:
        pairs = list(self.pairs.values())
        of_classes = all(pair.y is not None for pair in pairs)
        scores = from_link(self.link(), p_values)
        return tempered("pearson", scores, lambda at: conditional_p(pairs[at].summary), of_classes)


def _counts(feature: Feature) -> Counts | None:
    if feature.levels is None:
        return None
    return dict(zip(feature.levels, np.bincount(feature.values[feature.present()]).tolist(), strict=True))


def _commonest_first(counts: Counts | None) -> Counts | None:
    return None if counts is None else {level: counts[level] for level in commonest_first(counts)}


def _added(one: Counts | None, other: Counts | None) -> Counts | None:
    return None if one is None else dict(Counter(one) + Counter(other))


def _positions(levels: Counts | None, among: Counts | None) -> Positions:
    position = {level: at for at, level in enumerate(among or ())}
    return np.array([position[level] for level in levels or ()], dtype=np.intp)
