"""Print what input past each stated limit raises, with too little memory to hold the result."""

import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import pandas_fe
from pandas_fe import storage

HEADROOM = 600 << 20


def cap_memory():
    import resource

    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + HEADROOM,) * 2)


def load_oversized():
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(Path(folder, "recipe"), "w") as archive:
            archive.writestr("arrays/0.bin", b"")
            archive.getinfo("arrays/0.bin").file_size = storage.MAX_BYTES + 1
        pandas_fe.load(Path(folder, "recipe"))


def numbers(n_rows, n_columns):
    return pd.DataFrame(np.random.default_rng(0).random((n_rows, n_columns))).add_prefix("x").fe


PAST_THE_LIMIT = {
    "one_hot": lambda: pd.DataFrame({"tail": np.arange(336_776) % 4_000}).fe.one_hot("tail"),
    "interactions": lambda: numbers(50_000, 50).interactions(degree=3),
    "spline": lambda: numbers(600_000, 2).spline(n_knots=1_000, knots="uniform"),
    "associations": lambda: numbers(3, 40_000).associations(),
    "exact kernel": lambda: numbers(100_000, 2).kpca(landmarks=None),
    "nested expression": lambda: numbers(3, 1).derive(y="-" * 4_000 + "x0"),
    "long expression": lambda: numbers(3, 1).derive(y="x0 + " * 1_000_000 + "1"),
    "saved file": load_oversized,
}


def outcome(action):
    try:
        action()
    except pandas_fe.FeatureError as error:
        return str(error)
    except MemoryError:
        return "out of memory"
    return "not refused"


if __name__ == "__main__":
    numbers(5, 3).kpca().fe.associations()  # libraries reserve their address space as they load
    cap_memory()
    print(json.dumps({name: outcome(action) for name, action in PAST_THE_LIMIT.items()}))
