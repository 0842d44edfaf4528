"""From a raw table to a model's input, as a list of ordinary steps.

Each stage is a plan of its own, because it must see the table as the steps before it leave it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from pandas_fe.columns import Columns, Label, Target
from pandas_fe.columns.amounts import amounts, refuse_blurred_integers
from pandas_fe.columns.labels import as_labels, as_text, free_name, require_labels
from pandas_fe.columns.leftovers import warn_of_empty_rows
from pandas_fe.errors import FeatureError, require_choice, show, show_some
from pandas_fe.plans.shapes import curved, skewed
from pandas_fe.plans.survey import Roles, constants, count_levels, survey
from pandas_fe.records import record
from pandas_fe.steps.base import Offer, Plan, Spec
from pandas_fe.steps.clip import Clip
from pandas_fe.steps.datetime_parts import DatePart, DatetimeParts
from pandas_fe.steps.derive import Derive
from pandas_fe.steps.drop import Drop
from pandas_fe.steps.group_rare import GroupRare
from pandas_fe.steps.impute import Impute
from pandas_fe.steps.map_ordinal import MapOrdinal
from pandas_fe.steps.one_hot import OneHot
from pandas_fe.steps.power import Power
from pandas_fe.steps.scale import Scale
from pandas_fe.steps.spline import Spline
from pandas_fe.steps.target_encode import TargetEncode

Model: TypeAlias = Literal["linear", "trees"]
Next = TypeVar("Next", bound="_Stage")

_DATE_PARTS: dict[Model, tuple[DatePart, ...]] = {
    "linear": ("month", "weekday", "hour", "elapsed"),
    "trees": ("month", "day", "weekday", "hour", "elapsed"),
}
_MOST_DUMMIES = 40
_MOST_DUMMIES_WITH_TARGET = {"linear": _MOST_DUMMIES, "trees": 8}
_MOST_CLASSES = 50  # each class adds a column to every target encoding
_TRAINING_RANGE = (0.0, 1.0)
_MARGIN = 3.0  # wide enough to leave a long tail alone, and still to stop a mistyped value


@record("prepare")
@dataclass(frozen=True, kw_only=True)
class Prepare(Plan):
    kind = "prepare"

    model: Model = "linear"
    target: Any = None

    def check(self) -> None:
        require_choice("model", self.model, get_args(Model))

    def expand(self, offer: Offer, target: Target | None) -> Iterator[Spec]:
        labels = list(offer.features) if self.columns is None else as_labels(self.columns)
        require_labels(labels, offer.table)
        if listed := [label for label in labels if label not in offer.features]:
            raise FeatureError(f"column {show(listed[0])} is the target, or made from it. Leave it out of the columns.")
        if offer.table.n_rows < 2:
            raise FeatureError("the table has fewer than two rows to learn from. Check the filter that made it.")
        warn_of_empty_rows(offer.table)
        yield _Convert(model=self.model, target=self.target, others=frozenset(offer.table.without(labels)))


@dataclass(frozen=True, kw_only=True)
class _Stage(Plan):
    kind = "prepare"

    model: Model
    target: Any
    others: frozenset[Label]  # the columns that pass through

    def then(self, stage: type[Next], **details: Any) -> Next:
        return stage(model=self.model, target=self.target, others=self.others, **details)


@dataclass(frozen=True, kw_only=True)
class _Convert(_Stage):
    """Orders, durations and dates to numbers."""

    def expand(self, offer: Offer, target: Target | None) -> Iterator[Spec]:
        features = offer.table.without(self.others)
        roles = survey(features)
        if ordered := features.pick(roles["ordered"]):
            yield GroupRare(columns=list(ordered), min_frequency=0)  # so that an unknown level has a place to go
            yield MapOrdinal(mapping={label: _ranks(column.dtype.categories) for label, column in ordered.items()})
        days: dict[Label, str] = {}
        for label in roles["duration"]:
            days[free_name(f"{as_text(label)}_days", {*offer.table, *days})] = f"`{str(label).replace('`', '``')}`"
        if days:
            yield Derive(expressions=days)
        if roles["date"]:
            yield DatetimeParts(columns=roles["date"], parts=_DATE_PARTS[self.model])
        roles["number"] += [*ordered, *days]
        yield self.then(_Encode, roles=roles)


def _ranks(categories: Any) -> dict[Any, float]:
    ranks = {level: rank for rank, level in enumerate(categories.tolist())}
    return ranks | {free_name(GroupRare.other, ranks): (len(ranks) - 1) // 2}


@dataclass(frozen=True, kw_only=True)
class _Encode(_Stage):
    """Drop what says nothing, bound the numbers and encode the levels."""

    roles: Roles

    def expand(self, offer: Offer, target: Target | None) -> Iterator[Spec]:
        features, roles = offer.table.without(self.others), self.roles
        numbers, levels, useless = list(roles["number"]), list(roles["levels"]), roles["useless"] + roles["duration"]
        parts = list(features.without([*numbers, *levels, *useless]))
        names = _DATE_PARTS[self.model] * len(roles["date"])
        refuse_blurred_integers(features.pick(numbers))
        constant = set(constants(features.pick([*numbers, *parts])))
        for label, name in zip(parts, names, strict=True):
            (levels if self.model == "linear" and name != "elapsed" else numbers).append(label)
        useless += [label for label in features if label in constant]
        numbers, levels = (list(features.pick(some).without(constant)) for some in (numbers, levels))
        if not numbers and not levels:
            cause = f"every feature is constant or an id ({show_some(useless)})" if useless else "there is no feature"
            raise FeatureError(f"{cause}, so nothing is left for a model. Add columns or rows that vary.")
        if useless:
            yield Drop(columns=useless)
        if self.model == "trees":
            if numbers:  # no split changes, and the result is floats without infinities
                yield Clip(columns=numbers, quantiles=_TRAINING_RANGE)
            yield from self._encodings(features.pick(levels), _usable(target))
            return
        if bounded := amounts(features, numbers):
            yield Clip(columns=bounded, margin=_MARGIN)
            yield self.then(_Unskew, columns=bounded)
        if numbers:
            yield Impute(columns=numbers, strategy="median", indicator=True)
        yield from self._encodings(features.pick(levels), _usable(target))
        yield self.then(_Scale)

    def _encodings(self, levels: Columns, target: Target | None) -> Iterator[Spec]:
        most = _MOST_DUMMIES
        if target is not None:
            most = max(_MOST_DUMMIES_WITH_TARGET[self.model], len(target.classes) if target.is_classes else 1)
        many = [label for label, column in levels.items() if count_levels(label, column) > most]
        if many and target is not None:
            yield TargetEncode(columns=many, target=self.target)
            levels = levels.without(many)
        elif many:
            yield GroupRare(columns=many, min_frequency=2, max_levels=_MOST_DUMMIES)
        if levels:
            yield OneHot(columns=list(levels), unknown="ignore")


@dataclass(frozen=True, kw_only=True)
class _Unskew(_Stage):
    def expand(self, offer: Offer, target: Target | None) -> Iterator[Spec]:
        if labels := skewed(offer.table.pick(as_labels(self.columns)), _usable(target)):
            yield Clip(columns=labels, quantiles=_TRAINING_RANGE)  # a power is wild outside it
            yield Power(columns=labels)


@dataclass(frozen=True, kw_only=True)
class _Scale(_Stage):
    def expand(self, offer: Offer, target: Target | None) -> Iterator[Spec]:
        if labels := amounts(offer.table, offer.table.without(self.others | offer.indicators)):
            yield Scale(columns=labels)
            yield self.then(_Curve, columns=labels)


@dataclass(frozen=True, kw_only=True)
class _Curve(_Stage):
    """A basis stays unscaled beside its column, so that a penalised model prefers the straight line."""

    def expand(self, offer: Offer, target: Target | None) -> Iterator[Spec]:
        if labels := curved(offer.table.without(self.others), as_labels(self.columns), _usable(target)):
            yield Spline(columns=labels, keep=True)


def _usable(target: Target | None) -> Target | None:
    """The target, if choices can be learned from it."""
    if target is None or not (2 <= len(target.classes) <= _MOST_CLASSES if target.is_classes else target.present.any()):
        return None
    return target
