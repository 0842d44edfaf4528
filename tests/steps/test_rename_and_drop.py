import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pandas_fe import FeatureError
from tests.data import mixed_table


def test_rename_equals_pandas_also_for_a_swap():
    table, mapping = mixed_table(), {"a": "b", "b": "a", "tree": 0, "size": "size"}
    out = table.fe.rename(mapping)
    assert_frame_equal(out, table.rename(columns=mapping), check_column_type=False)
    assert_frame_equal(out.fe.inverse_transform(), table)


def test_the_target_and_indicators_keep_their_roles():
    table = mixed_table()[["a", "color", "price"]]
    out = table.fe.target("price").fe.one_hot().fe.rename({"price": "a", "a": "price", "color_red": "red"}).fe.scale()
    assert out["a"].tolist() == table["price"].tolist()
    assert set(out["red"]) == {0, 1}
    assert out.fe.decode([5.0]).name == "price"
    assert_frame_equal(out.fe.recipe.transform(table.drop(columns="price")), out.drop(columns="a"))


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"a": "b"}, "more than one column is labelled 'b'"),
        ({"a": "z", "b": "z"}, "more than one column is labelled 'z'"),
        ({"Color": "z"}, "Did you mean 'color'"),
        ({"a": ["z"]}, "cannot be labelled"),
        (str.upper, "not a dict"),
    ],
)
def test_bad_renames(mapping, message):
    with pytest.raises(FeatureError, match=f"rename: .*{message}"):
        mixed_table().fe.rename(mapping)


def test_a_dropped_column_is_not_needed_again():
    out = pd.DataFrame({1: [1.0], 0: [2.0]}).fe.drop(1)
    assert_frame_equal(out.fe.recipe.transform({0: 2.0}), out)
    assert list(out.fe.inverse_transform()) == [0]


@pytest.mark.parametrize("columns", [None, "nothing"])
def test_drop_needs_existing_columns(columns):
    with pytest.raises(FeatureError, match=r"^drop: "):
        mixed_table().fe.drop(columns)
