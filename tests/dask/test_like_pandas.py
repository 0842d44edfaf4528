"""Where Dask's reuse of expressions, or a sample, could give another answer than pandas."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pandas_fe.dask  # noqa: F401
from pandas_fe import FeatureError


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=["a", "b", "y"])


def test_frames_with_equal_values_keep_their_own_targets(table):
    sources = table, table.fe.target("a"), table.fe.target("y")
    alive = [dd.from_pandas(source, 2) for source in sources]
    for frame, source in zip(alive, sources, strict=True):
        assert list(frame.fe.scale().fe.pca(2).columns) == list(source.fe.scale().fe.pca(2))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_high", [200, 202])
def test_the_whole_table_decides_which_level_counts_as_1(table, small_sample, seed, n_high):
    high = table["a"].rank() > 400 - n_high
    table = table.assign(y=np.where(high, "hi", "lo"), b=np.where(np.roll(high, 1), "u", "v"))
    table.loc[50:349, "b"] = np.where(high, "v", "u")[50:350]
    methods = ["spearman", "ridge", "lasso"]
    for features in ("a", "b"):
        found, expected = (
            one.fe.rank_features("y", columns=features, methods=methods, random_state=seed)[methods]
            for one in (dd.from_pandas(table, 3), table)
        )
        assert_frame_equal(np.sign(found), np.sign(expected))


def test_rare_sparse_and_ticked_columns_rank_as_on_pandas(table):
    rows = np.arange(400)
    table = table.assign(y=rows < 12, flag=np.isin(rows, [0, 1, 50, 51]), few=pd.Series([1.0, 2.0], [0, 20]))
    table["tick"] = np.where(table["y"], 1.0, np.nan)
    for methods in ("pearson", "spearman", ["pearson", "rf"]):
        found, expected = (
            one.fe.rank_features("y", methods=methods, p_values=True, n_jobs=1)
            for one in (dd.from_pandas(table, 3), table)
        )
        assert_frame_equal(found, expected)


def test_what_needs_pandas_is_refused_with_the_way_out(table):
    fe = dd.from_pandas(table, 2).fe
    with pytest.raises(FeatureError, match=r"sample\(\).fe.plot.missing"):
        fe.plot.missing()
    for option, value in {"groups": "source", "bootstrap": 10}.items():
        with pytest.raises(FeatureError, match=f"{option}= needs its rows in memory"):
            fe.rank_features("y", **{option: value})
