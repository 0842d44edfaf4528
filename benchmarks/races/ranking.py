"""Each ranking method beside its library. Rows with MIC need MINEPY_PYTHON, a Python that has minepy."""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import feature_selection as selection
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

import pandas_fe  # noqa: F401
from benchmarks.harness import Race, SelfTimed

SMALL, WIDE, LONG = (150, 5), (200, 20_000), (100_000, 20)
N_REAL = 8


def table(n_rows, n_features, classes=False):
    """Uniform features. The first few matter, each less than the one before, and every other one is curved."""
    rng = np.random.default_rng(0)
    x = rng.random((n_rows, n_features))
    y = rng.normal(scale=0.1, size=n_rows)
    for at in range(min(N_REAL, n_features)):
        y += 0.7**at * (np.sin(4 * x[:, at]) if at % 2 else 2 * x[:, at])
    return pd.DataFrame(x).add_prefix("x"), pd.Series(y > np.median(y) if classes else y, name="y")


def minepy(x, y):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "table.npz"), features=np.ascontiguousarray(x.T), target=y.to_numpy(float))
        timer = Path(__file__).parents[1] / "minepy_timer.py"
        output = subprocess.check_output([os.environ["MINEPY_PYTHON"], timer, Path(folder, "table.npz")])
    return SelfTimed(*json.loads(output))


def dcor_by_hand(x, y, method):
    import dcor

    y = y.to_numpy(float)
    return [dcor.distance_correlation(column, y, method=method) for column in np.ascontiguousarray(x.T)]


def forest(x, y):
    return (RandomForestClassifier if y.dtype == bool else RandomForestRegressor)(n_jobs=2, random_state=0).fit(x, y)


def permutation(x, y):
    x_train, x_test, y_train, y_test = train_test_split(x, y, random_state=0)
    return permutation_importance(forest(x_train, y_train), x_test, y_test, random_state=0).importances_mean


def glue(x, y):
    """What the default ranking replaces. One forest serves both of its scores."""
    mic, start = minepy(x, y), time.perf_counter()
    stats.pearsonr(x, y.to_numpy()[:, np.newaxis], axis=0)
    dcor_by_hand(x, y, "mergesort")
    permutation(x, y)
    return SelfTimed(mic.value, mic.seconds + time.perf_counter() - start)


def stability(x, y):
    x, y, rng = scale(x), y.to_numpy(), np.random.default_rng(0)
    halves = (rng.choice(len(y), len(y) // 2, replace=False) for _ in range(100))
    return np.mean([Lasso(0.05).fit(x[rows], y[rows]).coef_ != 0 for rows in halves], axis=0)


def logistic(x, y, **options):
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # `penalty` works in every version
        return LogisticRegressionCV(**options).fit(scale(x), y).coef_[0]


def spearman(x, y):
    return stats.pearsonr(stats.rankdata(x, axis=0), stats.rankdata(y)[:, np.newaxis], axis=0)[0]


def within(tolerance):
    return lambda ours, theirs: np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def same_order(ours, theirs):
    assert stats.spearmanr(ours[:N_REAL], theirs[:N_REAL])[0] >= 0.95


def same_leaders(ours, theirs):
    assert set(np.argsort(np.abs(ours))[-2:]) == set(np.argsort(np.abs(theirs))[-2:])


def first_stands_out(ours, theirs):
    """Among so many features, two forests with different random numbers agree only on the strongest."""
    assert all(scores[0] > np.quantile(scores, 0.999) for scores in (ours, theirs))


def same_spread(ours, theirs):
    """With a few of very many features tried at each split, chance decides which are credited, but not how many."""
    np.testing.assert_allclose(np.count_nonzero(ours), np.count_nonzero(theirs), rtol=0.1)


def race(method, shape, peer_name, peer, agree, target, *, classes=False, **options):
    x, y = table(*shape, classes)
    frame = x.assign(y=y)
    chosen = {} if method == "default" else {"methods": method, "options": {method: options}}
    return Race(
        f"rank_features, {method}, {shape[0]:,} x {shape[1]:,}{', classes' * classes}",
        lambda: frame.fe.rank_features("y", **chosen),
        peer_name,
        lambda: peer(x, y),
        lambda ours, theirs: agree(ours.loc[x.columns, chosen.get("methods", "mic")].to_numpy(), theirs),
        target,
    )


def headline_races():
    exact, impurity = within(1e-9), lambda x, y: forest(x, y).feature_importances_
    if "MINEPY_PYTHON" in os.environ:
        for shape, target in (((10_000, 20), 60), (SMALL, 2), ((200, 2_000), 2)):
            yield race("mic", shape, "minepy", minepy, exact, target)
        for shape, target in (((10_000, 20), 25), (SMALL, 2)):
            yield race("default", shape, "SciPy, minepy, dcor and scikit-learn", glue, exact, target)
    else:
        print("MINEPY_PYTHON is not set, so the rows that need minepy are left out.", file=sys.stderr)
    for shape, target in (((200_000, 20), 12), (SMALL, 2), (WIDE, 2)):
        yield race("dcor", shape, "dcor, mergesort", partial(dcor_by_hand, method="mergesort"), within(1e-7), target)
    for classes in (False, True):
        yield race("rf", (30_000, 20), "scikit-learn, all rows a tree", impurity, same_order, 20, classes=classes)
    yield race("rf", SMALL, "scikit-learn", impurity, same_leaders, 2)
    yield race("rf", WIDE, "scikit-learn", impurity, same_spread, 2, classes=True)
    few_trees = RandomForestRegressor(4, n_jobs=2, random_state=0)
    yield race(
        "rf",
        WIDE,
        "scikit-learn, 4 trees each",
        lambda x, y: few_trees.fit(x, y).feature_importances_,
        first_stands_out,
        2,
        n_estimators=4,
    )
    for shape in (SMALL, (5_000, 20)):
        yield race("permutation", shape, "scikit-learn", permutation, same_leaders, 2)


def races():
    yield from headline_races()
    exact, close = within(1e-7), within(0.02)
    for shape in (SMALL, LONG, WIDE):
        yield race("pearson", shape, "r_regression", selection.r_regression, exact, 1)
        yield race("spearman", shape, "SciPy", spearman, exact, 1)
        yield race("f_test", shape, "f_classif", lambda x, y: selection.f_classif(x, y)[0], exact, 1, classes=True)
        yield race("chi2", shape, "scikit-learn", lambda x, y: selection.chi2(x, y)[0], exact, 1, classes=True)
        yield race(
            "linear", shape, "LinearRegression", lambda x, y: LinearRegression().fit(scale(x), y).coef_, exact, 1
        )
        yield race("ridge", shape, "RidgeCV", lambda x, y: RidgeCV().fit(scale(x), y).coef_, close, 1)
    for shape in (SMALL, (20_000, 20)):
        yield race("mutual_info", shape, "scikit-learn", selection.mutual_info_regression, within(1e-3), 1)
        yield race("lasso", shape, "LassoCV", lambda x, y: LassoCV().fit(scale(x), y).coef_, close, 1)
        l1 = partial(logistic, penalty="l1", solver="liblinear")
        yield race("lasso", shape, "LogisticRegressionCV", l1, same_leaders, 1, classes=True)
        yield race("ridge", shape, "LogisticRegressionCV", logistic, same_leaders, 1, classes=True)
        yield race("stability", shape, "Lasso in a loop", stability, within(0.25), 1, alpha=0.05)
        eliminate = selection.RFE(Ridge(), n_features_to_select=1)
        yield race("rfe", shape, "RFE", lambda x, y, rfe=eliminate: -rfe.fit(scale(x), y).ranking_, same_order, 1)
