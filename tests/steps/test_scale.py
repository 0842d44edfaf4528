import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from pandas_fe import FeatureError, Recipe
from tests.data import real

SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}


@pytest.mark.parametrize("method", SCALERS)
@pytest.mark.parametrize("name", ["credit_data", "ames", "penguins", "flights"])
def test_equals_scikit_learn(name, method):
    train, test = real(name).select_dtypes("number").fe.split()
    expected = SCALERS[method]().fit(train).transform(test)
    np.testing.assert_allclose(train.fe.scale(method=method).fe.recipe.transform(test), expected, 1e-9, 1e-9)


@pytest.mark.parametrize("method", SCALERS)
@pytest.mark.parametrize("values", [[3.3] * 700, [0.7] * 20, [5]])
def test_a_constant_becomes_zero(values, method):
    assert (pd.DataFrame({"x": values}).fe.scale(method=method)["x"] == 0).all()


@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-300), (0, 1e300)])
def test_any_magnitude(offset, unit):
    table = pd.DataFrame({"x": offset + unit * np.arange(5)})
    out = table.fe.scale()
    np.testing.assert_allclose(out["x"], (np.arange(5) - 2) / np.sqrt(2), atol=1e-12)
    np.testing.assert_allclose(out.fe.inverse_transform(), table, rtol=1e-12)


def test_the_chains_indicators_are_left_alone():
    out = (
        pd.DataFrame({"c": ["a", "b"], "x": [1, None], "own": [0, 1]}).fe.impute(indicator=True).fe.one_hot().fe.scale()
    )
    assert list(out.fe.recipe["scale"].summary().index) == ["x", "own"]


@pytest.mark.parametrize(
    ("values", "message"), [([1, np.inf], "holds inf"), ([2**62, 2**62 + 1], "floating point can resolve")]
)
def test_numbers_that_cannot_be_scaled(values, message):
    with pytest.raises(FeatureError, match=f"scale: column 'x' .*{message}"):
        pd.DataFrame({"x": values}).fe.scale()


@pytest.mark.parametrize("text", ["1,200", "?"])
@pytest.mark.parametrize("verb", ["impute", "scale", "one_hot"])
def test_numbers_as_text_are_named(verb, text):
    for values in (["950", text, "30"], [950, text, 30.5]):
        with pytest.raises(FeatureError, match=f"{verb}: column 'x'") as caught:
            getattr(pd.DataFrame({"x": values}).fe, verb)()
        assert repr(text) in str(caught.value)
    if verb != "one_hot":
        with pytest.raises(FeatureError, match=f"{verb}: column 'x' must be numeric") as caught:
            getattr(Recipe(), verb)().fit(pd.DataFrame({"x": [1, 2]})).transform(pd.DataFrame({"x": ["950", text]}))
        assert repr(text) in str(caught.value)
