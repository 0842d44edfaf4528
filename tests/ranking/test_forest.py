import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.model_selection import train_test_split

from tests.data import real, wine


def importances(x, y, method="rf", **options):
    return x.fe.rank_features(y, methods=method, options={method: options})[method][x.columns]


def test_published_wine_importances():
    train, _ = wine().fe.target("target").fe.split(0.3)
    found = importances(train.drop(columns="target"), train["target"], n_estimators=1_000)
    leaders = {"proline", "flavanoids", "color_intensity", "od280/od315_of_diluted_wines", "alcohol"}
    assert set(found.index[found > 0.1]) == leaders


@pytest.mark.parametrize(
    ("table", "target", "model", "options"),
    [
        ("Boston", "medv", RandomForestRegressor, {}),
        ("Boston", "medv", RandomForestRegressor, {"max_depth": 3, "max_features": 0.5}),
        ("Boston", "chas", RandomForestClassifier, {"max_samples": 0.5}),
        ("Boston", "rad", RandomForestClassifier, {}),
        ("credit_data", "Status", RandomForestClassifier, {}),  # with gaps
    ],
)
def test_impurity_is_scikit_learns(table, target, model, options):
    data = real(table).iloc[:700]
    x, y = data.drop(columns=target).select_dtypes("number"), data[target]
    expected = model(100, random_state=0, **options).fit(x, y).feature_importances_
    found = importances(x, y, n_estimators=300, **options)
    np.testing.assert_allclose(found, expected, atol=0.012, rtol=0.2)
    if target == "medv":
        assert set(found.nlargest(2).index) == {"rm", "lstat"}


def test_levels_count_as_their_dummies_do():
    diamonds = real("diamonds").sample(800, random_state=0).astype({"color": str, "clarity": str})
    x = diamonds[["carat", "color", "clarity", "depth"]]
    dummies = pd.get_dummies(x)
    reference = RandomForestRegressor(40, random_state=0).fit(dummies, diamonds["price"]).feature_importances_
    expected = pd.Series(reference).groupby(dummies.columns.str.split("_").str[0]).sum()
    np.testing.assert_allclose(importances(x, diamonds["price"]), expected[x.columns], atol=0.01)


def test_permutation_is_the_loss_on_unseen_rows():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.integers(2, size=(2_000, 3)).astype(float))
    for y, model in ((2.5 * x[0] + x[1], RandomForestRegressor), ((x[0] + x[1]) == 2, RandomForestClassifier)):
        x_train, x_test, y_train, y_test = train_test_split(x, y, test_size=0.5, random_state=0)
        fitted = model(5, random_state=0).fit(x_train, y_train)
        expected = permutation_importance(fitted, x_test, y_test, random_state=0).importances_mean
        np.testing.assert_allclose(importances(x, y, "permutation"), expected, rtol=0.08, atol=0.005)


def test_smaller_trees_keep_weak_and_rare_features_in_place():
    diamonds = real("diamonds")
    rng = np.random.default_rng(0)
    x = diamonds[["carat", "depth", "color", "clarity", "cut"]].assign(
        rare=rng.random(len(diamonds)) < 0.001, rare_noise=rng.random(len(diamonds)) < 0.001
    )
    y = diamonds["price"] + 6_000 * x["rare"]
    smaller = x.fe.rank_features(y, methods=["rf", "permutation"], options={"rf": {"n_estimators": 50}})
    whole = importances(x, y, n_estimators=10, max_samples=1.0)
    assert stats.spearmanr(smaller["rf"][x.columns], whole)[0] > 0.95
    assert smaller.index[-1] == "rare_noise"
    assert smaller.loc["rare", "rf"] == pytest.approx(whole["rare"], rel=0.4)
    assert "Each tree drew 5,394 of 53,940 rows, and split no node of under 8." in smaller.attrs["notes"]


def test_gaps_and_extreme_tails_can_carry_the_signal():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(3_000, 3)))
    assert importances(x, 10.5 * (x[1] > x[1].nlargest(6).iloc[-1]).to_numpy(), max_features=None)[1] > 0.95
    gaps = x[0] > 1
    assert importances(x.drop(columns=0).mask(np.outer(gaps, [False, True])), gaps, max_features=None)[2] == 1


def test_rf_is_the_same_beside_other_methods():
    table = wine()
    alone = table.fe.rank_features("target", methods="rf")["rf"]
    assert alone.is_monotonic_decreasing
    pd.testing.assert_series_equal(table.fe.rank_features("target")["rf"][alone.index], alone)
    assert not alone.equals(table.fe.rank_features("target", methods="rf", random_state=1)["rf"])
