import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.datasets import make_circles, make_moons
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import sigmoid_kernel
from sklearn.preprocessing import KernelCenterer

from pandas_fe import FeatureError, FeatureWarning
from tests.data import wine

KERNELS = ["rbf", "poly", "sigmoid", "linear", "cosine"]


def table(n_rows, n_columns=5, seed=0):
    values = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    return pd.DataFrame(values * np.linspace(1.5, 0.5, n_columns) + 0.3)


def separates(values, classes):
    return np.count_nonzero(np.diff(classes[np.argsort(values.to_numpy())])) == 1


def aligned(ours, theirs):
    return ours.to_numpy() * np.sign((ours.to_numpy() * np.asarray(theirs)).sum(axis=0))


def test_published_moons():
    X, y = make_moons(100, random_state=123)
    out = pd.DataFrame(X).fe.kpca(gamma=15)
    recipe = out.fe.recipe
    assert separates(out["KPC1"], y)
    assert abs(recipe["kpca"].eigenvectors.loc[25, "KPC1"]) == pytest.approx(0.07877284, abs=1e-8)
    assert abs(out.loc[25, "KPC1"]) == pytest.approx(0.20934501, abs=1e-8)
    assert_allclose(recipe.transform(dict(enumerate(X[25]))), out.loc[[25]])


def test_published_circles():
    X, y = make_circles(1000, random_state=123, noise=0.1, factor=0.2)
    assert separates(pd.DataFrame(X).fe.kpca(gamma=15)["KPC1"], y)
    assert not separates(pd.DataFrame(X).fe.pca()["PC1"], y)


@pytest.mark.parametrize("shape", [(60, 5), (40, 90), (300, 5), (900, 5)])
@pytest.mark.parametrize(
    "options", [*({"kernel": kernel} for kernel in KERNELS), {"kernel": "poly", "degree": 6, "coef0": 2, "gamma": 0.05}]
)
def test_equals_scikit_learn(shape, options):
    train, new = table(*shape), table(30, shape[1], seed=1)
    out, peer = train.fe.kpca(4, **options), KernelPCA(4, eigen_solver="dense", **options)
    step = out.fe.recipe["kpca"]
    assert_allclose(out, peer.fit_transform(train), atol=1e-6)
    assert_allclose(out.fe.recipe.transform(new), peer.transform(new), atol=1e-6)
    assert_allclose(out.fe.recipe.transform(train), out, atol=1e-11)
    assert_allclose(step.eigenvalues, peer.eigenvalues_, rtol=1e-10)
    assert_allclose(step.eigenvectors, peer.eigenvectors_, atol=1e-7)
    assert set(step.summary()["method"]) == {"exact"}


@pytest.mark.parametrize("kernel", ["rbf", "sigmoid", "linear"])
def test_the_shortcut_for_thousands_of_rows_stays_exact(kernel):
    frame = table(4_000)
    peer = KernelPCA(3, kernel=kernel, random_state=0)
    assert_allclose(frame.fe.kpca(3, kernel=kernel), peer.fit_transform(frame), atol=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_large_offset_costs_no_digits(kernel):
    frame = (4 * table(500)).round()
    assert_allclose(*((frame + offset).fe.kpca(kernel=kernel, gamma=0.01) for offset in (0, 1e9)), atol=1e-7)


def test_far_apart_clusters_keep_their_inner_distances():
    frame = (4 * table(100, 2)).round()
    near, far = (frame.add(gap * (frame.index % 2), axis=0).fe.kpca(3, gamma=0.05) for gap in (100, 1e9))
    assert_allclose(far, near, atol=1e-6)


def test_cosine_takes_a_row_of_zeros():
    frame = table(30)
    frame.iloc[0] = 0
    assert_allclose(frame.fe.kpca(kernel="cosine"), KernelPCA(2, kernel="cosine").fit_transform(frame), atol=1e-9)


@pytest.mark.parametrize(("n_rows", "count"), [(30, 25), (500, 2)])
def test_an_indefinite_kernel_gives_its_positive_components(n_rows, count):
    frame = table(n_rows, 2)
    spectrum = np.linalg.eigvalsh(KernelCenterer().fit_transform(sigmoid_kernel(frame, gamma=2)))[::-1]
    assert -spectrum[-1] > spectrum[2]
    positive = spectrum[spectrum > 1e-10][:count]
    if len(positive) < count:
        with pytest.warns(FeatureWarning, match=f"only {len(positive)} of the {count} components"):
            out = frame.fe.kpca(count, kernel="sigmoid", gamma=2)
    else:
        out = frame.fe.kpca(count, kernel="sigmoid", gamma=2)
    assert_allclose(out.fe.recipe["kpca"].eigenvalues, positive, atol=1e-10)


@pytest.mark.parametrize(("n_rows", "landmarks"), [(50, None), (600, None), (600, 30)])
def test_components_without_spread_are_left_out(n_rows, landmarks):
    with pytest.warns(FeatureWarning, match="only 2 of the 4"):
        out = table(n_rows, 2).fe.kpca(4, kernel="linear", landmarks=landmarks)
    assert out.columns.tolist() == ["KPC1", "KPC2"]
    for kernel in KERNELS:
        with pytest.raises(FeatureError, match="no difference among the rows"):
            (table(n_rows) * 0 + 0.7).fe.kpca(kernel=kernel, landmarks=landmarks)


def test_warns_when_no_row_is_near_another():
    with pytest.warns(FeatureWarning, match="Run scale first, or lower gamma"):
        out = (table(500) * 1e4).fe.kpca()
    assert_allclose(out.fe.recipe["kpca"].eigenvalues, 1)


@pytest.mark.parametrize("kernel", KERNELS)
def test_landmarks_come_close_to_the_exact_result(kernel):
    frame = table(1_500)
    exact, out = frame.fe.kpca(3, kernel=kernel), frame.fe.kpca(3, kernel=kernel, landmarks=400)
    assert np.linalg.norm(aligned(out, exact) - exact) < 0.01 * np.linalg.norm(exact)
    assert_frame_equal(out, frame.fe.kpca(3, kernel=kernel, landmarks=400), check_exact=True)
    assert set(out.fe.recipe["kpca"].summary()["method"]) == {"approximate: 400 landmarks for 1,500 rows"}


def test_a_long_table_takes_landmarks_and_bounded_memory():
    # Repeating every row leaves the exact components as they are, so the short table is the reference.
    short, repeats = table(1_000, 3), 40
    long = pd.concat([short] * repeats, ignore_index=True)
    exact = short.fe.kpca(3)
    tracemalloc.start()
    out = long.fe.kpca(3)
    back = out.fe.inverse_transform()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(long) * 1_000 / 2
    assert_allclose(aligned(out.head(1_000), exact), exact, atol=0.01)
    assert_allclose(out.fe.recipe["kpca"].eigenvalues, repeats * exact.fe.recipe["kpca"].eigenvalues, rtol=1e-4)
    assert (back - long).var().sum() < 0.3 * long.var().sum()


def test_the_inverse_is_closer_than_scikit_learns_on_new_rows():
    scaled = wine().drop(columns="target").fe.scale().fe.reset()
    moons = pd.DataFrame(make_moons(400, noise=0.05, random_state=0)[0])
    for frame, gamma in [(scaled, None), (moons, 2)]:
        train, new = frame.iloc[::2], frame.iloc[1::2]
        recipe = train.fe.kpca(4, gamma=gamma).fe.recipe
        peer = KernelPCA(4, kernel="rbf", gamma=gamma, fit_inverse_transform=True).fit(train)
        ours, theirs = (np.linalg.norm(one.inverse_transform(one.transform(new)) - new) for one in (recipe, peer))
        assert ours < theirs


def test_the_inverse_of_a_full_linear_kernel_is_the_input():
    frame = table(80, 3) + 1e3
    out = frame.fe.kpca(3, kernel="linear")
    invert = out.fe.recipe.inverse_transform
    assert_frame_equal(invert(out), frame, rtol=1e-9)
    assert_frame_equal(invert(out[["KPC2"]]), invert(out.assign(KPC1=0, KPC3=0)))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table(100_000, 2), {"landmarks": None}, "100,000 rows needs 40 GB.*landmarks='auto'"),
        (table(1), {}, "one sample"),
        (table(9) * 1e100, {"kernel": "poly"}, "overflows"),
        (table(500) * 1e100, {"kernel": "poly"}, "overflows"),
        (table(9), {"kernel": "gauss"}, "'rbf'"),
        (table(9), {"gamma": 0}, "gamma=0"),
        (table(9), {"gamma": "scale"}, "gamma='scale'"),
        (table(9), {"coef0": np.nan}, "coef0=nan"),
        (table(9), {"degree": 2.5}, "degree=2.5"),
        (table(9), {"n_components": 0.9}, "n_components=0.9"),
        (table(9), {"landmarks": 2}, "above n_components"),
        (table(9), {"landmarks": 50_000}, "up to 10,000"),
        (table(9), {"random_state": None}, "random_state=None"),
    ],
)
def test_refusals(frame, options, message):
    with pytest.raises(FeatureError, match=message):
        frame.fe.kpca(**options)


def test_the_recipe_does_not_share_memory_with_a_large_frame():
    values = np.random.default_rng(0).normal(size=(1_100, 100))
    frame = pd.DataFrame(values.T, copy=False)
    recipe, row = frame.fe.kpca(2).fe.recipe, frame.head(1).copy()
    before = recipe.transform(row)
    recipe = frame.fe.kpca(2).fe.recipe
    values[:] = 0
    np.testing.assert_array_equal(recipe.transform(row), before)


def test_remaking_some_tiles_changes_nothing(monkeypatch):
    frame = table(1_500)
    held = frame.fe.kpca(3)
    monkeypatch.setattr("pandas_fe.stats.kernels._LEAST_FRUGAL_POINTS", 1_000)
    np.testing.assert_array_equal(frame.fe.kpca(3), held)
