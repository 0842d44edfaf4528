"""Quick tests of whether a linear model would gain from reshaping its variables.

Variables and outcomes are the rows of matrices. Outcomes are standardised, and have no gaps.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pandas_fe.stats.moments import Moments

Floats = NDArray[np.float64]

_HINGES = (0.2, 0.4, 0.6, 0.8)


def standardised(numbers: Floats) -> Floats:
    """Each row with mean 0 and deviation 1. Gaps and constants become 0."""
    found = Moments.of(numbers)
    centred = numbers - found.mean[:, np.newaxis]
    centred /= np.where(found.deviation > 0, found.deviation, 1.0)[:, np.newaxis]
    centred[np.isnan(centred)] = 0.0
    return centred


def skewness(variables: Floats) -> Floats:
    """Of standardised variables."""
    squares = variables * variables
    third: Floats = np.einsum("ij,ij->i", squares, variables) / np.maximum(squares.sum(axis=1), 1.0)
    return third


def fit_of_log_and_plain(variables: Floats, outcomes: Floats) -> tuple[Floats, Floats]:
    """The squared correlations with the outcomes, of standardised right-skewed variables' logs and of themselves."""
    low = variables.min(axis=1, keepdims=True)
    logs = standardised(np.log1p(4 * (variables - low) / -low))  # the mean is 0, so the unit is its height

    def fit(rows: Floats) -> Floats:
        squared: Floats = ((rows @ outcomes.T) ** 2).sum(axis=1) / np.einsum("ij,ij->i", rows, rows)
        return squared

    return fit(logs), fit(variables)


def ridge_residuals(variables: Floats, outcomes: Floats) -> Floats:
    """What a lightly penalised linear model leaves of the outcomes, standardised."""
    centred = variables - variables.mean(axis=1, keepdims=True)
    gram = centred @ centred.T
    gram[np.diag_indices_from(gram)] = gram.diagonal() * (1 + 1e-9) + 1
    return standardised(outcomes - np.linalg.solve(gram, centred @ outcomes.T).T @ centred)


def evidence_of_curvature(variables: Floats, residuals: Floats) -> Floats:
    """For each standardised variable, how much bends at its quintiles explain beyond a line, as a z score.

    It is -inf for a variable with too few values to bend.
    """
    n_rows = variables.shape[1]
    corners = np.sort(variables, axis=1)[:, (np.array(_HINGES) * n_rows).astype(np.intp)]
    basis = np.empty((len(variables), len(_HINGES) + 2, n_rows))
    basis[:, 0] = variables
    np.maximum(variables, 0.0, out=basis[:, 1])  # a bend at the mean, for a variable whose quintiles are all tied
    np.maximum(variables[:, np.newaxis] - corners[:, :, np.newaxis], 0.0, out=basis[:, 2:])
    basis -= basis.mean(axis=2, keepdims=True)
    sizes, directions = np.linalg.eigh(basis @ basis.transpose(0, 2, 1))
    real = sizes > 1e-9 * n_rows
    moments = basis @ residuals.T
    explained = (((directions.transpose(0, 2, 1) @ moments) ** 2).sum(axis=2) / np.where(real, sizes, np.inf)).sum(1)
    chi_squared = np.maximum(explained - (moments[:, 0] ** 2).sum(axis=1) / n_rows, 0.0)
    bends = real.sum(axis=1) - 1
    freedom = np.maximum(bends, 1) * len(residuals)
    variance = 2 / (9 * freedom)  # Wilson and Hilferty's normal approximation
    return np.where(bends > 0, (np.cbrt(chi_squared / freedom) - 1 + variance) / np.sqrt(variance), -np.inf)
