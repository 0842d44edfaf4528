"""Dask's own operations between steps: replay gives what the chain gave, or raises."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from pandas_fe import FeatureError, FeatureWarning, Recipe
from tests.dask.partitions import computed
from tests.data import mixed_table

TABLE = mixed_table()[["a", "b", "amount", "count"]]
LOOKUP = pd.DataFrame({"count": range(8), "extra": np.arange(8.0)})


@pytest.fixture
def scaled():
    return dd.from_pandas(TABLE, npartitions=3).fe.scale(["a", "b"])


HARMLESS = {
    "filter": lambda f: f[f.a > 0],
    "query": lambda f: f.query("a > 0").dropna().drop_duplicates(),
    "sample": lambda f: f.sample(frac=0.5, random_state=0),
    "sort": lambda f: f.sort_values("a"),
    "loc": lambda f: f.loc[10:90].partitions[1],
    "select": lambda f: f[["count", "b", "a"]],
    "drop": lambda f: f.drop(columns="amount"),
    "repartition": lambda f: f.repartition(npartitions=2).shuffle("count"),
    "persist": lambda f: f.persist().query("a > 0"),
    "split": lambda f: f.random_split([0.5, 0.5], random_state=0)[0],
}
EDITS = {
    "assign": (lambda f: f.assign(a=f.a * 2), "changed 'a' after"),
    "add": (lambda f: f.assign(c=f.a), "added 'c'"),
    "rename": (lambda f: f.rename(columns={"a": "c"}), "added 'c' and removed 'a'"),
    "swap": (lambda f: f.rename(columns={"a": "b", "b": "a"}), "changed 'b', 'a'"),
    "arithmetic": (lambda f: f * 2, "changed 'a'"),
    "map_partitions": (lambda f: f.map_partitions(abs), "changed 'a'"),
    "merge": (lambda f: f.merge(LOOKUP, on="count"), "changed 'a'"),
    "merged into": (lambda f: dd.from_pandas(LOOKUP).merge(f, on="count"), "changed"),
    "concat": (lambda f: dd.concat([dd.from_pandas(TABLE), f]), "changed 'a'"),
    "merge and persist": (lambda f: f.merge(LOOKUP, on="count").persist(), "been through scale"),
    "through pandas": (lambda f: dd.from_pandas(f.compute(), npartitions=2), "been through scale"),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_choosing_rows_or_columns_is_replayed(scaled, name):
    out = HARMLESS[name](scaled).fe.scale(method="minmax")
    rows = computed(out)
    assert_frame_equal(out.fe.recipe.transform(TABLE).loc[rows.index], rows)


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_makes_replay_raise_until_reset(scaled, name):
    edit, message = EDITS[name]
    edited = edit(scaled)
    with pytest.raises(FeatureError, match=message):
        edited.fe.scale(method="minmax").fe.recipe.transform(dd.from_pandas(TABLE.assign(extra=0.0)))
    assert [step.kind for step in edited.fe.reset().fe.scale(method="minmax").fe.recipe] == ["scale"]


def test_persist_hides_an_edit_so_it_is_not_trusted(scaled):
    with pytest.warns(FeatureWarning, match="Persist straight after a step"):
        recipe = scaled.assign(a=1.0).persist().fe.scale().fe.recipe
    with pytest.raises(FeatureError, match="changed"):
        recipe.transform(TABLE)


def test_a_persisted_merge_is_recognised_when_no_sample_would_show_it(small_sample):
    rng = np.random.default_rng(0)
    raw = dd.from_pandas(pd.DataFrame({"x": rng.normal(size=20_000), "count": np.arange(20_000) % 8}), npartitions=4)
    merged = raw.fe.scale("x").shuffle("count").merge(LOOKUP, on="count").persist()
    with pytest.raises(FeatureError, match="been through scale"):
        merged.fe.scale().fe.recipe.transform({"x": 0, "count": 0, "extra": 0})
    assert len(raw.persist().fe.scale().fe.recipe) == 1


def test_edits_before_the_first_step_keep_the_target():
    frame = dd.from_pandas(TABLE, npartitions=2).fe.target("amount")
    out = frame.assign(a=frame.a * 2).merge(LOOKUP, on="count").fe.scale()
    assert out.fe.recipe["scale"].columns == ("a", "b", "count", "extra")
    assert len(out.fe.recipe.transform(TABLE.merge(LOOKUP))) == len(TABLE)


def test_a_column_added_after_the_last_step_passes_through(scaled):
    scaled["guess"] = 1.0
    assert_frame_equal(scaled.fe.recipe.transform(TABLE), TABLE.fe.scale(["a", "b"]))
    assert_frame_equal(computed(scaled.fe.inverse_transform()), TABLE.assign(guess=1.0))


def test_nothing_is_scaled_twice(scaled):
    longer = scaled.fe.scale("a", method="minmax")
    recipe, rows = longer.fe.recipe, computed(longer)
    for frame in (scaled, longer, longer.persist(), longer.repartition(npartitions=1)):
        assert_frame_equal(computed(recipe.transform(frame)), rows)
    merged = longer.merge(LOOKUP, on="count")
    for unclear in (longer * 2, merged, merged.persist(), longer.compute(), dd.from_pandas(rows)):
        with pytest.raises(FeatureError, match="been through"):
            recipe.transform(unclear)
    with pytest.raises(FeatureError, match="already been through"):
        Recipe().scale(["a", "b"]).fit(scaled)


def test_a_file_does_not_hide_earlier_steps(scaled, tmp_path):
    scaled.to_parquet(tmp_path)
    with pytest.raises(FeatureError, match="been through scale"):
        dd.read_parquet(tmp_path).fe.scale(method="minmax").fe.recipe.transform(TABLE)


def pyarrow_keeps_attrs():
    table = pd.DataFrame({"x": [1]})
    table.attrs["note"] = "kept"
    return bool(pa.Table.from_pandas(table).to_pandas().attrs)


@pytest.mark.skipif(not pyarrow_keeps_attrs(), reason="Dask leaves the note to pyarrow, and this one drops it")
def test_a_written_result_is_not_scaled_twice(scaled, tmp_path):
    scaled.to_parquet(tmp_path)
    with pytest.raises(FeatureError, match="been through scale"):
        scaled.fe.recipe.transform(dd.read_parquet(tmp_path))
