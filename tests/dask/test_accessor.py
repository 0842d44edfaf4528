import subprocess
import sys

import dask
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pandas_fe import FeatureError, FeatureWarning, Recipe
from tests.dask.partitions import computed, counted, partitioned
from tests.data import mixed_table, real


def test_missing():
    frame = partitioned(mixed_table())
    assert_frame_equal(frame.fe.missing(), frame.compute().fe.missing())


def test_decode_is_lazy_for_a_dask_series():
    table = mixed_table()
    out = partitioned(table).fe.target("label").fe.encode_labels()
    assert out.fe.decode([1, 0]).tolist() == ["good", "bad"]
    assert out.fe.decode(out["label"]).compute().tolist() == table["label"].tolist()


def test_split_parts_the_rows_whatever_the_partitions():
    table = mixed_table(2_000)
    train, test = partitioned(table).fe.target("label").fe.split(0.3)
    held = computed(test).index
    assert sorted([*computed(train).index, *held]) == list(table.index)
    assert len(held) == pytest.approx(600, abs=60)
    assert computed(partitioned(table, [999]).fe.split(0.3)[1]).index.equals(held)
    assert train.fe.encode_labels().fe.decode([0]).tolist() == ["bad"]
    with pytest.warns(FeatureWarning, match="leak"):
        train.fe.scale().fe.split()


def test_a_sample_carries_the_chain():
    table = mixed_table()[["a", "b"]]
    rows = partitioned(table).fe.scale().fe.sample(20)
    assert len(rows) == 20
    assert_frame_equal(rows.fe.inverse_transform(), table.loc[rows.index])
    assert_frame_equal(rows.fe.recipe.transform(table), table.fe.scale())


def test_unseen_values_are_reported_on_computing():
    out = Recipe().one_hot().fit(pd.DataFrame({"c": ["a", "b"]})).transform(partitioned(pd.DataFrame({"c": ["z"]}), []))
    with pytest.warns(FeatureWarning, match="one_hot: column 'c' holds 'z' in 1 row"):
        out.compute()


def test_what_needs_rows_in_memory_says_so_without_reading():
    frame, passes = counted(mixed_table())
    recipe = Recipe().scale().fit(mixed_table())
    for call, way_out in [
        (lambda: frame.fe.evaluate(recipe, None), r"ddf.fe.sample\(\).fe.evaluate"),
        (lambda: recipe.check(frame), r"ddf.fe.sample\(\)"),
        (lambda: recipe.fit(frame, frame["label"]), "Leave y out"),
        (lambda: recipe.transform(frame["a"]), "to_frame"),
        (lambda: frame.fe.lda(frame["label"]), "a column's label"),
        (lambda: frame.fe.split(30), "not a share"),
    ]:
        with pytest.raises(FeatureError, match=way_out):
            call()
    assert passes() == 0


def test_a_dask_frame_is_refused_before_the_import():
    code = (
        "import dask.dataframe as dd, pandas_fe\n"
        "pandas_fe.Recipe().scale().fit(dd.from_dict({'x': [1.0, 2.0]}, npartitions=1))"
    )
    assert (
        "`import pandas_fe.dask`" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("target", ["Status", "Amount", "Marital"])
def test_pairwise_ranking_uses_every_row(target, small_sample):
    credit = real("credit_data").iloc[:600].assign(constant=1.0, id=[f"n{at}" for at in range(600)])
    methods = ["pearson", "spearman", "dcor"]
    found, expected = (one.fe.rank_features(target, methods=methods) for one in (partitioned(credit), credit))
    assert_frame_equal(found, expected)
    assert sorted(found.attrs["notes"]) == sorted(expected.attrs["notes"])


def test_ranking_says_what_used_a_sample():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-1, 1, (3_000, 3)), columns=["noise", "bent", "straight"])
    table["y"] = table["straight"] + table["bent"] ** 2
    frame, passes = counted(table)
    with dask.config.set({"pandas_fe.sample_rows": 500, "pandas_fe.pair_rows": 1_000}):
        found = frame.fe.rank_features("y", options={"rf": {"n_estimators": 20}})
    assert passes() == 2
    assert found.index.tolist() == ["straight", "bent", "noise"]
    assert found["pearson"].to_dict() == pytest.approx(table.corr()["y"].drop("y").to_dict())
    forest, pairs = found.attrs["notes"]
    assert forest == "rf, permutation used a random sample of 500 of 3,000 rows."
    assert pairs.startswith("mic, dcor used a random sample of ")
