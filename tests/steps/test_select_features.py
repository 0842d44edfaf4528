import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn import feature_selection as fs
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import pandas_fe
from pandas_fe import FeatureError, FeatureWarning, Recipe
from tests.data import mixed_table, real, wine

OD = "od280/od315_of_diluted_wines"
WAYS = {
    "default": {},
    "k": {"k": 3},
    "probes": {"by": "dcor", "probes": 30},
    "fdr": {"fdr": 0.01},
    "lasso": {"by": "lasso", "k": 3},
    "ridge": {"by": "ridge"},
    "forest": {"by": RandomForestRegressor(20), "probes": 30},
    "rfe": {"search": "rfe"},
    "stepwise": {"search": "stepwise", "fpr": 0.01},
    "sequential": {"by": make_pipeline(StandardScaler(), Ridge()), "search": "forward", "k": 3, "cv": 2},
}


def fitted(table, target=None, **options):
    return table.fe.select_features(target, **options).fe.recipe["select_features"]


def numeric(task, n_features=13):
    if task == "classes":
        x, y = make_classification(150, n_features, n_informative=4, n_redundant=0, n_classes=3, random_state=0)
    else:
        x, y = make_regression(150, n_features, n_informative=4, noise=60, random_state=0)
    return pd.DataFrame(x), y


def priced(n_rows=300):
    return mixed_table(n_rows).drop(columns="label").fe.target("price")


@pytest.fixture(autouse=True, scope="module")
def _one_blas_thread():
    """Many tiny fits crawl when BLAS's threads wait for a busy core."""
    with threadpool_limits(1, "blas"):
        yield


@pytest.fixture
def wine_train():
    return wine().fe.target("target").fe.split(0.3)[0]


def test_wine_by_chi_squared(wine_train):
    expected = ["malic_acid", "alcalinity_of_ash", "magnesium", "flavanoids", "color_intensity", "proline", "target"]
    assert list(wine_train.fe.select_features(by="chi2", k=6)) == expected


def test_wine_by_elimination(wine_train):
    step = fitted(wine_train.fe.scale(), by=SVC(kernel="linear"), search="rfe", k=6)
    assert step.selected == ["alcohol", "alcalinity_of_ash", "flavanoids", "hue", OD, "proline"]


@pytest.mark.parametrize(
    "how", [{"by": RandomForestClassifier(1000)}, {"by": "rf", "options": {"rf": {"n_estimators": 1000}}}]
)
def test_wine_by_forest(wine_train, how):
    step = fitted(wine_train, threshold=0.1, **how)
    assert step.selected == ["alcohol", "flavanoids", "color_intensity", OD, "proline"]


@pytest.mark.parametrize(("task", "test"), [("classes", fs.f_classif), ("amounts", fs.f_regression)])
@pytest.mark.parametrize(
    ("rule", "selector"),
    [
        ({"k": 4}, fs.SelectKBest(k=4)),
        ({"k": 0.3}, fs.SelectPercentile(percentile=30)),
        ({"k": 0.5}, fs.SelectPercentile(percentile=50)),
        ({"fpr": 0.3}, fs.SelectFpr(alpha=0.3)),
        ({"fdr": 0.3}, fs.SelectFdr(alpha=0.3)),
        ({"fwer": 0.3}, fs.SelectFwe(alpha=0.3)),
    ],
    ids=str,
)
def test_univariate_rules_equal_scikit_learn(task, test, rule, selector):
    x, y = numeric(task)
    selector = selector.set_params(score_func=test).fit(x, y)
    for by in ("f_test", test):
        found = fitted(x, y, by=by, **rule).summary()
        assert found["kept"].tolist() == selector.get_support().tolist()
        assert_allclose(found["score"], selector.scores_)


@pytest.mark.parametrize("threshold", [None, "mean", "median", "0.5*mean", 0.08])
@pytest.mark.parametrize(
    ("task", "model"),
    [
        ("classes", LogisticRegression()),
        ("classes", RandomForestClassifier(10, random_state=3)),
        ("amounts", Lasso(5)),
    ],
    ids=str,
)
def test_weights_equal_select_from_model(task, model, threshold):
    x, y = numeric(task)
    expected = fs.SelectFromModel(model, threshold=threshold).fit(x, y).get_support(indices=True)
    assert fitted(x, y, by=model, threshold=threshold).selected == expected.tolist()
    assert not hasattr(model, "n_features_in_")


@pytest.mark.parametrize("step", [1, 4, 0.2])
@pytest.mark.parametrize(("task", "model"), [("classes", LogisticRegression()), ("amounts", Ridge())], ids=str)
def test_elimination_equals_rfe_and_rfecv(task, model, step):
    x, y = numeric(task)
    found = fitted(x, y, by=model, search="rfe", k=3, step=step).summary()
    assert found["rank"].tolist() == fs.RFE(model, n_features_to_select=3, step=step).fit(x, y).ranking_.tolist()
    scoring = "neg_log_loss" if task == "classes" else None
    found = fitted(x, y, by=model, search="rfe", step=step, cv=2, scoring=scoring)
    expected = fs.RFECV(model, step=step, cv=2, scoring=scoring).fit(x, y)
    assert found.selected == expected.get_support(indices=True).tolist()
    assert_allclose(found.cv_scores, expected.cv_results_["mean_test_score"])


@pytest.mark.parametrize("search", ["forward", "backward"])
@pytest.mark.parametrize(("task", "model", "k"), [("classes", KNeighborsClassifier(), 3), ("amounts", Ridge(), None)])
def test_searches_by_score_equal_scikit_learn(task, model, k, search):
    x, y = numeric(task, 6)
    tol = None if k else 1e-12 if search == "forward" else -1e-12
    expected = fs.SequentialFeatureSelector(model, n_features_to_select=k or "auto", tol=tol, direction=search, cv=2)
    found = fitted(x, y, by=model, search=search, k=k, cv=2)
    assert found.selected == expected.fit(x, y).get_support(indices=True).tolist()


@pytest.mark.parametrize("way", WAYS)
def test_every_way_finds_the_signal_in_a_raw_table(way):
    table = priced().assign(same=1, empty=np.nan, name=[f"n{at}" for at in range(300)])
    table.loc[:9, "price"] = np.nan
    out = table.fe.select_features(**WAYS[way])
    found = out.fe.recipe["select_features"].summary()
    assert {"a", "b", "price"} <= set(out)
    assert len(set(out) - {"a", "b", "color", "price"}) <= (4 if way == "rfe" else 1)
    assert_frame_equal(out, table[list(out)])
    assert found.index.tolist() == table.columns.drop("price").tolist()
    assert found.index[found["kept"]].tolist() == out.columns.drop("price").tolist()
    assert found["reason"].str.len().min() > 0
    assert found["reason"].iloc[-3:].tolist() == ["constant", "no values", "looks like an id"]
    assert "target is missing: 10" in " ".join(out.fe.recipe["select_features"].notes)
    assert list(out.fe.inverse_transform()) == list(out)


def test_the_default_is_the_top_of_the_ranking():
    credit = real("credit_data").iloc[:800].fe.target("Status")
    found = fitted(credit, k=5).summary()
    ranking = credit.fe.rank_features()
    assert set(found.index[found["kept"]]) == set(ranking.index[:5])
    assert found.sort_values("score", ascending=False).index.tolist() == ranking.index.tolist()


@pytest.mark.parametrize("by", ["pearson", "linear", LinearRegression()], ids=str)
@pytest.mark.parametrize("rule", [{"k": 1}, {"threshold": "mean"}, {"probes": 50}], ids=str)
def test_signed_scores_count_by_size(by, rule):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 100))
    found = fitted(pd.DataFrame({"a": a, "b": b}), noise - 3 * b, by=by, **rule).summary()
    assert found["kept"].tolist() == [False, True]
    assert found.loc["b", "score"] < 0


def test_selecting_inside_evaluate_scores_at_chance():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 2_000))).assign(y=np.arange(60) % 2)
    honest = table.fe.evaluate(Recipe().target("y").select_features(by="f_test", k=15), LogisticRegression())
    chosen = list(table.fe.select_features("y", by="f_test", k=15))
    leaky = table[chosen].fe.evaluate(Recipe().target("y"), LogisticRegression())
    assert 0.35 < honest["accuracy"].mean() < 0.65
    assert leaky["accuracy"].mean() > 0.8


def test_probes_let_little_noise_through():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 400)))
    step = fitted(table, table[0] + rng.normal(size=200), by="pearson", probes=100)
    assert step.selected[0] == 0
    assert len(step.selected) < 20


def test_keeping_nothing_warns():
    with pytest.warns(FeatureWarning, match="select_features: no feature was kept"):
        assert list(priced().fe.select_features(by="pearson", threshold=2)) == ["price"]


def test_only_listed_columns_compete_and_the_target_never_does():
    table = priced()
    out = table.fe.select_features(by="pearson", k=1, columns=["price", "count", "b"])
    assert list(out) == table.columns.drop("count").tolist()
    assert list(table.fe.select_features(by="pearson", k=99)) == list(table)


@pytest.mark.parametrize("by", [RandomForestRegressor(5), lambda x, y: abs(x.corr(y)), ["pearson", lambda x, y: 0.0]])
def test_a_recipe_that_holds_code_saves_and_replays(by, tmp_path):
    table = priced()[["a", "b", "amount", "price"]]
    out = table.fe.select_features(by=by, k=2)
    out.fe.recipe.save(tmp_path / "recipe")
    loaded = pandas_fe.load(tmp_path / "recipe")
    assert_frame_equal(loaded.transform(table.drop(columns="amount")), out)
    assert_frame_equal(loaded["select_features"].summary(), out.fe.recipe["select_features"].summary())
    with pytest.raises(FeatureError, match="saved without its by="):
        loaded.fit(table)


def test_replay_loads_no_heavy_library():
    code = (
        "import sys, pandas as pd, pandas_fe; pd.DataFrame({'a': [1, 2, 4], 'b': [2, 4, 8]}).fe.drop_redundant();"
        "assert not {'sklearn', 'scipy', 'numba'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_grid_search_sets_k():
    x, y = numeric("amounts")
    pipeline = make_pipeline(Recipe().select_features(by="f_test", k=1), Ridge())
    search = GridSearchCV(pipeline, {"recipe__select_features__k": [1, 4]}, cv=2).fit(x, y)
    assert search.best_params_ == {"recipe__select_features__k": 4}


@pytest.mark.parametrize("search", ["rank", "rfe"])
def test_an_unseeded_forest_gives_one_result_on_any_threads(search):
    x, y = numeric("amounts", 150)
    options = {"by": RandomForestRegressor(3, max_depth=3), "search": search}
    options |= {"step": 0.5, "cv": 2} if search == "rfe" else {}
    one, other = (fitted(x, y, n_jobs=n_jobs, **options).summary() for n_jobs in (1, 2))
    assert_frame_equal(one, other, check_exact=True)


def test_weights_of_unscaled_columns_warn():
    x, y = numeric("amounts")
    wanted = fitted(x, y, by=LinearRegression(), k=3).selected
    x[wanted[0]] *= 1e4
    with pytest.warns(FeatureWarning, match=f"column {wanted[0]} spreads .* Run scale first"):
        fitted(x, y, by=LinearRegression(), k=3)
    assert fitted(x, y, by=make_pipeline(StandardScaler(), LinearRegression()), k=3).selected == wanted


def test_class_weights_go_by_label():
    x, y = numeric("classes")
    y = np.array(["z", "m", "a"])[y]
    model = LogisticRegression(class_weight={"z": 20, "m": 1, "a": 1})
    assert_allclose(fitted(x, y, by=model).summary()["score"], np.abs(model.fit(x, y).coef_).sum(axis=0), rtol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 2, "fdr": 0.1}, "k= and fdr= each say"),
        ({"k": 0}, "k=0"),
        ({"k": 2.5}, "k=2.5"),
        ({"k": True}, "k=True"),
        ({"fpr": 5}, "fpr=5"),
        ({"probes": 0.5}, "probes=0.5"),
        ({"threshold": 0.1}, "needs one score"),
        ({"by": "rf", "threshold": "most"}, "threshold='most'"),
        ({"by": ["pearson", "mic"], "fdr": 0.1}, "fdr= does not go with ranking by several"),
        ({"by": "rf", "fdr": 0.1}, "'rf' has none"),
        ({"by": "persons"}, "Did you mean 'pearson'"),
        ({"by": 3}, "3 is not known"),
        ({"by": "stepwise"}, "Use search='stepwise'"),
        ({"by": Ridge}, r"by=Ridge\(\)"),
        ({"by": [Ridge(), "mic"]}, "Pass it alone"),
        ({"by": Ridge(), "fpr": 0.1}, "fpr= does not go"),
        ({"by": Ridge(alpha=-1)}, "Ridge failed"),
        ({"by": LogisticRegression()}, "predicts classes"),
        ({"by": make_pipeline(StandardScaler(), KNeighborsClassifier())}, "predicts classes"),
        ({"cv": 3}, "cv= does not go"),
        ({"search": "all"}, "search='all'"),
        ({"search": "rfe", "by": "mic"}, "Pass an estimator"),
        ({"search": "rfe", "k": 2, "cv": 3}, "cv= does not go"),
        ({"search": "rfe", "scoring": "r3"}, "scoring='r3'"),
        ({"search": "stepwise", "k": 2}, "k= does not go"),
        ({"search": "stepwise", "fpr": (0.1, 0.05)}, "no lower to leave"),
        ({"columns": []}, "no features"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(FeatureError, match=f"select_features: .*{message}"):
        priced(40).fe.select_features(**options)


@pytest.mark.parametrize("factor", [1e200, 1e-200])
def test_numbers_that_a_model_cannot_hold_are_refused(factor):
    x, y = numeric("amounts")
    with pytest.raises(FeatureError, match="column 0 holds numbers of size"):
        fitted(x * factor, y, by=RandomForestRegressor(2))
    with pytest.raises(FeatureError, match="the target holds numbers of size"):
        fitted(x, y * factor, search="rfe")
    assert fitted(x * factor, y, search="rfe", k=3).selected == fitted(x, y, search="rfe", k=3).selected


def test_a_model_without_weights_is_refused():
    with pytest.raises(FeatureError, match="neither coef_ nor"):
        fitted(*numeric("classes"), by=KNeighborsClassifier())


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: table.assign(a=table["a"].mask(table.index == 3, np.inf)), "'a' holds inf"),
        (lambda table: table.assign(a=[[1]] * len(table)), "'a' holds cells"),
        (lambda table: table.assign(a=["1,200", "?"] * 20), "'a' looks like numbers"),
        (lambda table: table.assign(price=2.5), "in every row"),
        (lambda table: table.iloc[:1], "in every row"),
        (lambda table: table.iloc[:0], "no rows"),
    ],
)
def test_bad_data(way, edit, message):
    with pytest.raises(FeatureError, match=message):
        edit(priced(40)).fe.select_features(**WAYS[way])
