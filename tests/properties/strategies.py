"""Random frames and random chains."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

N_ROWS = 24


def _gaps(series, rng, share):
    return series.mask(rng.random(len(series)) < share)


MAKERS = {
    "float": lambda rng: pd.Series(rng.normal(size=N_ROWS) * 10.0 ** rng.integers(-3, 4)),
    "offset": lambda rng: pd.Series(1e4 + rng.random(N_ROWS)),
    "int": lambda rng: pd.Series(rng.integers(-5, 50, N_ROWS)),
    "constant": lambda rng: pd.Series([3.3] * N_ROWS),
    "nullable": lambda rng: pd.Series(rng.integers(0, 9, N_ROWS), dtype="Int16"),
    "arrow": lambda rng: pd.Series(rng.random(N_ROWS), dtype="double[pyarrow]"),
    "bool": lambda rng: pd.Series(rng.random(N_ROWS) < 0.5, dtype="boolean"),
    "text": lambda rng: pd.Series(rng.choice(["a", "b_a", "missing", "色"], N_ROWS)),
    "object": lambda rng: pd.Series(rng.choice(["x", "y", "z"], N_ROWS), dtype=object),
    "ordered": lambda rng: pd.Series(pd.Categorical(rng.choice(list("lmh"), N_ROWS), list("lmh"), ordered=True)),
    "date": lambda rng: pd.Series(
        pd.Timestamp("2020-01-01", tz="Asia/Tokyo") + pd.to_timedelta(rng.integers(0, 10**8, N_ROWS), "s")
    ),
}
LABELS = ["a", "a_a", "a_missing", "b", "PC1", "", "x y", 0, 1, ("t", 1)]
INDEXES = [range(N_ROWS), range(N_ROWS, 0, -1), [7] * N_ROWS, [f"r{i}" for i in range(N_ROWS)]]


@st.composite
def frames(draw):
    """One to five columns of any kind, with or without gaps, and a class target "y"."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    labels = draw(st.lists(st.sampled_from(LABELS), min_size=1, max_size=5, unique=True))
    kinds = [draw(st.sampled_from(sorted(MAKERS))) for _ in labels]
    columns = [_gaps(MAKERS[kind](rng), rng, draw(st.sampled_from([0, 0, 0.2, 0.7, 1]))) for kind in kinds]
    frame = pd.concat([*columns, pd.Series(["no", "yes"] * (N_ROWS // 2))], axis=1)
    frame.columns = pd.Index([*labels, "y"], tupleize_cols=False)
    return frame.set_axis(pd.Index(draw(st.sampled_from(INDEXES))))


# Each is (verb, options). These lose nothing, so a chain of them must invert.
LOSSLESS = [
    ("impute", {}),
    ("impute", {"indicator": True, "strategy": "median"}),
    ("map_ordinal", {}),
    ("encode_labels", {}),
    ("one_hot", {}),
    ("one_hot", {"drop": "first"}),
    ("one_hot", {"sparse": True}),
    ("scale", {}),
    ("scale", {"method": "minmax"}),
    ("scale", {"method": "robust"}),
]
OTHERS = [
    ("drop_missing", {"axis": "columns", "how": "all"}),
    ("drop_redundant", {}),
    ("datetime_parts", {}),
    ("group_rare", {}),
    ("bin", {}),
    ("clip", {}),
    ("power", {}),
    ("spline", {}),
    ("interactions", {}),
    ("select_features", {"by": "pearson", "k": 1}),
    ("pca", {}),
    ("kpca", {"n_components": 1}),
    ("lda", {}),
]


def chains(steps):
    return st.lists(st.sampled_from(steps), min_size=1, max_size=4)
