import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.special import expit
from sklearn.datasets import make_classification, make_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pandas_fe import FeatureError
from tests.data import in_family, logistic_regression, mixed_table, real, wine


def drifting(n_rows=80, n_columns=4):
    """Later rows spread wider, so scaling or filling from all rows would show in the validation error."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n_rows, n_columns)) * np.geomspace(1, 10, n_rows)[:, np.newaxis] + np.arange(n_columns)
    y = 3 * x[:, 0] - x[:, 1] + rng.normal(size=n_rows) + 50
    x[::6, 0] = np.nan
    return pd.DataFrame(x), pd.Series(y)


def test_boston_lasso():
    weights = real("Boston").fe.regularization_path("medv", penalty="lasso", strengths=0.3).best_coefficients
    assert_allclose(weights[["lstat", "rm", "ptratio", "dis"]], [-3.705, 2.993, -1.756, -1.081], atol=2e-3)
    assert set(weights.index[weights == 0]) == {"indus", "age", "rad", "tax"}


@pytest.mark.parametrize(
    ("penalty", "strength", "error"), [("ridge", 0, 213555.612), ("ridge", 5, 209557.586), ("lasso", 1, 1489.118)]
)
def test_published_errors_with_more_features_than_rows(penalty, strength, error):
    state = np.random.RandomState(123)
    x, y = make_regression(50, 50, n_informative=10, random_state=state)
    x, new_x, y, new_y = train_test_split(x, y, train_size=0.5, random_state=state)
    path = pd.DataFrame(x).fe.regularization_path(y, penalty=penalty, strengths=strength, scale=False)
    predicted = new_x @ path.best_coefficients.to_numpy() + path.intercepts.iloc[0, 0]
    assert ((predicted - new_y) ** 2).sum() == pytest.approx(error, abs=1e-3)


def test_wine_l1_logistic_regression():
    train, test = wine().fe.target("target").fe.split(0.3)
    train = train.fe.scale()
    path = train.fe.regularization_path(strengths=1 / 0.1)
    weights = path.best_coefficients.unstack("class")
    assert (weights == 0).to_numpy().mean() > 0.5
    # These are scikit-learn's counts on this split. The published accuracies are about 0.98 and 0.96.
    for part, right in [(train, 119), (train.fe.recipe.transform(test), 53)]:
        predicted = (part[weights.index] @ weights + path.intercepts.iloc[0]).idxmax(axis=1)
        assert (predicted == part["target"]).sum() == right


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("cv", [4, TimeSeriesSplit(3), KFold(3, shuffle=True, random_state=0)], ids=str)
@pytest.mark.parametrize(("penalty", "model"), [("l1", Lasso(tol=1e-10)), ("l2", Ridge())])
def test_equals_a_pipeline_refitted_in_each_fold(penalty, model, cv, scale):
    x, y = drifting()
    path = x.fe.regularization_path(y, penalty=penalty, strengths=[0.1, 5], cv=cv, scale=scale)
    assert path.errors.index.tolist() == [5, 0.1]
    for strength, errors in path.errors.iterrows():
        pipeline = make_pipeline(SimpleImputer(), StandardScaler() if scale else None, model.set_params(alpha=strength))
        by_fold = -cross_val_score(pipeline, x, y, cv=cv, scoring="neg_mean_squared_error")
        train = ((pipeline.fit(x, y).predict(x) - y) ** 2).mean()
        assert_allclose(errors[:3], [train, by_fold.mean(), by_fold.std()], rtol=1e-3)
        assert_allclose(path.coefficients.loc[strength], model.coef_, atol=1e-3)
        assert_allclose(path.intercepts.loc[strength], model.intercept_, atol=1e-3)


@pytest.mark.parametrize(("penalty", "model"), [("l1", Lasso(2, tol=1e-10)), ("l2", Ridge(2))])
def test_wide_tables(penalty, model):
    x, y = drifting(40, 600)
    path = x.fe.regularization_path(y, penalty=penalty, strengths=[4, 2])
    make_pipeline(SimpleImputer(), StandardScaler(), model).fit(x, y)
    assert_allclose(path.coefficients.loc[2], model.coef_, atol=1e-2 if penalty == "l1" else 1e-9)
    alone = x.fe.regularization_path(y, penalty=penalty, strengths=[4, 2], n_jobs=1)
    assert_frame_equal(path.errors, alone.errors, check_exact=True)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_l1_logistic_weights_are_optimal_for_every_column(n_classes):
    x, y = make_classification(80, 200, n_informative=5, n_classes=n_classes, random_state=0)
    x = StandardScaler().fit_transform(x)
    path = pd.DataFrame(x).fe.regularization_path(y, strengths=[100, 8, 7, 2], cv=2)
    members = y == np.arange(n_classes == 2, n_classes)[:, np.newaxis]
    for strength, weights in path.coefficients.iterrows():
        weights = weights.to_numpy().reshape(len(members), -1)
        gradient = (members - expit(weights @ x.T + path.intercepts.loc[[strength]].to_numpy().T)) @ x
        assert np.abs(gradient).max() < 1.02 * strength
        assert_allclose(gradient[weights != 0], strength * np.sign(weights[weights != 0]), rtol=0.02)
    assert path.errors["nonzero"].iloc[-1] > 10


@pytest.mark.parametrize("n_classes", [2, 3])
def test_l2_logistic_regression_equals_a_pipeline(n_classes):
    table = wine().query("target < @n_classes")
    x, y = table.drop(columns="target"), table["target"]
    path = table.fe.regularization_path("target", penalty="l2", strengths=[20])
    pipeline = make_pipeline(StandardScaler(), logistic_regression(1 / 20))
    loss = -cross_val_score(pipeline, x, y, scoring="neg_log_loss").mean()
    assert path.errors["validation"].iloc[0] == pytest.approx(loss, rel=1e-3)
    assert_allclose(path.best_coefficients, pipeline.fit(x, y)[-1].coef_.ravel(), atol=1e-3)


@pytest.mark.parametrize("target", ["label", "price"])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_the_default_range_brackets_the_best_on_a_raw_table(penalty, target):
    table = mixed_table(200).drop(columns={"label": "price", "price": "label"}[target])
    path = table.fe.regularization_path(target, penalty=penalty)
    assert path.errors.index[0] > path.best_strength > path.errors.index[-1]
    assert path.errors["validation"].idxmin() == path.best_strength
    assert path.errors["train"].iloc[-1] < path.errors["train"].iloc[0]
    assert path.errors["nonzero"].iloc[0] == (0 if penalty == "l1" else path.coefficients.shape[1])
    assert path.best_coefficients.idxmax() == "a"
    assert {"color_red", "tree_missing", "when"} <= set(path.coefficients)
    assert f"{path.best_strength:.3g}" in repr(path)
    other = in_family(table, "arrow").fe.regularization_path(target, penalty=penalty)
    assert_frame_equal(other.coefficients, path.coefficients)


def test_weights_are_those_of_the_positive_class():
    table = mixed_table()[["a", "label"]]
    assert table.fe.target("label", positive="bad").fe.regularization_path().best_coefficients["a"] < 0


def test_folds_by_position_count_rows_without_a_target():
    x, y = drifting()
    y[:10] = np.nan
    given = x.fe.regularization_path(y, cv=[(np.arange(50), np.arange(50, 80))])
    expected = x[10:].fe.regularization_path(y[10:], cv=[(np.arange(40), np.arange(40, 70))])
    assert_frame_equal(given.errors, expected.errors)


@pytest.mark.parametrize(("factor", "offset"), [(1e150, 0), (1e-150, 0), (1, 1e9)])
def test_magnitudes_do_not_matter(factor, offset):
    x, y = drifting()
    found = (x * factor + offset).fe.regularization_path(y * factor + offset)
    expected = x.fe.regularization_path(y)
    assert_allclose(found.coefficients / factor, expected.coefficients, atol=1e-3)
    assert found.best_strength / factor == pytest.approx(expected.best_strength, rel=1e-6)


def test_a_column_that_one_fold_sees_as_constant_or_empty():
    x, y = drifting()
    x = x.assign(late=np.arange(80) > 75, gone=np.where(np.arange(80) > 75, y, np.nan))
    errors = x.fe.regularization_path(y, penalty="l2", strengths=1, cv=[(range(60), range(60, 80))]).errors
    without = x[[0, 1, 2, 3]].fe.regularization_path(y, penalty="l2", strengths=1, cv=[(range(60), range(60, 80))])
    assert_allclose(errors["validation"], without.errors["validation"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "l3"}, "penalty='l3'"),
        ({"strengths": [1, 0]}, "strengths="),
        ({"strengths": []}, "strengths="),
        ({"strengths": "many"}, "strengths="),
        ({"strengths": np.nan}, "strengths="),
        ({"cv": 1}, "cv cannot fold"),
        ({"cv": 500}, "cv cannot fold"),
        ({"cv": "five"}, "cv cannot fold"),
        ({"cv": []}, "no folds"),
    ],
)
def test_bad_options(options, message):
    x, y = drifting()
    with pytest.raises(FeatureError, match=f"regularization_path: .*{message}"):
        x.fe.regularization_path(y, **options)


def test_a_rare_class_is_named():
    table = mixed_table()[["a", "label"]]
    table.loc[0, "label"] = "odd"
    with pytest.raises(FeatureError, match="class 'odd' has 1"):
        table.fe.regularization_path("label")
