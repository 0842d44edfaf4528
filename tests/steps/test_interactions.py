import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.preprocessing import PolynomialFeatures

from pandas_fe import FeatureError, Recipe
from tests.data import wine


@pytest.mark.parametrize("interaction_only", [False, True])
@pytest.mark.parametrize(("degree", "n_columns", "n_rows"), [(1, 3, 9), (2, 13, 178), (3, 4, 40_000), (5, 3, 9)])
def test_equal_to_scikit_learn(degree, n_columns, n_rows, interaction_only):
    table = wine().iloc[:, :n_columns].sample(n_rows, replace=True, random_state=0)
    peer = PolynomialFeatures(degree, interaction_only=interaction_only, include_bias=False)
    out = table.fe.interactions(degree=degree, interaction_only=interaction_only)
    np.testing.assert_allclose(out, peer.fit_transform(table), rtol=1e-14)
    assert list(out) == [name.replace(" ", "*") for name in peer.get_feature_names_out()]
    assert_frame_equal(out.fe.inverse_transform(), table)


def test_gaps_large_integers_collisions_and_the_target():
    frame = pd.DataFrame({"a": [2**40, 1], "b": [None, 3], "a*b": [True, False], "y": [1.5, 2.5]})
    out = frame.fe.target("y").fe.interactions()
    assert list(out) == ["a", "b", "a^2", "a*b_2", "b^2", "a*b", "y"]
    np.testing.assert_array_equal(out[["a^2", "a*b_2"]], [[2.0**80, np.nan], [1, 3]])


@pytest.mark.parametrize(("value", "message"), [(1e200, "overflow"), (np.inf, "inf"), ("1,200", "1,200")])
def test_values_that_have_no_product(value, message):
    with pytest.raises(FeatureError, match=f"column 'a' .*{message}"):
        pd.DataFrame({"a": [value, None], "b": 1}).fe.interactions()


@pytest.mark.parametrize(("shape", "degree"), [((2, 500), 2), ((2, 500), 10), ((30_000, 60), 3)])
def test_size_limits(shape, degree):
    with pytest.raises(FeatureError, match="past the limit"):
        pd.DataFrame(np.zeros(shape)).fe.interactions(degree=degree)


@pytest.mark.parametrize("degree", [0, 2.5, "2", 10**9])
def test_bad_degree(degree):
    with pytest.raises(FeatureError, match="degree="):
        Recipe().interactions(degree=degree)
