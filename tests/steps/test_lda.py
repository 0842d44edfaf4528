from functools import reduce

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression

from pandas_fe import FeatureError, FeatureWarning
from pandas_fe.columns import Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.steps.lda import Lda
from tests.data import real, wine


def blobs(n_rows, n_columns, n_classes=4):
    rng = np.random.default_rng(0)
    y = rng.integers(0, n_classes, n_rows)
    values = rng.normal(size=(n_rows, n_columns)) + rng.normal(size=(n_classes, n_columns))[y]
    return pd.DataFrame(values).add_prefix("x").assign(target=y)


def penguins():
    return real("penguins").dropna().rename(columns={"species": "target"}).fe.target("target").fe.one_hot().fe.reset()


def meats():
    spectra = real("meats")
    return spectra.filter(like="x_").assign(target=pd.qcut(spectra["fat"], 3, labels=False))


@pytest.mark.parametrize("make", [wine, penguins, meats, lambda: blobs(40, 300), lambda: blobs(30_000, 6)])
def test_equals_scikit_learn_up_to_sign(make):
    frame = make()
    X, out = frame.drop(columns="target").astype(float), frame.fe.lda("target")
    peer = LinearDiscriminantAnalysis().fit(X, frame["target"])
    step, scores = out.fe.recipe["lda"], out.drop(columns="target").to_numpy()
    # Older releases count the classes off the rows when they scale to variance 1 within classes.
    expected = pd.DataFrame(peer.transform(X), frame.index)
    expected /= (expected - expected.groupby(frame["target"]).transform("mean")).std(ddof=0)
    assert_allclose(scores * np.sign((scores * expected.to_numpy()).sum(axis=0)), expected, atol=1e-5)
    assert_allclose(step.explained_variance_ratio, peer.explained_variance_ratio_, atol=1e-7)
    assert_allclose((X - X.mean()) @ step.loadings, scores, atol=1e-8)


def test_units_offsets_and_class_names_change_nothing():
    frame = wine()
    X = frame.drop(columns="target").mul(100).round()
    expected = X.fe.lda(frame["target"])
    moved = (X + 1e9) * 2.0 ** np.arange(-60, 70, 10)
    assert_frame_equal(moved.fe.lda(frame["target"].map({0: "z", 1: "a", 2: "m"})), expected, atol=1e-6)


def test_the_inverse_is_the_least_squares_one():
    frame = wine()
    out = frame.fe.lda("target", 1)
    X = frame.drop(columns="target")
    expected = LinearRegression().fit(out[["LD1"]], X).predict(out[["LD1"]])
    assert_allclose(out.fe.inverse_transform()[X.columns], expected)
    assert out.fe.recipe["lda"].inverse == "approximate"


def test_classes_without_spread_give_the_separating_axis():
    frame = pd.DataFrame({"x": [2, 2, 7, 7], "y": list("aabb")})
    out = frame.fe.lda("y")
    assert_allclose(out["LD1"], [-1, -1, 1, 1])
    assert_frame_equal(out.fe.inverse_transform(), frame)


@pytest.mark.parametrize(("n_columns", "hidden"), [(3, False), (3, True), (200, False)])
def test_a_perfect_axis_comes_before_the_others(n_columns, hidden):
    frame = blobs(60, n_columns, 3)
    is_first = frame["target"] == 0
    out = frame.assign(tell=0.1 * is_first + hidden * frame["x0"]).fe.lda("target")
    assert abs(out["LD1"].corr(is_first)) == pytest.approx(1, abs=1e-9)
    assert out["LD1"].corr(out["LD2"]) == pytest.approx(0, abs=1e-9)
    assert out.fe.recipe["lda"].explained_variance_ratio.tolist() == [1, 0]


def test_centres_on_a_line_give_one_axis_and_say_so():
    cross = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    frame = pd.DataFrame(np.vstack([cross, cross + 5, cross + 10])).assign(y=np.repeat(list("abc"), 4))
    with pytest.warns(FeatureWarning, match="only 1 of the 2"):
        out = frame.fe.lda("y", 2)
    assert_frame_equal(out, frame.fe.lda("y"))
    assert out.columns.tolist() == ["LD1", "y"]


def test_constant_and_repeated_columns_change_nothing():
    frame = wine()
    padded = frame.assign(constant=3.3, zero=0, again=frame["ash"])
    assert_frame_equal(padded.fe.lda("target").abs(), frame.fe.lda("target").abs(), atol=1e-9)


def test_rows_without_a_class_are_projected_but_not_learned_from():
    frame = wine()
    frame["target"] = frame["target"].mask(frame.index % 4 == 0)
    assert_frame_equal(frame.fe.lda("target"), frame.dropna().fe.lda("target").fe.recipe.transform(frame))


def test_merged_tallies_equal_one():
    frame, step, tallies = wine(), Lda(), []
    for rows in (slice(0), slice(3), slice(3, 100), slice(100, None)):
        data = from_frame(frame.iloc[rows])
        tallies.append(step.tally(data.without(["target"]), Target("target", data["target"], "classification")))
    merged = step.conclude(reduce(lambda a, b: a.merge(b), tallies))
    assert_frame_equal(merged.loadings, frame.fe.lda("target").fe.recipe["lda"].loadings, rtol=1e-9)


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        ([1, 2, 3, 4], list("aaaa"), {}, "only the class 'a'"),
        ([1, 2, 3, 4], [None] * 4, {}, "no values"),
        ([1, 2, 3, 4], list("abcd"), {}, "single row"),
        ([1, 2, 3, 4], [0.5, 1.5, 2.5, 9.1], {}, "amounts, not classes"),
        ([1, 2, 3, 4], list("aabb"), {"n_components": 2}, "at most 1"),
        ([1, 2, 3, 4], list("aabb"), {"n_components": 0.5}, "whole number"),
        ([1, 2, 3, 4], [0, 0, 1, 1], {"columns": ["x", "y"]}, "'y' is the target"),
        ([0.1, 0.7, 0.3, 0.5], list("aabb"), {}, "same means"),
        ([0.7] * 4, list("aabb"), {}, "same means"),
    ],
)
def test_refusals(x, y, options, message):
    with pytest.raises(FeatureError, match=message):
        pd.DataFrame({"x": x, "y": y}).fe.lda("y", **options)
