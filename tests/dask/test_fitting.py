import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pandas_fe import FeatureError, Recipe
from tests.dask.partitions import computed, counted, partitioned
from tests.data import assert_same_values, mixed_table, real

pytestmark = pytest.mark.usefixtures("small_sample")


def chain(start):
    return (
        start.target("Status").impute().map_ordinal({"Records": ["no", "yes"]}).one_hot().encode_labels().scale().pca(5)
    )


def test_real_data_from_parquet_gives_the_recipe_and_output_of_pandas(tmp_path):
    credit, recipe = real("credit_data"), chain(Recipe())
    dd.from_pandas(credit, npartitions=11).to_parquet(tmp_path / "in")
    frame = dd.read_parquet(tmp_path / "in")
    recipe.fit_transform(frame).to_parquet(tmp_path / "out")
    reference = chain(Recipe())
    assert_same_values(pd.read_parquet(tmp_path / "out").sort_index(), reference.fit_transform(credit))
    assert_same_values(recipe.check(credit.iloc[:900])[["changes"]], reference.check(credit.iloc[:900])[["changes"]])


@pytest.mark.parametrize(
    ("recipe", "n_passes"),
    [
        (Recipe().target("label").one_hot().encode_labels().scale(), 1),
        (Recipe().drop("color").one_hot().scale(method="robust"), 1),
        (Recipe().target("price").target_encode(), 1),
        (Recipe().impute().one_hot().scale(), 2),
        (Recipe().target("label").impute().one_hot().encode_labels().scale().pca(2), 3),
    ],
    ids=repr,
)
def test_independent_steps_share_a_pass(recipe, n_passes):
    frame, passes = counted(mixed_table())
    recipe.fit(frame)
    recipe.inverse_transform(recipe.transform(frame))
    assert passes() == n_passes


def test_a_verb_reads_the_data_at_most_once():
    frame, passes = counted(mixed_table())
    frame.fe.impute().fe.drop("a").fe.clip().fe.scale()
    assert passes() == 2


def test_a_wrong_guess_about_a_later_step_is_not_used():
    table, recipe = mixed_table(), Recipe().rename({"a": "b", "b": "a"}).map_ordinal().scale(["a", "size"]).scale()
    assert_same_values(computed(recipe.fit_transform(partitioned(table))), recipe.fit_transform(table))


def test_rows_are_dropped_in_training_only():
    table = mixed_table()
    out = partitioned(table).fe.drop_missing().fe.scale()
    assert_same_values(computed(out), table.fe.drop_missing().fe.scale())
    assert len(out.fe.recipe.transform(partitioned(table))) == len(table)
    recipe = Recipe().drop_missing().scale().clip().fit(partitioned(table))
    assert_frame_equal(recipe["scale"].summary(), out.fe.recipe["scale"].summary())
    assert f"a sample of 60 of {len(table.dropna())} rows" in repr(recipe["clip"])


def test_quantiles_come_from_a_fair_sample_of_uneven_partitions():
    table = pd.DataFrame({"x": np.arange(40_000.0)})
    frame, recipe = partitioned(table, [*range(1, 12)]), Recipe().scale(method="robust")
    with dask.config.set({"pandas_fe.sample_rows": 8_000}):
        alone = recipe.fit(frame)["scale"].summary()
        with dask.config.set(scheduler="threads", num_workers=3):
            assert_frame_equal(recipe.fit(frame)["scale"].summary(), alone, check_exact=True)
    assert alone.loc["x", "fitted_on"] == "a sample of 8,000 of 40,000 rows"
    assert alone.loc["x", "centre"] == pytest.approx(20_000, abs=600)


def test_target_encoding_is_cross_fitted_over_all_partitions():
    rng = np.random.default_rng(0)
    level = rng.integers(0, 400, 4_000)
    table = pd.DataFrame({"noise": rng.integers(0, 2_000, 4_000), "real": level})
    table = table.map("id{}".format).assign(y=rng.normal(size=400)[level] + rng.normal(size=4_000))
    frame = dd.from_pandas(table, npartitions=20)
    out = frame.fe.target_encode(target="y", smooth=1)
    trained, replayed = computed(out).corr()["y"], computed(out.fe.recipe.transform(frame)).corr()["y"]
    assert replayed["noise_mean"] > 0.5
    assert abs(trained["noise_mean"]) < 0.07
    reference = table.fe.target_encode(target="y", smooth=1).corr()["y"]
    assert trained["real_mean"] == pytest.approx(reference["real_mean"], abs=0.03)


def test_a_rows_own_target_never_reaches_its_encoding():
    table = mixed_table()[["color", "price"]]
    edited = table.assign(price=table["price"].mask(table.index == 40, 1e6))
    before, after = (computed(partitioned(one).fe.target_encode(target="price")) for one in (table, edited))
    assert after.loc[40, "color_mean"] == pytest.approx(before.loc[40, "color_mean"])
    assert after["color_mean"].max() > 1_000


def test_partitions_need_not_agree_on_what_a_column_holds():
    table = pd.DataFrame({"marked": [*map(str, range(119)), "?"], "boxed": [None] * 30 + [*range(90)]}, dtype=object)
    table.loc[::3, "marked"] = "?"
    table.loc[:29, "marked"] = "7"
    with dask.config.set({"dataframe.convert-string": False}):
        out = partitioned(table).fe.impute(missing_values="?")
    assert_frame_equal(computed(out), table.fe.impute(missing_values="?"))
    with pytest.raises(FeatureError, match="'marked' looks like numbers held as text"):
        partitioned(table).fe.one_hot()


def test_unknown_categories_differ_between_partitions():
    table = mixed_table()[["tree", "color", "a"]]
    frame = partitioned(table).astype({"tree": "category", "color": "category"})
    out = frame.fe.impute().fe.one_hot()
    assert_frame_equal(computed(out), table.fe.impute().fe.one_hot())
    assert_same_values(out.fe.inverse_transform().compute(), table.fe.impute())


def test_a_gap_that_training_never_had_keeps_to_the_metadata():
    table = pd.DataFrame({"size": ["S", "L"] * 60, "n": pd.array([1, 2] * 60, dtype="Int64")})
    recipe = Recipe().map_ordinal({"size": ["S", "L"]}).impute("n").fit(table)
    table.loc[100] = None
    out = recipe.transform(partitioned(table))
    assert_same_values(computed(out), recipe.transform(table))
    assert computed(recipe.inverse_transform(out)).loc[100, "n"] == 1.5


def test_an_exact_inverse_restores_integers():
    table = mixed_table()[["count", "flag", "a"]]
    assert_frame_equal(computed(partitioned(table).fe.scale().fe.pca().fe.inverse_transform()), table)


def test_errors_name_the_step_and_the_column():
    table = mixed_table()
    table.loc[119, "a"] = np.inf
    with pytest.raises(FeatureError, match=r"^scale: column 'a' holds inf"):
        Recipe().one_hot().scale().fit(partitioned(table))
    with pytest.raises(FeatureError, match=r"^scale: the table has no rows"):
        partitioned(table).query("b > 99").fe.scale()
    with pytest.raises(FeatureError, match=r"^transform: column 'b' is missing"):
        Recipe().scale("b").fit(table).transform(partitioned(table.drop(columns="b")))
