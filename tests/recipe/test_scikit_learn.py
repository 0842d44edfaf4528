import joblib
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from pandas_fe import FeatureError, Recipe
from tests.data import real, wine


def test_estimator_checks():
    results = check_estimator(Recipe().impute().scale().pca(1), on_skip=None, on_fail=None)
    assert len(results) > 40
    # The array API check skips itself unless SciPy is set up for it.
    unmet = {one["check_name"]: one["exception"] for one in results if one["status"] != "passed"}
    assert unmet.keys() <= {"check_array_api_input"}, unmet


@pytest.fixture
def credit():
    return real("credit_data")


def basic(start):
    return start.impute().one_hot(unknown="ignore").scale()


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("form", ["series", "array", "recoded"])
def test_the_target_never_reaches_the_model(credit, declared, form):
    y = {"series": credit["Status"], "array": credit["Status"].to_numpy(), "recoded": credit["Status"] == "bad"}[form]
    recipe = basic(Recipe().target("Status", positive="bad") if declared else Recipe())
    model = make_pipeline(recipe, LogisticRegression()).fit(credit, y)
    assert not any("Status" in name for name in model[-1].feature_names_in_)
    assert list(recipe.get_feature_names_out()) == list(model[-1].feature_names_in_)
    np.testing.assert_array_equal(model.predict(credit), model.predict(credit.drop(columns="Status")))


def test_the_target_does_not_reach_an_unsupervised_model(credit):
    model = make_pipeline(basic(Recipe().target("Status")).encode_labels(), KMeans(2, n_init=1)).fit(credit)
    assert "Status" not in model[-1].feature_names_in_


def test_a_feature_that_only_shares_the_targets_name_is_kept():
    prices = pd.DataFrame({"price": np.random.default_rng(0).normal(size=50)})
    assert list(Recipe().scale().fit_transform(prices[:-1], prices["price"].shift(-1)[:-1])) == ["price"]


def test_an_explored_chain_cross_validates_in_parallel(credit):
    out = credit.fe.target("Status").fe.drop_missing().fe.impute().fe.one_hot(unknown="ignore").fe.encode_labels()
    model = make_pipeline(out.fe.scale().fe.recipe, LogisticRegression())
    scores = [cross_val_score(model, credit, credit["Status"], cv=3, n_jobs=n, error_score="raise") for n in (1, 2)]
    np.testing.assert_allclose(*scores)
    assert 0.75 < scores[0].mean() < 0.85


def test_grid_search_over_step_options():
    X, y = wine().drop(columns="target"), wine()["target"]
    ours = GridSearchCV(
        make_pipeline(Recipe().scale().pca(), LogisticRegression()), {"recipe__pca__n_components": [1, 2, 5]}
    )
    theirs = GridSearchCV(
        make_pipeline(StandardScaler(), PCA(), LogisticRegression()), {"pca__n_components": [1, 2, 5]}
    )
    np.testing.assert_allclose(*(search.fit(X, y).cv_results_["mean_test_score"] for search in (ours, theirs)))


def test_parameters():
    recipe = Recipe().scale().scale("x").fit(pd.DataFrame({"x": [1, 2]}))
    assert recipe.set_params(scale_2__method="minmax").get_params()["scale_2__method"] == "minmax"
    assert repr(clone(recipe)) == "Recipe().scale().scale(columns=['x'], method='minmax')"
    with pytest.raises(NotFittedError):
        recipe.transform({"x": 1})
    with pytest.raises(FeatureError, match="Did you mean 'scale__method'"):
        recipe.set_params(scale__methd="minmax")


def test_arrays_and_set_output():
    X = np.arange(6.0).reshape(3, 2)
    out = Recipe().scale().fit_transform(X)
    assert type(out) is np.ndarray
    np.testing.assert_allclose(out, StandardScaler().fit_transform(X))
    ours, theirs = (clone(one.set_output(transform="pandas")) for one in (Recipe().scale(), StandardScaler()))
    assert_frame_equal(ours.fit_transform(X), theirs.fit_transform(X))


def test_inside_a_column_transformer(credit):
    both = ColumnTransformer([("fe", basic(Recipe()), ["Job", "Age"])]).set_output(transform="pandas")
    assert list(both.fit_transform(credit, credit["Status"]))[-2:] == ["fe__Job_partime", "fe__Age"]


def test_joblib(credit, tmp_path):
    model = make_pipeline(basic(Recipe()), LogisticRegression()).fit(credit, credit["Status"])
    joblib.dump(model, tmp_path / "model")
    np.testing.assert_array_equal(joblib.load(tmp_path / "model").predict_proba(credit), model.predict_proba(credit))


def test_refitting_on_its_own_output_is_refused():
    out = wine().fe.target("target").fe.scale()
    with pytest.raises(FeatureError, match="already been through this recipe's scale"):
        make_pipeline(out.fe.recipe, LogisticRegression()).fit(out, out["target"])
