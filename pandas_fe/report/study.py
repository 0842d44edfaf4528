"""Every number in a report. It holds summaries, never the table itself."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from pandas_fe.columns import Column, Columns, Floats, Label, Target
from pandas_fe.columns.display import random_rows
from pandas_fe.ranking import Ranking, score
from pandas_fe.ranking.associations import associations
from pandas_fe.ranking.features import Feature, as_tick_box, read_feature, read_target
from pandas_fe.ranking.links import summarise
from pandas_fe.ranking.problem import ID, Positions
from pandas_fe.ranking.scores import CHANCE
from pandas_fe.ranking.spearman import ranked
from pandas_fe.report.evidence import CLEAR, UNSCORED, UNTESTED, Evidence, determination
from pandas_fe.report.profiles import Profile, profile, type_name
from pandas_fe.selection.correlated import correlated
from pandas_fe.selection.duplicates import constants_and_duplicates
from pandas_fe.selection.identifiers import identifiers
from pandas_fe.stats.association import standardised
from pandas_fe.stats.moments import Moments

NEARLY_SAME = 0.95

_FEWEST_GAPS = 20
_HEAVY_ROW = 0.02  # of the variance
_MOST_PLOTS = 9
_MOST_ASSOCIATED = 15
_MOST_COMPARED = 2_000  # features searched for leaks and near-duplicates; the cost of the latter is quadratic
_SAMPLE_ROWS = (5_000, 100_000)
_SAMPLE_CELLS = 5_000_000


@dataclass(frozen=True)
class Facts:
    """About one feature, on the rows that have a target."""

    label: Label
    kind: str
    n: int
    flaw: str  # why it has no score, if so
    verdict: str
    is_id: bool
    is_tick_box: bool  # one value beside gaps
    monotone: float  # the size of a clear number's rank correlation with the target
    determination: float  # of the target by this feature
    read_off: float  # the same, the other way round
    gap_strength: float  # between its gaps and the target; 0 if that may be chance
    like: tuple[Label, float | None] | None  # the feature that it repeats, and how closely; None is exactly


@dataclass(frozen=True)
class Study:
    target: Label
    n_rows: int  # that have a target
    n_classes: int  # 0 for numbers
    ranking: Ranking
    evidence: Evidence
    features: list[Facts]  # best first
    leading: list[int]  # the positions of the features that the report puts forward
    profiles: dict[int, Profile]
    associated: list[int]
    associations: pd.DataFrame
    notes: list[str]


def study(columns: Columns, target: Target, ranking: Ranking, seed: int, n_jobs: int | None) -> Study:
    roster, evidence = ranking.scored.roster, Evidence(ranking)
    labels = [roster.labels[at] for at in ranking.order.tolist()]
    flaws, counts = roster.flaws[ranking.order].tolist(), roster.n[ranking.order].tolist()
    columns = columns.pick(labels)
    if not target.present.all():
        columns, target = columns.take(target.present), target.take(np.flatnonzero(target.present))
    ids = identifiers(columns) | {label for label, flaw in zip(labels, flaws, strict=True) if flaw == ID}
    response = read_target(target)
    evidence.doubt(_owed_to_outliers(columns, target, np.flatnonzero(evidence.only_correlated()), n_jobs))
    ticks = {label for label, flag in zip(labels, roster.tick_boxes[ranking.order], strict=True) if flag}

    compared = labels[:_MOST_COMPARED]
    rows = random_rows(columns.n_rows, int(np.clip(_SAMPLE_CELLS // len(compared), *_SAMPLE_ROWS)), seed)
    sample, outcome = columns.pick(compared).take(rows), response.values[rows]
    outcome = outcome if target.is_classes else _ranks(outcome)
    sampled = replace(response, values=outcome)
    read = {label: read_feature(label, column) for label, column in sample.items()}

    gappy = {label for label, n in zip(labels, counts, strict=True) if min(n, columns.n_rows - n) >= _FEWEST_GAPS}
    gaps = _telling_gaps(columns.pick(label for label in labels if label in gappy or label in ticks), target)
    verdicts = evidence.verdicts()
    for at, label in enumerate(labels):
        if label in ticks and label in gaps:  # its gaps are all that it says, and pairwise methods skip them
            verdicts[at] = CLEAR
    usable = [at for at, label in enumerate(labels) if verdicts[at] != UNSCORED and label not in ids]
    associated = [at for at in usable[:_MOST_ASSOCIATED] if labels[at] in read and labels[at] not in ticks]
    matrix = _associations(columns.pick(labels[at] for at in associated), read, n_jobs)
    like = _repeats(columns.pick(labels[at] for at in usable), read, matrix)
    features = [
        Facts(
            label=label,
            kind=type_name(columns[label]),
            n=n,
            flaw=flaw,
            verdict=verdict,
            is_id=label in ids,
            is_tick_box=label in ticks,
            monotone=_monotone(read[label], sampled) if label in read and verdict == CLEAR else 0.0,
            determination=determination(read[label].floats(), outcome, target.is_classes) if label in read else 0.0,
            read_off=_read_off(read[label], outcome) if label in read and verdict == CLEAR else 0.0,
            gap_strength=gaps.get(label, 0.0),
            like=like.get(label),
        )
        for label, n, flaw, verdict in zip(labels, counts, flaws, verdicts, strict=True)
    ]

    leading = [at for at in usable if verdicts[at] in (CLEAR, UNTESTED)]
    plotted = (leading or usable[:3])[:_MOST_PLOTS]
    shown = {at: read_feature(labels[at], columns[labels[at]]) for at in plotted}
    profiles = {
        at: profile(as_tick_box(one) if one.label in ticks else one, response, seed) for at, one in shown.items()
    }
    notes = list(ranking.notes)
    checks = "The search for leaks and near-duplicates"
    if len(rows) < columns.n_rows:
        notes.append(f"{checks}, and the associations, used a random sample of {len(rows):,} rows.")
    if len(compared) < len(labels):
        notes.append(f"{checks} covered the best {len(compared):,} features.")
    n_rows, n_classes = columns.n_rows, response.n_levels
    return Study(
        target.label, n_rows, n_classes, ranking, evidence, features, leading, profiles, associated, matrix, notes
    )


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank(), dtype=np.float64)


def _monotone(feature: Feature, ranked_target: Feature) -> float:
    if feature.levels is not None:
        return 0.0
    return abs(float(np.nan_to_num(summarise(ranked(feature), ranked_target).link().r[0])))


def _has_heavy_row(feature: Feature) -> bool:
    """Whether one row holds much of the variance of these numbers."""
    if feature.levels is not None:
        return False
    values = feature.values[np.newaxis]
    moments = Moments.of(values)
    return bool(np.square(standardised(values, moments)).max() >= _HEAVY_ROW * moments.count[0])


def _owed_to_outliers(columns: Columns, target: Target, suspects: Positions, n_jobs: int | None) -> Positions:
    """The suspects that are unrelated to the target in ranks, if one row holds much of either's variance."""
    if not len(suspects):
        return suspects
    labels, is_heavy = list(columns), _has_heavy_row(read_target(target))
    read = ((at, read_feature(labels[at], columns[labels[at]])) for at in suspects.tolist())
    ranks = {
        at: Column(_ranks(one.values)) if one.levels is None else one.column
        for at, one in read
        if is_heavy or _has_heavy_row(one)
    }
    suspects = np.array(list(ranks), dtype=np.intp)
    if not ranks:
        return suspects
    if not target.is_classes:
        target = Target(None, Column(_ranks(target.values)), "regression")
    found = score(Columns(ranks, columns.n_rows), target, methods="dcor", n_jobs=n_jobs).methods["dcor"]
    assert found.noise is not None
    return suspects[found.values <= found.noise]


def _associations(columns: Columns, sample: dict[Label, Feature], n_jobs: int | None) -> pd.DataFrame:
    if not columns:
        return pd.DataFrame()
    read = [sample[label] for label in columns]
    matrix = associations(Columns({one.label: one.column for one in read}, len(read[0].values)), n_jobs=n_jobs)
    # The rarer of two levels counts as 1. A sample must not disagree with the scores about which that is.
    swapped = [one.n_levels == 2 and one.levels != read_feature(one.label, columns[one.label]).levels for one in read]
    signed, signs = np.array([one.n_levels <= 2 for one in read]), np.where(swapped, -1, 1)
    return pd.DataFrame(matrix * np.where(np.outer(signed, signed), np.outer(signs, signs), 1))


def _read_off(feature: Feature, target: Floats) -> float:
    """How nearly the target fixes a category, as it would one made by cutting the target into bands."""
    if type_name(feature.column) not in ("category", "ordered", "bool"):
        return 0.0
    present = feature.present()
    return determination(target[present], feature.values[present], is_classes=True)


def _telling_gaps(columns: Columns, target: Target) -> dict[Label, float]:
    """For each column whose gaps go with the target beyond doubt, how strongly."""
    gaps = Columns({label: Column(column.missing()) for label, column in columns.items()}, columns.n_rows)
    if not gaps:
        return {}
    scores = score(gaps, target, methods="pearson", p_values=True, noise=False, n_jobs=1).methods["pearson"]
    assert scores.p is not None
    found = zip(gaps, scores.strength.tolist(), scores.p, strict=True)
    return {label: strength for label, strength, p in found if p < CHANCE / len(gaps)}


def _repeats(
    columns: Columns, sample: dict[Label, Feature], matrix: pd.DataFrame
) -> dict[Label, tuple[Label, float | None]]:
    """For each feature that says what another does, that other one."""
    found: dict[Label, tuple[Label, float | None]] = {
        label: (first, None) for label, first in constants_and_duplicates(columns)[1].items()
    }
    rest = [sample[label] for label in columns if label in sample and label not in found]
    numbers = {one.label: Column(one.values) for one in rest if one.levels is None}
    if numbers:
        found |= correlated(Columns(numbers, len(rest[0].values)), NEARLY_SAME)
    # Cramér's V is also 1 where one column merely groups the levels of another, so the counts must match.
    levels = [(at, sample[label]) for at, label in enumerate(matrix.index) if sample[label].levels is not None]
    for (i, one), (j, other) in combinations(levels, 2):
        strength, sides = abs(float(matrix.to_numpy()[i, j])), (one.present(), other.present())
        alike = one.n_levels == other.n_levels and (sides[0] & sides[1]).sum() >= 0.8 * (sides[0] | sides[1]).sum()
        if alike and strength >= NEARLY_SAME and 5 * one.n_levels <= sides[0].sum() and one.label not in found:
            found.setdefault(other.label, (one.label, strength))
    return found
