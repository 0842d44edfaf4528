"""How the target varies with one feature, in the form that suits their two types."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Column, Floats
from pandas_fe.columns.dates import holds_dates
from pandas_fe.columns.display import label_text, random_rows
from pandas_fe.columns.dtypes import is_ordered
from pandas_fe.columns.levels import sort_levels
from pandas_fe.ranking.features import Feature, read_levels

_MOST_GROUPS = 8
_MOST_CLASSES = 6
_MOST_BINS = 30
_MOST_DOTS = 400
_FEWEST_LEFT_OVER = 10  # fewer gaps or pooled rows than this would set the scale by chance
_LEAST_NAMED_SHARE = 0.2
_LONGEST_LEVEL = 40
_BOX = (0.1, 0.25, 0.5, 0.75, 0.9)


class Group(NamedTuple):
    name: str
    n: int
    is_level: bool = True  # or else the gaps, or the levels that were pooled


@dataclass(frozen=True)
class Curve:
    """A number against a number, or against one of two classes."""

    unit: str
    span: tuple[float, float]
    x: Floats
    bands: Floats  # (3 x bins): the quartiles; or a rate between its 95% bounds
    dots: Floats  # (2 x some rows)
    rate_of: str | None
    when_missing: tuple[int, float] | None  # how many rows lack the feature, and their median or rate


@dataclass(frozen=True)
class Boxes:
    """A number within each level of the other side."""

    unit: str
    groups: list[Group]
    quantiles: Floats  # (groups x 5)
    of_target: bool


@dataclass(frozen=True)
class Shares:
    """The classes within each level. Of two classes, only one is listed."""

    groups: list[Group]
    classes: list[Group]
    shares: Floats  # (groups x classes)
    overall: float  # the first class's share


Profile: TypeAlias = Curve | Boxes | Shares


def profile(feature: Feature, target: Feature, seed: int) -> Profile:
    """`target` has no gaps."""
    if feature.levels is None and (is_ordered(feature.column.dtype) or _has_two_values(feature)):
        feature = read_levels(feature.label, feature.column)
    if feature.levels is None:
        if target.n_levels <= 2:
            return _curve(feature, target, seed)
        return _boxes(feature, target.take(np.flatnonzero(feature.present())), of_target=False)
    return _boxes(target, feature, of_target=True) if target.levels is None else _shares(feature, target)


def _has_two_values(feature: Feature) -> bool:
    return feature.column.kind in ("number", "bool") and len(pd.unique(feature.values[feature.present()])) <= 2


def type_name(column: Column) -> str:
    if isinstance(column.dtype, pd.PeriodDtype) or column.kind == "datetime":
        return "date"
    if is_ordered(column.dtype):
        return "ordered"
    return "date" if holds_dates(column) else column.kind


def _counted_class(target: Feature) -> tuple[str, NDArray[np.float64]]:
    """Of two classes, the one that counts as 1 in signed scores, and where it occurs."""
    code = int(target.sign > 0)
    return label_text((target.levels or [])[code], _LONGEST_LEVEL), (target.values == code).astype(np.float64)


def _curve(feature: Feature, target: Feature, seed: int) -> Curve:
    rate_of, outcome = (None, target.values) if target.levels is None else _counted_class(target)
    present = feature.present()
    order = np.flatnonzero(present)[np.argsort(feature.values[present])]
    x, y = feature.values[order], outcome[order]
    cuts = _cuts(x, int(np.clip(np.sqrt(len(x)) / (4 if rate_of else 2), 4, _MOST_BINS)))
    centres = np.array([part[len(part) // 2] for part in np.split(x, cuts)])
    bands = np.array([_rate(part) if rate_of else np.quantile(part, _BOX[1:4]) for part in np.split(y, cuts)]).T
    if rate_of:
        dots, span = np.empty((2, 0)), (centres[0], centres[-1])
    else:
        rows, trimmed = np.flatnonzero(present)[random_rows(len(x), _MOST_DOTS, seed)], len(x) // 200
        dots = np.array([feature.values[rows], outcome[rows]])
        span = min(x[trimmed], centres[0]), max(x[-1 - trimmed], centres[-1])
    gaps = outcome[~present]
    typical = np.mean if rate_of else np.median
    when_missing = (len(gaps), float(typical(gaps))) if len(gaps) >= _FEWEST_LEFT_OVER else None
    return Curve(type_name(feature.column), span, centres, bands, dots, rate_of, when_missing)


def _cuts(ascending: Floats, n_bins: int) -> list[int]:
    """Where to split into bins of about equal size, never between equal values."""
    n = len(ascending)
    marks = ascending[np.arange(1, n_bins) * n // n_bins]
    edges = np.unique([np.searchsorted(ascending, marks), np.searchsorted(ascending, marks, side="right")])
    cuts, least = [0], n / n_bins / 2
    for edge in edges.tolist():
        if edge - cuts[-1] >= least and n - edge >= least:
            cuts.append(edge)
    if len(cuts) == 1:  # one value holds nearly every row
        cuts += [int(edge) for edge in edges if 0 < edge < n]
    return cuts[1:]


def _rate(flags: Floats) -> tuple[float, float, float]:
    """The share of ones, between the bounds of Wilson's 95% interval."""
    n, rate, z = len(flags), float(flags.mean()), 1.96
    centre, margin = rate + z**2 / (2 * n), z * np.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2))
    return (centre - margin) / (1 + z**2 / n), rate, (centre + margin) / (1 + z**2 / n)


def _grouped(feature: Feature, most: int, *, private: bool) -> tuple[list[Group], NDArray[np.intp]]:
    """The commonest levels in their natural order, then the rest as one, then the gaps; and each row's group.

    With `private`, a value that few rows share is never named: it may be a person's name or remark. Where
    even the commonest are a small part of the rows, as with customers in a table of orders, they are numbered.
    """
    levels: list[Any] = feature.levels or []
    counts = np.bincount(feature.values[feature.values >= 0], minlength=len(levels))
    fewest = 1 if not private else 2 if len(levels) <= most else 5
    named = np.flatnonzero(counts >= fewest)[: most if len(levels) <= most else most - 1].tolist()
    code_of = {levels[code]: code for code in named}
    named = [code_of[level] for level in sort_levels(code_of, feature.column.dtype)]
    names = [label_text(levels[code], _LONGEST_LEVEL) for code in named]
    if private and len(levels) > most and counts[named].sum() < _LEAST_NAMED_SHARE * counts.sum():
        named, names = sorted(named), [f"value {at + 1}" for at in range(len(named))]
    groups = [Group(name, int(counts[code])) for name, code in zip(names, named, strict=True)]
    group_of = np.full(len(levels) + 1, len(groups))
    group_of[named] = np.arange(len(named))
    if rest := int(np.count_nonzero(counts)) - len(named):
        groups.append(Group(f"{rest:,} other{'s' * (rest > 1)}", int(counts.sum() - counts[named].sum()), False))
    group_of[-1] = len(groups)
    if gaps := len(feature.values) - int(counts.sum()):
        groups.append(Group("missing", gaps, False))
    return groups, group_of[feature.values]


def _by_size(side: Feature, groups: list[Group], sizes: Floats) -> list[int]:
    """The groups to show: largest first, unless the levels have an order of their own."""
    keeps_order = is_ordered(side.column.dtype) or side.column.kind != "category"
    fewest = min(_FEWEST_LEFT_OVER, len(side.values) / 100)
    shown = [at for at, group in enumerate(groups) if group.is_level or group.n >= fewest]
    return sorted(shown, key=lambda at: (1, 0) if keeps_order or not groups[at].is_level else (0, -sizes[at]))


def _boxes(numbers: Feature, levels: Feature, *, of_target: bool) -> Boxes:
    groups, group = _grouped(levels, _MOST_GROUPS, private=of_target)
    values = numbers.values[numbers.present()]
    quantiles = np.array([np.quantile(values[group == at], _BOX) for at in range(len(groups))])
    order = _by_size(levels, groups, quantiles[:, 2]) if of_target else list(range(len(groups)))
    return Boxes(type_name(numbers.column), [groups[at] for at in order], quantiles[order], of_target)


def _shares(feature: Feature, target: Feature) -> Shares:
    groups, group = _grouped(feature, _MOST_GROUPS, private=True)
    if target.n_levels == 2:
        name, flags = _counted_class(target)
        classes, members = [Group(name, int(flags.sum()))], [flags]
    else:
        classes, position = _grouped(target, _MOST_CLASSES, private=False)
        members = [position == at for at in range(len(classes))]
    shares = np.array([np.bincount(group, flags) / np.bincount(group) for flags in members]).T
    order = _by_size(feature, groups, shares[:, 0])
    return Shares([groups[at] for at in order], classes, shares[order], classes[0].n / len(group))
