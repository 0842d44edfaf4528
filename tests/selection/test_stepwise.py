import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.stats import chi2

from pandas_fe import FeatureError
from tests.data import mixed_table, real


def summary(table, target, **options):
    return table.fe.select_features(target, **options).fe.recipe["select_features"].summary()


def fit(table, target, features):
    x = pd.get_dummies(table[list(features)].assign(const=1.0), drop_first=True, dtype=float)
    if table[target].dtype == float:
        return sm.OLS(table[target], x).fit()
    return sm.MNLogit(pd.factorize(table[target])[0], x).fit(disp=0, maxiter=100)


def p_value(table, target, feature, model):
    """statsmodels' test of `feature`, given the rest of `model`."""
    rest = [other for other in model if other != feature]
    small, large = fit(table, target, rest), fit(table, target, [*rest, feature])
    if table[target].dtype == float:
        return large.compare_f_test(small)[1]
    return chi2.sf(2 * (large.llf - small.llf), large.df_model - small.df_model)


def by_hand(table, target, search):
    features = list(table.columns.drop(target))
    model = features.copy() if search == "backward" else []
    while True:
        leaving = {f: p_value(table, target, f, model) for f in model if search != "forward"}
        if leaving and max(leaving.values()) > 0.05:
            model.remove(max(leaving, key=leaving.get))
            continue
        entering = {f: p_value(table, target, f, model) for f in features if f not in model and search != "backward"}
        if not entering or min(entering.values()) >= 0.05:
            return model
        model.append(min(entering, key=entering.get))


@pytest.mark.parametrize("search", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize("target", ["price", "label", "grade"])
def test_choices_and_p_values_equal_statsmodels(target, search):
    table = mixed_table(300)
    table = table.assign(grade=pd.qcut(table["price"], 3, labels=["c", "b", "a"]).astype(str))
    table = table[["a", "b", "amount", "color", "count", target]]
    found, model = summary(table, target, search=search), by_hand(table, target, search)
    assert set(found.index[found["kept"]]) == set(model) >= {"a", "b", "color"}
    assert_allclose(found["p"], [p_value(table, target, feature, model) for feature in found.index], rtol=1e-6)


def test_boston_p_values_are_those_of_the_weights():
    table = real("Boston")
    found = summary(table, "medv", search="backward")
    assert found.query("not kept")["reason"].to_dict() == {"indus": "left at step 2", "age": "left at step 1"}
    kept = found.query("kept")
    assert_allclose(kept["p"], fit(table, "medv", kept.index).pvalues[kept.index], rtol=1e-7)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_partly_collinear_features_are_tested_on_what_is_their_own():
    table = mixed_table(300)[["a", "b", "color", "count", "price"]]
    table = table.assign(red=table["color"] == "red", total=table["a"] + table["b"])
    found = summary(table, "price", search="backward", k=6)
    assert found["p"][["a", "b", "red", "total"]].tolist() == [1, 1, 1, 1]
    for feature in ("color", "count"):
        assert found["p"][feature] == pytest.approx(p_value(table, "price", feature, found.index))


def test_a_feature_leaves_once_others_explain_it():
    a, b, blur, noise = np.random.default_rng(0).normal(size=(4, 200))
    table = pd.DataFrame({"a": a, "b": b, "proxy": a + b + blur / 2, "y": a + b + noise / 2})
    assert summary(table, "y", search="forward")["kept"].all()
    assert summary(table, "y", search="stepwise").loc["proxy", "reason"] == "left at step 4"
    assert summary(table, "y", search="stepwise", fpr=(0.05, 1.0))["kept"].all()


@pytest.mark.parametrize("search", ["forward", "backward"])
def test_a_set_number(search):
    assert list(real("Boston").fe.select_features("medv", search=search, k=3)) == ["rm", "ptratio", "lstat", "medv"]


@pytest.mark.parametrize("search", ["forward", "backward", "stepwise"])
@pytest.mark.parametrize("target", ["price", "label"])
def test_copies_and_nested_levels_are_kept_once(target, search):
    table = mixed_table(300)[["a", "b", "color", target]]
    table = table.assign(twice=1e9 + 2 * table["a"].round(2), red=table["color"] == "red", a=table["a"].round(2))
    kept = set(table.fe.select_features(target, search=search))
    assert {"a", "b"} <= kept
    assert "twice" not in kept
    assert len(kept & {"red", "color"}) == 1


@pytest.mark.parametrize("search", ["forward", "backward", "stepwise"])
def test_a_perfect_predictor_is_kept_alone(search):
    table = mixed_table()[["b", "a", "amount", "count"]]
    for target in (table["a"] > 0, 3 * table["a"] + 1):
        assert list(table.fe.select_features(target.rename("y"), search=search)) == ["a"]


def test_the_strongest_enters_first_where_p_values_underflow():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 20_000))
    table = pd.DataFrame({"a": a, "b": b, "y": a + 2 * b + noise})
    assert summary(table, "y", search="forward")["step"].tolist() == [2, 1]


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 500)))
    table["y"] = table[7] - table[300] + rng.normal(size=60) / 3
    assert list(table.fe.select_features("y", search="stepwise", fwer=0.05)) == [7, 300, "y"]
    with pytest.raises(FeatureError, match="there are 60"):
        table.fe.select_features("y", search="backward")


def test_a_huge_logistic_model_is_refused():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 120))).assign(y=np.arange(400) % 20)
    with pytest.raises(FeatureError, match="2,299 weights"):
        table.fe.select_features("y", search="backward")
