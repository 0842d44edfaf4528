"""Fitting and replaying on Dask, beside dask-ml if it is installed and otherwise beside hand-written Dask."""

import tempfile
from importlib.util import find_spec

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

import pandas_fe.dask
from benchmarks.harness import Race

N_PARTITIONS, PARTITION_ROWS = 8, 250_000
NUMBERS, TEXTS = [f"x{at}" for at in range(20)], [f"c{at}" for at in range(5)]
LEVELS = pd.array([f"level{at}" for at in range(8)], dtype="string[pyarrow]")


def partition(number, n_rows=PARTITION_ROWS):
    """Correlated numbers and text, with 5% of the cells missing."""
    rng = np.random.default_rng(number)
    mixing = np.random.default_rng(0).normal(size=(len(NUMBERS), len(NUMBERS)))
    numbers = rng.normal(size=(n_rows, len(NUMBERS))) @ mixing + np.arange(len(NUMBERS))
    numbers[rng.random(numbers.shape) < 0.05] = np.nan
    table = pd.DataFrame(numbers, pd.RangeIndex(number * n_rows, (number + 1) * n_rows), NUMBERS)
    shares = [0.05, *(0.95 * np.arange(1, 9) / 36)]
    return table.assign(**{c: LEVELS.take(rng.choice(9, n_rows, p=shares) - 1, allow_fill=True) for c in TEXTS})


def with_dask_ml(frame):
    from dask_ml.impute import SimpleImputer
    from dask_ml.preprocessing import Categorizer, DummyEncoder, StandardScaler
    from sklearn.pipeline import make_pipeline

    numbers = make_pipeline(SimpleImputer(), StandardScaler()).fit(frame[NUMBERS])
    texts = make_pipeline(SimpleImputer(strategy="most_frequent"), Categorizer(), DummyEncoder()).fit(frame[TEXTS])
    return lambda new: side_by_side(numbers.transform(new[NUMBERS]), texts.transform(new[TEXTS]))


def by_hand(frame):
    means, *counts = dask.compute(frame[NUMBERS].mean(), *(frame[c].value_counts() for c in TEXTS))
    fills = {**means, **{c: found.idxmax() for c, found in zip(TEXTS, counts, strict=True)}}
    dtypes = {c: pd.CategoricalDtype(sorted(found.index)) for c, found in zip(TEXTS, counts, strict=True)}
    spread = frame[NUMBERS].fillna(means.to_dict()).std(ddof=0).compute()

    def transform(new):
        filled = new.fillna(fills)
        return side_by_side((filled[NUMBERS] - means) / spread, dd.get_dummies(filled[TEXTS].astype(dtypes)))

    return transform


def side_by_side(*frames):
    return dd.concat(list(frames), axis=1, ignore_unknown_divisions=True)


def ours(frame):
    return pandas_fe.Recipe().impute().one_hot().scale().fit(frame).transform


def first_rows(frame):
    """Compute every partition, and keep a little of each."""
    return frame.map_partitions(lambda part: part.head(50).copy()).compute()


def agree(found, expected):
    np.testing.assert_allclose(found.to_numpy(float), expected[found.columns].to_numpy(float), atol=1e-8)


def races():
    name, peer, target = ("dask-ml", with_dask_ml, 2) if find_spec("dask_ml") else ("Dask by hand", by_hand, None)
    with tempfile.TemporaryDirectory() as folder:
        dd.from_map(partition, range(N_PARTITIONS)).to_parquet(folder, write_index=False)
        frame = dd.read_parquet(folder)
        size = f"{N_PARTITIONS * PARTITION_ROWS:,} x 25 from Parquet"
        yield Race(
            f"Dask: fit and replay impute, one-hot, scale, {size}",
            lambda: first_rows(ours(frame)(frame)),
            name,
            lambda: first_rows(peer(frame)(frame)),
            agree,
            target,
        )
        mine, theirs = ours(frame), peer(frame)
        yield Race(
            f"Dask: replay alone, {size}",
            lambda: first_rows(mine(frame)),
            name,
            lambda: first_rows(theirs(frame)),
            agree,
            target,
        )
