"""The features that a model can use, on the rows that have a target."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from pandas_fe.columns import Columns, Floats, Label, Mask, Target
from pandas_fe.errors import FeatureError, show
from pandas_fe.ranking.problem import CONSTANT, EMPTY, ID, FeatureSet, Positions, Roster, pose
from pandas_fe.selection.request import is_estimator
from pandas_fe.selection.verdict import Verdict

Fold: TypeAlias = tuple[Positions, Positions]

_WHY_UNUSABLE = {CONSTANT: "constant", EMPTY: "no values", ID: "looks like an id"}


def with_flaws(reasons: Iterable[str], roster: Roster) -> tuple[str, ...]:
    """The reasons, with a column's flaw in place of any other."""
    return tuple(_WHY_UNUSABLE.get(flaw, why) for flaw, why in zip(roster.flaws.tolist(), reasons, strict=False))


@dataclass(frozen=True)
class Candidates:
    data: FeatureSet
    target: Target
    roster: Roster  # has the unusable columns too
    present: Mask  # which of the table's rows these are

    @staticmethod
    def of(features: Columns, target: Target, model: object = None) -> Candidates:
        if is_estimator(model):
            target = _for_model(target, model)
        problem, roster = pose(features, target)
        if not problem.data.features:
            raise FeatureError(f"no column can be used. {' '.join(roster.notes)} Pass columns that vary.")
        known = target if target.present.all() else target.take(np.flatnonzero(target.present))
        return Candidates(problem.data, known, roster, target.present)

    @property
    def labels(self) -> tuple[Label, ...]:
        return tuple(feature.label for feature in self.data.features)

    def folds(self, cv: Any) -> list[Fold]:
        """As in `cross_val_score`. Folds given as positions count the rows without a target too."""
        from sklearn.model_selection import check_cv

        y, present = self.target.values, self.present
        try:
            if isinstance(cv, Iterable):
                position = np.cumsum(present) - 1
                given = [[np.arange(len(present))[np.asarray(rows)] for rows in fold] for fold in cv]
                folds = [(position[train[present[train]]], position[test[present[test]]]) for train, test in given]
            else:
                splitter = check_cv(cv, y, classifier=self.target.is_classes)
                self._require_rows_of_each_class(splitter)
                folds = list(splitter.split(y, y))
        except FeatureError:
            raise
        except (ValueError, IndexError, TypeError) as error:
            raise FeatureError(f"cv cannot fold {len(y):,} rows. {str(error).rstrip('.')}. Change cv.") from error
        if not folds or not all(len(train) and len(test) for train, test in folds):
            raise FeatureError("cv gives no folds, or an empty one. Pass a number, a splitter or a list of folds.")
        return folds

    def _require_rows_of_each_class(self, splitter: Any) -> None:
        from sklearn.model_selection import StratifiedKFold

        if self.target.is_classes and isinstance(splitter, StratifiedKFold):
            counts = np.bincount(self.target.values.astype(np.intp))
            if counts.min() < splitter.n_splits:
                raise FeatureError(
                    f"class {show(self.target.classes.values[counts.argmin()])} has {counts.min()} of the rows, too "
                    f"few for {splitter.n_splits} folds. Lower cv, or pool or drop the rare classes."
                )

    def complete(self, verdict: Verdict) -> Verdict:
        """A verdict on the usable columns as one on all."""
        roster, usable = self.roster, self.roster.flaws == ""

        def spread(values: Any, blank: object) -> Any:
            whole = np.full(len(usable), blank)
            whole[usable] = values
            return whole

        details: dict[str, Floats] = {name: spread(values, np.nan) for name, values in verdict.details.items()}
        return replace(
            verdict,
            candidates=tuple(roster.labels),
            score=spread(verdict.score, np.nan),
            kept=spread(verdict.kept, False),
            reasons=with_flaws(spread(verdict.reasons, None), roster),
            details=details,
            remarks=(*roster.notes, *verdict.remarks),
        )


def _for_model(target: Target, model: Any) -> Target:
    """The target as the model will take it: ratings from 1 to 5 are classes to one and amounts to another."""
    from sklearn.base import BaseEstimator, is_classifier, is_regressor

    name, numeric = type(model).__name__, target.column.kind in ("number", "bool")
    if not isinstance(model, BaseEstimator):
        raise FeatureError(f"by={name} is not a scikit-learn estimator. Derive it from sklearn.base.BaseEstimator.")
    if is_regressor(model) and target.is_classes:
        if numeric:
            return Target(target.label, target.column, "regression")
        if len(target.classes) > 2:
            raise FeatureError(
                f"{name} predicts amounts, but the target {show(target.label)} holds classes. Use a classifier."
            )
    if is_classifier(model) and not target.is_classes:
        raise FeatureError(
            f"{name} predicts classes, but the target {show(target.label)} holds amounts. Use a regressor, or "
            "declare the target with task='classification'."
        )
    return target
