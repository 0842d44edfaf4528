"""Selecting features and tracing penalties, beside scikit-learn, statsmodels and pandas by hand."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn import feature_selection as fs
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge, lasso_path
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import StandardScaler

import pandas_fe  # noqa: F401
from benchmarks.harness import Race

SMALL, WIDE, TALL = (150, 5), (200, 20_000), (200_000, 20)


def table(shape, classes=False):
    rng = np.random.default_rng(0)
    x = rng.normal(size=shape)
    y = x[:, :3] @ [3, -2, 1.5] + 2 * rng.normal(size=len(x))
    return pd.DataFrame(x).add_prefix("x").assign(y=(y > 0).astype(int) if classes else y)


def size(shape):
    return f"{shape[0]:,} x {shape[1]:,}"


def same_columns(ours, theirs):
    assert list(ours.columns.drop("y")) == list(theirs)


def selector_race(work, shape, selector, *, classes=False, **options):
    frame = table(shape, classes)
    x, y = frame.drop(columns="y"), frame["y"]
    return Race(
        f"select_features, {work}, {size(shape)}",
        lambda: frame.fe.select_features("y", **options),
        type(selector).__name__,
        lambda: selector.set_output(transform="pandas").fit_transform(x, y),
        same_columns,
        2,
    )


def forward_race(shape, classes):
    frame = table(shape, classes)
    x, y = frame.drop(columns="y"), frame["y"]

    def p_value(columns):
        design = sm.add_constant(x[columns].to_numpy())
        return (sm.Logit(y.to_numpy(), design).fit(disp=0) if classes else sm.OLS(y.to_numpy(), design).fit()).pvalues[
            -1
        ]

    def by_hand():
        chosen = []
        while p := {label: p_value([*chosen, label]) for label in x if label not in chosen}:
            if min(p.values()) >= 0.05:
                break
            chosen.append(min(p, key=p.get))
        return [label for label in x if label in chosen]

    work = f"select_features, forward {'logistic' if classes else 'linear'}, {size(shape)}"
    return Race(work, lambda: frame.fe.select_features("y", search="forward"), "statsmodels", by_hand, same_columns, 2)


def redundant_race(shape):
    frame = table(shape).fe.target("y")
    frame["x4"] = frame["x0"] + frame["x4"] / 10

    def by_hand():
        x = frame.drop(columns="y")
        x = x.loc[:, x.min() < x.max()]
        return x.loc[:, ~(np.abs(np.triu(np.corrcoef(x, rowvar=False), 1)) >= 0.95).any(axis=0)]

    return Race(f"drop_redundant, {size(shape)}", lambda: frame.fe.drop_redundant(), "NumPy", by_hand, same_columns, 2)


def lasso_predictions(x, y, new, strengths):
    return new @ lasso_path(x, y - y.mean(), alphas=strengths)[1] + y.mean()


def ridge_predictions(x, y, new, strengths):
    return Ridge(strengths, solver="svd").fit(x, np.tile(y[:, np.newaxis], len(strengths))).predict(new)


def logistic_predictions(x, y, new, strengths):
    models = (LogisticRegression(C=1 / strength, l1_ratio=1, solver="liblinear") for strength in strengths)
    return np.column_stack([model.fit(x, y).decision_function(new) for model in models])


def path_race(work, shape, penalty, predictions, classes=False):
    frame = table(shape, classes)
    strengths = frame.fe.regularization_path("y", penalty=penalty).errors.index.to_numpy()

    def by_hand():
        x, y, errors = frame.drop(columns="y").to_numpy(), frame["y"].to_numpy(), []
        everything = np.arange(len(y))
        for train, test in [*(StratifiedKFold() if classes else KFold()).split(x, y), (everything, everything)]:
            scaler, truth = StandardScaler().fit(x[train]), y[test, np.newaxis]
            found = predictions(scaler.transform(x[train]), y[train], scaler.transform(x[test]), strengths)
            errors.append((np.logaddexp(0, found * (1 - 2 * truth)) if classes else (found - truth) ** 2).mean(axis=0))
        return np.mean(errors[:-1], axis=0)

    return Race(
        f"regularization_path, {work}, {size(shape)}",
        lambda: frame.fe.regularization_path("y", penalty=penalty),
        "scikit-learn",
        by_hand,
        lambda ours, theirs: np.testing.assert_allclose(ours.errors["validation"], theirs, rtol=0.05),
        2,
    )


def races():
    for shape in (SMALL, WIDE, TALL):
        yield selector_race("F test", shape, fs.SelectKBest(k=3), classes=True, by="f_test", k=3)
        yield selector_race("ridge weights", shape, fs.SelectFromModel(Ridge()), by=Ridge())
    forest = RandomForestRegressor(30, random_state=0)
    yield selector_race("forest", (2_000, 20), fs.SelectFromModel(forest), by=forest)
    for shape in (SMALL, (20_000, 20)):
        yield selector_race("cross-validated elimination", shape, fs.RFECV(Ridge()), by=Ridge(), search="rfe")
        forward = fs.SequentialFeatureSelector(Ridge(), n_features_to_select=3)
        yield selector_race("forward by score", shape, forward, by=Ridge(), search="forward", k=3)
        yield forward_race(shape, classes=False)
        yield forward_race(shape, classes=True)
    for shape in (SMALL, (200, 8_000), TALL):
        yield redundant_race(shape)
    for shape in (SMALL, (200, 5_000), TALL):
        yield path_race("lasso", shape, "l1", lasso_predictions)
        yield path_race("ridge", shape, "l2", ridge_predictions)
    for shape in (SMALL, (200, 2_000), (10_000, 20)):
        yield path_race("L1 logistic", shape, "l1", logistic_predictions, classes=True)
