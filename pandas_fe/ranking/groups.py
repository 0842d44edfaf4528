"""Ranking several columns as one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from pandas_fe.columns import Column, Columns, Label, Labels
from pandas_fe.columns.labels import as_labels, require_labels
from pandas_fe.errors import FeatureError, show
from pandas_fe.ranking.problem import Problem
from pandas_fe.ranking.scores import Scores


def arrange(features: Columns, groups: Mapping[Label, Labels]) -> tuple[Columns, dict[Label, list[Label]]]:
    """Every row of the result with its columns. A group of dummies becomes the one column that they encode."""
    if not isinstance(groups, Mapping):
        raise FeatureError(f"groups={show(groups)} is not known. Use 'source', or a dict from name to columns.")
    group_of: dict[Label, Label] = {}
    for name, members in groups.items():
        labels = as_labels(members)
        require_labels(labels, features)
        if not labels:
            raise FeatureError(f"group {show(name)} is empty. List its columns.")
        for label in labels:
            if group_of.setdefault(label, name) != name:
                raise FeatureError(
                    f"column {show(label)} is in groups {show(group_of[label])} and {show(name)}. Keep it in one."
                )
    rows: dict[Label, list[Label]] = {}
    for label in features:
        if label in groups and label not in group_of:
            raise FeatureError(f"group {show(label)} has the name of a column outside it. Rename the group.")
        rows.setdefault(group_of.get(label, label), []).append(label)
    features = features.pick(features)
    for name in groups:
        levels = _undummied(features.pick(rows[name]))
        if levels is not None:
            del rows[name][1:]
            features[rows[name][0]] = levels
    return features, rows


def _undummied(members: Columns) -> Column | None:
    """Which of several 0/1 columns is set, if never more than one is."""
    if len(members) < 2:
        return None
    codes = np.zeros(members.n_rows, dtype=np.int32)
    for code, (label, column) in enumerate(members.items(), 1):
        if column.kind not in ("number", "bool"):
            return None
        numbers = column.numbers(label)
        is_set = numbers != 0
        if (numbers[is_set] != 1).any() or codes[is_set].any():
            return None
        codes[is_set] = code
    return Column.from_codes(codes, ["none of them", *(f"column {show(label)}" for label in members)])


def best_members(name: str, scores: Scores, problem: Problem) -> Scores:
    """For a method that takes one column at a time, each group's strongest, with Bonferroni's p-value."""
    lead = np.nan_to_num(scores.strength, nan=-np.inf)
    best = np.array([members[lead[members].argmax()] for members in problem.members])
    starts = [members[0] for members in problem.members]
    return replace(
        scores,
        values=scores.values[best],
        noise=None if scores.noise is None else scores.noise[best],
        p=None if scores.p is None else (np.fmin.reduceat(scores.p, starts) * np.bincount(problem.units)).clip(max=1),
        notes=(*scores.notes, f"{name} gives a group the score of its strongest column."),
    )
