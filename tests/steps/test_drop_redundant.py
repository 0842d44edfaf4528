import numpy as np
import pandas as pd
import pytest

from pandas_fe import FeatureError
from tests.data import FAMILIES, in_family, mixed_table, real


def summary(table, *columns, **options):
    return table.fe.drop_redundant(*columns, **options).fe.recipe["drop_redundant"].summary()


def reasons(table, *columns, **options):
    return summary(table, *columns, **options).query("not kept")["reason"].to_dict()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_kind_with_its_reason(family):
    table = mixed_table()
    table = table.assign(
        same=3.3,
        word="x",
        empty=np.nan,
        ticked=np.where(table["flag"], 1.0, np.nan),  # one value, but its gaps say something
        count_again=table["count"].astype(float),
        gappy_again=table["gappy"],
        code=table["color"].str.upper(),
        when_again=table["when"],
        row=np.arange(120),
        name=[f"n{at}" for at in range(120)],
        minus_a=7 - 2 * table["a"],
    )
    found = summary(in_family(table, family))
    assert found.query("not kept")["reason"].to_dict() == {
        **dict.fromkeys(["same", "word", "empty"], "constant"),
        **dict.fromkeys(["count_again", "gappy_again", "code", "when_again"], "duplicate"),
        **dict.fromkeys(["row", "name"], "id"),
        "minus_a": "correlated",
    }
    assert found.loc[["code", "minus_a"], "like"].tolist() == ["color", "a"]
    assert found.loc["minus_a", "correlation"] == pytest.approx(-1)


def test_the_target_is_neither_dropped_nor_compared():
    table = pd.DataFrame({"y": np.arange(30) / 2, "x": np.arange(30) / 2, "z": 1}).fe.target("y")
    assert list(table.fe.drop_redundant()) == ["y", "x"]
    assert list(table.fe.drop_redundant(["x", "y"])) == ["y", "x", "z"]


def test_real_ids_go_and_prices_stay():
    assert reasons(real("ames"), correlation=None) == {"Order": "id", "PID": "id"}
    assert reasons(real("ames").sample(frac=0.5, random_state=0), correlation=None)["Order"] == "id"
    assert reasons(real("ames"), correlation=None, ids=False) == {}
    assert reasons(real("diamonds")) == dict.fromkeys("xyz", "correlated")


@pytest.mark.parametrize("n_rows", [25, 300, 5_000])
def test_distinct_measurements_are_not_ids(n_rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"paid{at}": rng.integers(0, 10**at, n_rows) for at in range(2, 13)})
    table = table.assign(
        paid=rng.integers(0, 10**9, n_rows),
        weight=rng.normal(size=n_rows),
        dose=10 * rng.permutation(n_rows),
        day=pd.date_range("2020", periods=n_rows),
        shop_id=rng.integers(0, 5, n_rows),
        customerID=rng.integers(0, 10**9, n_rows),
    )
    assert reasons(table) == {"customerID": "id"}


def test_prices_as_text_are_refused_and_digit_ids_dropped():
    table = pd.DataFrame({"cost": [f"{at},200" for at in range(1, 41)], "order": [str(1000 + at) for at in range(40)]})
    with pytest.raises(FeatureError, match=r"drop_redundant: column 'cost' .* '1,200'"):
        table.fe.drop_redundant()
    assert reasons(table, "order") == {"order": "id"}


@pytest.mark.parametrize("gaps", [False, True])
def test_equals_a_greedy_pass_over_the_pandas_matrix(gaps):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 600))[:, rng.integers(0, 600, 1_300)] + rng.normal(size=(60, 1_300)) / 4)
    if gaps:
        table = table.mask(rng.random(table.shape) < 0.02)
    r, kept = table.corr().to_numpy(), []
    for at in table.isna().sum().sort_values(kind="stable").index:
        if not (np.abs(r[at, kept]) >= 0.95).any():
            kept.append(at)
    found = summary(table)
    assert found.index[found["kept"]].tolist() == sorted(kept)
    gone = found.query("not kept")
    assert len(gone) > 100
    assert set(gone["like"]) <= set(kept)
    np.testing.assert_allclose(gone["correlation"], r[gone.index, gone["like"].astype(int)])


def test_a_column_is_not_dropped_for_one_that_covers_few_of_its_rows():
    x = np.random.default_rng(0).normal(size=100)
    early, late = np.where(np.arange(100) < 55, x, np.nan), np.where(np.arange(100) >= 45, x, np.nan)
    assert reasons(pd.DataFrame({"early": early, "late": late})) == {}
    assert list(pd.DataFrame({"early": early, "whole": x}).fe.drop_redundant()) == ["whole"]


def test_magnitudes():
    x, z = np.random.default_rng(0).normal(size=(2, 50))
    table = pd.DataFrame({0: x, (1, 2): x * 1e200, 2: x * 1e-200, 3: x + 1e9, 4: z + 1e9})
    assert reasons(table) == dict.fromkeys([(1, 2), 2, 3], "correlated")
    huge = pd.DataFrame(
        {"a": [2**60, 2**60 + 1], "b": [2**60 + 1, 2**60], "c": [2**60, 2**60], "d": [2**60, 2**60 + 1]}
    )
    assert reasons(huge, correlation=None) == {"c": "constant", "d": "duplicate"}


def test_small_and_odd_tables():
    table = pd.DataFrame({"p": ["a", "b"], "q": ["c", "d"], "r": ["a", "b"], "x": [0, 1], "z": [5, 3], "l": [[1], [1]]})
    assert reasons(table) == {"r": "duplicate"}
    assert reasons(pd.DataFrame({"x": [0.0, 1, np.nan], "z": [-0.0, 1, -np.nan]})) == {"z": "duplicate"}
    assert summary(table[[]]).empty


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1.0], {}, "one row"),
        ([1.0, np.inf, 2], {}, "column 'x' holds inf"),
        ([1.0, 2], {"correlation": 95}, "correlation=95"),
        ([1.0, 2], {"ids": "no"}, "ids='no'"),
    ],
)
def test_refusals(values, options, message):
    with pytest.raises(FeatureError, match=message):
        pd.DataFrame({"x": values}).fe.drop_redundant(**options)
