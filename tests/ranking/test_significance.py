import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pandas_fe.columns import Column, Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.ranking import rank

TARGETS = {
    "amounts": lambda rng, n: rng.normal(size=n),
    "two classes": lambda rng, n: rng.random(n) < 0.4,
    "three classes": lambda rng, n: rng.choice(["u", "v", "w"], n),
}


def noise_table(rng, n_rows, repeats):
    kinds = {
        "uniform": lambda: rng.random(n_rows),
        "skewed": lambda: 100 * rng.exponential(size=n_rows),
        "count": lambda: rng.integers(6, size=n_rows),
        "text": lambda: rng.choice(["a", "b", "c", "d"], n_rows),
    }
    return pd.DataFrame({f"{kind}{at}": draw() for kind, draw in kinds.items() for at in range(repeats)})


@pytest.mark.parametrize("kind", TARGETS)
def test_analytic_p_values_are_calibrated(kind):
    rng = np.random.default_rng(0)
    methods = ["pearson", "spearman", "f_test", "linear"] + ["chi2"] * (kind != "amounts")
    tables = [
        noise_table(rng, 300, 10).fe.rank_features(TARGETS[kind](rng, 300), methods=methods, p_values=True)
        for _ in range(20)
    ]
    for method in methods:
        p = pd.concat(tables)[f"{method}_p"]
        assert 0.03 < (p < 0.05).mean() < 0.07, method
        assert stats.kstest(p, "uniform").pvalue > 0.001, method
        np.testing.assert_allclose(tables[0][f"{method}_q"], stats.false_discovery_control(tables[0][f"{method}_p"]))


@pytest.mark.parametrize("method", ["mic", "dcor", "mutual_info"])
def test_permutation_p_values_are_calibrated(method):
    rng, options = np.random.default_rng(0), {method: {"n_permutations": 19}}
    tables = [
        noise_table(rng, 60, 4).fe.rank_features(draw(rng, 60), methods=method, options=options, p_values=True)
        for draw in list(TARGETS.values()) * 6
    ]
    p = pd.concat(tables)[f"{method}_p"]
    assert 0.02 < (p <= 0.05).mean() < 0.085
    assert 0.17 < (p <= 0.25).mean() < 0.33


def test_shuffling_stops_early_only_for_noise():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)))
    ranking = x.fe.rank_features(x[0] ** 2 + 1, methods=["mic", "dcor", "rf"], p_values=True)
    assert list(ranking) == ["mic", "mic_p", "mic_q", "dcor", "dcor_p", "dcor_q", "rf", "rank", "n"]
    assert ranking.loc[0, ["mic_p", "dcor_p"]].tolist() == [0.001, 0.001]
    assert (ranking.loc[[1, 2], ["mic_p", "dcor_p"]] > 0.02).all(axis=None)


@pytest.mark.parametrize("n_rows", [100, 1_500])
@pytest.mark.parametrize("kind", TARGETS)
def test_noise_seldom_passes_its_level_but_comes_near(kind, n_rows):
    rng = np.random.default_rng(0)
    features = from_frame(noise_table(rng, n_rows, 15))
    target = Target(
        None, Column.of(TARGETS[kind](rng, n_rows)), "regression" if kind == "amounts" else "classification"
    )
    methods = ["pearson", "mic", "dcor", "rf", "permutation", "mutual_info", "f_test"]
    ranking = rank(features, target, methods=methods, options={"rf": {"n_estimators": 20}})
    shares = ranking.table[methods].assign(pearson=ranking.table["pearson"].abs()) / ranking.noise
    assert ((shares > 1).mean() < 0.07).all()
    assert (shares.max() > 0.35).all()


def test_intervals_have_the_sampling_spread():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(500, 4)), columns=["strong", "weak", "noise", "more noise"])
    y = 2 * x["strong"] + x["weak"] + rng.normal(size=500)
    ranking = x.fe.rank_features(y, methods=["pearson", "mic"], bootstrap=100)
    expected = stats.pearsonr(x["weak"], y).confidence_interval()
    assert ranking.loc["weak", ["pearson_low", "pearson_high"]].tolist() == pytest.approx(list(expected), abs=0.03)
    assert ranking["mic"].between(ranking["mic_low"], ranking["mic_high"]).all()
    assert ranking[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 1], [2, 2], [3, 4], [3, 4]]
