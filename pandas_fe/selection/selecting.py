"""From a request to the way of selecting that serves it."""

from __future__ import annotations

from contextlib import nullcontext

from pandas_fe.columns import Columns, Target
from pandas_fe.errors import FeatureError, warn
from pandas_fe.runtime.blas import single_threaded_blas
from pandas_fe.runtime.progress import progress
from pandas_fe.selection.candidates import Candidates
from pandas_fe.selection.ranked import by_methods
from pandas_fe.selection.request import Request, is_estimator
from pandas_fe.selection.verdict import Verdict

_LARGE_PRODUCT = 2e9  # multiplications in the table's cross-product


def select(request: Request, features: Columns, target: Target) -> Verdict:
    if not features:
        raise FeatureError("there are no features to choose from. Pass a frame with columns beside the target.")
    with progress():
        if request.search == "rank" and not is_estimator(request.by):
            verdict = by_methods(request, features, target)
        else:
            candidates = Candidates.of(features, target, request.by)
            verdict = candidates.complete(_by_model(request, candidates))
    if not verdict.kept.any():
        warn("no feature was kept. The step's summary() says why; k= keeps the best few regardless.")
    return verdict


def _by_model(request: Request, candidates: Candidates) -> Verdict:
    # Each way is loaded when asked for, so that stepwise selection does without scikit-learn.
    if request.search == "rank":
        from pandas_fe.selection.weights import by_weights as way
    elif request.search == "rfe":
        from pandas_fe.selection.elimination import eliminate as way
    elif is_estimator(request.by):
        from pandas_fe.selection.sequential import search_by_score as way
    else:
        from pandas_fe.selection.stepwise import search_by_significance as way
    # Small fits gain nothing from BLAS's threads, and crawl when those wait for a busy core.
    shorter, longer = sorted([len(candidates.data.features), candidates.data.n_rows])
    small = shorter**2 * longer < _LARGE_PRODUCT
    with single_threaded_blas() if small else nullcontext():
        return way(request, candidates)
