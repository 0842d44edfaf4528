import numpy as np
import pandas as pd
import pytest

from pandas_fe import FeatureError
from tests.data import real


def planted():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 3)), columns=["noise", "strong", "weak"], index=np.arange(400) // 2)
    table["y"] = 3 * table["strong"] + table["weak"]
    table.iloc[10, 0], table.iloc[20, 1], table.iloc[30, 2], table.iloc[40, 1] = 50, -12, 30, np.nan
    return table.assign(flag=np.arange(400) == 3, text="a")


def test_only_the_top_ranked_features_are_judged():
    found = planted().fe.outliers("y", k=2)
    assert found.attrs["features"] == ["strong", "weak"]
    assert found.index.tolist() == [15, 10]
    assert found[["feature", "value"]].to_numpy().tolist() == [["weak", 30], ["strong", -12]]
    assert found["score"].tolist() == pytest.approx([30, 12], rel=0.15)  # standard deviations, for normal data


def test_listed_columns_and_no_target():
    assert planted().fe.target("y").fe.outliers(columns="noise").index.tolist() == [5]
    assert planted().fe.outliers()["feature"].tolist() == ["noise", "weak", "strong"]


def test_an_infinity_comes_first():
    table = planted()
    table.iloc[0, 1] = np.inf
    assert table.fe.outliers("y", k=1)["value"].tolist() == [np.inf, -12]


def test_the_mistyped_diamonds_are_found():
    found = real("diamonds").fe.outliers(columns=["x", "y", "z"], threshold=10)
    assert sorted(found["value"]) == [31.8, 31.8, 58.9]


def test_skew_and_ties_alone_are_not_suspect():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"skewed": rng.exponential(size=2_000), "same": 3.3, "empty": np.nan})
    table["mostly_zero"] = np.where(rng.random(2_000) < 0.1, rng.uniform(100, 900, 2_000), 0)
    assert len(table.fe.outliers()) < 10
    assert pd.DataFrame({"x": [5] * 99 + [1_000]}).fe.outliers().index.tolist() == [99]
    assert table.head(0).fe.outliers().empty


@pytest.mark.parametrize(
    ("options", "message"),
    [({"k": 0}, "k=0"), ({"threshold": -1}, "threshold=-1"), ({"columns": "text"}, "'text' must be numeric")],
)
def test_refusals(options, message):
    with pytest.raises(FeatureError, match=message):
        planted().fe.outliers("y", **options)
