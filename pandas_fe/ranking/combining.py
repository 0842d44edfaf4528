"""From each method's scores to one order, and the labelled table."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Floats, Mask
from pandas_fe.columns.labels import label_index
from pandas_fe.ranking.problem import Positions
from pandas_fe.ranking.scoring import Scored


@dataclass(frozen=True)
class Ranking:
    """`table` is what `rank_features` returns. `scored` has the same numbers in the columns' own order."""

    table: pd.DataFrame
    notes: list[str]
    scored: Scored
    order: Positions

    @cached_property
    def noise(self) -> pd.DataFrame:
        """By feature and method, the absolute score that pure noise passes one time in a hundred, or NaN."""
        levels = {
            name: np.full(len(self.order), np.nan) if scores.noise is None else scores.noise[self.order]
            for name, scores in self.scored.methods.items()
        }
        return pd.DataFrame(levels, index=self.table.index)


def combine(scored: Scored, extra: Mapping[str, NDArray[Any]] | None = None) -> Ranking:
    """The ranking of these scores. `extra` columns, in the roster's order, go at the end of the table."""
    roster, order = scored.roster, best_first(scored)
    columns: dict[str, NDArray[Any]] = {}
    for name, scores in scored.methods.items():
        columns[name] = scores.values[order] + 0.0  # no negative zeros
        if scores.p is not None:
            columns[f"{name}_p"], columns[f"{name}_q"] = scores.p[order], benjamini_hochberg(scores.p)[order]
    columns["rank"], columns["n"] = np.arange(1, len(order) + 1), roster.n[order]
    columns.update({name: values[order] for name, values in (extra or {}).items()})
    index = label_index([roster.labels[at] for at in order.tolist()], "feature")
    table = pd.DataFrame(columns, index=index, copy=False)
    notes = list(dict.fromkeys([*roster.notes, *(note for scores in scored.methods.values() for note in scores.notes)]))
    table.attrs["notes"] = notes.copy()
    return Ranking(table, notes, scored, order)


def only_flattered(scored: Scored) -> Mask:
    """Under one method, the features with far fewer rows or many levels that do not clear their noise level."""
    (scores,) = scored.methods.values()
    if scores.noise is None:
        return np.zeros(len(scores.values), dtype=bool)
    return scored.roster.flattered & (scores.strength <= scores.noise + 1e-12)


def best_first(scored: Scored) -> Positions:
    """One method orders by its own score, with `only_flattered` features last.

    Several order by how far each score clears its noise level.
    Each method's margins are shares of its best score, and a pairwise one counts only for the share of rows
    that it used. Features that clear no level follow, nearest first.
    """
    roster = scored.roster
    unscored = roster.flaws != ""
    if len(scored.methods) == 1:
        (scores,) = scored.methods.values()
        tiebreak = scores.strength if scores.tiebreak is None else scores.tiebreak
        return np.lexsort((-tiebreak, -scores.strength, only_flattered(scored), np.isnan(scores.values), unscored))
    coverage = roster.n / max(roster.n.max(), 1)
    cleared, nearness = np.zeros((2, len(unscored)))
    for scores in scored.methods.values():
        strength = np.nan_to_num(scores.strength, posinf=1e300, neginf=-1e300)
        if scores.noise is None:
            strength = strength - strength.min(initial=0)
        weight = coverage if scores.pairwise else 1.0
        margin = strength if scores.noise is None else strength - np.nan_to_num(scores.noise)
        margin = margin / (np.abs(strength * weight).max() or 1.0)
        cleared += margin.clip(min=0) * weight
        nearness += np.where(np.isnan(scores.values), -1.0, margin.clip(min=-1))
    # Only models can vote for a tick box, so their votes stand for all.
    cleared[roster.tick_boxes] *= len(scored.methods) / max(sum(not s.pairwise for s in scored.methods.values()), 1)
    return np.lexsort((-nearness.round(12), -cleared.round(12), unscored))


def benjamini_hochberg(p: Floats) -> Floats:
    """For each p-value, the lowest false discovery rate at which it is accepted. NaN is not a test."""
    descending = np.argsort(-p)[: np.count_nonzero(~np.isnan(p))]
    q = np.full(len(p), np.nan)
    q[descending] = np.minimum.accumulate(p[descending] * len(descending) / np.arange(len(descending), 0, -1))
    return q
