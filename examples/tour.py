"""A tour in pictures. Run it cell by cell in an editor, or whole: `python examples/tour.py [folder]`."""

# %%
import sys
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_wine, make_circles, make_moons, make_regression
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pandas_fe import fe

given = [] if "ipykernel" in sys.modules else sys.argv[1:]  # a notebook's arguments are its kernel's
folder = Path(given[0] if given else tempfile.mkdtemp(prefix="tour-"))
folder.mkdir(parents=True, exist_ok=True)


def panels(rows, columns):
    return plt.subplots(rows, columns, figsize=(6.4 * columns, 4.4 * rows), layout="constrained")


# %% [markdown]
# ## Wine: which measurements tell three cultivars apart?
# The report gives the answer in words, and is one file to send to a colleague.

# %%
bunch = load_wine(as_frame=True)
wine = bunch.data.assign(cultivar=bunch.target.map({0: "Barolo", 1: "Grignolino", 2: "Barbera"}))
train, test = fe(wine).target("cultivar").fe.split(test_size=0.3)

report = train.fe.report()
report.save(folder / "wine.html")
print(report)

train.fe.plot.ranking(report.ranking).figure.savefig(folder / "wine_ranking.png")
train.fe.plot.associations().figure.savefig(folder / "wine_associations.png")

# %% [markdown]
# Keep the best eight, and see what their principal components are made of.

# %%
selected = train.fe.encode_labels().fe.scale().fe.select_features(k=8)
components = selected.fe.pca()

figure, (left, middle, right) = panels(1, 3)
selected.fe.plot.selection(ax=left)
components.fe.plot.explained_variance(ax=middle)
components.fe.plot.loadings(n_components=3, ax=right)
figure.savefig(folder / "wine_pca.png")

# %% [markdown]
# PCA ignores the classes, and LDA looks for them. Each model learns from the training rows, and its regions
# are drawn under the test rows. The legend has the names, though the frame holds 0, 1 and 2.

# %%
figure, axes = panels(1, 2)
for ax, name, out in zip(axes, ["PCA", "LDA"], [selected.fe.pca(2), selected.fe.lda()], strict=True):
    model = LogisticRegression().fit(out.drop(columns="cultivar"), out["cultivar"])
    replayed = out.fe.recipe.transform(test)
    accuracy = model.score(replayed.drop(columns="cultivar"), replayed["cultivar"])
    replayed.fe.plot.projection(model=model, ax=ax).set_title(f"{name}: test accuracy {accuracy:.0%}", loc="left")
    print(f"{name}: test accuracy {accuracy:.3f}")
figure.savefig(folder / "wine_projections.png")

# %% [markdown]
# ## Moons and circles: no straight line separates them, until kernel PCA unfolds them

# %%
shapes = {
    "moons": make_moons(100, random_state=123),
    "circles": make_circles(1000, random_state=123, noise=0.1, factor=0.2),
}
figure, axes = panels(2, 2)
for (left, right), (name, (points, side)) in zip(axes, shapes.items(), strict=True):
    table = fe(pd.DataFrame(points, columns=["x", "y"]).assign(side=side)).target("side")
    for ax, method, out in [(left, "PCA", table.fe.pca()), (right, "kernel PCA", table.fe.kpca(gamma=15))]:
        model = make_pipeline(StandardScaler(), LogisticRegression())
        out.fe.plot.projection(model=model, ax=ax).set_title(f"{name}, {method}", loc="left")
figure.savefig(folder / "kernel_pca.png")

# %% [markdown]
# ## Ridge against lasso: 50 features, of which 10 matter, and 60 rows to learn from
# Ridge shrinks every weight. Lasso sets many to 0, and so misses new rows by much less.

# %%
points, amount = make_regression(120, 50, n_informative=10, noise=20, random_state=123)
table = pd.DataFrame(points).add_prefix("x").assign(amount=amount)
train, test = fe(table).target("amount").fe.split(test_size=0.5)
train = train.fe.scale()
test = train.fe.recipe.transform(test)

figure, axes = panels(2, 3)
for (left, middle, right), name, kind in zip(axes, ["ridge", "lasso"], [Ridge, Lasso], strict=True):
    path = train.fe.regularization_path(penalty=name)
    model = kind(alpha=path.best_strength, max_iter=10_000).fit(train.drop(columns="amount"), train["amount"])
    train.fe.plot.regularization_path(path, ax=left).set_title(name, loc="left")
    train.fe.plot.coefficients(model, top=15, ax=middle)
    test.fe.plot.residuals(model, ax=right)
    fit = model.score(test.drop(columns="amount"), test["amount"])
    print(f"{name}: {np.count_nonzero(model.coef_)} weights, test R² {fit:.3f}")
figure.savefig(folder / "ridge_and_lasso.png")

print(f"The figures and the report are in {folder}")
