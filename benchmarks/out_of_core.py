"""Fit and replay from Parquet to Parquet on four times the workers' memory, then again with a worker killed.

Both results are checked against pandas, for which this process needs about three times the data's size.
"""

import argparse
import logging
import os
import tempfile
import threading
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster

import pandas_fe.dask
from benchmarks.races.dask_races import partition

N_WORKERS = 2
PARTITION_ROWS = 100_000


def recipe():
    return pandas_fe.Recipe().impute().one_hot().scale().pca(5)


def write_input(folder, least_bytes):
    """Returns the number of partitions. Each is larger in memory than its file."""
    folder.mkdir()
    count = written = 0
    while written < least_bytes:
        path = folder / f"part.{count}.parquet"
        partition(count, PARTITION_ROWS).to_parquet(path, index=False, use_dictionary=False)
        count, written = count + 1, written + path.stat().st_size
    print(f"Input: {count * PARTITION_ROWS:,} rows x 25 in {count} files, {written / 1e9:.2f} GB")
    return count


def run(source, result, limit, kill_after=None):
    """Fit and replay on a fresh cluster. With `kill_after`, one worker is killed that many seconds in."""
    cluster = LocalCluster(
        n_workers=N_WORKERS,
        threads_per_worker=1,
        memory_limit=limit,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster) as client:
        workers = set(client.run(os.getpid).values())
        killer = threading.Timer(kill_after or 0, psutil.Process(min(workers)).kill)
        start = time.perf_counter()
        if kill_after:
            killer.start()
        try:
            frame = dd.read_parquet(source)
            fitted = recipe().fit(frame)
            fit_time = time.perf_counter() - start
            fitted.transform(frame).to_parquet(result, write_index=False)
            seconds = time.perf_counter() - start
        finally:
            killer.cancel()
        n_lost = len(workers.difference(client.run(os.getpid).values()))
    print(f"Fit {fit_time:.0f} s, replay {seconds - fit_time:.0f} s, workers lost: {n_lost}", flush=True)
    assert n_lost == bool(kill_after), "a worker ran out of memory, or the run ended before the kill"
    return fit_time


def read(folder, number):
    return pd.read_parquet(folder / f"part.{number}.parquet")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.out_of_core", description=__doc__)
    parser.add_argument("--worker-mb", type=int, default=500, help="each worker's memory limit (default 500)")
    limit = parser.parse_args().worker_mb * 1_000_000
    # Arrow's own pool keeps what it frees, which workers this small cannot afford. They inherit the setting.
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
    print(f"Workers: {N_WORKERS} with {limit / 1e6:.0f} MB each")
    with tempfile.TemporaryDirectory() as name:
        source, plain, killed = (Path(name) / part for part in ("in", "plain", "killed"))
        count = write_input(source, 4 * N_WORKERS * limit)
        fit_time = run(source, plain, limit)
        run(source, killed, limit, kill_after=fit_time / 2)

        whole = pd.concat((read(source, number) for number in range(count)), ignore_index=True)
        whole = whole.fe.impute()  # a verb at a time, so that the raw table is freed
        reference = whole.fe.one_hot().fe.scale().fe.pca(5).fe.recipe
        worst = np.zeros(2)
        for number in range(count):
            expected, first, second = (
                reference.transform(read(source, number)),
                read(plain, number),
                read(killed, number),
            )
            assert list(first.columns) == list(second.columns) == list(expected.columns)
            values = first.to_numpy()
            worst = np.maximum(worst, [np.abs(values - other.to_numpy()).max() for other in (expected, second)])
    print(f"Largest difference from pandas: {worst[0]:.1e}; between the two runs: {worst[1]:.1e}")
    assert worst[0] < 1e-8
    assert worst[1] == 0


if __name__ == "__main__":
    main()
