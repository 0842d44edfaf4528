"""Threads, forks, and the stated limits under a cap on memory."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import pandas_fe
from tests.data import mixed_table

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and RLIMIT_AS")


def run(module):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-m", f"tests.hard_inputs.{module}"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_threads_share_one_recipe(tmp_path):
    table = mixed_table(200).drop(columns="price").astype({"when": str})
    table.fe.prepare(target="label").fe.pca(4).fe.recipe.save(tmp_path / "recipe")
    # Loaded afresh, so that the threads also race to fill its caches.
    alone, shared = (pandas_fe.load(tmp_path / "recipe") for _ in range(2))
    inputs = [table.iloc[at : at + 9] if at % 2 else table.iloc[at].to_dict() for at in range(24)]

    def there_and_back(recipe, data):
        out = recipe.transform(data)
        return pd.concat([out, recipe.inverse_transform(out)], axis=1)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            results = list(pool.map(lambda data: there_and_back(shared, data), inputs))
    finally:
        sys.setswitchinterval(interval)
    for data, result in zip(inputs, results, strict=True):
        pd.testing.assert_frame_equal(result, there_and_back(alone, data), check_exact=True)


@linux_only
def test_a_fork_after_a_ranking_ranks_alike():
    parent, child = run("forked")
    assert parent == child
    assert "gappy" in parent["mic"]


@pytest.fixture(scope="module")
def refusals():
    return run("capped")


@linux_only
@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("one_hot", ["336,776 rows x 4,000 columns", "sparse=True"]),
        ("interactions", ["past the limit"]),
        ("spline", ["past the limit", "n_knots"]),
        ("associations", ["40,000 rows x 40,000 columns"]),
        ("exact kernel", ["100,000", "landmarks"]),
        ("nested expression", ["nested past the limit"]),
        ("long expression", ["characters, past the limit"]),
        ("saved file", ["past the size limit"]),
    ],
)
def test_input_past_a_limit_is_refused_before_it_is_allocated(refusals, limit, words):
    assert all(word in refusals[limit] for word in words), refusals[limit]
