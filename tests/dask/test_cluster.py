"""Two worker processes on loopback, which the tests start and stop themselves."""

import os
import signal
from pathlib import Path

import cloudpickle
import dask
import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from pandas_fe import FeatureWarning, Recipe
from tests.dask.partitions import partitioned
from tests.data import assert_same_values, real


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(autouse=True)
def _in_this_thread(client):
    with dask.config.set(scheduler=client):
        yield


def test_unseen_values_reach_the_client_every_time():
    recipe = Recipe().one_hot().fit(pd.DataFrame({"c": ["a", "b"]}))
    for _ in range(3):
        with pytest.warns(FeatureWarning, match="one_hot: column 'c' holds 'z' in 1 row"):
            recipe.transform(partitioned(pd.DataFrame({"c": ["a", "z"]}), [1])).compute()


def test_state_is_one_node_of_the_graph_and_survives_persist(client):
    table = pd.DataFrame({"c": [f"level {at}" for at in range(20_000)]})
    recipe = Recipe().encode_labels("c").fit(table)
    out = recipe.transform(dd.from_pandas(table.iloc[:40], npartitions=20))
    tasks = out.optimize().__dask_graph__().values()
    assert sum(len(cloudpickle.dumps(task)) > 100_000 for task in tasks) == 1
    assert_same_values(recipe.transform(client.persist(out)).compute(), recipe.transform(table.iloc[:40]))


def test_killing_a_worker_midway_changes_nothing(client, tmp_path):
    def kill_once(part, marker, workers):
        if len(part) and part.index[0] > 2_000 and os.getpid() in workers:
            try:
                Path(marker).touch(exist_ok=False)
            except FileExistsError:
                return part
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    credit, recipe = real("credit_data"), Recipe().target("Status").impute().one_hot().scale().pca(4)
    expected, workers = recipe.fit_transform(credit), list(client.run(os.getpid).values())
    dd.from_pandas(credit, npartitions=8).to_parquet(tmp_path / "in")
    frame = dd.read_parquet(tmp_path / "in").map_partitions(kill_once, str(tmp_path / "killed"), workers)
    recipe.fit(frame).transform(frame).to_parquet(tmp_path / "out")
    assert (tmp_path / "killed").exists()
    assert_same_values(pd.read_parquet(tmp_path / "out").sort_index(), expected)
