"""Which rows train and which are held out: at random, by time or by group."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import model_selection

from pandas_fe.columns import Column, Columns, Label, Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.columns.labels import require_labels
from pandas_fe.columns.levels import Levels, sort_levels
from pandas_fe.engine import attrs
from pandas_fe.engine.fitting import with_current_target
from pandas_fe.errors import FeatureError, show, show_some, warn

Rows = NDArray[np.intp]
Fold = tuple[Rows, Rows]


def warn_of_leakage(frame: pd.DataFrame, way_out: str) -> None:
    learned = dict.fromkeys(fitted.kind for fitted in attrs.read(frame).chain.steps if fitted.step.learns)
    if learned:
        warn(f"{', '.join(learned)} already learned from all these rows, so the held-out rows leak. {way_out}")


def split_rows(
    frame: pd.DataFrame, test_size: float, stratify: bool, time: Label, group: Label, random_state: int | None
) -> Fold:
    table = from_frame(frame)
    moments, groups = order_and_groups(table, time, group)
    declared = with_current_target(attrs.read(frame).chain, table).target
    strata = None
    if stratify and time is None and group is None and declared is not None and declared.label in table:
        strata = _strata(Target.of(table[declared.label], declared))
    warn_of_leakage(frame, "Split first, run the steps on train, and replay them on test.")
    rows = np.arange(len(frame))
    try:
        if moments is not None:
            order = np.argsort(moments, kind="stable")
            fold = _untied(moments, *model_selection.train_test_split(order, test_size=test_size, shuffle=False))
        elif groups is not None:
            splitter = model_selection.GroupShuffleSplit(1, test_size=test_size, random_state=random_state)
            fold = next(splitter.split(rows, groups=groups))
        else:
            fold = model_selection.train_test_split(
                rows, test_size=test_size, random_state=random_state, stratify=strata
            )
    except FeatureError:
        raise
    except ValueError as error:
        way_out = "Change test_size" + (", or pass stratify=False." if strata is not None else ".")
        raise FeatureError(f"{len(frame):,} rows cannot be split so. {str(error).rstrip('.')}. {way_out}") from error
    return fold[0], fold[1]


def make_folds(cv: Any, target: Target, moments: Rows | None, groups: Rows | None) -> list[Fold]:
    """Row positions of each fold."""
    rows = np.arange(len(target.column))
    y = sorted_codes(target.label, target.column) if target.is_classes else target.values
    try:
        if moments is not None:
            splitter = model_selection.TimeSeriesSplit(cv) if isinstance(cv, Integral) else cv
            if not isinstance(splitter, model_selection.TimeSeriesSplit):
                raise FeatureError("with time=, cv must be a number of folds or a TimeSeriesSplit.")
            order = np.argsort(moments, kind="stable")
            return [_untied(moments, order[train], order[test]) for train, test in splitter.split(order)]
        if groups is not None and isinstance(cv, Integral):
            cv = (model_selection.StratifiedGroupKFold if target.is_classes else model_selection.GroupKFold)(cv)
        splitter = model_selection.check_cv(cv, y, classifier=target.is_classes)
        folds = [(rows[train], rows[test]) for train, test in splitter.split(rows, y, groups)]
    except FeatureError:
        raise
    except (ValueError, IndexError) as error:
        raise FeatureError(f"{len(rows):,} rows cannot be folded so. {str(error).rstrip('.')}. Change cv.") from error
    if groups is not None and any(np.isin(groups[test], groups[train]).any() for train, test in folds):
        raise FeatureError("cv puts a group on both sides of a fold. Pass a number of folds, or a GroupKFold.")
    return folds


def order_and_groups(table: Columns, time: Label, group: Label) -> tuple[Rows | None, Rows | None]:
    """Each row's rank in time and its group, for whichever was asked for."""
    if time is not None and group is not None:
        raise FeatureError("time= and group= cannot be combined. Pass one of them.")
    for label in (time, group):
        if label is not None:
            require_labels([label], table)
            if n_missing := int(table[label].missing().sum()):
                raise FeatureError(f"column {show(label)} is missing in {n_missing:,} rows. Drop or fill them first.")
    moments = None if time is None else _moments(time, table[time])
    return moments, None if group is None else sorted_codes(group, table[group])


def sorted_codes(label: Label, column: Column) -> Rows:
    """Codes in the order that scikit-learn gives labels, so that its splitters pick the same rows."""
    return Levels(tuple(sort_levels(column.coded(label).seen()))).encode(label, column).astype(np.intp)


def _moments(label: Label, column: Column) -> Rows:
    values = column.series()
    if column.kind == "category" and not getattr(column.dtype, "ordered", False):
        text = values.astype(str)
        values = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        if values.isna().any():
            raise FeatureError(
                f"column {show(label)} holds {show(text[values.isna()].iloc[0])}, which is not an ISO date, so "
                "its order in time is unknown. Convert it with pd.to_datetime and its format."
            )
    return pd.factorize(values, sort=True)[0]


def _untied(moments: Rows, train: Rows, test: Rows) -> Fold:
    """Drop the tie at the border to the test side, so that training knows nothing of the test's moments."""
    earlier = moments[train] < moments[test[0]]
    if not earlier.any():
        raise FeatureError("no row is earlier than the first held-out one. Hold out less, or use finer times.")
    return train[earlier], np.concatenate([train[~earlier], test])


def _strata(target: Target) -> Rows | None:
    if not target.is_classes:
        return None
    lone = [level for level, count in target.column.coded(target.label).seen().items() if count == 1]
    if lone:
        raise FeatureError(
            f"the target {show(target.label)} has only one row of {show_some(lone)}, so it cannot be stratified. "
            "Pass stratify=False, or merge the rare classes."
        )
    codes = sorted_codes(target.label, target.column)
    gaps = codes < 0
    return np.where(gaps, 0, codes) if gaps.sum() == 1 else codes
