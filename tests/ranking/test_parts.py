"""Ranking in parts, and how it shares the process."""

import io
import pickle
import signal
import sys
import threading
from functools import reduce

import numpy as np
import pandas as pd
import pytest

from pandas_fe.columns import Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.ranking import Scored, combine, rank, score
from pandas_fe.ranking.pearson_sums import PearsonSums
from pandas_fe.runtime import progress
from tests.data import mixed_table


def parts(table, label):
    columns = from_frame(table)
    return columns.without([label]), Target(
        label, columns[label], "regression" if label == "price" else "classification"
    )


@pytest.mark.parametrize("label", ["price", "label", "tree", "flag", "side"])
def test_pearson_sums_merge(label):
    table = mixed_table().assign(side=["r", "l", "l", "r"] * 30, same=2.5, key=[f"k{row}" for row in range(120)])
    table[["a", "price"]] += 1e9
    table.loc[:30, "gappy"] = np.nan
    blocks = [table.iloc[start:stop] for start, stop in ((0, 0), (0, 3), (3, 4), (4, 25), (25, 25), (25, 120))]
    merged = reduce(PearsonSums.merge, (PearsonSums.of(*parts(block, label)) for block in blocks))
    expected = table.fe.rank_features(label, methods="pearson").loc[list(merged.pairs)]
    np.testing.assert_allclose(merged.scores().values, expected["pearson"], atol=1e-6)
    assert merged.link().n.tolist() == expected["n"].tolist()


def test_columns_can_be_scored_apart():
    features, target = parts(mixed_table().assign(same=1), "price")
    methods = ["pearson", "mic", "dcor"]
    pieces = [pickle.dumps(score(features.pick([label]), target, methods=methods)) for label in features]
    joined, whole = combine(Scored.join(list(map(pickle.loads, pieces)))), rank(features, target, methods=methods)
    pd.testing.assert_frame_equal(joined.table, whole.table)
    pd.testing.assert_frame_equal(joined.noise, whole.noise)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "patience", "notebook", "shown"),
    [
        (Terminal, 0, False, True),
        (Terminal, 600, False, False),
        (io.StringIO, 0, False, False),
        (io.StringIO, 0, True, True),
    ],
)
def test_progress_shows_on_slow_work_that_someone_watches(monkeypatch, stream, patience, notebook, shown):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "PATIENCE", patience)
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    if not notebook:
        monkeypatch.delitem(sys.modules, "ipykernel")
    before = set(threading.enumerate())
    mixed_table().fe.rank_features("price")
    assert ("forest" in sys.stderr.getvalue()) if shown else not sys.stderr.getvalue()
    assert set(threading.enumerate()) <= before  # a thread left behind would endanger a fork


def test_one_job_starts_no_thread(monkeypatch):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(40_000, 8)))
    y = (x[0] + x[1]).mask(x[2] > 2).to_numpy()
    methods = ["pearson", "spearman", "dcor", "rf", "permutation", "linear", "ridge", "lasso", "rfe", "stability"]
    arguments = {"methods": methods, "options": {"rf": {"n_estimators": 4}, "stability": {"n_resamples": 4}}}
    threaded = x.fe.rank_features(y, n_jobs=3, **arguments)
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread was started"))
    pd.testing.assert_frame_equal(x.fe.rank_features(y, n_jobs=1, **arguments), threaded, check_exact=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals between threads")
def test_an_interrupt_abandons_the_forest(monkeypatch):
    from pandas_fe.stats import forest

    grow, calls, main = forest.grow, [], threading.get_ident()

    def interrupting(*arguments):
        calls.append(threading.get_ident())
        if len(calls) == 50:
            signal.pthread_kill(main, signal.SIGINT)
        return grow(*arguments)

    monkeypatch.setattr(forest, "grow", interrupting)
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(1_000, 8)))
    with pytest.raises(KeyboardInterrupt):
        x.fe.rank_features(0, methods="rf", options={"rf": {"n_estimators": 200_000}}, n_jobs=2)
    assert len(calls) < 5_000  # half of one thread's batch of trees
