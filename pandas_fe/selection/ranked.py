"""Selecting by the methods of `rank_features`."""

from __future__ import annotations

from math import ceil
from typing import cast

import numpy as np

from pandas_fe.columns import Columns, Floats, Mask, Target
from pandas_fe.errors import FeatureError, show
from pandas_fe.ranking import DEFAULT_METHODS, Methods, Options, Scored, score
from pandas_fe.ranking.combining import benjamini_hochberg, best_first, only_flattered
from pandas_fe.ranking.methods import SHUFFLED_METHODS, named, scorers
from pandas_fe.ranking.scoring import as_seed
from pandas_fe.selection import cuts
from pandas_fe.selection.candidates import Candidates, with_flaws
from pandas_fe.selection.probes import with_probes
from pandas_fe.selection.request import RATES, Request
from pandas_fe.selection.verdict import Verdict, either

_UNSEEN = "one value beside gaps, which only a forest or a model can score"
_DEFAULT_PROBES = 20
_PERMUTATIONS = (999, 199_999)  # the fewest and the most, unless the user says


def by_methods(request: Request, features: Columns, target: Target) -> Verdict:
    scored, n_probes = _scored(request, features, target, request.probes or 0), request.probes or 0
    if request.rule is None and not _cuts_itself(scored):
        scored, n_probes = _scored(request, features, target, _DEFAULT_PROBES), _DEFAULT_PROBES
    ranks, real = cuts.ranks_of(best_first(scored)), slice(len(features))
    kept, reasons = _cut(request, scored, ranks, n_probes)
    ranks = cuts.ranks_of(np.argsort(ranks[real])) if n_probes else ranks

    details: dict[str, Floats] = {"rank": ranks}
    if len(scored.methods) == 1:
        (scores,) = scored.methods.values()
        values = scores.values[real] + 0.0
        if scores.p is not None:
            details |= {"p": scores.p, "q": benjamini_hochberg(scores.p)}
    else:
        values = 1 - (ranks - 1) / len(ranks)
        details |= {name: scores.values[real] for name, scores in scored.methods.items()}
    roster = scored.roster
    notes = dict.fromkeys([*roster.notes, *(note for scores in scored.methods.values() for note in scores.notes)])
    kept &= roster.flaws[real] == ""
    if all(scores.pairwise for scores in scored.methods.values()):
        unseen = roster.tick_boxes[real] & ~kept
        reasons = tuple(_UNSEEN if flag else why for flag, why in zip(unseen.tolist(), reasons, strict=False))
    return Verdict(tuple(features), values, kept, with_flaws(reasons, roster), details, tuple(notes))


def _scored(request: Request, features: Columns, target: Target, n_probes: int) -> Scored:
    seed, tested = as_seed(request.random_state), request.rule in RATES
    if n_probes:
        features = with_probes(features, Candidates.of(features, target).labels, n_probes, seed)
    methods = cast(Methods, request.by) if request.by is not None else "f_test" if tested else DEFAULT_METHODS
    return score(
        features,
        target,
        methods=methods,
        options=_with_enough_permutations(request, methods, len(features)) if tested else request.options,
        p_values=tested,
        noise=request.rule is None or not (isinstance(methods, str) or callable(methods)),
        random_state=seed,
        n_jobs=request.n_jobs,
    )


def _with_enough_permutations(request: Request, methods: Methods, n_features: int) -> Options | None:
    """Enough for one feature alone to pass the rate. Only features that no shuffle matches use them all."""
    name = next(iter(named(methods)))
    if name not in SHUFFLED_METHODS:
        return request.options
    scorers(methods, request.options)  # refuses bad options
    needed = ceil(2 * (1 if request.rule == "fpr" else n_features) / getattr(request, str(request.rule)))
    options = request.options or {}
    return {**options, name: {"n_permutations": int(np.clip(needed, *_PERMUTATIONS)), **options.get(name, {})}}


def _require_enough_permutations(request: Request, scored: Scored, kept: Mask) -> None:
    name, scores = next(iter(scored.methods.items()))
    if name not in SHUFFLED_METHODS or scores.p is None:
        return
    count = (_with_enough_permutations(request, name, len(kept)) or {})[name]["n_permutations"]
    if (stuck := ~kept & (scores.p <= 1 / (count + 1))).any():
        raise FeatureError(
            f"column {show(scored.roster.labels[stuck.argmax()])} beat all {count:,} shuffles, but that is too few "
            f"to pass {request.rule}={getattr(request, str(request.rule)):g}. Allow more, with "
            f"options={{{name!r}: {{'n_permutations': {10 * count + 9}}}}}."
        )


def _cuts_itself(scored: Scored) -> bool:
    levels = [scores.noise for scores in scored.methods.values() if scores.noise is not None]
    return list(scored.methods) == ["lasso"] or any(not np.isnan(level).all() for level in levels)


def _cut(request: Request, scored: Scored, ranks: Floats, n_probes: int) -> cuts.Cut:
    name, scores = next(iter(scored.methods.items()))
    if request.k is not None:
        return cuts.best(ranks, request.k)
    if request.threshold is not None:
        return cuts.at_least(scores.strength, request.threshold)
    if n_probes:
        strength = np.where(only_flattered(scored), -np.inf, scores.strength) if len(scored.methods) == 1 else -ranks
        return cuts.above_probes(strength, n_probes)
    if request.rule in RATES:
        if scores.p is None and (scored.roster.flaws == "").any():
            raise FeatureError(
                f"{request.rule}= needs p-values, and {name!r} has none. Use a method with a test, such as "
                "'f_test' or 'dcor', or use probes=."
            )
        if name == "linear" and scores.p is not None and np.isnan(scores.p).all():
            raise FeatureError(f"{request.rule}= needs p-values, and 'linear' has too few rows for them. Use 'f_test'.")
        cut = cuts.significant(scores.values * np.nan if scores.p is None else scores.p, request)
        _require_enough_permutations(request, scored, cut[0])
        return cut
    return cuts.nonzero(scores.values) if list(scored.methods) == ["lasso"] else _above_noise(scored)


def _above_noise(scored: Scored) -> cuts.Cut:
    clear = {name: s.strength > s.noise + 1e-12 for name, s in scored.methods.items() if s.noise is not None}
    kept = np.any(list(clear.values()), axis=0)
    reasons = list(either(kept, "", "no better than noise"))
    for at in np.flatnonzero(kept):
        reasons[at] = f"better than noise by {', '.join(name for name, flags in clear.items() if flags[at])}"
    return kept, tuple(reasons)
