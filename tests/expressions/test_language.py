import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pandas_fe import FeatureError, FeatureWarning, Recipe
from pandas_fe.expressions.operations import FUNCTIONS
from tests.data import FAMILIES, in_family, mixed_table

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "x": [1.0, NAN, -4.0],
        "n": [2, 0, 3],
        "flag": [True, False, True],
        "c": ["red", "blue", None],
        "size": pd.Categorical(["S", "L", "M"], ["S", "M", "L"], ordered=True),
        "t": pd.to_datetime(["2024-01-02 12:00", None, "2024-03-01 00:00"]),
        "iso": ["2024-01-01", "2024-01-01", "2024-02-01"],
        "zoned": pd.date_range("2024-01-01 22:00", periods=3, freq="h", tz="America/New_York"),
        "span": pd.to_timedelta([36, None, 0], unit="h"),
    }
)


def values(frame):
    return frame["z"].to_numpy(float, na_value=NAN)


@pytest.mark.parametrize(
    "text",
    [
        "a + b * amount - count / 3",
        "-a ** 2 + 2 ** -b + b // 3 + a % 2",
        "log(amount) + sqrt(b) * exp(a) - abs(a) + sin(a) * cos(b) + log1p(count)",
        "a > 0 & b < 10 | ~flag",
        "0 < a <= amount and not flag",
        "color in ['red', 'blue']",
        "color != 'red' or count not in (1, 2)",
    ],
)
def test_equal_to_dataframe_eval(text):
    table = mixed_table()
    np.testing.assert_allclose(values(table.fe.derive(z=text)), table.eval(text, engine="python").astype(float))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x > 0", [1, NAN, 0]),
        ("not x != 1", [1, NAN, 0]),
        ("x ** 0 + 1 ** x", [2, NAN, 2]),
        ("isna(x) or x > 0", [1, 1, 0]),
        ("x > 0 and n > 0", [1, 0, 0]),
        ("x > 0 or n > 0", [1, NAN, 1]),
        ("c == 'red'", [1, 0, NAN]),
        ("c not in ['red', 'a|b']", [0, 1, NAN]),
        ("fillna(c, 'red') == 'red'", [1, 0, 1]),
        ("size >= 'M'", [0, 1, 1]),
        ("flag + flag", [2, 0, 2]),
        ("1 if x > 0 else n", [1, NAN, 3]),
        ("where(n == 0, None, 6 / n)", [3, NAN, 2]),
        ("where(n == 0, 0, 6 / n)", [3, 0, 2]),
        ("max(x, n, 2.5) + min(n, 1)", [3.5, NAN, 4]),
        ("clip(x, -1, 0.5) + round(n / 3, 1)", [1.2, NAN, 0]),
        ("t - iso", [1.5, NAN, 29]),
        ("t > '2024-02-01'", [0, NAN, 1]),
        ("zoned >= '2024-01-02'", [0, 0, 1]),
        ("zoned == '2024-01-02T04:00Z'", [0, 1, 0]),
        ("span * 24", [36, NAN, 0]),
    ],
)
def test_values_in_every_dtype_family_and_in_records(text, expected):
    for family in FAMILIES:
        out = in_family(TABLE, family).fe.derive(z=text)
        np.testing.assert_allclose(values(out), expected, err_msg=family)
    recipe = out.fe.recipe
    for row, wanted in zip(TABLE.to_dict("records"), expected, strict=True):
        record = {label: None if pd.isna(value) else value for label, value in row.items()}
        np.testing.assert_allclose(values(recipe.transform(record)), [wanted])


@pytest.mark.parametrize("text", ["1 / n", "1 // n", "1 % n", "log(n)", "1 / (1 / n)", "1 / n > 0", "n + 9**9**9"])
def test_what_has_no_value_is_missing_with_one_warning(text):
    with pytest.warns(FeatureWarning, match="derive: 'z' = .* has no value in") as caught:
        out = TABLE.fe.derive(z=text)
    assert len(caught) == 1
    assert pd.isna(out["z"][1])


def test_long_tables_equal_short_ones():
    short = mixed_table()[["a", "gappy"]]
    out = short.fe.derive(z="a * gappy", high="z > 1", side="where(high, 'up', 'down')")
    rows = np.arange(140_000) % len(short)
    pd.testing.assert_frame_equal(out.fe.recipe.transform(short.iloc[rows]), out.iloc[rows])


def test_integers_neither_wrap_nor_round():
    frame = pd.DataFrame({"small": np.array([100], np.int8), "u": np.array([1], np.uint8), "big": 2**40, "id": 2**60})
    out = frame.fe.derive(p="small * small", q="u - 2", r="big * big")
    assert out[["p", "q", "r"]].iloc[0].tolist() == [10_000, -1, 2**80]
    for text in ("id + 1", "big * big % 7", "big == 9007199254740993"):
        with pytest.raises(FeatureError, match=r"2\*\*53|float64"):
            frame.fe.derive(z=text)
    with pytest.raises(FeatureError, match=r"2\*\*53"):
        out.fe.recipe.transform({**frame.iloc[0], "big": 10**30})


def test_a_near_miss_is_pointed_out():
    with pytest.warns(FeatureWarning, match="holds 'red', which does not equal 'Red'"):
        TABLE.fe.derive(z="c == 'Red'")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a complete"),
        ("x n", "backticks"),
        ("x ^ 2", r"\*\*"),
        ("x = 1", "=="),
        ("x.real", "not allowed"),
        ("x[0]", "holds more than"),
        ("lambda: x", "not allowed"),
        ("print(x)", "not a known function"),
        ("log(x, 2)", r"Write log\(x\)"),
        ("log(*x)", "holds more than"),
        ("`x", "Close the quote"),
        ("Flag", "Did you mean 'flag'"),
        ("c + 1", "'c' must be numeric but holds 'red'"),
        ("c == 1", "compares a number with the text in column 'c'"),
        ("c < 'red'", "no common order"),
        ("size < 'XL'", "'XL' has no place"),
        ("n and flag", "neither true nor false"),
        ("t + 1", "date is not a number"),
        ("t - zoned", "with a time zone and without"),
        ("t > '01/02/2024'", "is not a date"),
    ],
)
def test_refusals_say_why(text, message):
    with pytest.raises(FeatureError, match=f"derive: in 'z' = .*{message}"):
        TABLE.fe.derive(z=text)


@pytest.mark.parametrize(
    "text", ["x" + " " * 5_000, "-" * 4_999 + "x", "(" * 999 + "x" + ")" * 999, "x" + "+x" * 2_000, "x" + "**x" * 101],
    ids=range(5),
)  # fmt: skip
def test_limits(text):
    with pytest.raises(FeatureError, match="past the limit"):
        Recipe().derive(z=text)


def test_nested_chains_of_comparisons_do_not_multiply_the_work():
    text = "x"
    for _ in range(99):
        text = f"(0 <= {text} <= 1)"
    np.testing.assert_array_equal(values(TABLE.fe.derive(z=text)), [1, NAN, 1])


ATOMS = st.sampled_from([*TABLE, "0", "2", "1e308", ".5", "None", "True", "'red'", "'2024-01-01'", "''"])
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "==", "<", ">=", "&", "|", "if flag else"]
WELL_FORMED = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(OPERATORS), inner),
        st.builds("({}{})".format, st.sampled_from("-+~"), inner),
        st.builds("({} in [{}])".format, inner, inner),
        st.builds("{}({})".format, st.sampled_from([*FUNCTIONS]), st.lists(inner, max_size=3).map(", ".join)),
    ),
    max_leaves=5,
)
TOKENS = st.lists(ATOMS | st.sampled_from([*OPERATORS, *"()[],`'\\\0\n.", "not", "in", "log"]), max_size=8)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(WELL_FORMED | WELL_FORMED.map("x + {}".format) | TOKENS.map(" ".join) | st.text(max_size=12))
def test_any_text_gives_a_replayable_column_or_a_feature_error(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FeatureWarning)
        try:
            out = TABLE.fe.derive(z=text)
        except FeatureError:
            return
        recipe = out.fe.recipe
        chunks = [recipe.transform(TABLE.iloc[rows])["z"] for rows in (slice(0), slice(1), slice(1, 3))]
    assert {chunk.dtype for chunk in chunks} == {out["z"].dtype}
    pd.testing.assert_series_equal(pd.concat(chunks[1:]), out["z"])
