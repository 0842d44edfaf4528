"""Cold start, growth at ten times the size, and the default ranking of 1,000,000 x 50: python -m benchmarks.growth"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from benchmarks.harness import peak_memory, timed
from benchmarks.races import chain, projection, ranking

FIRST_RANKING = """
import numpy as np, pandas as pd, pandas_fe
table = pd.DataFrame(np.random.default_rng(0).random((300, 3)), columns=list("aby"))
table.assign(c=list("uvw") * 100).fe.rank_features("y")
"""


def cold_start():
    for name, program in (("import dcor", "import dcor"), ("ranking", FIRST_RANKING)):
        with tempfile.TemporaryDirectory() as cache:
            for turn in ("First", "Second"):
                start = time.perf_counter()
                subprocess.run([sys.executable, "-c", program], env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
                seconds, compiled = time.perf_counter() - start, len(list(Path(cache).rglob("*.nbc")))
                print(f"{turn} {name}: {seconds:.1f} s; compiled kernels on disk: {compiled}")


def ranked(n_rows, n_features):
    x, y = ranking.table(n_rows, n_features)
    return x.assign(y=y)


def growth():
    works = [
        ("impute, one-hot, scale", lambda *shape: chain.table(*shape, 2), chain.chain, (100_000, 20), (200, 2_000)),
        ("PCA", lambda *shape: projection.table(*shape)[0], lambda t: t.fe.pca(5), (100_000, 20), (200, 2_000)),
        ("prepare", ranked, lambda table: table.fe.prepare(target="y"), (50_000, 10), (200, 200)),
        ("Default ranking", ranked, lambda table: table.fe.rank_features("y"), (20_000, 10), (500, 50)),
    ]
    for name, make, run, (n_rows, few), (short, n_columns) in works:
        for shapes in (((n_rows, few), (10 * n_rows, few)), ((short, n_columns), (short, 10 * n_columns))):
            calls = [lambda table=table, run=run: run(table) for table in (make(*shape) for shape in shapes)]
            seconds = [min(timed(call)[1] for _ in range(2)) for call in calls]
            memory = [peak_memory(call) for call in calls]
            sizes = " to ".join(f"{rows:,} x {columns:,}" for rows, columns in shapes)
            print(f"{name}, {sizes}: time x{seconds[1] / seconds[0]:.1f}, memory x{memory[1] / memory[0]:.1f}")


def long_ranking():
    frame, process = ranked(1_000_000, 50), psutil.Process()
    sizes, done = [process.memory_info().rss], threading.Event()

    def watch():
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds = timed(lambda: frame.fe.rank_features("y"))[1]
    done.set()
    extra, own = (max(sizes) - sizes[0]) / 1e6, frame.memory_usage().sum() / 1e6
    print(f"Default ranking, 1,000,000 x 50: {seconds:.0f} s; {extra:.0f} MB resident beyond the frame's {own:.0f} MB")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for delay in (seconds * 0.1, seconds * 0.6):
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
        start = time.perf_counter()
        try:
            frame.fe.rank_features("y")
        except KeyboardInterrupt:
            print(f"Ctrl-C after {delay:.0f} s stopped it in {time.perf_counter() - start - delay:.2f} s")


if __name__ == "__main__":
    cold_start()
    growth()
    long_ranking()
