"""Where to cut a ranking: at a count, a threshold, an error rate, or the best random probe."""

from __future__ import annotations

from math import ceil
from numbers import Integral
from typing import TypeAlias

import numpy as np

from pandas_fe.columns import Floats, Mask
from pandas_fe.ranking.combining import benjamini_hochberg
from pandas_fe.selection.request import Request, as_count, relative_threshold
from pandas_fe.selection.verdict import either

Cut: TypeAlias = tuple[Mask, tuple[str, ...]]  # which features stay, and each one's reason


def ranks_of(order: np.ndarray) -> Floats:
    """Each feature's place, from 1, given the features from best to worst."""
    ranks = np.empty(len(order))
    ranks[order] = np.arange(1, len(order) + 1)
    return ranks


def best(ranks: Floats, k: float) -> Cut:
    count = as_count(k, len(ranks))
    if not isinstance(k, Integral):  # those above the percentile, as in SelectPercentile
        count = max(count, ceil(round(k * (len(ranks) - 1), 9)))
    kept = ranks <= count
    return kept, either(kept, f"among the best {count:,}", f"not among the best {count:,}")


def at_least(strength: Floats, threshold: float | str) -> Cut:
    """An average is taken over the features that have a score."""
    relative, known = relative_threshold(threshold) if isinstance(threshold, str) else None, ~np.isnan(strength)
    if relative is None:
        level, origin = float(threshold), ""
    else:
        average = np.mean if relative[1] == "mean" else np.median
        level = relative[0] * float(average(strength[known])) if known.any() else np.nan
        origin = f" ({threshold})"
    kept = strength >= level - 1e-14 * abs(level) if np.isfinite(level) else strength >= level
    return kept, either(kept, f"score of at least {level:.4g}{origin}", f"score below {level:.4g}{origin}")


def nonzero(weights: Floats) -> Cut:
    kept = np.abs(weights) > 0
    return kept, either(kept, "the penalty left it a weight", "the penalty set its weight to 0")


def significant(p: Floats, request: Request) -> Cut:
    rate = getattr(request, str(request.rule))
    if request.rule == "fdr":
        kept, control = benjamini_hochberg(p) <= rate, "false discovery rate"
    elif request.rule == "fwer":
        kept, control = p < rate / max(np.count_nonzero(~np.isnan(p)), 1), "family-wise error rate"
    else:
        kept, control = p < rate, "false positive rate"
    return kept, either(kept, f"significant at a {control} of {rate:g}", f"not significant at a {control} of {rate:g}")


def above_probes(strength: Floats, n_probes: int) -> Cut:
    """The last `n_probes` entries are the probes', and are left out of the result."""
    level = np.fmax.reduce(strength[-n_probes:], initial=-np.inf)
    kept = strength[:-n_probes] > level
    return kept, either(
        kept, f"above all {n_probes:,} random probes", f"not above the best of {n_probes:,} random probes"
    )
