import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import pandas_fe
from pandas_fe import FeatureError, Recipe
from tests.data import FAMILIES, assert_same_values, in_family, mixed_table, real

MODELS = ["linear", "trees"]


def messy(n_rows=300):
    rng, table = np.random.default_rng(0), mixed_table(n_rows).drop(columns="label")
    return table.assign(
        id=np.arange(n_rows),
        name=[f"person {i}" for i in range(n_rows)],
        shop_id=rng.integers(100, 104, n_rows),
        town=[f"town {i}" for i in rng.integers(0, 90, n_rows)],
        day=table["when"].dt.strftime("%Y-%m-%d"),
        wait=pd.to_timedelta(rng.integers(1, 500, n_rows), unit="min"),
        asked=pd.Series(rng.choice([True, False, None], n_rows), dtype=object),
        ratio=np.where(np.arange(n_rows) == 5, np.inf, rng.lognormal(0, 2, n_rows)),
        same=3.3,
        empty=np.nan,
        word="always",
    )


def columns_of(out, kind):
    return {label for step in out.fe.recipe if step.kind == kind for label in step.columns}


def as_numbers(out):
    assert all(isinstance(dtype, np.dtype) and dtype.kind in "if" for dtype in out.dtypes)
    return out.to_numpy(float)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("supervised", [True, False])
def test_every_kind_of_column_becomes_numbers_also_when_new_data_is_strange(model, supervised, tmp_path):
    table = messy()
    out = table.fe.prepare(model=model, target="price" if supervised else None)
    assert columns_of(out, "drop") >= {"id", "name", "same", "empty", "word", "wait"}
    assert "town" in columns_of(out, "target_encode" if supervised else "group_rare")
    assert "shop_id" in columns_of(out, "one_hot")
    assert columns_of(out, "datetime_parts") == {"when", "day"}
    assert {"size", "wait_days", "day_elapsed"} <= set(out)
    assert not supervised or out["price"].equals(table["price"])
    out.fe.recipe.save(tmp_path / "recipe")
    recipe, record = pandas_fe.load(tmp_path / "recipe"), table.iloc[0].to_dict()
    unseen = dict.fromkeys(["color", "tree", "size", "town"], "new") | {"shop_id": 7, "day": "2200-01-01"}
    extreme = {"a": -np.inf, "amount": -1e300, "ratio": -5.0, "count": 10**15}
    for changes in ({}, unseen, extreme, dict.fromkeys(table.columns.drop("price"))):
        numbers = as_numbers(recipe.transform(record | changes).drop(columns="price"))
        assert not np.isinf(numbers).any()
        assert model == "trees" or np.abs(numbers).max() < 100
    assert model == "trees" or np.isfinite(as_numbers(out)).all()


@pytest.mark.parametrize("family", FAMILIES)
def test_dtype_families_agree_on_a_real_table(family):
    credit = real("credit_data")
    expected = credit.fe.prepare(target="Status").head(200)
    assert_same_values(in_family(credit, family).fe.prepare(target="Status").head(200), expected)


def test_credit_beats_the_default_pipeline():
    credit, folds = real("credit_data"), StratifiedKFold(5, shuffle=True, random_state=0)
    pipeline = make_pipeline(Recipe().prepare(), LogisticRegression(max_iter=1_000))
    scores = cross_val_score(pipeline, credit.drop(columns="Status"), credit["Status"], cv=folds, scoring="roc_auc")
    assert scores.mean() > 0.849  # skrub has 0.8425, and splines of every column 0.849


def test_a_forest_takes_the_output_for_trees():
    penguins = real("penguins")
    pipeline = make_pipeline(Recipe().prepare(model="trees"), RandomForestClassifier(20, random_state=0))
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    assert cross_val_score(pipeline, penguins.drop(columns="species"), penguins["species"], cv=folds).mean() > 0.95


def test_skew_and_curves_follow_the_target_and_are_chosen_again_at_a_refit():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"bent": rng.normal(size=2_000), "logged": rng.lognormal(3, 1.5, 2_000)})
    noise = rng.normal(size=2_000)
    curved = table["bent"] ** 2 + np.log(table["logged"]) + noise
    out = table.fe.prepare(target=curved)
    assert "bent" in columns_of(out, "spline")
    assert columns_of(out, "power") == {"logged"}
    assert Ridge().fit(out, curved).score(out, curved) > 0.79  # the noise leaves 0.81
    refitted = out.fe.recipe.fit(table, table["bent"] + table["logged"] / 50 + noise)
    assert "power" not in [step.kind for step in refitted]
    assert "bent_sp0" not in refitted.get_feature_names_out()


def test_one_mistyped_value_does_not_flatten_its_column():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1_000)
    y = x + rng.normal(scale=0.1, size=1_000)
    out = pd.DataFrame({"x": np.r_[1e9, x[1:]]}).fe.prepare(target=y)
    assert out["x"][1:].std() > 0.7


@pytest.mark.parametrize("model", MODELS)
def test_choices_leak_nothing(model):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({f"c{i}": rng.integers(0, 200, 600) for i in range(5)}).astype("category")
    pipeline = make_pipeline(Recipe().prepare(model=model), Ridge())
    y = rng.normal(size=600)
    assert pipeline[-1].fit(features := pipeline[0].fit_transform(noise, y), y).score(features, y) < 0.05
    assert cross_val_score(pipeline, noise, y, cv=KFold(3)).mean() < 0.02


def test_an_order_is_kept_also_for_levels_without_training_rows():
    dtype = pd.CategoricalDtype(["cold", "cool", "warm", "other", "hot"], ordered=True)
    recipe = pd.DataFrame({"t": ["cold", "hot", "warm", "hot"]}, dtype=dtype).fe.prepare(model="trees").fe.recipe
    new = pd.DataFrame({"t": ["cold", "cool", "other", "hot", "unheard of"]})
    assert recipe.transform(new)["t"].tolist() == [0, 1, 3, 4, 2]


def test_columns_that_only_resemble_ids_or_constants_are_kept():
    table = pd.DataFrame(
        {"year": range(1950, 2000), "paid": range(50), "pool": ["yes", None] * 25, "x": [1, None] * 25}
    )
    assert {"year", "paid", "pool_yes", "x_missing"} <= set(table.fe.prepare())


def test_unlisted_columns_and_the_target_pass_through():
    table = messy()
    out = table.fe.prepare(["a", "town", "when"], target="price")
    others = table.columns.drop(["a", "town", "when"])
    assert_frame_equal(out[others], table[others])


def test_awkward_labels():
    table = messy()[["a", "wait", "when", "town", "b", "price"]]
    odd = table.set_axis([0, "`w`", ("t", 1), 2.5, "t_1_elapsed", "price"], axis=1)
    np.testing.assert_array_equal(odd.fe.prepare(target="price"), table.fe.prepare(target="price"))


def test_the_inverse_returns_the_rows():
    credit = real("credit_data")
    back = credit.fe.prepare(target="Status").fe.inverse_transform()
    assert list(back) == list(credit)
    assert_frame_equal(back[["Home", "Job", "Age", "Status"]], credit[["Home", "Job", "Age", "Status"]])
    assert back["Income"].isna().equals(credit["Income"].isna())


@pytest.mark.parametrize("y", [["u"] * 300, [np.nan] * 300, [2.5] * 300, [None, "u", "v"] * 100])
def test_targets_with_little_to_learn_from(y):
    out = messy().assign(y=y).fe.prepare(target="y")
    assert np.isfinite(as_numbers(out.drop(columns="y"))).all()


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_magnitudes(unit):
    table = pd.DataFrame({"x": np.random.default_rng(0).lognormal(0, 1.5, 200) * unit})
    assert table.fe.prepare()["x"].std(ddof=0) == pytest.approx(1)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1,200", "7", "?"], "'x' looks like numbers held as text"),
        (["01/02/2024", "02/02/2024", "03/02/2024"], "either order"),
        ([[1], [2], [3]], "not single values"),
        (pd.period_range("2020", periods=3, freq="M"), "to_timestamp"),
        ([4, 4, 4], "every feature is constant"),
        ([4], "fewer than two rows"),
    ],
)
def test_refusals(values, message):
    with pytest.raises(FeatureError, match=f"prepare: .*{message}"):
        pd.DataFrame({"x": values}).fe.prepare()
