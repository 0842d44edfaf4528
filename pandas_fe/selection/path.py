"""A linear model's weights and errors along the strength of its penalty."""

from __future__ import annotations

import warnings
from functools import partial
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from pandas_fe.columns import Columns, Floats, Label, Target
from pandas_fe.columns.labels import free_name, label_index
from pandas_fe.errors import FeatureError, require_choice, show
from pandas_fe.ranking.design import Design, design_of
from pandas_fe.ranking.problem import Positions
from pandas_fe.ranking.squares import compress
from pandas_fe.runtime.blas import single_threaded_blas
from pandas_fe.runtime.limits import require_dense_size
from pandas_fe.runtime.progress import progress, run_tracked
from pandas_fe.runtime.threads import worker_count
from pandas_fe.selection import path_fits
from pandas_fe.selection.candidates import Candidates, Fold
from pandas_fe.selection.path_result import RegularizationPath
from pandas_fe.stats.moments import Moments

_PENALTIES: dict[str, Literal["l1", "l2"]] = {"l1": "l1", "lasso": "l1", "l2": "l2", "ridge": "l2"}
_THREADED_CELLS = 5_000
_CONSTANT = 1e-9  # of a column's deviation in the whole table


class _Rows:
    """The table as blocks of [1, x, gaps, y], from which each fold fills and scales with its own training rows.

    Both are linear in these columns, so they work on compressed rows too.
    """

    def __init__(self, candidates: Candidates, design: Design, scale: bool) -> None:
        data, target = candidates.data, candidates.target
        gappy = np.flatnonzero((data.moments.count < data.n_rows) & (data.n_levels == 0))
        self._gappy, self._x = design.columns_of(gappy), design.matrix
        self._compressed, self.unit = not target.is_classes, 1.0
        if self._compressed:
            self.unit = float(Moments.of(target.values[np.newaxis]).deviation[0])
        self._rest = np.array([*(~data.features[at].present() for at in gappy), target.values / self.unit]).T
        self.raw = None if scale else Moments.of(design_of(data).matrix.T)
        # What turns the design's standardised columns back into the table's units.
        self._units = None if self.raw is None else self.raw.deviation / self._x.std(axis=0)

    def block(self, rows: Positions, n_jobs: int | None) -> Floats:
        if self._compressed:
            return compress(self._x, self._rest, n_jobs, rows)
        return np.column_stack([np.ones(len(rows)), self._x[rows], self._rest[rows]])

    def join(self, blocks: list[Floats]) -> Floats:
        whole = np.vstack(blocks)
        return np.asarray(np.linalg.qr(whole, mode="r")) if self._compressed and len(whole) > whole.shape[1] else whole

    def prepared(self, train: Floats, *others: Floats) -> list[Floats]:
        """Each block as [1, x, y], filled, centred and scaled as the first one says."""
        ones, end = train[:, 0], 1 + self._x.shape[1]
        n_rows, sums = ones @ ones, ones @ train
        counts = np.full(end - 1, n_rows)
        counts[self._gappy] -= sums[end:-1]
        means = sums[1:end] / np.maximum(counts, 0.5)  # gaps hold 0

        def centred(block: Floats) -> Floats:
            table = block[:, : end + 1].copy()
            table[:, 1:end] -= np.outer(block[:, 0], means)
            table[:, 1 + self._gappy] += block[:, end:-1] * means[self._gappy]
            table[:, -1] = block[:, -1]
            return table

        tables = [centred(block) for block in (train, *others)]
        deviations = np.sqrt(np.einsum("ij,ij->j", tables[0], tables[0])[1:-1] / n_rows)
        factors = 1 / np.maximum(deviations, _CONSTANT) if self._units is None else self._units
        for table in tables:
            table[:, 1:-1] *= np.where(deviations > _CONSTANT, factors, 0.0)
        return tables


def regularization_path(
    features: Columns, target: Target, penalty: str, strengths: Any, cv: Any, scale: bool, n_jobs: int | None
) -> RegularizationPath:
    require_choice("penalty", penalty, _PENALTIES)
    require_choice("scale", scale, (True, False))
    n_jobs = worker_count(n_jobs)
    candidates, l1 = Candidates.of(features, target), _PENALTIES[penalty] == "l1"
    target, design = candidates.target, design_of(candidates.data, standardise=True)
    n_classes = len(target.classes) if target.is_classes else 0
    rows, folds = _Rows(candidates, design, scale), candidates.folds(cv)
    fit = (
        partial(path_fits.logistic, n_classes=n_classes, l1=l1)
        if n_classes
        else partial(path_fits.least_squares, l1=l1)
    )
    error = partial(path_fits.log_loss, l1=l1) if n_classes else path_fits.squared_error
    lasso_unit = rows.unit if l1 else 1.0  # the lasso's strength is in the target's units

    with progress(), single_threaded_blas(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tests = [rows.block(test, n_jobs) for _, test in folds]
        shared = _is_partition(folds, candidates.data.n_rows)
        (whole,) = rows.prepared(rows.join(tests) if shared else rows.block(np.arange(len(design.matrix)), n_jobs))
        grid = _grid(whole, n_classes, l1) * lasso_unit if strengths is None else _given(strengths, l1 or n_classes > 0)
        require_dense_size(len(grid), whole.shape[1] * max(n_classes, 1), "Use fewer strengths.")

        def run(at: int) -> Floats:
            """A fold's errors; after the last fold, the weights from all rows."""
            with config_context(assume_finite=True, skip_parameter_validation=True):
                if at == len(folds):
                    return fit(whole, grid / lasso_unit)
                train = rows.join(tests[:at] + tests[at + 1 :]) if shared else rows.block(folds[at][0], n_jobs)
                train, test = rows.prepared(train, tests[at])
                return error(test, fit(train, grid / lasso_unit))

        # liblinear, which fits L1 logistic regression, draws from one generator for the whole process.
        threads = 1 if (l1 and n_classes) or whole.size < _THREADED_CELLS else n_jobs
        *by_fold, weights = run_tracked("regularization path", run, range(len(folds) + 1), threads)

    notes = [*candidates.roster.notes, *design.notes]
    if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
        notes.append("Some fits at weak penalties stopped before they had fully converged.")
    index, validation = pd.Index(grid, name="strength"), np.mean(by_fold, axis=0)
    errors = {"train": error(whole, weights), "validation": validation, "validation_std": np.std(by_fold, axis=0)}
    with np.errstate(over="ignore"):
        table = pd.DataFrame({name: values * rows.unit * rows.unit for name, values in errors.items()}, index)
    table["nonzero"] = np.count_nonzero(weights[:, :, 1:], axis=(1, 2))
    coefficients, intercepts = _labelled(weights * rows.unit, rows.raw, design.names, target, index)
    metric: Any = "log loss" if n_classes else "mean squared error"
    best = float(grid[validation.argmin()])
    return RegularizationPath(_PENALTIES[penalty], coefficients, intercepts, table, best, metric, notes)


def _is_partition(folds: list[Fold], n_rows: int) -> bool:
    """Whether each fold trains on exactly the other folds' test rows, so that blocks can be shared."""

    def covers(parts: Any) -> bool:
        return bool((np.bincount(np.concatenate(parts), minlength=n_rows) == 1).all())

    return covers([test for _, test in folds]) and all(map(covers, folds))


def _grid(table: Floats, n_classes: int, l1: bool) -> Floats:
    """From a strength that leaves no weight, or little, down to one that barely restrains the fit."""
    ones, x, y = table[:, 0], table[:, 1:-1], table[:, -1]
    n_rows = ones @ ones
    if not l1:
        total = max(np.einsum("ij,ij->", x, x), 1e-300)
        return np.geomspace(100 * total / min(x.shape) ** 0.5, 1e-5 * total / x.shape[1], 20 if n_classes else 50)
    pull = np.abs((y == np.arange(n_classes)[:, np.newaxis]) @ x if n_classes else y @ x / n_rows).max()
    return max(float(pull), 1e-12) * np.geomspace(
        1 + 1e-9, 1e-2 if x.shape[1] > n_rows else 1e-3, 20 if n_classes else 50
    )


def _given(strengths: Any, positive: bool) -> Floats:
    grid = np.atleast_1d(np.asarray(strengths, dtype=object))
    usable = all(isinstance(one, Real) and 0 <= float(one) < np.inf and (one != 0 or not positive) for one in grid)
    if not len(grid) or not usable:
        raise FeatureError(
            f"strengths={show(strengths)} cannot be used. Pass numbers above 0, such as np.geomspace(10, 0.01, 30)."
        )
    return np.unique(grid.astype(np.float64))[::-1]


def _labelled(
    weights: Floats, raw: Moments | None, names: list[Label], target: Target, index: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame]:
    slopes, intercepts = weights[:, :, 1:] + 0.0, weights[:, :, 0]
    if raw is not None:
        intercepts = intercepts - slopes @ raw.mean
    distinct: dict[Label, None] = {}
    for name in names:
        distinct[free_name(name, distinct)] = None
    columns, outputs = label_index(distinct, "feature"), pd.Index(["intercept"])
    if weights.shape[1] > 1:
        outputs = label_index(target.classes.values, "class")
        columns = pd.MultiIndex.from_product([outputs, columns])
    return pd.DataFrame(slopes.reshape(len(index), -1), index, columns), pd.DataFrame(intercepts, index, outputs)
