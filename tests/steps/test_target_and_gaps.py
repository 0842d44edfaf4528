import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pandas_fe import FeatureError
from tests.data import real


def task_of(values, **options):
    return pd.DataFrame({"y": values}).fe.target("y", **options).fe.recipe["target"].summary().loc["y", "task"]


@pytest.mark.parametrize("values", [list("ab"), [True, False], pd.Categorical([1.5, 2]), [0, 1, 2] * 3, [0, 1, np.nan]])
def test_classes(values):
    assert task_of(values) == "classification"


def test_amounts():
    assert task_of(real("ames")["price"]) == task_of([0.5, 1.5] * 5) == task_of([0, 1] * 5, task="regression")
    assert task_of(real("ames")["price"]) == "regression"


def test_the_target_is_left_alone_unless_named():
    table = pd.DataFrame({"x": [1.0, 3.0, 2.0], "y": [1.5, np.nan, 2.5]}).fe.target("y")
    assert table.fe.impute().fe.scale()["y"].equals(table["y"])
    assert table.fe.scale("y").fe.decode([1.0]).tolist() == [2.5]


def test_a_positive_class_must_exist():
    with pytest.raises(FeatureError, match=r"target: positive='Bad'.*Did you mean 'bad'"):
        task_of(["bad", "good"], positive="Bad")


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("options", [{}, {"how": "all"}, {"thresh": 78}, {"thresh": 2900}])
def test_drop_missing_equals_pandas(axis, options):
    ames = real("ames")
    assert_frame_equal(ames.fe.drop_missing(axis=axis, **options), ames.dropna(axis=axis, **options))


def test_drop_missing_by_subset_and_share():
    ames = real("ames")
    assert_frame_equal(ames.fe.drop_missing(["Alley"]), ames.dropna(subset=["Alley"]))
    assert list(ames.fe.drop_missing(axis="columns", thresh=0.5)) == list(ames.columns[ames.notna().mean() >= 0.5])


def test_replay_drops_the_same_columns_and_no_rows():
    recipe = pd.DataFrame({"x": [1, None], "y": [1, 2]}).fe.drop_missing(axis=1).fe.drop_missing().fe.recipe
    assert recipe.transform(pd.DataFrame({"x": [1, 2], "y": [None, 2]})).shape == (2, 1)


def test_missing_summary():
    credit = real("credit_data")
    assert credit.fe.missing()["missing"].to_dict() == credit.isna().sum().to_dict()
    assert credit.fe.missing()["share"].to_dict() == credit.isna().mean().to_dict()
