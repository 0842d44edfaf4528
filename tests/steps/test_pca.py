from contextlib import nullcontext
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split

from pandas_fe import FeatureError, FeatureWarning
from pandas_fe.columns.frames import from_frame
from pandas_fe.steps.pca import Pca
from tests.data import real, wine

ignore_dominance = pytest.mark.filterwarnings("ignore:pca. column .* of the variance")


def table(n_rows, n_columns, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n_rows, 6)) * np.arange(1, 7) @ rng.normal(size=(6, n_columns))
    return pd.DataFrame(signal + rng.normal(size=signal.shape) + 3).add_prefix("x")


def test_published_wine_figures():
    train, _ = train_test_split(wine(), test_size=0.3, random_state=0)
    step = train.fe.target("target").fe.scale().fe.pca(3).fe.recipe["pca"]
    assert_allclose(step.explained_variance, [4.8923083, 2.46635032, 1.42809973], atol=1e-7)
    assert_allclose(step.explained_variance_ratio, [0.37329648, 0.18818926, 0.10896791], atol=1e-8)
    assert_allclose(step.loadings["PC1"].iloc[:3], [0.14669811, -0.24224554, -0.02993442], atol=1e-8)
    assert step.loadings.index.tolist() == train.columns.drop("target").tolist()
    assert step.summary()["output"].tolist() == ["PC1", "PC2", "PC3"]


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    ("shape", "count"),
    [((150, 5), None), ((150, 12), 0.9), ((40, 300), 5), ((40, 300), 39), ((60_000, 40), 5), ((700, 450), 4)],
)
def test_equals_scikit_learn(shape, count, whiten):
    train, new = table(*shape), table(20, shape[1], seed=1)
    out, peer = train.fe.pca(count, whiten=whiten), PCA(count, whiten=whiten, svd_solver="full").fit(train)
    recipe = out.fe.recipe
    assert_allclose(out, peer.transform(train), atol=1e-7)
    assert_allclose(recipe.transform(new), peer.transform(new), atol=1e-7)
    assert_allclose(recipe["pca"].explained_variance, peer.explained_variance_)
    assert_allclose(recipe["pca"].explained_variance_ratio, peer.explained_variance_ratio_)
    assert_allclose(out.fe.inverse_transform(), peer.inverse_transform(out.to_numpy()), atol=1e-7)


@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize("n_rows", [None, 12])
@pytest.mark.parametrize("name", ["credit_data", "ames", "penguins"])
def test_the_whole_chain_inverts(name, n_rows, whiten):
    raw = real(name) if n_rows is None else real(name).dropna(thresh=5).sample(n_rows, random_state=0)
    text = raw.select_dtypes(exclude="number").columns.tolist()
    ordinal = {text[0]: sorted(raw[text[0]].dropna().unique())}
    out = raw.fe.impute().fe.map_ordinal(ordinal).fe.one_hot(text[1:]).fe.scale().fe.pca(whiten=whiten)
    back = out.fe.inverse_transform()
    assert back.dtypes.equals(raw.dtypes)
    assert_frame_equal(back.where(raw.notna()), raw, rtol=1e-9, atol=0)


@ignore_dominance
@pytest.mark.parametrize("n_rows", [None, 60])
def test_unscaled_real_columns_invert(n_rows):
    prepared = real("ames").head(n_rows).fe.impute().fe.one_hot().astype(float).fe.reset()
    assert_frame_equal(prepared.fe.pca().fe.inverse_transform(), prepared, rtol=1e-9, atol=0)


@ignore_dominance
@pytest.mark.parametrize("shape", [(200, 40), (6, 8)])
def test_small_components_survive_beside_huge_ones(shape):
    rng = np.random.default_rng(0)
    plain = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    frame = pd.DataFrame(plain * rng.permutation(np.logspace(-15, 15, shape[1])))
    out = frame.fe.pca(whiten=True)
    rank = min(shape[0] - 1, shape[1])
    assert_allclose(out.iloc[:, :rank].cov(), np.eye(rank), atol=1e-8)
    assert_allclose(out.fe.inverse_transform(), frame, rtol=1e-8)


def test_a_large_offset_costs_no_digits():
    i = np.arange(20)
    with pytest.warns(FeatureWarning, match="column 'i' holds 99.3%.*scale"):
        out = (pd.DataFrame({"i": i, "odd": i % 2}) + 1e9).fe.pca()
    assert_allclose(out.fe.recipe["pca"].explained_variance, np.linalg.eigvalsh(np.cov(i, i % 2))[::-1], rtol=1e-12)
    long = table(70_000, 30).round()
    variances = [(long + offset).fe.pca().fe.recipe["pca"].explained_variance for offset in (0, 1e9)]
    assert_allclose(*variances, rtol=1e-10)


@pytest.mark.parametrize(
    ("unit", "offset", "dtype"), [(1, 0, float), (1e12, 0, float), (1e-3, 1e9, float), (1e6, 0, "float32")]
)
def test_whitening_does_not_blow_up_a_component_without_spread(unit, offset, dtype):
    a, b = (np.random.default_rng(0).normal(size=(2, 300)) * unit + offset).astype(dtype)
    frame = pd.DataFrame({"a": a, "b": b, "sum": a + b, "constant": 3.3})
    out = frame.fe.pca(whiten=True)
    assert_allclose(out.std(), [1, 1, 0, 0], atol=1e-3)
    assert out.fe.recipe["pca"].explained_variance.tolist()[2:] == [0, 0]
    assert_frame_equal(out.fe.inverse_transform(), frame, rtol=1e-9)


def test_constant_columns_give_zeros():
    out = pd.DataFrame({"a": [3.3] * 700, "b": 0.7}).fe.pca(whiten=True)
    assert not out.to_numpy().any()
    assert out.fe.recipe["pca"].explained_variance_ratio.tolist() == [0, 0]


def test_signs_do_not_depend_on_row_order_when_loadings_tie():
    frame = table(50, 2)
    found = [frame.sample(frac=1, random_state=seed).fe.scale().fe.pca().fe.recipe["pca"].loadings for seed in range(8)]
    for loadings in found:
        assert_frame_equal(loadings, found[0])


def test_absent_components_are_zero_and_gaps_stay_gaps():
    out = table(50, 4).fe.pca()
    invert = out.fe.recipe.inverse_transform
    assert_frame_equal(invert(out[["PC3", "PC1"]]), invert(out.assign(PC2=0, PC4=0)))
    assert invert(out.assign(PC2=np.nan)).isna().all(axis=None)
    with pytest.raises(FeatureError, match="'PC2' holds inf"):
        invert(out.assign(PC2=np.inf))


@pytest.mark.parametrize("shape", [(300, 6), (30, 20), (30, 90)])
def test_merged_tallies_equal_one(shape):
    frame, step = table(*shape).round() + 1e6, Pca(n_components=3)
    parts = [frame.iloc[rows] for rows in (slice(0), slice(1), slice(1, 17), slice(0), slice(17, None))]
    merged = step.conclude(reduce(lambda a, b: a.merge(b), (step.tally(from_frame(part), None) for part in parts)))
    assert_frame_equal(merged.loadings, frame.fe.pca(3).fe.recipe["pca"].loadings, atol=1e-9)


@pytest.mark.parametrize("n_rows", [3, 50, 6_000])
@pytest.mark.parametrize("verb", ["pca", "kpca", "lda"])
@pytest.mark.parametrize(
    ("value", "message"),
    [(np.nan, "missing in 1 rows. Run impute"), (np.inf, "holds inf"), ("?", "holds '\\?'"), (1e300, "Run scale")],
)
def test_projections_name_a_bad_value(verb, n_rows, value, message):
    def project(frame):
        options = {"landmarks": 20, "gamma": 1e-3} if verb == "kpca" else {}
        return getattr(frame.fe.target("y").fe, verb)(columns=["x0", "x1", "x2", "x3"], **options)

    good = table(n_rows, 4).assign(y=np.arange(n_rows) % 2 == 0)
    bad = good.assign(x2=[*good["x2"].iloc[1:], value])
    with pytest.raises(FeatureError, match=f"{verb}: column 'x2'.*{message}"):
        project(bad)
    recipe = project(good).fe.recipe
    with nullcontext() if value == 1e300 and verb != "kpca" else pytest.raises(FeatureError, match=message):
        recipe.transform(bad)


@pytest.mark.parametrize(
    ("frame", "count", "message"),
    [
        (table(9, 3), 4, "at most 3"),
        (table(9, 3), 0, "n_components=0"),
        (table(9, 3), 1.0, "n_components=1.0"),
        (table(9, 3), True, "n_components=True"),
        (table(9, 3), ["x0"], "columns="),
        (table(1, 3), 1, "one sample"),
        (table(9, 3) * 1e-200, 1, "Run scale"),
        (pd.DataFrame({"a": ["u", "v"]}), None, "no numeric column"),
        (pd.DataFrame({"a": 2**60 + np.arange(5), "b": range(5)}), None, "Subtract their minimum"),
    ],
)
def test_refusals(frame, count, message):
    with pytest.raises(FeatureError, match=message):
        frame.fe.pca(count)


@pytest.mark.parametrize("offset", [0.3, 1e6])
def test_a_long_table_equals_scikit_learn_whether_or_not_it_needs_centring(offset):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(30_000, 6)) @ rng.normal(size=(6, 6)) + offset)
    out = frame.fe.pca()
    np.testing.assert_allclose(out, PCA(svd_solver="full").fit_transform(frame), atol=1e-7)
    np.testing.assert_allclose(out.fe.inverse_transform(), frame, rtol=1e-9, atol=1e-12)
