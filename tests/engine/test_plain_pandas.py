"""Between two steps: replay gives what the chain gave, or raises."""

import gc
import io
import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pandas_fe
from pandas_fe import FeatureError
from tests.data import assert_same_values, mixed_table


@pytest.fixture
def raw():
    return mixed_table().drop(columns="price").fe.target("label")


@pytest.fixture
def mid(raw):
    return raw.fe.impute().fe.scale()


ROW_CHANGES = {
    "filter": lambda f: f[f["a"] > 0],
    "filter and renumber": lambda f: f[f["a"] > 0].reset_index(drop=True),
    "head": lambda f: f.head(30),
    "sample": lambda f: f.sample(frac=0.5, random_state=0),
    "bootstrap": lambda f: f.sample(frac=1, replace=True, random_state=0),
    "bootstrap and renumber": lambda f: f.sample(frac=1, replace=True, random_state=0, ignore_index=True),
    "sort": lambda f: f.sort_values("b"),
    "sort and renumber": lambda f: f.sort_values("b", ignore_index=True),
    "relabel": lambda f: f.set_axis([f"r{i}" for i in range(len(f))]),
    "relabel backwards": lambda f: f.set_axis(f.index[::-1]),
    "reindex with new labels": lambda f: f.reindex(range(-3, 100)),
    "copy": lambda f: f.copy(),
    "convert dtypes": lambda f: f.convert_dtypes(),
    "concat of its own parts": lambda f: pd.concat([f.tail(50), f.head(50)]),
    "pickle": lambda f: pickle.loads(pickle.dumps(f)),
}


@pytest.mark.parametrize("change", ROW_CHANGES)
def test_rows_may_be_filtered_sorted_and_relabelled(raw, mid, change):
    changed = ROW_CHANGES[change](mid)
    replayed = changed.fe.scale("a", method="minmax").fe.recipe.transform(raw)
    low, high = changed["a"].min(), changed["a"].max()
    assert_same_values(replayed, mid.assign(a=(mid["a"] - low) / (high - low)))


def test_dropped_and_reordered_columns_are_replayed(raw, mid):
    out = mid[["label", "color", "b", "a"]].fe.one_hot()
    assert_frame_equal(out.fe.recipe.transform(raw), out)
    assert_frame_equal(out.fe.recipe.fit_transform(raw), out)
    assert list(out.fe.inverse_transform()) == ["a", "b", "color", "label"]


def test_the_recipe_starts_at_the_first_transforming_step(raw):
    edited = raw.assign(a=raw["a"] * 2, new=1.0, label=raw["b"]).rename(columns={"b": "c"})
    out = edited.fe.scale()
    assert_frame_equal(out.fe.recipe.transform(edited), out)
    assert edited.fe.split()[0]["label"].is_unique  # the target is an amount now, so nothing is stratified


def one_cell(frame, label, value):
    frame.loc[7, label] = value
    return frame


EDITS = {
    "values": (lambda f: f.assign(a=f["a"] * 2), "changed 'a'"),
    "one number in place": (lambda f: one_cell(f, "b", 0.5), "changed 'b'"),
    "one label in place": (lambda f: one_cell(f, "color", "pink"), "changed 'color'"),
    "to another level": (lambda f: f.replace({"color": {"red": "blue"}}), "changed 'color'"),
    "shuffled column": (lambda f: f.assign(a=f["a"].to_numpy()[::-1]), "changed 'a'"),
    "with a filter": (lambda f: f.assign(a=f["a"].clip(0)).head(50), "changed 'a'"),
    "with a renumbering": (lambda f: f.assign(a=f["a"] + 1).sort_values("b", ignore_index=True), "changed 'a'"),
    "dates": (lambda f: f.assign(when=f["when"] + pd.Timedelta(1, "D")), "changed 'when'"),
    "time zone": (lambda f: f.assign(when=f["when"].dt.tz_localize("UTC")), "changed 'when'"),
    "swapped labels": (lambda f: f.rename(columns={"a": "b", "b": "a"}), "changed 'b', 'a'"),
    "rename": (lambda f: f.rename(columns={"a": "z"}), "added 'z' and removed 'a'"),
    "added": (lambda f: f.assign(z=f["a"] ** 2), "added 'z'"),
    "aggregate": (lambda f: f[["a", "b"]].describe(), "changed 'a', 'b'"),
    "after pickling": (lambda f: one_cell(pickle.loads(pickle.dumps(f)), "b", 0.5), "'b' differ"),
}


@pytest.mark.parametrize("name", EDITS)
def test_after_an_edit_the_chain_goes_on_and_replay_raises(raw, mid, name, tmp_path):
    edit, message = EDITS[name]
    recipe = edit(mid).fe.one_hot().fe.recipe
    for use in (recipe.transform, recipe.fit, lambda _: recipe.save(tmp_path / "recipe")):
        with pytest.raises(FeatureError, match=f"{message}.*reset"):
            use(raw)


def test_an_edit_among_look_alike_rows_is_noticed():
    mid = pd.DataFrame({"c": list("aabb"), "d": list("xyxy")}).fe.impute()
    with pytest.raises(FeatureError, match="changed 'c'"):
        mid.assign(c="a").fe.one_hot().fe.recipe.transform(mid)


def test_an_edit_in_a_long_frame_is_noticed():
    raw = pd.DataFrame(np.random.default_rng(0).normal(size=(150_000, 3)), columns=list("abc"))
    with pytest.raises(FeatureError, match="changed 'b'"):
        one_cell(raw.fe.scale(), "b", 0.5).fe.impute().fe.recipe.transform(raw)


def test_reset_starts_a_new_recipe(mid):
    edited = mid.assign(a=mid["a"] * 2)
    out = edited.fe.reset().fe.one_hot()
    assert "label" in out
    assert_frame_equal(out.fe.recipe.transform(edited), out)


def through_parquet(frame):
    return pd.read_parquet(io.BytesIO(frame.to_parquet()))


OTHER = pd.DataFrame({"color": ["red", "green", "blue"], "hue": [0.0, 120.0, 240.0]})
LOSSES = {
    "concat": lambda f: pd.concat([f, pd.DataFrame({"z": np.ones(len(f))})], axis=1),
    "merge": lambda f: f.merge(OTHER, on="color"),
    "inner merge": lambda f: OTHER.head(1).merge(f, on="color"),
    "parquet": through_parquet,
}


@pytest.mark.parametrize("n_rows", [60, 200_000])
@pytest.mark.parametrize("verb", ["scale", "impute"])
@pytest.mark.parametrize("loss", LOSSES)
def test_lost_state_is_never_skipped_in_silence(loss, verb, n_rows):
    raw = mixed_table(n_rows, seed=5)[["a", "gappy", "color"]]
    recipe = LOSSES[loss](getattr(raw.fe, verb)()).fe.scale(method="minmax").fe.recipe
    with pytest.raises(FeatureError, match=f"had been through {verb}.*reset"):
        recipe.transform(LOSSES[loss](raw))


@pytest.mark.parametrize("strategy", ["mean", "median", "most_frequent"])
def test_raw_data_is_not_taken_for_lost_output(strategy):
    raw = pd.DataFrame({"x": np.random.default_rng(1).normal(size=102)}).mask(
        lambda f: f.index.to_series() == 3, axis=0
    )
    raw.fe.impute(strategy=strategy).fe.scale()
    assert len(raw.fe.scale().fe.recipe.transform(raw.head(2))) == 2


def test_a_column_added_after_the_last_step_passes_through(raw, mid):
    mid["pred"] = 1
    assert "pred" not in mid.fe.recipe.transform(raw)
    assert list(mid.fe.inverse_transform()) == [*raw, "pred"]


def test_values_edited_after_the_last_step_invert_but_do_not_replay(raw, mid):
    edited = mid.assign(a=0.0)
    for inverse in (edited.fe.inverse_transform(), edited.fe.recipe.inverse_transform(edited)):
        np.testing.assert_allclose(inverse["a"], raw["a"].mean())
    with pytest.raises(FeatureError, match="changed 'a'"):
        edited.fe.recipe.transform(raw)


def test_a_half_prepared_frame_gets_only_the_rest(raw, mid):
    out = mid.fe.one_hot().fe.scale(method="minmax")
    assert_frame_equal(out.fe.recipe.transform(mid.head(9)), out.head(9))
    assert_frame_equal(out.fe.recipe.transform(raw.fe.impute()), out)
    for doubtful in (mid.assign(a=0.0), raw.head(50).fe.scale(), through_parquet(mid)):
        with pytest.raises(FeatureError, match="been through"):
            out.fe.recipe.transform(doubtful)


def test_results_are_ordinary_frames(mid):
    assert_frame_equal(through_parquet(mid), mid, check_dtype=False, check_column_type=False)
    mid.to_feather(buffer := io.BytesIO())
    assert pd.read_feather(buffer).shape == pd.read_csv(io.StringIO(mid.to_csv(index=False))).shape == mid.shape
    with pytest.raises(FeatureError, match="did not keep their state"):
        through_parquet(mid).fe.inverse_transform()


def test_the_target_survives_a_file(raw):
    assert "label" in through_parquet(raw).fe.one_hot()


def test_a_pickle_holds_no_rows_beyond_its_frames():
    out = pd.DataFrame({"x": np.arange(50_000.0)}).fe.scale()
    assert len(pickle.dumps(out.head(1))) < 5_000


def test_earlier_frames_are_freed_at_once(raw):
    gc.disable()
    try:
        first = raw.fe.impute()
        watched = weakref.ref(first)
        out = first.fe.scale()
        del first
        assert watched() is None
        assert len(out.fe.recipe) == 3
    finally:
        gc.enable()


def test_blanked_rows_are_an_edit_not_padding():
    mid = mixed_table()[["a", "b"]].fe.scale()
    mid.loc[mid["a"] > 1] = np.nan
    with pytest.raises(FeatureError, match="changed 'a', 'b'"):
        mid.iloc[1:].fe.impute().fe.recipe.transform(mixed_table())


def test_a_flip_under_the_same_labels_is_an_edit():
    mid = pd.DataFrame({"x": [0, 1] * 3}, index=list("abcdef")).fe.impute()
    with pytest.raises(FeatureError, match="changed 'x'"):
        (1 - mid).fe.scale().fe.recipe.transform(mid)


def test_oversampling_look_alike_rows_is_fine():
    raw = mixed_table()[["color", "flag"]]
    mid = raw.fe.impute()
    out = pd.concat([mid, mid[mid["flag"]]], ignore_index=True).fe.one_hot()
    assert_frame_equal(out.fe.recipe.transform(raw), out.head(120))


def test_sparse_columns_are_compared():
    raw = pd.get_dummies(mixed_table()[["a", "color"]], sparse=True)
    out = raw.fe.scale().sort_values("a", ignore_index=True).fe.impute("a")
    assert out.fe.recipe.transform(raw).shape == out.shape


def test_a_cast_to_categories_is_replayed_refitted_and_saved(raw, tmp_path):
    out = raw.fe.impute().astype({"count": "category"}).drop(columns="b").fe.one_hot()
    assert "count_3" in out
    out.fe.recipe.save(tmp_path / "recipe")
    recipe = pandas_fe.load(tmp_path / "recipe")
    assert_frame_equal(recipe.transform(raw), out)
    assert recipe.inverse_transform(out)["count"].equals(raw["count"])
    assert_frame_equal(recipe.fit_transform(raw), out)


@pytest.mark.parametrize(
    "step",
    [
        lambda raw: raw.fe.impute("gappy", strategy="median"),
        lambda raw: raw.fe.impute("tree", strategy="constant"),
        lambda raw: pandas_fe.Recipe().scale().fit_transform(raw),
    ],
)
def test_ordinary_fills_and_recipe_output_are_recognised_after_a_merge(step):
    raw = mixed_table(400, seed=6)[["a", "gappy", "tree", "color"]]
    recipe = LOSSES["inner merge"](step(raw)).fe.one_hot().fe.recipe
    with pytest.raises(FeatureError, match="had been through"):
        recipe.transform(LOSSES["inner merge"](raw))


def test_output_that_lost_its_state_is_not_scaled_again():
    out = mixed_table(seed=7)[["a", "b"]].fe.scale()
    with pytest.raises(FeatureError, match="already been through scale"):
        out.fe.recipe.transform(LOSSES["concat"](out))


def test_one_shared_value_is_no_sign_of_lost_state():
    pd.DataFrame({"x": [1, 2, 3, 4]}).fe.scale(method="minmax")
    assert len(pd.DataFrame({"x": [1 / 3, 5, 6]}).fe.scale().fe.recipe.transform({"x": 1})) == 1


def test_raw_text_is_not_taken_for_lost_output_whatever_its_hash():
    for at in range(60):
        table = pd.DataFrame({f"text {at}": [f"level {at}"] * 3 + ["b", None]})
        table.fe.impute()
        assert [step.kind for step in table.fe.impute().fe.recipe] == ["impute"]
