"""Columns whose raw scores mislead: rare, sparse, many-valued, copied, or one value beside gaps."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pandas_fe import FeatureError, FeatureWarning
from pandas_fe.ranking.methods import METHODS


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def table(rng):
    a, b, noise, error = rng.normal(size=(4, 300))
    return pd.DataFrame({"a": a, "b": b, "noise": noise, "y": b / 2 - a + error})


def kept(table, **options):
    return list(table.fe.select_features("y", **options).columns.drop("y"))


@pytest.mark.parametrize("dtype", [bool, float, "category"])
def test_a_rare_flag_against_a_rare_class_gets_the_exact_test(dtype):
    table = pd.DataFrame({"flag": np.isin(np.arange(400), [0, 1, 50, 51]), "y": np.arange(400) < 12})
    found = table.astype({"flag": dtype}).fe.rank_features("y", methods=["pearson", "f_test"], p_values=True)
    expected = stats.fisher_exact(pd.crosstab(table["flag"], table["y"])).pvalue
    assert found.loc["flag", ["pearson_p", "f_test_p"]].tolist() == pytest.approx([expected] * 2)


def test_rare_noise_is_seldom_significant(rng):
    false = 0
    for _ in range(40):
        table = pd.DataFrame(rng.random((400, 20)) < 0.01)
        table["text"] = [f"level {at}" for at in rng.zipf(2, 400)]
        p = table.fe.rank_features(rng.random(400) < 0.03, methods="f_test", p_values=True)["f_test_p"]
        false += p.min() < 0.01 / p.count()
    assert false <= 2


def test_a_correlation_from_scipy_counts_by_size(table):
    ranking = table.fe.rank_features("y", methods=stats.kendalltau)
    assert list(ranking.index) == ["a", "b", "noise"]
    assert ranking.loc["a", "kendalltau"] == pytest.approx(stats.kendalltau(table["a"], table["y"])[0])


def test_other_negative_scores_need_a_word(table):
    with pytest.warns(FeatureWarning, match="'corr' gave column 'a'.*'signed': True"):
        table.fe.rank_features("y", methods=pd.Series.corr)
    for signed, first in [(True, "a"), (False, "b")]:
        assert kept(table, by=pd.Series.corr, options={"corr": {"signed": signed}}, k=1) == [first]


def test_a_failing_function_is_named_with_the_column(table):
    with pytest.raises(FeatureError, match="'pearsonr' failed on column 'text'") as caught:
        table.assign(text=["u", "v"] * 150).fe.rank_features("y", methods=stats.pearsonr)
    assert caught.value.__cause__ is not None


def test_linear_tests_features_that_determine_each_other_as_one(table):
    copied = table.assign(copy=table["a"], echo=table["noise"])
    assert kept(copied, by="linear") == kept(copied, by="linear", fpr=0.001) == ["a", "b", "copy"]
    both, alone = (one.fe.rank_features("y", methods="linear", p_values=True)["linear_p"] for one in (copied, table))
    np.testing.assert_allclose(both[alone.index], alone, rtol=1e-6)
    dummies = pd.get_dummies(pd.cut(table["a"], [-9, 0, 1, 9], labels=["u", "v", "w"]))
    assert kept(table.drop(columns="a").join(dummies), by="linear") == ["b", "u", "v", "w"]


@pytest.mark.parametrize("method", ["pearson", "spearman", "dcor", "mic"])
def test_few_rows_or_many_levels_do_not_lift_noise(table, rng, method):
    table["pair"] = pd.Series([1.0, 2.0])
    table["many"] = [f"level {at}" for at in rng.integers(400, size=300)]
    assert table.fe.rank_features("y", methods=method).index[0] == "a"
    assert kept(table, by=method, k=1) == ["a"]
    table["real"] = table["y"][:100]
    assert kept(table, by=method, k=1) == ["real"]


@pytest.mark.parametrize("tick", ["yes", 1.0, pd.Timestamp("2024-01-01")])
def test_a_tick_box_that_gives_the_target_away_comes_first(table, tick):
    table["y"] = table["y"] > 0.5
    table["tick"] = pd.Series(tick, table.index).where(table["y"])
    ranking = table.fe.rank_features("y")
    assert ranking.index[0] == "tick"
    np.testing.assert_array_equal(ranking.loc["tick", ["pearson", "mic", "dcor"]], [np.nan, 0, 0])
    assert kept(table, k=1) == kept(table, by="ridge", k=1) == ["tick"]
    assert "tick" in kept(table)
    everything = table[["tick", "y"]].fe.rank_features("y", methods=[*METHODS, stats.kendalltau], p_values=True)
    assert everything.loc["tick", "rf"] == 1


def test_shuffles_suffice_for_the_rate(rng):
    table = pd.DataFrame(rng.normal(size=(60, 100)))
    table["y"] = 2 * table[0]
    assert kept(table, by="dcor", fdr=0.05) == [0]
    with pytest.raises(FeatureError, match="n_permutations"):
        kept(table, by="dcor", fdr=0.05, options={"dcor": {"n_permutations": 99}})


def test_of_equally_common_labels_the_later_in_sorted_order_counts_as_1():
    table = pd.DataFrame({"x": [1, 2, 3, 4], "side": ["m", "m", "f", "f"], "y": ["no", "no", "yes", "yes"]})
    for rows in (table, table[::-1]):
        found = rows.fe.rank_features("y", methods="pearson")["pearson"]
        assert found.to_dict() == pytest.approx({"x": 0.8**0.5, "side": -1})


def test_the_target_is_not_ranked_against_itself(table):
    assert list(table.fe.rank_features("y", columns=list(table), methods="pearson").index) == ["a", "b", "noise"]
    assert kept(table, columns=list(table), by="pearson", k=1) == ["a"]


def test_a_shared_sentinel_or_a_timestamp_is_not_redundant(table):
    table.loc[0, ["a", "noise"]] = 9999
    table["when"] = pd.date_range("2024", periods=300, freq="h").astype(str)
    assert list(table.assign(near=1 - 2 * table["a"]).fe.drop_redundant()) == list(table)
