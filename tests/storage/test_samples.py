"""Recipes saved by released versions. Every later release must open them and give the same results."""

import pandas as pd
import pytest

import pandas_fe
from pandas_fe.records import RECORDS
from pandas_fe.steps.base import Spec
from tests.contract.cases import all_cases
from tests.storage.make_samples import SAMPLES, assert_same_results

FILES = sorted(SAMPLES.glob("v*/*.fe"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_recipe_gives_the_same_results(path):
    assert_same_results(path)
    assert all(isinstance(step.summary(), pd.DataFrame) for step in pandas_fe.load(path))


def test_every_case_has_a_sample():
    assert {case.name for case in all_cases()} <= {path.stem for path in FILES}, (
        "run python -m tests.storage.make_samples"
    )


def test_every_kind_of_step_is_in_a_sample():
    recipes = [pandas_fe.load(path) for path in FILES]
    sampled = {type(spec) for recipe in recipes for spec in (*recipe.steps, *(fitted.step for fitted in recipe))}
    assert {kind for kind in RECORDS.values() if issubclass(kind, Spec)} == sampled
