"""What holds for every step. Each test runs on the recipe as fitted, and again after save and load."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone

import pandas_fe
from pandas_fe import FeatureError, Recipe
from pandas_fe.verbs import Verbs
from tests.contract.cases import all_cases
from tests.data import FAMILIES, assert_same_values, in_family


@pytest.fixture(params=all_cases(), ids=lambda case: case.name)
def case(request):
    return request.param


@cache
def fitted(case):
    return case.run(case.table())


@pytest.fixture(params=["fitted", "reloaded"])
def recipe(request, case, tmp_path):
    recipe = fitted(case).fe.recipe
    if request.param == "reloaded":
        recipe.save(tmp_path / "recipe")
        return pandas_fe.load(tmp_path / "recipe")
    return recipe


def test_every_verb_has_a_case():
    verbs = {name for name in dir(Verbs) if not name.startswith("_")}
    assert verbs == {spec.kind for case in all_cases() for spec in case.recipe().steps}


@pytest.mark.parametrize("n_rows", [120, 5_100])  # long and short frames are assembled differently
def test_input_is_unchanged_and_independent_of_the_output(case, n_rows):
    table = case.table().sample(n_rows, replace=n_rows > 120, random_state=0)
    table.attrs["mine"] = {"unit": "cm"}
    before = table.copy(deep=True)
    out = case.run(table) if n_rows == 120 else fitted(case).fe.recipe.transform(table)
    assert type(out) is pd.DataFrame
    assert out.attrs["mine"] == {"unit": "cm"}
    for result in (out.fe.inverse_transform(), out):
        for at, dtype in enumerate(result.dtypes):
            if not isinstance(dtype, pd.SparseDtype):
                result.iloc[:20, at] = result.iloc[20:40, at].array
    assert_frame_equal(table, before)
    assert table.attrs == {"mine": {"unit": "cm"}}


def test_a_shuffled_and_repeated_index_is_kept(case):
    table = case.table()
    table.index = pd.Index(np.random.default_rng(0).integers(0, 40, len(table)), name="id")
    out, expected = case.run(table), fitted(case)
    assert_frame_equal(out, expected.set_axis(table.index[expected.index]))
    assert out.fe.recipe.transform(table).index.equals(table.index)


def test_accessor_and_refitted_recipe_agree(case, recipe):
    assert_frame_equal(case.recipe().fit_transform(case.table()), fitted(case))
    if not any(spec.unsaved_options() for spec in recipe.steps):
        assert_frame_equal(clone(recipe).fit_transform(case.table()), fitted(case))


def test_replay_gives_the_training_output(case, recipe):
    out, replayed = fitted(case), recipe.transform(case.table())
    assert len(replayed) == len(case.table())
    assert_frame_equal(replayed, out.fe.recipe.transform(case.table()), check_exact=True)
    if case.cross_fitted:
        assert replayed.dtypes.equals(out.dtypes)
    else:
        assert_frame_equal(replayed[replayed.index.isin(out.index)], out, rtol=1e-9, atol=1e-9, check_index_type=False)


def test_replay_in_chunks_equals_replay_whole(case, recipe):
    new = case.table(50, seed=1)
    chunks = [recipe.transform(new.iloc[start:stop]) for start, stop in [(0, 1), (1, 3), (3, 50)]]
    assert_frame_equal(pd.concat(chunks), recipe.transform(new), rtol=1e-9, atol=1e-9)


def test_zero_rows(case, recipe):
    empty = recipe.transform(case.table().iloc[:0])
    assert_frame_equal(empty, recipe.transform(case.table()).iloc[:0])
    assert len(recipe.inverse_transform(empty)) == 0


def test_one_record_equals_its_row(case, recipe):
    new = case.table(12, seed=1)
    whole = recipe.transform(new)
    for row in (0, 3, 5):
        assert_same_values(recipe.transform(new.iloc[row].to_dict()), whole.iloc[[row]].reset_index(drop=True))


def test_columns_are_matched_by_label(case, recipe):
    new = case.table(30, seed=1)
    out = recipe.transform(new)
    assert_frame_equal(recipe.transform(new.iloc[:, ::-1]), out)
    assert_frame_equal(recipe.transform(new.assign(extra=1)), out.assign(extra=1))
    assert_frame_equal(recipe.inverse_transform(out.iloc[:, ::-1]), recipe.inverse_transform(out))


def test_the_target_is_not_needed_and_never_reaches_a_model(case, recipe):
    new = case.table(30, seed=1)
    features = recipe.transform(new).drop(columns=case.target)
    assert_frame_equal(recipe.transform(new.drop(columns=case.target)), features)
    table = case.table()
    for X in (table, table.drop(columns=case.target)):
        for_model = case.recipe()
        assert len(for_model.fit_transform(X, table[case.target])) == len(table)
        assert_same_values(for_model.transform(new), features)


def test_a_missing_column_is_named(case, recipe):
    table, named = case.table(), 0
    whole = recipe.transform(table)
    for label in table.columns.drop(case.target):
        try:
            without = recipe.transform(table.drop(columns=label))
        except FeatureError as error:
            named += 1
            assert repr(label) in str(error)  # noqa: PT017
        else:  # allowed only where the column has no part in the output
            assert_frame_equal(without, whole)
    assert named


def test_nothing_is_applied_twice(case, recipe):
    once = fitted(case).fe.recipe.transform(case.table())
    assert_frame_equal(recipe.transform(once), once)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_dtype_family_gives_the_same_values(case, family):
    table = in_family(case.table(), family)
    out = case.run(table)
    assert_same_values(out, fitted(case))
    assert_same_values(fitted(case).fe.recipe.transform(table), out.fe.recipe.transform(case.table()))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_inverse_round_trips_where_promised(case, family, tmp_path):
    table = in_family(case.table(), family)
    recipe = case.run(table).fe.recipe
    recipe.save(tmp_path / "recipe")
    back = recipe.inverse_transform(recipe.transform(table))
    assert_frame_equal(pandas_fe.load(tmp_path / "recipe").inverse_transform(recipe.transform(table)), back)
    assert back.index.equals(table.index)
    if all(step.inverse == "exact" for step in recipe):
        assert list(back.columns) == list(table.columns)
        for label in table:
            present = table[label].notna()
            assert_same_values(back.loc[present, [label]], table.loc[present, [label]])
            # A categorical gains a category where the fill is a new level.
            assert str(back[label].dtype) == str(table[label].dtype), label


def test_every_step_shows_what_it_learned(recipe):
    for step in recipe:
        assert isinstance(step.summary(), pd.DataFrame)
        assert step.kind in repr(recipe)
        assert step.kind in recipe._repr_html_()


def test_pickle(case, recipe):
    assert isinstance(recipe, Recipe)
    assert_frame_equal(pickle.loads(pickle.dumps(recipe)).transform(case.table()), recipe.transform(case.table()))
