import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.preprocessing import KBinsDiscretizer

from pandas_fe import FeatureError
from tests.data import real


@pytest.mark.parametrize("bins", [2, 7, 100])
def test_quantile_bins_equal_qcut(bins):
    table = pd.DataFrame(np.random.default_rng(0).lognormal(size=(504, 2)))
    table.iloc[::12, 0] = np.nan
    assert_array_equal(table.fe.bin(bins=bins), table.apply(pd.qcut, q=bins, labels=False))


def test_uniform_bins_and_their_inverse_equal_scikit_learn():
    train = real("diamonds")[["carat", "depth", "price"]]
    new = train.head(200) * 1.7 - 1
    recipe = train.fe.bin(bins=7, method="uniform").fe.recipe
    reference = KBinsDiscretizer(7, encode="ordinal", strategy="uniform").fit(train)
    assert_array_equal(recipe.transform(new), reference.transform(new))
    assert_allclose(
        recipe.inverse_transform(recipe.transform(new)), reference.inverse_transform(reference.transform(new))
    )


def test_given_edges():
    table = pd.DataFrame({"age": [0, 17.9, 18, None, 65, 120]})
    recipe = table.fe.bin(bins=np.array([0, 18, 65, 120])).fe.recipe
    assert_array_equal(recipe.transform(table)["age"], [0, 0, 1, np.nan, 2, 2])
    assert recipe["bin"].summary().to_numpy().tolist() == [[0, 0, 18], [1, 18, 65], [2, 65, 120]]
    assert_array_equal(recipe.decode([-3, 0.8, np.nan, 9], "age"), [9, 41.5, np.nan, 92.5])
    with pytest.raises(FeatureError, match="'age' holds 121, outside the edges"):
        recipe.transform({"age": 121})


def test_bins_without_an_end_invert_to_finite_numbers_inside_them():
    recipe = pd.DataFrame({"x": [3.0, 30]}).fe.bin(bins=[-np.inf, 0, 10, np.inf]).fe.recipe
    out = recipe.transform(pd.DataFrame({"x": [-np.inf, 5, np.inf]}))
    back = recipe.inverse_transform(out)
    assert np.isfinite(back["x"]).all()
    assert recipe.transform(back)["x"].tolist() == out["x"].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        ([0] * 95 + [5, 6, 7, 8, 9], [95, 5]),
        ([1, 2, 3, 4, 5] + [9] * 95, [5, 95]),
        ([1, 2] + [5] * 95 + [7, 8, 9], [2, 95, 3]),
        ([2] * 50 + [4] * 50, [50, 50]),
        ([3.3] * 9, [9]),
    ],
)
def test_a_common_value_gets_its_own_bin(values, sizes):
    out = pd.DataFrame({"x": values}).fe.bin()
    assert np.bincount(out["x"].astype(int)).tolist() == sizes


@pytest.mark.parametrize("method", ["quantile", "uniform"])
def test_bins_of_constant_empty_and_huge_columns(method):
    table = pd.DataFrame({"same": 3.3, "empty": np.nan, "huge": [-1e308, -1e307, 1e307, 1e308]})
    out = table.fe.bin(bins=2, method=method)
    assert_frame_equal(out, table.assign(same=0.0, huge=[0.0, 0, 1, 1]))
    assert out.fe.inverse_transform()["same"].tolist() == [3.3] * 4


def test_clip_equals_pandas():
    table = real("credit_data").select_dtypes("number").astype(float)
    train, new = table.head(3_000), table.tail(1_000)
    expected = new.clip(train.quantile(0.01), train.quantile(0.99), axis=1)
    assert_frame_equal(train.fe.clip().fe.recipe.transform(new), expected)


def test_clip_erases_no_rare_flag_and_no_column_of_mostly_zeros():
    rare = np.arange(1_000) < 3
    table = pd.DataFrame({"flag": rare.astype(int), "pool": rare * np.arange(500.0, 1_500)})
    assert_frame_equal(table.fe.clip(), table)


def test_clip_learns_from_finite_values_and_bounds_infinities():
    table = pd.DataFrame({"x": [-np.inf, 1, 2, None, 3, np.inf], "empty": np.nan})
    out = table.fe.clip(quantiles=(0, 1))
    assert_array_equal(out["x"], [1, 1, 2, np.nan, 3, 3])
    assert out.fe.recipe.transform({"x": 9, "empty": 7}).to_numpy().tolist() == [[3, 7]]


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        ("bin", {"bins": 1}),
        ("bin", {"bins": 2.5}),
        ("bin", {"bins": "auto"}),
        ("bin", {"bins": [0, 5, 5]}),
        ("bin", {"bins": [0, np.nan, 5]}),
        ("bin", {"method": "kmeans"}),
        ("clip", {"quantiles": 0.05}),
        ("clip", {"quantiles": (1, 99)}),
        ("clip", {"margin": -1}),
    ],
)
def test_bad_options_are_named(verb, options):
    with pytest.raises(FeatureError, match=f"{verb}: {next(iter(options))}="):
        getattr(pd.DataFrame({"x": [1, 2, 3]}).fe, verb)(**options)


@pytest.mark.parametrize("verb", ["bin", "clip", "spline", "power", "prepare"])
def test_integers_that_floats_would_merge_are_refused(verb):
    with pytest.raises(FeatureError, match="'x' holds integers such as 100000000000000004"):
        getattr(pd.DataFrame({"x": 10**17 + np.arange(5)}).fe, verb)()
