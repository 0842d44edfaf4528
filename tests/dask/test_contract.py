"""What holds for every step on Dask, with pandas as the reference."""

import dask
import numpy as np
import pytest

import pandas_fe
from pandas_fe.steps.base import MergingStep
from tests.contract.cases import all_cases
from tests.dask.partitions import computed, partitioned
from tests.data import FAMILIES, assert_same_values, in_family

pytestmark = pytest.mark.parametrize("case", all_cases(), ids=lambda case: case.name)


def awkward(case, seed=0):
    """Rows 1 to 29 are a partition in which the gappy columns are all missing. Only the last one has yews."""
    table = case.table(seed=seed)
    if "tree" in table:
        table.loc[(table.index < 70) & (table["tree"] == "yew"), "tree"] = "oak"
    table.loc[1:29, table.columns.intersection(["gappy", "tree"])] = np.nan
    return table


def test_fitting_gives_what_pandas_does(case):
    table = awkward(case)
    expected = case.run(table)
    reference, new = expected.fe.recipe, awkward(case, seed=1)
    merged = all(not one.step.learns or (isinstance(one.step, MergingStep) and one.step.merges) for one in reference)
    planned = len(reference) != len(reference.steps)
    with dask.config.set({"pandas_fe.sample_rows": 60 if merged and not planned else 120}):
        out = case.run(partitioned(table))
    found = computed(out)
    if case.cross_fitted:
        assert list(found.columns) == list(expected.columns)
        assert found.index.equals(expected.index)
    else:
        assert_same_values(found, expected, 1e-7, 1e-7)
        assert found.select_dtypes("number").dtypes.equals(expected.select_dtypes("number").dtypes)
    assert repr(out.fe.recipe) == repr(reference)
    assert_same_values(out.fe.recipe.transform(new), reference.transform(new), 1e-7, 1e-7)


def test_a_saved_recipe_replays_once_and_inverts_as_on_pandas(case, small_sample, tmp_path):
    table = in_family(awkward(case), FAMILIES[all_cases().index(case) % len(FAMILIES)])  # each in turn, for speed
    frame = partitioned(table, [1, 30, 30])
    recipe = case.recipe().fit(frame)
    recipe.save(tmp_path / "recipe")
    loaded = pandas_fe.load(tmp_path / "recipe")
    for one in loaded:
        if one.step.learns and one.columns and not (isinstance(one.step, MergingStep) and one.step.merges):
            assert set(one.summary()["fitted_on"]) <= {"a sample of 60 of 120 rows"}
            assert "a sample of 60 of 120 rows" in repr(one)
    out, expected = recipe.transform(frame), recipe.transform(table)
    assert_same_values(computed(loaded.transform(out)), expected)
    assert_same_values(computed(loaded.inverse_transform(out)), recipe.inverse_transform(expected), 1e-6, 1e-6)
