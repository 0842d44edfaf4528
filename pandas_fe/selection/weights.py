"""Selecting by one fit's weights or importances."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from pandas_fe.columns import Columns
from pandas_fe.ranking.problem import read_features
from pandas_fe.ranking.scoring import as_seed
from pandas_fe.selection import cuts
from pandas_fe.selection.candidates import Candidates
from pandas_fe.selection.model import Model
from pandas_fe.selection.probes import with_probes
from pandas_fe.selection.request import Request
from pandas_fe.selection.verdict import Verdict


def by_weights(request: Request, candidates: Candidates) -> Verdict:
    data, labels = candidates.data, candidates.labels
    if request.probes:
        columns = Columns({feature.label: feature.column for feature in data.features}, data.n_rows)
        data = read_features(with_probes(columns, labels, request.probes, as_seed(request.random_state)))
    model = Model(request.by, data, candidates.target, request)
    everything = np.arange(len(data.features))
    weights = model.weights(model.fit(everything), everything, norm=1)
    strength = np.abs(weights)
    ranks = cuts.ranks_of(np.argsort(-strength[: len(labels)], kind="stable"))
    if request.k is not None:
        kept, reasons = cuts.best(ranks, request.k)
    elif request.probes:
        kept, reasons = cuts.above_probes(strength, request.probes)
    elif request.threshold is None and _has_l1_penalty(request.by):
        kept, reasons = cuts.nonzero(weights)
    else:
        kept, reasons = cuts.at_least(strength, "mean" if request.threshold is None else request.threshold)
    return Verdict(labels, weights[: len(labels)] + 0.0, kept, reasons, {"rank": ranks}, model.design.notes)


def _has_l1_penalty(estimator: Any) -> bool:
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    penalty = getattr(last, "penalty", None)
    if penalty in ("l1", "l2"):
        return bool(penalty == "l1")
    ratios = getattr(last, "l1_ratios", getattr(last, "l1_ratio", None))
    return "Lasso" in type(last).__name__ or bool(np.all(np.asarray(ratios) == 1))
