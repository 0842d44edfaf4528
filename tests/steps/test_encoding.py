import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder, OrdinalEncoder

from pandas_fe import FeatureError, FeatureWarning, Recipe
from tests.data import real


def test_published_encoding_example():
    table = pd.DataFrame(
        {
            "color": ["green", "red", "blue"],
            "size": ["M", "L", "XL"],
            "price": [10.1, 13.5, 15.3],
            "class": ["class1", "class2", "class1"],
        }
    )
    out = table.fe.target("class").fe.map_ordinal({"size": {"M": 1, "L": 2, "XL": 3}}).fe.one_hot().fe.encode_labels()
    assert list(out) == ["color_blue", "color_green", "color_red", "size", "price", "class"]
    assert out[["size", "class"]].to_numpy().T.tolist() == [[1, 2, 3], [0, 1, 0]]
    assert (out.dtypes.iloc[:3] == "int8").all()
    assert_frame_equal(out.fe.inverse_transform(), table)


@pytest.mark.parametrize("drop", [None, "first"])
@pytest.mark.parametrize("name", ["credit_data", "ames", "penguins"])
def test_one_hot_equals_scikit_learn(name, drop):
    text = real(name).select_dtypes(exclude="number")
    encoder = OneHotEncoder(drop=drop, sparse_output=False)
    out = text.fe.one_hot(drop=drop)
    np.testing.assert_array_equal(out, encoder.fit_transform(text))
    assert list(out) == [name.replace("_nan", "_missing") for name in encoder.get_feature_names_out()]


def test_ordinals_and_labels_equal_scikit_learn():
    diamonds = real("diamonds").head(2000)
    order = ["Fair", "Good", "Very Good", "Premium", "Ideal"]
    out = diamonds.fe.map_ordinal({"cut": order}).fe.encode_labels("color")
    np.testing.assert_array_equal(out[["cut"]], OrdinalEncoder(categories=[order]).fit_transform(diamonds[["cut"]]))
    np.testing.assert_array_equal(out["color"], LabelEncoder().fit_transform(diamonds["color"]))


def test_an_ordered_categorical_keeps_its_order():
    heat = pd.Categorical(["hot", "cold", "warm", None], ["cold", "warm", "hot"], ordered=True)
    out = pd.DataFrame({"heat": heat, "text": list("abab")}).fe.map_ordinal()
    np.testing.assert_array_equal(out["heat"], [2, 0, 1, np.nan])
    assert out["text"].tolist() == list("abab")


@pytest.mark.parametrize(
    "mapping", [["size"], {"size": "SM"}, {"size": {"S", "M"}}, {"size": ["S", "S", "M"]}, {"size": {"S": "x"}}]
)
def test_no_order_is_guessed(mapping):
    with pytest.raises(FeatureError, match=r"map_ordinal: .*size"):
        pd.DataFrame({"size": ["S", "M"]}).fe.map_ordinal(mapping)


def test_an_unseen_level_gives_zeros_one_warning_and_decodes_to_missing():
    recipe = pd.DataFrame({"tree": ["elm", "oak"], "c": ["a", "b"]}).fe.one_hot().fe.recipe
    with pytest.warns(FeatureWarning, match="one_hot: column 'tree' holds 'yew' in 2 rows.*'c'") as caught:
        out = recipe.transform(pd.DataFrame({"tree": ["yew", "yew", "oak"], "c": ["a", "a", "z"]}))
    assert [warning.filename for warning in caught] == [__file__]
    assert out.iloc[0].tolist() == [0, 0, 1, 0]
    assert out.fe.inverse_transform()["tree"].isna().tolist() == [True, True, False]


@pytest.mark.parametrize("value", ["yew", None])
def test_a_dropped_level_is_never_mistaken_for_an_unseen_one(value):
    recipe = pd.DataFrame({"tree": ["elm", "oak"]}).fe.one_hot(drop="first").fe.recipe
    with pytest.raises(FeatureError, match=r"'tree'.*dropped level"):
        recipe.transform({"tree": value})


@pytest.mark.parametrize("value", ["Yes", " yes"])
@pytest.mark.parametrize(
    "recipe",
    [Recipe().one_hot(unknown="error"), Recipe().encode_labels("c"), Recipe().map_ordinal({"c": ["no", "yes"]})],
)
def test_a_near_miss_is_unseen_and_suggested(recipe, value):
    with pytest.raises(FeatureError, match=f"{value!r}.*Did you mean 'yes'"):
        recipe.fit(pd.DataFrame({"c": ["yes", "no"]})).transform({"c": value})


@pytest.mark.parametrize(
    "columns",
    [
        {"job": ["type_a", "b"], "job_type": ["a", "z"]},
        {"job": ["a", "b"], "job_a": [5.0, 6.0]},
        {"job": ["a", "b"], "job_a": ["x", "y"]},
        {"job": ["missing", np.nan]},
        {"job": [1, "one", "1", 2, "two"]},
    ],
)
def test_names_never_collide(columns):
    table = pd.DataFrame(columns)
    out = table.fe.one_hot()
    assert out.columns.is_unique
    assert_frame_equal(out.fe.inverse_transform(), table)
    assert set(out.fe.recipe["one_hot"].summary()["output"]) <= set(out)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"id{i}" for i in range(50)], "looks like an id"),
        ([f"level{i % 1001}" for i in range(5000)], "past 1,000 levels"),
        (["4", "6", "8", "4"], "numbers held as text"),
    ],
)
def test_doubtful_columns_are_refused_unless_listed(values, message):
    table = pd.DataFrame({"c": values})
    with pytest.raises(FeatureError, match=f"column 'c' .*{message}"):
        table.fe.one_hot()
    assert table.fe.one_hot("c").shape[1] == len(set(values))


def test_a_huge_dense_result_is_refused_and_a_sparse_one_is_not():
    tails = real("flights")[["tailnum"]]
    with pytest.raises(FeatureError, match=r"336,776 rows x 4,044 columns.*sparse=True"):
        tails.fe.one_hot("tailnum")
    assert tails.fe.one_hot("tailnum", sparse=True).memory_usage().sum() < 3e6


def test_sparse_dummies_reach_the_model_sparse():
    class SparseOnly(LogisticRegression):
        def fit(self, X, y):
            assert all(isinstance(dtype, pd.SparseDtype) for dtype in X.dtypes)
            return super().fit(X, y)

    credit, steps = real("credit_data"), Recipe().impute().scale()
    sparse = make_pipeline(steps.one_hot(sparse=True), SparseOnly(tol=1e-9, max_iter=999)).fit(credit, credit["Status"])
    dense = make_pipeline(steps.one_hot(), LogisticRegression(tol=1e-9, max_iter=999)).fit(credit, credit["Status"])
    np.testing.assert_allclose(sparse.predict_proba(credit), dense.predict_proba(credit), atol=1e-4)
    out = credit.fe.target("Status").fe.impute().fe.scale().fe.one_hot(sparse=True)
    np.testing.assert_allclose(sparse[-1].predict_proba(out.fe.to_sparse()), sparse.predict_proba(credit))


def test_the_positive_class_is_one():
    out = pd.DataFrame({"y": ["bad", "good"]}).fe.target("y", positive="bad").fe.encode_labels()
    assert out["y"].tolist() == [1, 0]
    assert out.fe.decode(pd.Series([1, 0], index=[7, 3])).to_dict() == {7: "bad", 3: "good"}
    with pytest.raises(FeatureError, match="2 has no label"):
        out.fe.decode([2])
