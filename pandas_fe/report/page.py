"""A study as HTML."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from pandas_fe.columns.display import label_text
from pandas_fe.report.axes import number_text
from pandas_fe.report.drawing import draw
from pandas_fe.report.evidence import BORDERLINE, CLEAR, NOISE, UNSCORED, UNTESTED, Evidence
from pandas_fe.report.findings import KINDS, Finding, counted, headline, tally, target_name
from pandas_fe.report.study import Study

_MOST_CELLS = 12_000  # of scores in the table, which keeps the file small enough to send
_MOST_ROWS = 2_000
_VERDICTS = (UNSCORED, UNTESTED, NOISE, BORDERLINE, CLEAR)
_METHODS = {
    "pearson": "Straight-line correlation. With more than two unordered levels on a side, it is the correlation "
    "ratio or Cramér's V, which have no sign.",
    "spearman": "Correlation of ranks: any relationship that keeps rising or keeps falling.",
    "f_test": "The F statistic of a straight line, or of a difference between group means.",
    "chi2": "The chi-squared statistic against the classes.",
    "mutual_info": "Mutual information: a relationship of any shape.",
    "mic": "Maximal information coefficient, from 0 to 1: a relationship of any shape, periodic ones included.",
    "dcor": "Distance correlation, from 0 to 1: a relationship of any shape. It is best at smooth ones.",
    "rf": "The feature's share of what a random forest's splits gain. It flatters features with many values.",
    "permutation": "What the forest loses, on rows that it did not train on, when the feature is shuffled.",
    "linear": "The weight in a linear model of standardised features.",
    "ridge": "The weight in a linear model with an L2 penalty.",
    "lasso": "The weight in a linear model with an L1 penalty.",
    "rfe": "How long the feature survives recursive elimination.",
    "stability": "How often the feature is chosen over resamples.",
}


class Cell(NamedTuple):
    text: str
    key: str  # what it sorts by; empty without a score
    width: int
    noise: int | None
    passes: bool


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(label=label_text, counted=counted, thousands="{:,}".format)
    return environment


def render(study: Study, findings: Sequence[Finding]) -> str:
    """A whole document, which needs nothing from outside."""
    evidence, target = study.evidence, target_name(study)
    n_listed = min(len(study.features), _MOST_ROWS, _MOST_CELLS // len(evidence.values))
    context = {
        "study": study,
        "target": target,
        "headline": headline(study),
        "tally": tally(study),
        "findings": [(kind, *KINDS[kind], list(same)) for kind, same in groupby(findings, lambda one: one.kind)],
        "n_passed": evidence.count(evidence.passes),
        "verdicts": _VERDICTS,
        "listed": study.features[:n_listed],
        "cells": {name: _cells(name, evidence, n_listed) for name in evidence.values},
        "charts": {at: draw(one, label_text(study.features[at].label), target) for at, one in study.profiles.items()},
        "matrix": [[None if np.isnan(r) else r for r in row] for row in study.associations.to_numpy().round(2) + 0.0],
        "methods": {name: _METHODS.get(name, "A function of the feature and the target.") for name in evidence.values},
    }
    return _templates().get_template("report.html").render(context)


def framed(document: str) -> str:
    """A document for a notebook. In a frame, no style, script or typesetting crosses in either direction."""
    return _templates().get_template("frame.html").render(document=document)


def _cells(method: str, evidence: Evidence, count: int) -> list[Cell]:
    values, strength = evidence.values[method][:count], evidence.strength[method][:count]
    noise = evidence.noise.get(method, values * np.nan)[:count]
    best = strength[np.isfinite(strength)].max(initial=0)
    # Where nothing beats noise, the bars must not fill the cell as if something did.
    full = max(best, np.nan_to_num(noise[0], posinf=0)) or 1.0
    passes = evidence.passes.get(method, np.ones(count, dtype=bool))

    def percent(value: float) -> int:
        return round(100 * float(np.clip(value, 0, full) / full))

    def cell(at: int) -> Cell:
        if np.isnan(values[at]):
            return Cell("", "", 0, None, False)
        text = f"{round(values[at], 3) + 0.0:.3f}" if 0.01 <= full < 100 else number_text(values[at])
        level = None if np.isnan(noise[at]) else percent(noise[at])
        return Cell(text, f"{np.clip(strength[at], -1e300, 1e300):.6g}", percent(strength[at]), level, bool(passes[at]))

    return [cell(at) for at in range(count)]
