"""What the numbers say, in plain words."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pandas_fe.columns import Label
from pandas_fe.columns.display import label_text, percent_text
from pandas_fe.ranking.problem import CONSTANT, EMPTY
from pandas_fe.ranking.scores import CHANCE
from pandas_fe.report.evidence import BORDERLINE, CLEAR, NOISE, UNSCORED
from pandas_fe.report.study import Facts, Study

_GIVES_AWAY = 0.95
_HEAVY_GAPS = 0.3
_WORTH_A_REMARK = 0.1  # a weaker relationship is not, however certain
_CURVED_OVER_STRAIGHT = 2.5

# In order of urgency: each kind's title, and what it means for the reader.
KINDS = {
    "leakage": (
        "Likely leakage",
        "A column tied this closely to the target is often made from it, or recorded after it. "
        "Check that it is known when you predict.",
    ),
    "id": ("Ids or free text", "Nearly every row has a value of its own, which will not recur in new data."),
    "duplicate": ("Near-duplicates", "Features that say the same share the credit in a model. One of them may do."),
    "non-linear": (
        "Not a straight line",
        "The relationship is real, but Pearson's r misses most of it. A linear model needs bins or splines here.",
    ),
    "joint": (
        "Mainly with other features",
        "On its own it is not clearly above noise, yet a model relies on it. Look for an interaction, or at its gaps.",
    ),
    "telling gaps": (
        "Gaps that matter",
        "Rows that lack a value differ in the target. Keep an indicator when you fill them.",
    ),
    "gaps": ("Heavy gaps", "Scores of a feature on its own rest only on the rows that have a value."),
    "noise": ("No better than noise", "No method gives a score above what pure noise reaches."),
    "constant": ("Nothing to score", "A column needs two different values to be ranked."),
}


@dataclass(frozen=True)
class Finding:
    kind: str
    feature: Label
    detail: str


def find(study: Study) -> list[Finding]:
    """The most urgent kind first; within a kind, the best feature first, or the worst gaps."""
    found = []
    for at, facts in enumerate(study.features):
        details = {
            "leakage": _leakage(facts, study),
            "id": _id(facts),
            "duplicate": _duplicate(facts),
            "non-linear": _non_linear(at, study),
            "joint": _joint(at, study),
            "telling gaps": _telling_gaps(facts, study),
            "gaps": _gaps(facts, study),
            "noise": "" if facts.verdict == NOISE and not facts.is_id else None,
            "constant": _constant(facts),
        }
        urgency = {"gaps": facts.n, "telling gaps": -facts.gap_strength}
        found += [
            ((list(KINDS).index(kind), urgency.get(kind, at)), Finding(kind, facts.label, detail))
            for kind, detail in details.items()
            if detail is not None
        ]
    return [finding for _, finding in sorted(found, key=lambda pair: pair[0])]


def target_name(study: Study) -> str:
    return "the target" if study.target is None else label_text(study.target)


def headline(study: Study) -> str:
    """The answer in one sentence."""
    names, target = [label_text(study.features[at].label) for at in study.leading[:3]], target_name(study)
    if len(names) > 1:
        return f"{', '.join(names[:-1])} and {names[-1]} tell most about {target}."
    if names:
        is_clear = study.features[study.leading[0]].verdict == CLEAR
        return f"{names[0]} is clearly related to {target}." if is_clear else f"{names[0]} ranks first for {target}."
    if all(facts.verdict == UNSCORED for facts in study.features):
        return f"No feature could be scored against {target}."
    aside = "Ids aside, no" if any(facts.verdict == CLEAR for facts in study.features) else "No"
    return f"{aside} feature is clearly related to {target}."


def tally(study: Study) -> str:
    """How many features got each verdict."""
    verdicts = [facts.verdict for facts in study.features]
    if not study.evidence.noise:
        return "These methods have no noise level, so the order alone does not show that a feature matters."
    wording = {CLEAR: "clearly above noise", BORDERLINE: "borderline", NOISE: "no better than noise"}
    parts = [f"{verdicts.count(key):,} {text}" for key, text in (wording | {UNSCORED: "not scored"}).items()]
    text = f"{counted(len(verdicts), 'feature')}: {', '.join(part for part in parts if not part.startswith('0'))}."
    by_chance = round(CHANCE * study.evidence.n_tries)
    if BORDERLINE in verdicts and by_chance > 1:
        text += f" Chance alone could make about {by_chance:,} borderline."
    return text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _leakage(facts: Facts, study: Study) -> str | None:
    if facts.determination < _GIVES_AWAY:
        return f"can all but be read off {target_name(study)}" if facts.read_off >= _GIVES_AWAY else None
    what = "variation between classes" if study.n_classes else "variation in the target's ranks"
    return f"accounts for {percent_text(round(facts.determination, 2))} of the {what}"


def _id(facts: Facts) -> str | None:
    if not facts.is_id:
        return None
    if facts.verdict == CLEAR:
        return "beats noise, so its order says something"
    return "not scored" if facts.verdict == UNSCORED else ""


def _duplicate(facts: Facts) -> str | None:
    if facts.like is None:
        return None
    other, strength = label_text(facts.like[0]), facts.like[1]
    if strength is None:
        return f"repeats {other}"
    return f"follows {other}, {'V' if facts.kind == 'category' else 'r'} = {strength:.2f}"


def _non_linear(at: int, study: Study) -> str | None:
    facts, evidence = study.features[at], study.evidence
    if facts.is_id or facts.kind == "category" or "pearson" not in evidence.values:
        return None
    strengths = {
        # MIC is well above 0 for noise, so only its excess compares with a correlation.
        name: evidence.values[name][at] - (evidence.noise[name][at] if name == "mic" else 0)
        for name in ("dcor", "mic")
        if name in evidence.clear and evidence.clear[name][at]
    }
    straight = evidence.values["pearson"][at]  # one extreme row can erase it, so ranks must agree
    if not strengths or not max(strengths.values()) >= np.maximum(
        _CURVED_OVER_STRAIGHT * np.maximum(abs(straight), facts.monotone), _WORTH_A_REMARK
    ):
        return None
    best = max(strengths, key=strengths.__getitem__)
    return f"pearson {round(straight, 2) + 0.0:.2f}, {best} {evidence.values[best][at]:.2f}"


def _joint(at: int, study: Study) -> str | None:
    facts, evidence = study.features[at], study.evidence
    if (
        facts.is_id
        or (facts.is_tick_box and facts.gap_strength)
        or facts.verdict != CLEAR
        or not evidence.pairwise & {"mic", "dcor"}
    ):
        return None
    clear = [name for name, flags in evidence.clear.items() if flags[at]]
    if evidence.pairwise.intersection(clear):
        return None
    strong = [n for n in clear if evidence.strength[n][at] >= _WORTH_A_REMARK * np.nanmax(evidence.strength[n])]
    return ", ".join(f"{name} {evidence.values[name][at]:.3f}" for name in strong) or None


def _telling_gaps(facts: Facts, study: Study) -> str | None:
    if facts.gap_strength < _WORTH_A_REMARK:
        return None
    return f"{counted(study.n_rows - facts.n, 'gap')}, association {facts.gap_strength:.2f}"


def _gaps(facts: Facts, study: Study) -> str | None:
    share = (study.n_rows - facts.n) / study.n_rows
    return f"{percent_text(share)} missing" if share >= _HEAVY_GAPS and not (facts.flaw or facts.is_tick_box) else None


def _constant(facts: Facts) -> str | None:
    return {CONSTANT: "constant", EMPTY: "empty"}.get(facts.flaw)
