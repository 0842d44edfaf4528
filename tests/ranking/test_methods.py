import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn import feature_selection as selection
from sklearn.datasets import make_regression
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from pandas_fe.columns.frames import from_frame
from pandas_fe.ranking.design import design
from tests.data import logistic_regression, mixed_table, real, wine


def found(x, y, method, **options):
    return x.fe.rank_features(y, methods=method, options={method: options})[method][x.columns]


def apart(table, target):
    return table.drop(columns=target), table[target]


def regression(n_rows, n_features, noise=20):
    x, y = make_regression(n_rows, n_features, n_informative=4, noise=noise, random_state=0)
    return pd.DataFrame(x), y


@pytest.fixture
def wine_train():
    return apart(wine().fe.target("target").fe.split(0.3)[0], "target")


def test_chi2_on_wine(wine_train):
    scores = found(*wine_train, "chi2")
    np.testing.assert_allclose(scores, selection.chi2(*wine_train)[0])
    best = {"malic_acid", "alcalinity_of_ash", "magnesium", "flavanoids", "color_intensity", "proline"}
    assert set(scores.nlargest(6).index) == best


def test_chi2_of_levels_is_their_tables():
    credit = real("credit_data")
    expected = stats.chi2_contingency(pd.crosstab(credit["Home"], credit["Status"])).statistic
    assert found(credit[["Home"]], credit["Status"], "chi2").item() == pytest.approx(expected)


def test_rfe_on_wine(wine_train):
    x, y = wine_train
    scores = found(x, y, "rfe", model=SVC(kernel="linear"))
    best = {"alcohol", "alcalinity_of_ash", "flavanoids", "hue", "od280/od315_of_diluted_wines", "proline"}
    assert set(scores.nlargest(6).index) == best
    for model, ours in ((SVC(kernel="linear"), scores), (LogisticRegression(), found(x, y, "rfe"))):
        expected = selection.RFE(model, n_features_to_select=1).fit(scale(x), y).ranking_
        np.testing.assert_array_equal(ours.rank(ascending=False), expected)


@pytest.mark.parametrize("step", [1, 4])
def test_rfe_for_amounts(step):
    x, y = apart(real("Boston"), "medv")
    expected = selection.RFE(Ridge(), n_features_to_select=5, step=step).fit(scale(x), y).support_
    np.testing.assert_array_equal(found(x, y, "rfe", step=step).rank(ascending=False) <= 5, expected)


def test_f_test():
    for (x, y), test in (
        (apart(wine(), "target"), selection.f_classif),
        (apart(real("Boston"), "medv"), selection.f_regression),
    ):
        ranking = x.fe.rank_features(y, methods="f_test", p_values=True).loc[x.columns]
        np.testing.assert_allclose(ranking[["f_test", "f_test_p"]].T, test(x, y))


def test_spearman_ranks_the_shared_rows():
    x, y = apart(real("credit_data").select_dtypes("number"), "Income")
    np.testing.assert_allclose(found(x, y, "spearman"), x.corrwith(y, method="spearman"))
    x, y = apart(wine(), "target")
    kruskal = [stats.kruskal(*(part for _, part in x[label].groupby(y))).statistic for label in x]
    np.testing.assert_allclose(found(x, y, "spearman") ** 2 * (len(x) - 1), kruskal)


def test_mutual_information():
    x, y = regression(400, 6)
    np.testing.assert_allclose(found(x, y, "mutual_info"), selection.mutual_info_regression(x, y), atol=1e-9)
    classes = np.digitize(y, [-100, 50, *np.sort(y)[[-4, -1]]])  # the last two have three rows and one
    expected = selection.mutual_info_classif(x, classes, n_neighbors=5)
    np.testing.assert_allclose(found(x, classes, "mutual_info", n_neighbors=5), expected, atol=0.005)
    x, y = apart(wine(), "target")  # ties are broken at random, here and there
    np.testing.assert_allclose(
        found(x, y, "mutual_info"), selection.mutual_info_classif(x, y, random_state=0), atol=0.05
    )
    penguins = real("penguins")
    expected = mutual_info_score(penguins["island"], penguins["species"])
    assert found(penguins[["island"]], penguins["species"], "mutual_info").item() == pytest.approx(expected)


def test_published_lasso():
    weights = found(*apart(real("Boston"), "medv"), "lasso", alpha=0.3)
    assert weights[["lstat", "rm", "ptratio", "dis"]].tolist() == pytest.approx(
        [-3.705, 2.993, -1.756, -1.081], abs=0.04
    )
    assert set(weights.index[weights == 0]) == {"indus", "age", "rad", "tax"}


@pytest.mark.parametrize("shape", [(9_000, 8), (40, 300)])
def test_weights_are_scikit_learns(shape):
    x, y = regression(*shape)
    for method, model, options in (
        ("linear", LinearRegression(), {}),
        ("ridge", Ridge(5), {"alpha": 5}),
        ("lasso", Lasso(3, tol=1e-8, max_iter=10_000), {"alpha": 3}),
    ):
        expected = model.fit(scale(x), y).coef_
        np.testing.assert_allclose(
            found(x + 1e6, y, method, **options), expected, atol=0.1 if method == "lasso" else 1e-6
        )


def test_cross_validated_penalties():
    x, y = regression(100, 40, noise=60)
    ridge = RidgeCV(np.geomspace(0.01, 1e4, 50)).fit(scale(x), y).coef_
    for method, expected in (("ridge", ridge), ("lasso", LassoCV().fit(scale(x), y).coef_)):
        unpenalised = np.linalg.norm(found(x, y, "linear") - expected)
        assert np.linalg.norm(found(x, y, method) - expected) < unpenalised / 3


def test_logistic_weights(wine_train):
    x, y = apart(real("credit_data").dropna(), "Status")
    x, bad = x.select_dtypes("number"), y == "bad"
    np.testing.assert_allclose(
        found(x, y, "linear"), sm.Logit(bad, sm.add_constant(scale(x))).fit().params[1:], atol=0.01
    )
    np.testing.assert_allclose(
        found(x, y, "ridge", C=0.01), logistic_regression(0.01).fit(scale(x), bad).coef_[0], atol=1e-3
    )
    expected = sm.Logit(bad, sm.add_constant(scale(x))).fit_regularized(alpha=50.0).params[1:]
    np.testing.assert_allclose(found(x, y, "lasso", C=0.02), expected, atol=0.005)
    assert 0 < (found(*wine_train, "lasso", C=0.1) == 0).sum() < 13


def test_linear_p_values_are_partial_f_tests():
    table = mixed_table()[["a", "b", "amount", "color", "price"]]
    expected = sm.stats.anova_lm(smf.ols("price ~ a + b + amount + color", table).fit(), typ=2)["PR(>F)"].dropna()
    ranking = table.fe.rank_features("price", methods="linear", p_values=True)
    np.testing.assert_allclose(ranking["linear_p"][expected.index], expected, rtol=1e-6)
    doubled = table.assign(again=2 * table["a"]).fe.rank_features("price", methods="linear", p_values=True)
    np.testing.assert_allclose(doubled["linear_p"][["a", "again"]], expected["a"], rtol=1e-6)


@pytest.mark.parametrize("classes", [False, True])
def test_stability_separates_signal_from_noise(classes):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 21)))
    y = x[5] + 2 * x[9] + x.pop(20)
    ranking = x.fe.rank_features(
        y > 0 if classes else y, methods="stability", options={"stability": {"n_resamples": 30}}
    )
    assert list(ranking.index[:2]) == [9, 5]
    assert ranking["stability"].iloc[1] > 0.9
    assert ranking["stability"].iloc[2:].mean() < 0.05


def test_a_function_is_a_method():
    table = mixed_table()[["a", "gappy", "price"]]
    methods = [stats.kendalltau, lambda x, y, scale=1: scale * len(x), selection.f_regression]
    ranking = table.fe.rank_features("price", methods=methods, options={"lambda": {"scale": 2}}, p_values=True)
    expected = stats.kendalltau(table["gappy"], table["price"], nan_policy="omit")
    assert ranking.loc["gappy", ["kendalltau", "kendalltau_p"]].tolist() == pytest.approx(list(expected))
    assert ranking["lambda"].to_dict() == {"a": 240, "gappy": 206}
    assert ranking.loc["a", "f_regression"] == pytest.approx(found(table[["a"]], table["price"], "f_test").item())


def test_design_of_mixed_columns():
    table = pd.DataFrame({"x": [1, None, 5, 3], "same": 1, "tree": ["oak", "elm", "elm", None], "side": list("lrll")})
    made = design(from_frame(table))
    assert made.names == ["x", "tree_elm", "tree_oak", "tree_missing", "side_r"]
    assert made.matrix.T.tolist() == [[1, 3, 5, 3], [0, 1, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0]]
    assert made.weights(np.array([-2.0, 3, 4, 0, 1])).tolist() == [-2, 0, 5, 1]
    assert design(from_frame(table), drop_first=True).owners.tolist() == [0, 2, 2, 3]
