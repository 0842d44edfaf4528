"""However a chain reshapes the target, no trace of it becomes a feature."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from pandas_fe import FeatureError, Recipe
from tests.data import mixed_table


@pytest.fixture
def houses():
    return mixed_table()[["a", "b", "price"]]


@pytest.fixture
def loans():
    return mixed_table()[["a", "b", "color", "label"]]


def test_the_source_of_a_derived_target(houses):
    for start in (houses.fe.target("price"), houses):
        out = start.fe.derive(log_price="log(price)").fe.target("log_price").fe.scale().fe.pca()
        assert out.fe.recipe["pca"].columns == ("a", "b")


@pytest.mark.parametrize("step", [lambda r: r.derive(ratio="price / b"), lambda r: r.interactions(["a", "price"])])
def test_a_feature_made_from_the_target_is_refused_for_a_model(houses, step):
    recipe = step(Recipe().target("price"))
    with pytest.raises(FeatureError, match="made from the target 'price'"):
        make_pipeline(recipe, Ridge()).fit(houses, houses["price"])
    with pytest.raises(FeatureError, match="made from the target 'price'"):
        houses.fe.evaluate(recipe, Ridge())


def test_y_cannot_stand_for_a_target_that_a_step_makes(loans):
    recipe = Recipe().one_hot(drop="first").target("label_good").scale()
    with pytest.raises(FeatureError, match="Declare the raw column first"):
        recipe.fit(loans, loans["label"] == "good")
    with pytest.raises(FeatureError, match="Declare the raw column first"):
        loans.fe.evaluate(recipe, LogisticRegression())


def test_a_late_declaration_refits_as_it_ran(houses):
    out = houses.fe.scale().fe.target("price").fe.pca()
    assert_frame_equal(out.fe.recipe.fit_transform(houses), out)


def test_a_frozen_recipe(loans):
    recipe = loans.fe.target("label").fe.encode_labels().fe.one_hot().fe.recipe.without_target()
    model = make_pipeline(FrozenEstimator(recipe), LogisticRegression()).fit(loans, loans["label"])
    assert "label" not in model[-1].feature_names_in_


def test_after_reset(loans):
    out = loans.fe.target("label").fe.one_hot(["label", "color"]).fe.reset().fe.pca(2)
    assert list(out) == ["PC1", "PC2", "label_bad", "label_good"]


def test_renamed_before_the_first_step(houses):
    out = houses.fe.target("price").rename(columns={"price": "cost"}).fe.scale()
    assert out["cost"].tolist() == houses["price"].tolist()


def test_under_a_numpy_label(loans):
    numbered = loans.set_axis([4, 3, 2, 1], axis=1)
    out = numbered.fe.target(numbered.columns[3]).fe.one_hot().fe.encode_labels()
    assert out.fe.decode(out[1]).tolist() == loans["label"].tolist()


def test_a_chain_that_dropped_the_target_still_evaluates(loans):
    prepared = loans.fe.target("label").fe.one_hot().fe.scale()
    with_it, without = prepared.fe.pca(2).fe.recipe, prepared.drop(columns="label").fe.pca(2).fe.recipe
    assert loans.fe.evaluate(without, LogisticRegression()).equals(loans.fe.evaluate(with_it, LogisticRegression()))


def test_steps_that_ran_before_the_split_are_not_run_again(loans):
    train, test = loans.fe.target("label").fe.derive(ratio="a / b").fe.drop("b").fe.split()
    model = make_pipeline(train.fe.one_hot().fe.recipe, LogisticRegression())
    scores = train.fe.evaluate(model[0], model[1])["accuracy"]
    np.testing.assert_allclose(scores, cross_val_score(model, train, train["label"]))
    assert len(model.fit(train, train["label"]).predict(test)) == len(test)


def test_scores_keep_the_labels_and_the_frames_positive_class(loans):
    numbered = loans.assign(label=np.where(loans["label"] == "good", 5, 1))
    recipe, model, error = Recipe().target("label").one_hot(), LogisticRegression(), "neg_mean_absolute_error"
    expected = cross_val_score(make_pipeline(recipe, model), numbered, numbered["label"], scoring=error)
    np.testing.assert_allclose(numbered.fe.evaluate(recipe, model, scoring=error)[error], expected)
    expected = cross_val_score(make_pipeline(recipe, model), numbered, numbered["label"], scoring="recall")
    scores = numbered.fe.target("label", positive=1).fe.evaluate(recipe, model, scoring="recall")
    np.testing.assert_allclose(scores["recall"], expected)
