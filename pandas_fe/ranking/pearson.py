"""Pearson's r; the correlation ratio or Cramér's V where a side has more than two unordered levels."""

from __future__ import annotations

from collections.abc import Iterable

from pandas_fe.errors import show
from pandas_fe.ranking.features import Feature
from pandas_fe.ranking.links import links_of, noise_of, p_of
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores
from pandas_fe.stats.association import Link


def score(problem: Problem) -> Scores:
    return from_link(links_of(problem), problem.p_values, problem.wants_noise)


def from_link(link: Link, p_values: bool, noise: bool = True) -> Scores:
    return Scores(
        link.r, noise_of(link) if noise else None, p_of(link) if p_values else None, signed=True, pairwise=True
    )


def sign_notes(features: Iterable[Feature]) -> list[str]:
    """Says which level counts as 1 in each of these that has two."""
    listed = [
        f"{show(each.levels[each.sign > 0])} in {'the target' if each.label is None else show(each.label)}"
        for each in features
        if each.levels is not None and len(each.levels) == 2
    ]
    more = f" and the rarer level in {len(listed) - 10:,} more" if len(listed) > 10 else ""
    return [f"In signed scores, these levels count as 1: {', '.join(listed[:10])}{more}."] if listed else []
