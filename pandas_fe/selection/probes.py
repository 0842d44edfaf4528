"""Random features that show what a score is worth."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pandas_fe.columns import Columns, Label
from pandas_fe.columns.labels import free_name
from pandas_fe.runtime.limits import require_dense_size


def with_probes(features: Columns, sources: Sequence[Label], count: int, seed: int) -> Columns:
    """The features, then `count` shuffled copies of `sources`: noise with their types, levels and gaps."""
    require_dense_size(features.n_rows, count, "Use fewer probes.")
    rng, joined = np.random.default_rng(seed), Columns(features, features.n_rows)
    for number, at in enumerate(np.resize(rng.permutation(len(sources)), count).tolist(), 1):
        joined[free_name(f"probe_{number}", joined)] = features[sources[at]].take(rng.permutation(features.n_rows))
    return joined
