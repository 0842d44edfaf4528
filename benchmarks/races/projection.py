"""PCA, kernel PCA and LDA beside scikit-learn, with its default choice of solver."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import pandas_fe  # noqa: F401
from benchmarks.harness import Race

PEER = "scikit-learn"
SMALL, WIDE, TALL = (150, 5), (200, 20_000), (500_000, 50)


def table(n_rows, n_columns):
    """Standardised columns that share five factors, and three classes that follow two of those."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n_rows, 5))
    values = rng.normal(size=(n_columns, n_rows))
    values += rng.normal(size=(n_columns, 5)) * [1.0, 0.85, 0.7, 0.55, 0.4] @ factors.T
    values /= values.std(axis=1, keepdims=True)
    return pd.DataFrame(values.T).add_prefix("x"), factors[:, :3].argmax(axis=1)


def error(ours, theirs):
    """The distance between two sets of components, apart from their signs, as a share of their size."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    return np.linalg.norm(ours * np.sign((ours * theirs).sum(axis=0)) - theirs) / np.linalg.norm(theirs)


def agree(ours, theirs):
    assert error(ours, theirs) < 1e-6, error(ours, theirs)


def against_scikit_learn(name, shape, fit, peer, target=2):
    """Fitting and projecting a table; for a small one, replaying one record too."""
    X, y = table(*shape)
    work, peer = f"{name}, {shape[0]:,} x {shape[1]:,}", peer.set_output(transform="pandas")
    yield Race(work, lambda: fit(X, y), PEER, lambda: peer.fit_transform(X, y), agree, target)
    if shape == SMALL:
        recipe, record = fit(X, y).fe.recipe, X.iloc[0].to_dict()
        peer.fit(X, y)
        row = X.head(1)
        yield Race(f"{name}, one record", lambda: recipe.transform(record), PEER, lambda: peer.transform(row), agree, 2)


def landmarks():
    X, _ = table(20_000, 10)
    exact, rough = X.fe.kpca(5), X.fe.kpca(5, landmarks=1_000)
    eigenvalues = [out.fe.recipe["kpca"].eigenvalues for out in (rough, exact)]
    errors = f"components off by {error(rough, exact):.2%}, eigenvalues by {error(*eigenvalues):.2%}"
    yield Race(
        f"Kernel PCA, 20,000 x 10, approximate (1,000 landmarks): {errors}", lambda: X.fe.kpca(5, landmarks=1_000)
    )
    for n_rows in (100_000, 1_000_000):
        long, _ = table(n_rows, 10)
        yield Race(f"Kernel PCA, {n_rows:,} x 10, approximate (1,000 landmarks)", lambda long=long: long.fe.kpca(5))


def races():
    for shape in (SMALL, WIDE, TALL):
        yield from against_scikit_learn("PCA", shape, lambda X, _: X.fe.pca(5), PCA(5, random_state=0))
    for shape in (SMALL, WIDE, TALL):
        yield from against_scikit_learn("LDA", shape, lambda X, y: X.fe.lda(y), LinearDiscriminantAnalysis())
    for shape, target in [(SMALL, 2), (WIDE, 2), ((10_000, 10), 3)]:
        peer = KernelPCA(5, kernel="rbf", random_state=0)
        yield from against_scikit_learn("Exact kernel PCA", shape, lambda X, _: X.fe.kpca(5), peer, target)
    yield from landmarks()
