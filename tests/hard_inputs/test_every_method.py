"""Every verb and analysis over every awkward table: a right result or a FeatureError, and nothing else."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from pandas_fe import FeatureError, FeatureWarning, Recipe
from pandas_fe.ranking.methods import METHODS
from pandas_fe.verbs import Verbs

N_ROWS = 40
SMALL_FOREST = {"rf": {"n_estimators": 5}}


def ordinary():
    rng = np.random.default_rng(0)
    x = rng.permutation(N_ROWS) // 2 + 1.0
    return pd.DataFrame(
        {
            "x": x,
            "z": rng.normal(size=N_ROWS),
            "color": rng.choice(["red", "green", "blue"], N_ROWS),
            "when": pd.date_range("2021-01-01", periods=N_ROWS, freq="37h"),
            "y": np.where(x + rng.normal(scale=4, size=N_ROWS) > 10, "good", "bad"),
            "price": x + rng.normal(scale=4, size=N_ROWS),
        }
    )


def changed(**columns):
    return lambda table: table.assign(**columns)


RESCALED = {
    "huge": changed(x=lambda t: t.x * 2.0**900),
    "largest": changed(x=lambda t: t.x * 2.0**1019),
    "tiny": changed(x=lambda t: t.x * 2.0**-900),
    "large integers": changed(x=lambda t: t.x.astype("int64") * 2**57),
    "close large integers": changed(x=lambda t: t.x.astype("int64") + 2**60),
}
RELABELLED = {
    "tuple labels": lambda t: t.set_axis(pd.MultiIndex.from_product([["a", "b"], ["p", "q", "r"]]), axis=1),
    "mixed labels": lambda t: t.set_axis(pd.Index([1, "1", ("a", 2), 2.5, 0, 7], dtype=object), axis=1),
}
TABLES = {
    "ordinary": lambda table: table,
    **RESCALED,
    **RELABELLED,
    "both extremes": changed(x=lambda t: (t.x - 10) * 2.0**1020),
    "infinities": changed(x=lambda t: t.x.replace({1: -np.inf, 20: np.inf})),
    "huge target": changed(price=lambda t: t.price * 2.0**900),
    "infinite target": changed(price=lambda t: t.price.mask(t.x == 1, np.inf)),
    "zero rows": lambda table: table.iloc[:0],
    "one row": lambda table: table.iloc[:1],
    "one class": changed(y="good", price=1.5),
    "empty column": changed(x=np.nan),
    "list cells": changed(color=lambda t: [[color] for color in t.color]),
    "list target": changed(y=lambda t: [[y] for y in t.y], price=lambda t: [[price] for price in t.price]),
}

# Each takes the accessor and the table's labels under their ordinary names.
VERBS = {
    "target": lambda fe, c: fe.target(c.y),
    "impute": lambda fe, c: fe.impute(indicator=True),
    "impute median": lambda fe, c: fe.impute(strategy="median"),
    "drop_missing": lambda fe, c: fe.drop_missing(),
    "map_ordinal": lambda fe, c: fe.map_ordinal({c.color: ["red", "green", "blue"]}),
    "encode_labels": lambda fe, c: fe.encode_labels([c.y, c.color, c.x]),
    "one_hot": lambda fe, c: fe.one_hot([c.color, c.x]),
    "scale": lambda fe, c: fe.scale(),
    "scale minmax": lambda fe, c: fe.scale(method="minmax"),
    "scale robust": lambda fe, c: fe.scale(method="robust"),
    "pca": lambda fe, c: fe.pca(),
    "kpca": lambda fe, c: fe.kpca(),
    "kpca poly": lambda fe, c: fe.kpca(kernel="poly"),
    "lda": lambda fe, c: fe.lda(c.y),
    "bin": lambda fe, c: fe.bin(),
    "bin uniform": lambda fe, c: fe.bin(method="uniform"),
    "clip": lambda fe, c: fe.clip(margin=1),
    "power": lambda fe, c: fe.power(),
    "spline": lambda fe, c: fe.spline(),
    "interactions": lambda fe, c: fe.interactions(),
    "group_rare": lambda fe, c: fe.group_rare([c.color], max_levels=2),
    "target_encode": lambda fe, c: fe.target_encode([c.color, c.x], target=c.y),
    "target_encode amounts": lambda fe, c: fe.target_encode([c.color], target=c.price),
    "datetime_parts": lambda fe, c: fe.datetime_parts(),
    "derive": lambda fe, c: fe.rename({c.x: "given"}).fe.derive(half="given / 2"),
    "rename": lambda fe, c: fe.rename({c.x: "other"}),
    "drop": lambda fe, c: fe.drop([c.z]),
    "drop_redundant": lambda fe, c: fe.drop_redundant(correlation=0.5),
    "select_features": lambda fe, c: fe.select_features(c.y, by="pearson", k=2),
    "select_features stepwise": lambda fe, c: fe.select_features(c.price, search="stepwise"),
    "prepare": lambda fe, c: fe.prepare(target=c.price),
    "prepare trees": lambda fe, c: fe.prepare(model="trees", target=c.y),
}
ANALYSES = {
    "rank_features": lambda fe, c: fe.rank_features(c.y, options=SMALL_FOREST),
    **{
        f"rank by {method}": lambda fe, c, method=method: fe.rank_features(c.price, methods=method)
        for method in METHODS
        if method not in ("rf", "permutation", "chi2", "stability")
    },
    "rank by forest": lambda fe, c: fe.rank_features(c.price, methods=["rf", "permutation"], options=SMALL_FOREST),
    "rank by chi2": lambda fe, c: fe.rank_features(c.y, methods="chi2", columns=[c.x, c.color]),
    "associations": lambda fe, c: fe.associations(),
    "missing": lambda fe, c: fe.missing(),
    "outliers": lambda fe, c: fe.outliers(threshold=1).drop(columns=["feature", "value", "median"]),
    "regularization_path": lambda fe, c: fe.regularization_path(c.price, strengths=[0.1, 1], cv=2).coefficients,
    "split": lambda fe, c: fe.target(c.y).fe.split()[1].index.to_frame(),
    "evaluate": lambda fe, c: fe.evaluate(Recipe().scale(), DummyClassifier(), cv=2, target=c.y),
    "report": lambda fe, c: shown(fe.report(c.price, options=SMALL_FOREST)),
}
IN_THE_UNITS_OF_X = {"rank by chi2"}
WITHOUT_UNITS = {"scale", "scale minmax", "scale robust", "lda", "spline", "target_encode"}
APPROXIMATE = {"pca", "kpca", "kpca poly", "lda", "bin", "bin uniform", "clip", "spline", "target_encode"}


def shown(report):
    assert "</html>" in report.to_html()
    return report.ranking.drop(columns="verdict")


@pytest.fixture(autouse=True)
def _only_our_own_warnings():
    warnings.simplefilter("ignore", FeatureWarning)


def run(name, table):
    """The result, or None after a refusal."""
    labels = pd.Series(list(table.columns), index=ordinary().columns, dtype=object)
    try:
        return (VERBS | ANALYSES)[name](table.fe, labels)
    except FeatureError:
        return None


@cache
def usual(name):
    return run(name, ordinary())


def numbers(frame):
    return frame.select_dtypes("number").to_numpy(float)


def test_every_verb_is_covered():
    assert {name for name in dir(Verbs) if not name.startswith("_")} <= set(VERBS)


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("name", VERBS)
def test_verbs(name, kind):
    table = TABLES[kind](ordinary())
    out = run(name, table)
    if out is None:
        assert kind not in ("ordinary", *RELABELLED)
        return
    if np.isfinite(numbers(table)).all():
        assert np.isfinite(numbers(out)).all()
    if kind in RELABELLED or (kind in RESCALED and name in WITHOUT_UNITS):
        np.testing.assert_allclose(numbers(out), numbers(usual(name)), atol=1e-7)
    replayed = out.fe.recipe.transform(table)
    if not name.startswith("target_encode") and name != "drop_missing":
        pd.testing.assert_frame_equal(replayed, out, rtol=1e-9)
    back, x = out.fe.inverse_transform(), table.columns[0]
    if x in back and name not in APPROXIMATE and not name.startswith("prepare"):
        expected = table[x][back.index].dropna()
        np.testing.assert_allclose(back[x][expected.index], expected, rtol=1e-6)
        assert expected.dtype.kind != "i" or back[x].nunique() == expected.nunique()


@pytest.mark.parametrize("kind", [*RESCALED, "both extremes", "infinities", "empty column", "list cells"])
@pytest.mark.parametrize("name", VERBS)
def test_replay(name, kind):
    table = TABLES[kind](ordinary())
    try:
        out = usual(name).fe.recipe.transform(table)
    except FeatureError:
        return
    assert out.index.equals(table.index)
    assert out.columns.equals(usual(name).columns)
    if np.isfinite(numbers(table)).all():
        assert np.isfinite(numbers(out)).all()


def test_a_value_that_would_overflow_at_replay_is_named():
    recipe = pd.DataFrame({"x": [0.0, 1e-200], "z": [1.0, 2.0]}).fe.scale().fe.recipe
    with pytest.raises(FeatureError, match=r"'x' holds 1e\+200"):
        recipe.transform({"z": 1.0, "x": 1e200})


def test_filling_gaps_does_not_merge_large_integers():
    ids = pd.DataFrame({"id": pd.array([2**60 + 1, 2**60 + 2, None])})
    with pytest.raises(FeatureError, match="'id' holds integers"):
        ids.fe.impute()
    pd.testing.assert_frame_equal(ids.dropna().fe.impute(), ids.dropna())


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("name", ANALYSES)
def test_analyses(name, kind):
    found = run(name, TABLES[kind](ordinary()))
    if found is None:
        assert kind not in ("ordinary", *RELABELLED)
    elif kind in RELABELLED or (kind in RESCALED and name not in IN_THE_UNITS_OF_X):
        np.testing.assert_allclose(numbers(found), numbers(usual(name)), rtol=1e-6, atol=1e-9)
    else:
        assert isinstance(found, pd.DataFrame)
        assert name == "outliers" or not np.isinf(numbers(found)).any()
