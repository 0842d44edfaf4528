"""The features that can be scored, on the rows that have a target."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pandas_fe.columns import Columns, Floats, Label, Mask, Target
from pandas_fe.columns.dtypes import LARGEST_EXACT_INTEGER
from pandas_fe.columns.leftovers import warn_of_saved_index
from pandas_fe.columns.measures import moments, refuse_vast
from pandas_fe.columns.text import looks_like_id, warn_of_spellings
from pandas_fe.errors import FeatureError, show, show_some
from pandas_fe.ranking.features import Feature, as_tick_box, class_sign, read_feature, read_target
from pandas_fe.runtime.progress import run_tracked
from pandas_fe.stats.moments import Moments

Result = TypeVar("Result")
Positions = NDArray[np.intp]

CONSTANT, EMPTY, ID = "constant", "empty", "id"  # why a column is not scored

_MANY_LEVELS = 6
_BATCH_CELLS = 1 << 16  # a batch and its temporaries fit the processor's cache
_THREADED_CELLS = 1 << 18


@dataclass(frozen=True)
class FeatureSet:
    """Features of equal length. Matrices made from them are (features x rows)."""

    features: list[Feature]
    n_rows: int
    n_jobs: int | None

    @cached_property
    def n_levels(self) -> Positions:
        return np.array([0 if f.levels is None else len(f.levels) for f in self.features], dtype=np.intp)

    @cached_property
    def moments(self) -> Moments:
        """Of each feature's numbers or codes."""
        return Moments.join(self.scan("reading", lambda numbers, _: Moments.of(numbers)))

    def moments_at(self, which: NDArray[Any]) -> Moments:
        return Moments(*(getattr(self.moments, part.name)[which] for part in fields(Moments)))

    def scan(
        self, stage: str, task: Callable[[Floats, Positions], Result], which: Positions | None = None
    ) -> list[Result]:
        """`task(numbers, positions)` for batches of all the features, or of `which`. Do not write to `numbers`."""
        chosen = np.arange(len(self.features)) if which is None else which
        width = max(_BATCH_CELLS // max(self.n_rows, 1), 1)

        def run(start: int) -> Result:
            positions = chosen[start : start + width]
            rows = [self.features[at].floats() for at in positions.tolist()]
            numbers = rows[0] if len(rows) == 1 else np.concatenate(rows)
            return task(numbers.reshape(len(rows), self.n_rows), positions)

        return run_tracked(stage, run, range(0, len(chosen), width), self.threads_for(len(chosen) * self.n_rows))

    def threads_for(self, cells: int) -> int | None:
        """`n_jobs`, unless starting threads would cost more than a pass over this many cells."""
        return self.n_jobs if cells >= _THREADED_CELLS else 1

    def pick(self, which: Positions) -> FeatureSet:
        if len(which) == len(self.features):
            return self
        picked = FeatureSet([self.features[at] for at in which.tolist()], self.n_rows, self.n_jobs)
        vars(picked)["moments"] = self.moments_at(which)
        return picked

    def take(self, rows: Positions) -> FeatureSet:
        return FeatureSet([feature.take(rows) for feature in self.features], len(rows), self.n_jobs)


def read_features(columns: Columns, n_jobs: int | None = -1) -> FeatureSet:
    """Refuses infinities, list cells and numbers held as text."""
    found = FeatureSet([read_feature(label, column) for label, column in columns.items()], columns.n_rows, n_jobs)
    infinite = np.isinf(found.moments.low) | np.isinf(found.moments.high)
    if infinite.any():
        columns.pick([found.features[infinite.argmax()].label]).require_finite(allow_missing=True)
    if (huge := np.flatnonzero(np.fmax(-found.moments.low, found.moments.high) > LARGEST_EXACT_INTEGER)).size:
        labels = [found.features[at].label for at in huge]
        refuse_vast(columns, found.moments.low, found.moments.high)
        moments(columns.pick(label for label in labels if columns[label].kind == "number"))  # refuses blurred ones
    return found


def flaws_of(data: FeatureSet) -> NDArray[np.str_]:
    """For each feature, why it cannot be scored, or the empty string."""
    spread = data.moments
    flaws = np.full(len(data.features), "", dtype="U8")
    flaws[spread.low == spread.high] = CONSTANT
    flaws[spread.count == 0] = EMPTY
    for at in np.flatnonzero(data.n_levels):
        if looks_like_id(data.n_levels[at], spread.count[at]):
            flaws[at] = ID
    return flaws


def flaw_notes(labels: Sequence[Label], flaws: NDArray[np.str_]) -> list[str]:
    causes = {CONSTANT: "they are constant", EMPTY: "they have no values", ID: "they look like ids"}
    flawed = {cause: np.flatnonzero(flaws == flaw) for flaw, cause in causes.items()}
    return [
        f"Columns left out because {cause}: {show_some(labels[at] for at in which.tolist())}."
        for cause, which in flawed.items()
        if len(which)
    ]


@dataclass(frozen=True)
class Problem:
    """What a scorer is given. It scores units: single features, or groups that are ranked as one."""

    data: FeatureSet
    target: Feature  # without gaps
    units: Positions  # the unit of each feature; ascending, and none is skipped
    seed: int
    p_values: bool = False
    wants_noise: bool = True  # if not, a scorer may save the cost
    shared: dict[Any, Any] = field(default_factory=dict)  # work that several scorers use

    @property
    def n_units(self) -> int:
        return int(self.units[-1]) + 1

    @cached_property
    def members(self) -> list[Positions]:
        """The features of each unit."""
        return np.split(np.arange(len(self.units)), np.flatnonzero(np.diff(self.units)) + 1)

    def take(self, rows: Positions) -> Problem:
        return replace(self, data=self.data.take(rows), target=self.target.take(rows), shared={})

    def sample(self, method: str, max_rows: int) -> tuple[Problem, tuple[str, ...]]:
        """At most about `max_rows` random rows, with every class among them, and a note if that is not all."""
        n_rows = self.data.n_rows
        if n_rows <= max_rows:
            return self, ()
        rows = np.random.default_rng(self.seed).choice(n_rows, max_rows, replace=False)
        if self.target.levels is not None:
            rows = np.append(rows, np.unique(self.target.values, return_index=True)[1])
        return self.take(np.unique(rows)), (f"{method} used a random sample of {max_rows:,} of {n_rows:,} rows.",)


@dataclass(frozen=True)
class Roster:
    """Every row of the result, whether or not it can be scored."""

    labels: list[Label]
    n: NDArray[np.int64]  # the rows that have both it and the target
    flaws: NDArray[np.str_]
    notes: list[str]
    n_levels: Positions  # 0 for numbers

    @property
    def tick_boxes(self) -> Mask:
        """One value beside gaps: constant to a pairwise method, but not to a model."""
        return np.asarray((self.n_levels == 1) & (self.flaws == ""))

    @property
    def flattered(self) -> Mask:
        """The features whose scores chance lifts above the others': with far fewer rows, or many levels."""
        scored = self.flaws == ""
        return np.asarray(scored & ((2 * self.n < self.n[scored].max(initial=0)) | (self.n_levels >= _MANY_LEVELS)))


def pose(
    columns: Columns,
    target: Target,
    *,
    groups: Mapping[Label, Sequence[Label]] | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
    level_order: Mapping[Label, list[Any]] | None = None,
) -> tuple[Problem, Roster]:
    """The problem of ranking `columns`. `groups`, if given, names every row of the result and its columns.

    If these rows are a sample, `level_order` has the whole table's order of two levels, which decides signs.
    """
    notes, labels = [], list(columns if groups is None else groups)
    if not labels:
        raise FeatureError("there are no features to rank. Pass a frame with columns beside the target.")
    if groups is not None:
        columns = columns.pick(label for members in groups.values() for label in members)
    if not target.present.all():
        rows = np.flatnonzero(target.present)
        notes.append(f"Rows left out because the target is missing: {columns.n_rows - len(rows):,}.")
        columns = Columns({label: column.take(rows) for label, column in columns.items()}, len(rows))
        target = target.take(rows)
    response = read_target(target)
    _require_variety(response)

    data = read_features(columns, n_jobs)
    flaws, n = flaws_of(data), data.moments.count
    ticked = (flaws == CONSTANT) & (n < data.n_rows)
    if level_order or ticked.any():
        flaws[ticked], orders = "", level_order or {}
        read = (as_tick_box(one) if tick else one for one, tick in zip(data.features, ticked, strict=True))
        data = replace(data, features=[_in_order(one, orders.get(one.label)) for one in read])
        response = _in_order(response, orders.get(target.label))
        response.sign = class_sign(response.levels or [], target.column.dtype, target.positive)
    n_levels = data.n_levels
    usable = np.flatnonzero(flaws == "")
    warn_of_saved_index(columns)
    for at in usable[data.n_levels[usable] > 0]:
        warn_of_spellings(data.features[at].label, data.features[at].levels or ())
    units = np.arange(len(usable))
    if len(usable) < len(flaws):
        notes += flaw_notes(list(columns), flaws)
    if groups is not None:
        sizes = np.array([len(members) for members in groups.values()])
        starts = sizes.cumsum() - sizes
        units = np.unique(np.repeat(np.arange(len(sizes)), sizes)[usable], return_inverse=True)[1]
        flaws = np.where(np.logical_or.reduceat(flaws == "", starts), "", flaws[starts])
        n = np.maximum.reduceat(n, starts)
        n_levels = np.maximum.reduceat(np.where((n_levels == 1) & (np.repeat(sizes, sizes) > 1), 0, n_levels), starts)
    return Problem(data.pick(usable), response, units, seed), Roster(labels, n, flaws, notes, n_levels)


def _in_order(feature: Feature, levels: list[Any] | None) -> Feature:
    if levels is None or len(levels) != 2 or feature.levels != levels[::-1]:
        return feature
    return replace(feature, values=np.where(feature.values < 0, feature.values, 1 - feature.values), levels=levels)


def _require_variety(target: Feature) -> None:
    name, values = "the target" if target.label is None else f"the target {show(target.label)}", target.values
    if not len(values):
        raise FeatureError(f"{name} has no values. Pass rows that have one.")
    low, high = values.min(keepdims=True), values.max(keepdims=True)
    refuse_vast([target.label], low, high)
    if low == high:
        only = values[0] if target.levels is None else target.levels[0]
        raise FeatureError(f"{name} is {show(only)} in every row. Pass rows with at least two different values.")
    if looks_like_id(target.n_levels, len(values)):
        raise FeatureError(
            f"{name} has {target.n_levels:,} classes in {len(values):,} rows, so it looks like an id. "
            "Choose another target, or declare it with task='regression'."
        )
