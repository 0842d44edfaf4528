import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from pandas_fe import FeatureError, FeatureWarning, Recipe
from tests.data import in_family, real, wine

NUMBERS = ["area", "Lot.Frontage", "Year.Built", "Overall.Qual"]


def by_hand(X, model):
    numbers = list(X.select_dtypes("number"))
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (
            make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")),
            list(X.columns.drop(numbers)),
        ),
        sparse_threshold=0,
    )
    return make_pipeline(columns, model)


def prepared(target, **options):
    return Recipe().target(target, **options).impute().one_hot(unknown="ignore").scale()


@pytest.mark.parametrize("encode", [False, True])
@pytest.mark.parametrize("positive", [None, "bad"])
def test_equals_a_hand_written_pipeline(positive, encode):
    credit, model = real("credit_data"), LogisticRegression(solver="newton-cholesky", tol=1e-10)
    X = credit.drop(columns="Status")
    own_f1 = make_scorer(f1_score, pos_label=positive or "good")
    scoring = {
        "roc_auc": "roc_auc",
        "accuracy": "accuracy",
        "neg_log_loss": "neg_log_loss",
        "f1": own_f1,
        "own": own_f1,
    }
    expected = cross_validate(by_hand(X, model), X, credit["Status"], scoring=scoring)
    recipe = prepared("Status", positive=positive)
    scores = credit.fe.evaluate(recipe.encode_labels() if encode else recipe, model, scoring=scoring | {"f1": "f1"})
    for name in scoring:
        np.testing.assert_allclose(scores[name], expected[f"test_{name}"], rtol=1e-7)


@pytest.mark.parametrize("family", ["numpy", "arrow", "categorical"])
def test_three_classes(family):
    penguins = real("penguins")
    X = penguins.drop(columns="species")
    expected = cross_val_score(by_hand(X, LinearSVC()), X, penguins["species"], scoring="f1_macro")
    scores = in_family(penguins, family).fe.evaluate(
        prepared("species").encode_labels(), LinearSVC(), scoring="f1_macro"
    )
    np.testing.assert_allclose(scores["f1_macro"], expected)


def test_a_log_target_is_scored_in_dollars():
    ames, folds = real("ames")[[*NUMBERS, "Neighborhood", "price"]], KFold(4, shuffle=True, random_state=0)
    X, scoring = ames.drop(columns="price"), "neg_mean_absolute_error"
    model = TransformedTargetRegressor(by_hand(X, Ridge()), func=np.log, inverse_func=np.exp)
    scores = ames.fe.evaluate(prepared("price").power("price", method="log"), Ridge(), cv=folds, scoring=scoring)
    np.testing.assert_allclose(scores[scoring], cross_val_score(model, X, ames["price"], cv=folds, scoring=scoring))


def test_by_group_and_by_time():
    ames = real("ames")[[*NUMBERS, "Neighborhood", "Order", "price"]]
    X, y, recipe = ames.drop(columns="price"), ames["price"], prepared("price")
    expected = cross_val_score(by_hand(X, Ridge()), X, y, cv=GroupKFold(3), groups=X["Neighborhood"])
    np.testing.assert_allclose(ames.fe.evaluate(recipe, Ridge(), cv=3, group="Neighborhood")["r2"], expected)
    expected = cross_val_score(by_hand(X, Ridge()), X, y, cv=TimeSeriesSplit(3))
    shuffled = ames.sample(frac=1, random_state=0)
    np.testing.assert_allclose(shuffled.fe.evaluate(recipe, Ridge(), cv=3, time="Order")["r2"], expected)
    with pytest.raises(FeatureError, match="group on both sides"):
        ames.fe.evaluate(recipe, Ridge(), cv=[(np.arange(1, 99), np.arange(99, 200))], group="Neighborhood")


def test_recipes_side_by_side_with_any_form_of_target():
    table, model = wine(), LogisticRegression()
    recipes = {"all": Recipe().scale(), "one": Recipe().scale().pca(1)}
    scores = table.fe.target("target").fe.evaluate(recipes, model)
    assert list(scores) == ["all", "one"]
    assert scores["all"].mean() > scores["one"].mean()
    assert scores.equals(table.fe.evaluate(recipes, model, target="target", n_jobs=2))
    assert scores.equals(table.drop(columns="target").fe.evaluate(recipes, model, target=table["target"].to_numpy()))


def test_rows_without_a_target_are_left_out():
    ames = real("ames")[[*NUMBERS, "price"]]
    with pytest.warns(FeatureWarning, match="'Lot.Frontage' is missing in 490 rows"):
        scores = ames.fe.evaluate(prepared("Lot.Frontage"), Ridge())
    assert scores.equals(ames.dropna().fe.evaluate(prepared("Lot.Frontage"), Ridge()))


def test_a_prepared_frame_is_refused_or_flagged():
    out = wine().fe.target("target").fe.scale()
    with pytest.raises(FeatureError, match="Pass the raw table"):
        out.fe.evaluate(out.fe.recipe, LogisticRegression())
    with pytest.warns(FeatureWarning, match="scale already learned"):
        out.fe.evaluate(Recipe().pca(2), LogisticRegression())
