"""A few rows must neither make a finding nor hide one."""

import numpy as np
import pandas as pd
import pytest

QUICK = ("pearson", "dcor")


def kinds(report, feature):
    return set(report.findings.query("feature == @feature")["finding"])


def test_rare_or_skewed_noise_is_seldom_clear_for_a_rare_class():
    rng, false = np.random.default_rng(0), 0
    for _ in range(20):
        table = pd.DataFrame(np.hstack([rng.random((400, 15)) < 0.01, rng.lognormal(0, 2, (400, 5))]))
        false += (table.fe.report(rng.random(400) < 0.03, methods=QUICK).ranking["verdict"] == "clear").any()
    assert false <= 2


@pytest.mark.parametrize(("n_rows", "n_positive"), [(1_000, 5), (24, 12)])
def test_a_copy_of_a_small_class_is_leakage(n_rows, n_positive):
    y = np.arange(n_rows) < n_positive
    report = pd.DataFrame({"x": np.random.default_rng(0).normal(size=n_rows), "copy": y, "y": y}).fe.report("y")
    assert "leakage" in kinds(report, "copy") - kinds(report, "x")
    assert report.ranking.loc["copy", "verdict"] == "clear"


def test_a_sentinel_makes_no_duplicate_and_no_curve():
    a, b, error = np.random.default_rng(0).normal(size=(3, 400))
    table = pd.DataFrame({"a": a, "b": b, "y": 3 * a + error})
    table.loc[0, ["a", "b"]] = 9999
    assert not {"duplicate", "non-linear"} & set(table.fe.report("y").findings["finding"])


@pytest.mark.parametrize("methods", [QUICK, (*QUICK, "rf")])
@pytest.mark.parametrize("tick", ["yes", 1.0])
def test_a_tick_box_is_judged_by_its_gaps(methods, tick):
    y, idle = np.random.default_rng(0).random((2, 300)) < 0.3
    ticks = pd.Series(tick, range(300))
    report = pd.DataFrame({"tick": ticks.where(y), "idle": ticks.where(idle), "y": y}).fe.report("y", methods=methods)
    assert report.ranking["verdict"].to_dict() == {"tick": "clear", "idle": "noise"}
    assert kinds(report, "tick") == {"leakage", "telling gaps"}
    assert "clearly related" in report.to_html()
