import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.preprocessing import PowerTransformer

from pandas_fe import FeatureError, FeatureWarning
from tests.data import real


def shapes(n_rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "right": rng.lognormal(1, 1, n_rows) + 2,
            "negative": -rng.gamma(2, 5, n_rows) - 1,
            "both": rng.gamma(2, 2, n_rows) - 3,
            "left": 30 - rng.gamma(4, 2, n_rows),
            "counts": rng.poisson(2, n_rows),
        }
    )
    return table.mask(rng.random(table.shape) < 0.05)


def test_yeo_johnson_equals_scikit_learn_also_across_zero():
    train, new = shapes(500, 0), pd.concat([shapes(50, 1), -shapes(50, 2) / 5])
    recipe, reference = train.fe.power().fe.recipe, PowerTransformer().fit(train)
    assert_allclose(recipe["power"].summary()["lambda"], reference.lambdas_, atol=1e-6)
    assert_allclose(recipe.transform(new), reference.transform(new), rtol=1e-5, atol=1e-5)
    assert_allclose(recipe.inverse_transform(recipe.transform(new)), new, atol=1e-9)


def test_lambdas_on_real_data_equal_scipy():
    table = real("credit_data")[["Seniority", "Age", "Expenses", "Assets", "Debt", "Amount", "Price"]]
    expected = [stats.yeojohnson_normmax(table[label].dropna().to_numpy(float)) for label in table]
    assert_allclose(table.fe.power().fe.recipe["power"].summary()["lambda"], expected, atol=1e-6)


@pytest.mark.parametrize(
    "values",
    [
        2000 + np.random.default_rng(0).exponential(3, 200),
        2020 - np.random.default_rng(0).exponential(3, 200),
        1e9 + np.arange(50.0) ** 2,
        np.r_[np.zeros(995), 500, 501, 800, 900, 2_000],
        np.arange(1, 50.0) ** 3 * 1e-200,
        np.arange(-9, 50.0) ** 3 * 1e50,
    ],
)
def test_yeo_johnson_never_rounds_distinct_values_together(values):
    out = pd.DataFrame({"x": values}).fe.power()
    assert out["x"].nunique() == len(set(values))
    assert_allclose([out["x"].mean(), out["x"].std(ddof=0)], [0, 1], atol=1e-9)
    assert_allclose(out.fe.inverse_transform()["x"], values, rtol=0, atol=1e-8 * np.ptp(values))


def test_constant_empty_and_flag_columns():
    table = pd.DataFrame({"same": [3.3] * 4, "empty": np.nan, "flag": [0, 1, 0, 0]})
    out = table.fe.power()
    assert_frame_equal(out, table.assign(same=0.0))
    assert_frame_equal(out.fe.inverse_transform(), table)


@pytest.mark.parametrize(("method", "function"), [("log", np.log), ("log1p", np.log1p), ("yeo-johnson", None)])
def test_the_target_decodes_to_dollars(method, function):
    houses = real("ames")[["area", "price"]]
    out = houses.fe.target("price").fe.power("price", method=method)
    if function:
        assert_allclose(out["price"], function(houses["price"]))
    assert out.fe.decode(out["price"].to_numpy()).equals(houses["price"])


def test_a_logarithm_before_a_split_is_no_leak():
    table = pd.DataFrame({"x": np.arange(1.0, 9)})
    assert len(table.fe.power(method="log").fe.split()[1]) == 2
    with pytest.warns(FeatureWarning, match="power"):
        table.fe.power().fe.split()


@pytest.mark.parametrize(("method", "value"), [("log", 0), ("log", -2), ("log1p", -1), ("yeo-johnson", np.inf)])
def test_values_outside_the_domain_raise_at_fit_and_at_replay(method, value):
    good = pd.DataFrame({"w": [2, 3, 4], "x": [1.0, 2, 50]})
    with pytest.raises(FeatureError, match=f"power: column 'x' holds {value}"):
        good.assign(x=[1, 2, value]).fe.power(method=method)
    with pytest.raises(FeatureError, match=f"power: column 'x' holds {value}"):
        good.fe.power(method=method).fe.recipe.transform({"w": 2, "x": value})


def test_values_that_nothing_maps_to_never_decode_to_a_gap():
    table = pd.DataFrame({"x": 1 / np.linspace(0.01, 1, 99)})
    with pytest.warns(FeatureWarning, match="'x' holds 50"):
        assert table.fe.power().fe.decode([50.0], "x").tolist() == [100.0]
    with pytest.raises(FeatureError, match="too large to be a logarithm"):
        table.fe.power(method="log").fe.decode([250_000.0], "x")
    with pytest.raises(FeatureError, match="method='log'"):
        (table * 1e200).fe.power()
