"""derive, datetime_parts and interactions beside pandas, skrub and scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures
from skrub import DatetimeEncoder, ToDatetime

import pandas_fe  # noqa: F401 (registers df.fe)
from benchmarks.harness import Race

EXPRESSION = "log(x0 + 1) * x1 / (x2 + 1)"
PARTS = ["year", "month", "day", "hour", "weekday"]


def numbers(n_rows, n_columns):
    return pd.DataFrame(np.random.default_rng(0).random((n_rows, n_columns))).add_prefix("x")


def times(n_rows):
    seconds = np.random.default_rng(0).integers(16 * 10**8, 17 * 10**8, n_rows)
    return pd.DataFrame({"t": pd.to_datetime(seconds, unit="s")})


def same_values(ours, theirs):
    np.testing.assert_allclose(ours, theirs)


def same_parts(ours, theirs):
    same_values(ours, theirs.assign(t_weekday=theirs["t_weekday"] - 1))  # skrub's Monday is 1


def derive_race(n_rows, n_columns):
    table = numbers(n_rows, n_columns)
    peer = FunctionTransformer(lambda frame: frame.eval(f"z = {EXPRESSION}"))
    return Race(
        f"derive, {n_rows:,} x {n_columns:,}",
        lambda: table.fe.derive(z=EXPRESSION),
        "DataFrame.eval in a FunctionTransformer",
        lambda: peer.fit_transform(table),
        lambda ours, theirs: same_values(ours["z"], theirs["z"]),
        target=2,
    )


def date_race(name, table):
    encoder = DatetimeEncoder(add_weekday=True, add_total_seconds=False)
    return Race(
        f"datetime_parts, {len(table):,} {name}",
        lambda: table.fe.datetime_parts(parts=PARTS),
        "skrub",
        lambda: encoder.fit_transform(ToDatetime().fit_transform(table["t"])),
        same_parts,
        target=2,
    )


def polynomial():
    return make_pipeline(PolynomialFeatures(include_bias=False)).set_output(transform="pandas")


def interactions_race(n_rows, n_columns):
    table = numbers(n_rows, n_columns)
    return Race(
        f"interactions, {n_rows:,} x {n_columns:,}",
        lambda: table.fe.interactions(),
        "PolynomialFeatures",
        lambda: polynomial().fit_transform(table),
        same_values,
        target=2,
    )


def record_race():
    table = numbers(150, 5)
    recipe, peer, record = table.fe.interactions().fe.recipe, polynomial().fit(table), table.iloc[0].to_dict()
    return Race(
        "interactions, one record",
        lambda: recipe.transform(record),
        "PolynomialFeatures",
        lambda: peer.transform(pd.DataFrame([record])),
        same_values,
        target=2,
    )


def races():
    for shape in ((150, 5), (200, 20_000), (1_000_000, 5)):
        yield derive_race(*shape)
    for n_rows in (150, 1_000_000):
        yield date_race("datetimes", times(n_rows))
    yield date_race("ISO texts", times(300_000).astype(str))
    for shape in ((150, 5), (200, 200), (300_000, 10)):
        yield interactions_race(*shape)
    yield record_race()
