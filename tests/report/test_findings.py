import numpy as np
import pandas as pd
import pytest

from tests.data import real

N = 600
QUICK = ("pearson", "dcor")


def named(report, kind):
    found = report.findings
    return found.loc[found["finding"] == kind, "feature"].tolist()


def detail(report, kind, feature):
    return report.findings.set_index(["finding", "feature"])["detail"].to_dict()[kind, feature]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_each_planted_fault_is_found_and_nothing_else(rng):
    line, curve, noise, error, jitter = rng.uniform(-1, 1, (5, N))
    y = line + 3 * curve**2 + error / 2
    table = pd.DataFrame(
        {
            "line": line,
            "near": line + jitter / 20,
            "curve": curve,
            "noise": noise,
            "sparse": np.where(np.arange(N) % 4, np.nan, rng.normal(size=N)),
            "serial": np.arange(N),
            "email": [f"person{at}@example.org" for at in range(N)],
            "flat": 3.3,
            "empty": np.nan,
            "y": y,
        }
    )
    report = table.fe.report("y")
    assert named(report, "leakage") == []
    assert set(named(report, "id")) == {"serial", "email"}
    assert named(report, "non-linear") == ["curve"]
    assert set(named(report, "noise")) == {"noise", "sparse"}
    assert set(named(report, "constant")) == {"flat", "empty"}
    assert named(report, "gaps") == ["sparse"]
    assert detail(report, "gaps", "sparse") == "75% missing"
    (repeat,) = named(report, "duplicate")
    (other,) = {"line", "near"} - {repeat}
    assert detail(report, "duplicate", repeat) == f"follows {other}, r = {table['line'].corr(table['near']):.2f}"


LEAKS = {
    "log of the price": lambda price, churn: (np.log(price), price),
    "copy with gaps": lambda price, churn: (price.where(price.index % 3 > 0), price),
    "band of the price": lambda price, churn: (pd.qcut(price, 3, labels=["low", "mid", "high"]).astype(str), price),
    "renamed class": lambda price, churn: (churn.map({True: "gone", False: "here"}), churn),
    "number behind a rare class": lambda price, churn: (price, price > price.quantile(0.96)),
    "date that only leavers have": lambda price, churn: (pd.to_datetime(price.where(churn), unit="D"), churn),
    "mark that only leavers have": lambda price, churn: (churn.map({True: "x"}), churn),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_leaks(leak, rng):
    honest = rng.normal(size=N)
    price = pd.Series(np.exp(honest + rng.normal(size=N) / 2))
    feature, y = LEAKS[leak](price, pd.Series(honest + rng.normal(size=N) > 1))
    report = pd.DataFrame({"honest": honest, "leak": feature, "y": y}).fe.report("y", methods=QUICK)
    assert named(report, "leakage") == ["leak"]
    assert report.findings["finding"].iloc[0] == "leakage"


def test_a_sorted_file_and_many_levels_are_no_leak(rng):
    table = pd.DataFrame({"two": rng.integers(0, 2, N), "many": [f"g{at}" for at in rng.integers(0, N // 2, N)]})
    for y in (np.sort(rng.normal(size=N)), np.repeat(["a", "b", "c"], N // 3)):
        assert named(table.fe.report(y, methods=QUICK), "leakage") == []


def test_an_interaction_is_told_from_noise(rng):
    table = pd.DataFrame(rng.normal(size=(N, 3)), columns=["a", "b", "other"])
    report = table.fe.report((table["a"] * table["b"] > 0).to_numpy())
    assert set(named(report, "joint")) == {"a", "b"}


@pytest.mark.parametrize("classes", [False, True])
def test_among_many_noise_columns_none_is_put_forward(classes, rng):
    table, y = pd.DataFrame(rng.normal(size=(150, 200))), rng.normal(size=150)
    report = table.fe.report(y > 0 if classes else y)
    assert repr(report).startswith("No feature is clearly related to the target.")
    assert set(report.ranking["verdict"]) == {"borderline", "noise"}
    assert set(report.findings["finding"]) == {"noise"}


def test_one_extreme_row_makes_nothing_clear(rng):
    table = pd.DataFrame(rng.normal(size=(150, 2)), columns=["x", "y"])
    table.iloc[0] = 40
    report = table.fe.report("y", methods=QUICK)
    assert report.ranking["pearson"].item() > 0.8
    assert report.ranking["verdict"].item() == "borderline"


def test_repeated_categories_and_dates_but_not_nested_ones(rng):
    town = rng.integers(0, 6, N)
    typed = np.where(np.arange(N) < 6, (town + 1) % 6, town)
    names, start = np.array(list("abcdef")), pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.random(N) * 900, "D")
    table = pd.DataFrame({"town": names[town], "typed": names[typed], "region": names[town // 3], "start": start})
    table = table.assign(code=table["town"].str.upper(), end=start + pd.Timedelta(days=2))
    repeats = set(named(table.fe.report(town + rng.normal(size=N), methods=QUICK), "duplicate"))
    assert len(repeats & {"town", "code", "typed"}) == 2
    assert len(repeats & {"start", "end"}) == 1
    assert "region" not in repeats


def test_timestamps_as_text_are_not_called_ids(rng):
    when = pd.date_range("2020-01-01", periods=N, freq="h").astype(str)
    table = pd.DataFrame({"when": when, "y": np.linspace(0, 2, N) + rng.normal(size=N)})
    report = table.fe.report("y", methods=QUICK)
    assert report.findings.empty
    assert report.ranking.equals(table.assign(when=pd.to_datetime(when)).fe.report("y", methods=QUICK).ranking)


def test_credit():
    credit = real("credit_data")
    report = credit.fe.report("Status", methods=QUICK)
    assert named(report, "leakage") == named(report, "id") == named(report, "duplicate") == []
    assert named(report, "noise") == ["Debt"]
    gaps = credit["Income"].isna()
    expected = f"{gaps.sum()} gaps, association {gaps.corr(credit['Status'] == 'bad'):.2f}"
    assert detail(report, "telling gaps", "Income") == expected


def test_ames():
    ames = real("ames")
    report = ames.fe.report("price", methods=QUICK)
    assert set(named(report, "id")) == {"PID", "Order"}
    assert named(report, "leakage") == []
    shares = ames.isna().mean().sort_values(ascending=False)
    assert named(report, "gaps") == shares.index[shares >= 0.3].tolist()
    passes = report.ranking[list(QUICK)].abs() > report.noise
    assert named(report, "noise") == passes.index[~passes.any(axis=1)].tolist()


def test_without_noise_levels_nothing_is_claimed(rng):
    table = pd.DataFrame(rng.normal(size=(50, 3)), columns=["a", "b", "y"])
    report = table.fe.report("y", methods=lambda x, y: abs(x.cov(y)))
    assert set(report.ranking["verdict"]) == {"untested"}
    assert "no noise level" in report.to_html()
