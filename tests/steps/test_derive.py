import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pandas_fe import FeatureError, Recipe
from tests.data import mixed_table, real


def test_credit_ratio_replays_and_inverts():
    credit = real("credit_data")
    out = credit.fe.derive(ratio="Amount / Price", spare="(1 - ratio) * Income")
    np.testing.assert_allclose(out["spare"], (1 - credit["Amount"] / credit["Price"]) * credit["Income"])
    assert list(out)[-3:] == ["Price", "ratio", "spare"]
    assert_frame_equal(out.fe.inverse_transform(), credit)
    with pytest.raises(FeatureError, match=r"'Price' must be numeric but holds '\?'"):
        out.fe.recipe.transform({**credit.iloc[0], "Price": "?"})


def test_awkward_labels():
    frame = pd.DataFrame([[1, 2, 3, 4, 5, 6]], columns=[0, ("a", 1), "x & `y`", "class", "\N{MICRO SIGN}", "log"])
    text = "`0` + `('a', 1)` + `x & ``y``` + class + \N{MICRO SIGN} + log + log(1)"
    assert frame.fe.derive({7: text}, expressions="`7` * 2", self="`7`").iloc[0, -3:].tolist() == [21, 42, 21]


def test_what_is_made_from_the_target_alone_is_no_feature():
    table = mixed_table()[["a", "b", "price"]]
    out = table.fe.target("price").fe.derive(dear="log(price)", c="a * b").fe.scale()
    np.testing.assert_allclose(out["dear"], np.log(table["price"]))
    assert_frame_equal(out.fe.recipe.transform(table[["a", "b"]]), out[["a", "b", "c"]])
    with pytest.raises(FeatureError, match="'price' is missing"):
        table.fe.target("price").fe.derive(c="price / b").fe.recipe.transform(table[["a", "b"]])


@pytest.mark.parametrize("text", ["log(x)", "x * 1.8 + 32", "1 - 2 / sqrt(x)", "-log10(x + 1) / (2 * 3)", "expm1(+x)"])
def test_a_one_to_one_overwrite_is_undone(text):
    frame = pd.DataFrame({"x": [1, 2, 9], "y": 1.0})
    out = frame.fe.target("x").fe.derive(before="x + y", x=text, after="x + y")
    np.testing.assert_allclose(out["x"], frame.fe.derive(z=text)["z"])
    np.testing.assert_allclose(out[["before", "after"]], np.c_[frame["x"], out["x"]] + 1)
    assert_frame_equal(out.fe.inverse_transform(), frame)
    assert out.fe.decode(out["x"].to_numpy()).tolist() == [1, 2, 9]


def test_an_overwrite_is_not_applied_twice():
    frame = pd.DataFrame({"x": [1.0, 2.0]})
    with pytest.raises(FeatureError, match="already been through derive"):
        frame.fe.derive(x="x * 2").fe.recipe.transform(frame.fe.derive(x="x * 3"))


@pytest.mark.parametrize("text", ["x * 0", "x ** 2", "x + y", "y", "abs(x)", "x - x", "x > 1", "x + None", len])
def test_any_other_overwrite_is_refused(text):
    with pytest.raises(FeatureError, match=r"'x' exists.*new name"):
        pd.DataFrame({"x": [1], "y": [2]}).fe.derive(x=text)


def test_the_way_round_an_overwrite_never_passes_for_the_original():
    out = pd.DataFrame({"x": [-1.0]}).fe.derive(size="abs(x)").fe.drop("x").fe.rename({"size": "x"})
    assert out.fe.recipe.transform({"x": -3})["x"].tolist() == [3]
    assert list(out.fe.inverse_transform()) == ["size"]


def test_a_callable_replays_but_is_not_saved(tmp_path):
    table = mixed_table().set_axis([4] * 120)
    out = table.fe.target("price").fe.derive(
        c="a * 2", d=lambda d: (d["c"] + d["when"].dt.month + d["color"].str.len()).sort_values()
    )
    np.testing.assert_allclose(out["d"], table["a"] * 2 + table["when"].dt.month + table["color"].str.len())
    assert out.fe.recipe.transform(table.iloc[0].drop("price").to_dict())["d"][0] == out["d"].iloc[0]
    with pytest.raises(FeatureError, match="derive cannot be saved for 'd'"):
        out.fe.recipe.save(tmp_path / "recipe")


def test_a_callable_cannot_change_its_input():
    frame = pd.DataFrame({"x": [1.0, 2.0]})

    def meddle(given):
        given.iloc[:, 0] = 0.0
        return given["x"]

    assert frame.fe.derive(y=meddle)["x"].tolist() == frame["x"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda d: d["a"] - d["a"].mean(), "replay would differ"),
        (lambda d: d["a"].shift(), "replay would differ"),
        (lambda d: d["price"], "every column but the target"),
        (lambda d: 1, "1 values for 120 rows"),
        (lambda d: d[["a", "b"]], "one column"),
        (lambda d: d["a"].set_axis(d.index + 1), "another index"),
    ],
)
def test_unfit_callables(function, message):
    with pytest.raises(FeatureError, match=f"derive: in 'z' = .*{message}"):
        mixed_table().fe.target("price").fe.derive(z=function)


@pytest.mark.parametrize(
    ("positional", "named"), [(None, {}), ("a + b", {}), ({"z": "a"}, {"z": "b"}), (None, {"z": [1]}), ({1: "2"}, {})]
)
def test_bad_arguments(positional, named):
    with pytest.raises(FeatureError, match=r"^derive: "):
        Recipe().derive(positional, **named)
