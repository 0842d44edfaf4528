import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.impute import SimpleImputer

from pandas_fe import FeatureError
from tests.data import real


def test_published_mean_imputation():
    table = pd.DataFrame([[1, 2, 3, 4], [5, 6, None, 8], [9, 10, 11, None]], columns=list("ABCD"))
    out = table.fe.impute()
    assert (out.loc[1, "C"], out.loc[2, "D"]) == (7, 6)


@pytest.mark.parametrize("strategy", ["mean", "median", "most_frequent"])
@pytest.mark.parametrize("name", ["credit_data", "ames", "penguins"])
def test_numbers_equal_scikit_learn(name, strategy):
    train, test = real(name).select_dtypes("number").fe.split()
    expected = SimpleImputer(strategy=strategy).fit(train).transform(test)
    np.testing.assert_allclose(train.fe.impute(strategy=strategy).fe.recipe.transform(test), expected, rtol=1e-12)


def test_categories_equal_scikit_learn():
    table = real("credit_data")[["Home", "Marital", "Job"]]
    expected = SimpleImputer(strategy="most_frequent").fit_transform(table)
    assert table.fe.impute().to_numpy().tolist() == expected.tolist()


@pytest.mark.parametrize("dtype", [object, "string", "string[pyarrow]", "large_string[pyarrow]", "category"])
@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_every_spelling_of_missing(dtype, gap):
    values = pd.Series(["oak", "oak", gap if dtype is object else None], dtype=dtype)
    out = pd.DataFrame({"tree": values}).fe.impute()
    assert out["tree"].tolist() == ["oak"] * 3
    assert out["tree"].dtype == values.dtype
    assert list(pd.DataFrame({"tree": values}).fe.one_hot()) == ["tree_oak", "tree_missing"]


def test_bool_is_unchanged():
    table = pd.DataFrame({"flag": [True, False, True]})
    out = table.fe.impute().fe.scale()
    assert_frame_equal(out, table)
    assert out.fe.recipe.transform({"flag": None})["flag"].tolist() == [True]


@pytest.mark.parametrize("values", [["u", "v", None], ["v", None, "u"]])
def test_a_tied_mode_does_not_depend_on_row_order(values):
    assert pd.DataFrame({"c": values}).fe.impute().fe.recipe["impute"].summary().loc["c", "fill"] == "u"


def test_an_empty_column_is_kept():
    table = pd.DataFrame({"p": [1.0, np.nan], "e": [np.nan, np.nan], "q": [np.nan, 4.0]})
    out = table.fe.impute(indicator=True)
    assert list(out) == ["p", "p_missing", "e", "e_missing", "q", "q_missing"]
    assert out.notna().all().all()
    assert_frame_equal(out.fe.inverse_transform(), table)


def test_mostly_missing_gets_its_own_level():
    pools = real("ames")[["Pool.QC"]].fe.impute()["Pool.QC"]
    assert (pools == "missing").sum() == 2930 - 13


def test_the_missing_level_ranks_lowest_and_never_collides():
    quality = pd.Categorical(["good", None, None, "fair"], ["fair", "good"], ordered=True)
    assert pd.DataFrame({"q": quality}).fe.impute().fe.map_ordinal()["q"].tolist() == [2, 0, 0, 1]
    assert pd.DataFrame({"c": ["missing", None, None]}).fe.impute()["c"].tolist() == ["missing", *["missing_2"] * 2]


def test_complete_columns_keep_their_dtype_and_learn_a_fill():
    table = pd.DataFrame({"n": [1, 2], "big": [2**62 + 1, 2**62 + 2]})
    out = table.fe.impute()
    assert_frame_equal(out, table)
    assert out.fe.recipe.transform({"n": None, "big": 0})["n"].tolist() == [1.5]


def test_dates_are_untouched():
    table = pd.DataFrame({"when": pd.to_datetime(["2020-01-01", None]), "x": [1.0, np.nan]})
    assert table.fe.impute().fe.one_hot().fe.scale()["when"].equals(table["when"])
    with pytest.raises(FeatureError, match="scale: column 'when' must be numeric"):
        table.fe.scale("when")


def test_markers_become_gaps_and_text_becomes_numbers():
    table = pd.DataFrame({"x": ["1.5", " ?", "2.5"], "n": [1, -999, 3], "c": ["a", "?", "a"]})
    out = table.fe.impute(missing_values=["?", -999])
    assert out.iloc[1].tolist() == [2, 2, "a"]
    assert out.fe.recipe.transform({"x": "7", "n": -999, "c": "?"}).iloc[0].tolist() == [7, 2, "a"]


def test_options_by_column():
    table = pd.DataFrame({"x": [1, 2, 9, None], "y": [1, 2, 9, None], "c": ["a", "a", "b", None]})
    assert table.fe.impute(strategy={"x": "median"}, fill_value={"c": "z"}).iloc[3].tolist() == [2, 4, "z"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "mode"}, "impute: strategy='mode' is not known"),
        ({"columns": "c", "strategy": "mean"}, "column 'c' must be numeric but holds 'a'"),
        ({"columns": "x", "fill_value": "none"}, "column 'x' is numeric"),
        ({"strategy": "mean", "fill_value": 0}, "would be ignored"),
        ({"strategy": {"z": "mean"}}, "column 'z' is missing"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(FeatureError, match=message):
        pd.DataFrame({"x": [1, None], "c": ["a", None]}).fe.impute(**options)
