"""Kernel principal component analysis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import isfinite, isqrt
from numbers import Real
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pandas_fe.columns import Columns, Floats, Label, Target, components
from pandas_fe.errors import FeatureError, require_choice, show, warn
from pandas_fe.records import record
from pandas_fe.runtime.limits import MAX_DENSE_CELLS
from pandas_fe.runtime.options import require_count
from pandas_fe.stats import kernel_pca
from pandas_fe.stats.kernels import Basis, Kernel, KernelName
from pandas_fe.stats.preimage import Preimage
from pandas_fe.steps.base import Inverse, New, Offer, Step

_PREFIX = "KPC"
_MOST_ROWS_EXACT_BY_DEFAULT = 20_000
_MOST_ROWS_EXACT = isqrt(MAX_DENSE_CELLS)
_DEFAULT_LANDMARKS = 1_000
_MOST_LANDMARKS = 10_000


@record("kpca.state")
@dataclass(frozen=True, eq=False)
class KernelProjection:
    """A row's components are `weights @ kernel(points, row) - offsets`."""

    columns: tuple[Label, ...]
    kernel: KernelName
    gamma: float
    degree: int
    coef0: float
    n_rows: int
    points: Floats  # (columns x kept rows): every training row, or the landmarks
    positions: NDArray[np.intp]  # of the points among the training rows
    weights: Floats
    offsets: Floats
    sums_of_squares: Floats  # of each component over the training rows
    scores: Floats  # the points' own components

    @property
    def eigenvalues(self) -> pd.Series:
        """Of the centred kernel matrix."""
        return components.by_component(self.sums_of_squares, _PREFIX, "eigenvalue")

    @property
    def eigenvectors(self) -> pd.DataFrame:
        """The unit eigenvectors, by position of the training row. With landmarks, only their rows are listed."""
        vectors = self.scores.T / np.sqrt(self.sums_of_squares)
        names = components.component_index(_PREFIX, len(self.scores))
        return pd.DataFrame(vectors, pd.Index(self.positions, name="row", copy=True), names)

    @cached_property
    def keys(self) -> list[New]:
        return [New(name) for name in components.component_names(_PREFIX, len(self.weights))]

    @cached_property
    def basis(self) -> Basis:
        return Basis(Kernel(self.kernel, self.gamma, self.degree, self.coef0), self.points)

    @cached_property
    def preimage(self) -> Preimage:
        return Preimage(self.scores, self.points)


@record("kpca")
@dataclass(frozen=True, kw_only=True)
class Kpca(Step[KernelProjection]):
    kind = "kpca"
    columnwise = False

    n_components: int = 2
    kernel: KernelName = "rbf"
    gamma: float | None = None
    degree: int = 3
    coef0: float = 1.0
    landmarks: int | Literal["auto"] | None = "auto"
    random_state: int = 0

    def check(self) -> None:
        require_count("n_components", self.n_components)
        require_count("degree", self.degree)
        require_count("random_state", self.random_state, least=0)
        require_choice("kernel", self.kernel, get_args(KernelName))
        if self.gamma is not None and not (_is_number(self.gamma) and self.gamma > 0):
            raise FeatureError(f"gamma={show(self.gamma)} is not a positive number. Use one, or None for 1 / columns.")
        if not _is_number(self.coef0):
            raise FeatureError(f"coef0={show(self.coef0)} is not a finite number. Use one, such as 1.")
        wanted = self.landmarks
        is_count = isinstance(wanted, int | np.integer) and self.n_components < wanted <= _MOST_LANDMARKS
        if not (is_count or wanted is None or (isinstance(wanted, str) and wanted == "auto")):
            raise FeatureError(
                f"landmarks={show(wanted)} cannot be used. Use 'auto', None for the exact result, or a whole "
                f"number above n_components and up to {_MOST_LANDMARKS:,}."
            )

    def choose(self, offer: Offer) -> list[Label]:
        return offer.numeric(flags=True)

    def learn(self, data: Columns, target: Target | None) -> KernelProjection:
        components.require_columns(data)
        components.require_rows(data.n_rows)
        n_landmarks, count = self._count_landmarks(data.n_rows), int(self.n_components)
        kernel = Kernel(self.kernel, float(self.gamma or 1 / len(data)), int(self.degree), float(self.coef0))
        points = components.checked_matrix(data)
        if n_landmarks == data.n_rows:
            points = points.copy()  # the state keeps them, and they may be the frame's own memory
            found = kernel_pca.exact(kernel, points, count)
        else:
            found = kernel_pca.with_landmarks(kernel, points, count, n_landmarks, self.random_state)
            points = points[:, found.rows]
        self._report_shortfall(len(found.weights))
        return KernelProjection(
            tuple(data), kernel.name, kernel.gamma, kernel.degree, kernel.coef0, data.n_rows, points, *found
        )

    def _count_landmarks(self, n_rows: int) -> int:
        """How many rows span the components. All of them give the exact result."""
        if self.landmarks == "auto":
            enough = min(max(_DEFAULT_LANDMARKS, 4 * self.n_components), _MOST_LANDMARKS)
            return n_rows if n_rows <= _MOST_ROWS_EXACT_BY_DEFAULT else enough
        if self.landmarks is None and n_rows > _MOST_ROWS_EXACT:
            raise FeatureError(
                f"the exact result on {n_rows:,} rows needs {4 * n_rows**2 / 1e9:,.0f} GB for the kernel matrix; "
                f"the limit is {_MOST_ROWS_EXACT:,} rows. Use landmarks='auto', or fit on a sample."
            )
        return min(self.landmarks or n_rows, n_rows)

    def _report_shortfall(self, found: int) -> None:
        if not found:
            raise FeatureError(
                f"the {self.kernel} kernel sees no difference among the rows, so no component has a positive "
                "eigenvalue. Check that the columns vary, run scale first, or change gamma."
            )
        if found < self.n_components:
            warn(
                f"only {found:,} of the {self.n_components:,} components asked for have a positive eigenvalue, so "
                "the result has fewer columns. Lower n_components, or change the kernel or gamma."
            )

    def apply(self, state: KernelProjection, data: Columns) -> Columns:
        scores = state.basis.weigh(state.weights, components.checked_matrix(data))
        kernel_pca.require_bounded(state.basis.kernel, scores)
        scores -= state.offsets[:, np.newaxis]
        return Columns.from_matrix(state.keys, scores)

    def apply_training(self, state: KernelProjection, data: Columns, target: Target | None) -> Columns:
        # The exact solver has these already, and computing the kernel again would double the time.
        if data.n_rows == state.n_rows == len(state.positions):
            return Columns.from_matrix(state.keys, state.scores.copy())
        return self.apply(state, data)

    def inverse(self, state: KernelProjection) -> Inverse:
        return "approximate"

    def invert(self, state: KernelProjection, data: Columns) -> Columns:
        return Columns.from_matrix(state.columns, state.preimage(components.given_scores(data, state.keys, _PREFIX)))

    def summary(self, state: KernelProjection) -> pd.DataFrame:
        kept = len(state.positions)
        method = "exact" if kept == state.n_rows else f"approximate: {kept:,} landmarks for {state.n_rows:,} rows"
        return components.summary_table(state.keys, [state.eigenvalues]).assign(method=method)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
