"""Two ways in which correlated features mislead, and what to do about each.

Run it with `python examples/correlated_features.py`.
"""

import numpy as np
import pandas as pd

import pandas_fe  # noqa: F401

COPIES = ["copy_1", "copy_2", "copy_3"]


def sample(seed, n_rows, weaker=0.0):
    """Three near-copies of one signal that drives y, and a feature of its own with weight `weaker`."""
    rng = np.random.default_rng(seed)
    signal, other = rng.normal(size=(2, n_rows))
    table = pd.DataFrame({label: signal + 0.1 * rng.normal(size=n_rows) for label in COPIES})
    return table.assign(other=other, y=3 * signal + weaker * other + rng.normal(size=n_rows)).fe.target("y")


def weights_by_sample(strength):
    paths = (
        sample(seed, 100).fe.regularization_path(penalty="ridge", strengths=strength, columns=COPIES)
        for seed in range(8)
    )
    return pd.DataFrame([path.best_coefficients for path in paths], pd.RangeIndex(8, name="sample"))


least_squares, ridge = weights_by_sample(0), weights_by_sample(10)
print("Least-squares weights swing from sample to sample. Ridge (alpha 10) keeps them near equal.\n")
print(pd.concat({"least squares": least_squares, "ridge": ridge}, axis=1).round(2))
assert least_squares.std().min() > 2 * ridge.std().max()

table = sample(0, 1_000, weaker=2.3)
pruned = table.fe.drop_redundant()
split = table.fe.rank_features(methods="rf")["rf"]
grouped = table.fe.rank_features(methods="rf", groups={"copies": COPIES})["rf"]
alone = pruned.fe.rank_features(methods="rf")["rf"]
print("\nA forest splits the signal's importance among its copies, so a weaker feature comes first.")
print("Ranking the copies as one, or dropping all but one, puts the signal back on top.\n")
print(pd.DataFrame({"as they are": split, "grouped": grouped, "drop_redundant": alone}).round(2).to_string(na_rep=""))
assert (split.idxmax(), grouped.idxmax(), alone.idxmax()) == ("other", "copies", "copy_1")
