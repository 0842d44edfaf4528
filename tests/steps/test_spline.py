import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import SplineTransformer

from pandas_fe import FeatureError
from tests.data import real


@pytest.mark.parametrize("degree", [1, 2, 3, 5])
@pytest.mark.parametrize("knots", ["quantile", "uniform"])
@pytest.mark.parametrize("n_knots", [2, 5, 60])
def test_equals_scikit_learn_inside_and_outside_the_training_range(degree, knots, n_knots):
    rng = np.random.default_rng(0)
    train, new = pd.DataFrame(rng.lognormal(size=(300, 3))), pd.DataFrame(rng.normal(2, 9, size=(9_000, 3)))
    options = {"n_knots": n_knots, "degree": degree, "knots": knots}
    expected = SplineTransformer(**options).fit(train).transform(new)
    assert_allclose(train.fe.spline(**options).fe.recipe.transform(new), expected, atol=1e-12)


def test_linear_extrapolation_equals_scikit_learn_and_inverts():
    train, new = real("diamonds")[["carat", "depth"]], pd.DataFrame({"carat": [-3, 1, 40.0], "depth": [0, 60, 99.0]})
    recipe = train.fe.spline(extrapolation="linear").fe.recipe
    expected = SplineTransformer(knots="quantile", extrapolation="linear").fit(train).transform(new)
    assert_allclose(recipe.transform(new), expected, atol=1e-11)
    assert_allclose(recipe.inverse_transform(recipe.transform(new)), new, atol=1e-10)
    with pytest.raises(FeatureError, match="'carat' holds inf"):
        recipe.transform(new.assign(carat=np.inf))


def test_values_far_outside_get_the_basis_of_the_nearest_end():
    recipe = pd.DataFrame({"x": np.arange(20.0)}).fe.spline().fe.recipe
    far = recipe.transform(pd.DataFrame({"x": [-np.inf, -1e300, 1e300, np.inf]}))
    assert_allclose(far, recipe.transform(pd.DataFrame({"x": [0, 0, 19, 19]})))


def test_ties_merge_knots_column_by_column():
    table = pd.DataFrame({"zeros": [0.0] * 90 + list(range(1, 11)), "even": np.arange(100.0)})
    out = table.fe.spline()
    assert out.shape[1] == 4 + 7
    assert_allclose(out.iloc[:, :4], SplineTransformer(n_knots=2).fit_transform(table[["zeros"]]), atol=1e-14)
    assert_allclose(out.iloc[:, 4:], SplineTransformer().fit_transform(table[["even"]]), atol=1e-14)


def test_gaps_stay_and_columns_without_a_curve_pass_through():
    table = pd.DataFrame({"x": [1, None, 3, 7], "flag": [0, 1, 1, 0], "same": 3.3, "empty": np.nan})
    out = table.fe.spline()
    assert out.filter(like="x_sp").isna().all(axis=1).tolist() == [False, True, False, False]
    assert out.iloc[:, -3:].equals(table.iloc[:, 1:])
    assert table.head(1).fe.spline().equals(table.head(1))


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e300), (0, 1e-300)])
def test_offset_and_magnitude_do_not_matter(offset, unit):
    plain = pd.DataFrame({"x": np.arange(41.0)})
    out = (plain * unit + offset).fe.spline()
    assert_allclose(out, plain.fe.spline(), atol=1e-12)
    assert_allclose((out.fe.inverse_transform() - offset) / unit, plain, atol=1e-6)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, 2, np.inf], {}, "'x' holds inf"),
        ([-1e308, 0, 1e308], {}, "'x' spans"),
        ([1, 2, 3], {"n_knots": 1}, "n_knots=1"),
        ([1, 2, 3], {"degree": 0}, "degree=0"),
        (["1,200", "3", "4"], {}, "'1,200'"),
    ],
)
def test_refusals(values, options, message):
    with pytest.raises(FeatureError, match=message):
        pd.DataFrame({"x": values}).fe.spline(**options)


def test_too_large_a_result_is_refused():
    with pytest.raises(FeatureError, match="past the limit"):
        pd.DataFrame({"x": np.arange(1_100_000.0)}).fe.spline(n_knots=1_000, knots="uniform")
