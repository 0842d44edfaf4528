import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from sklearn.cluster import KMeans

from pandas_fe import FeatureError
from tests.data import in_family, real

ORDERS = {
    "credit_data": ("Status", {"Records": ["no", "yes"]}),
    "ames": ("price", {"Exter.Qual": ["Po", "Fa", "TA", "Gd", "Ex"], "Central.Air": ["N", "Y"]}),
    "penguins": ("species", {"island": ["Torgersen", "Dream", "Biscoe"]}),
}


@pytest.mark.filterwarnings("ignore:.*kept as a level of its own:pandas_fe.FeatureWarning")
@pytest.mark.parametrize("family", ["numpy", "nullable", "arrow"])
@pytest.mark.parametrize("name", ORDERS)
def test_the_whole_chain_inverts_on_real_tables(name, family):
    table, (target, order) = in_family(real(name), family), ORDERS[name]
    out = table.fe.target(target).fe.impute().fe.map_ordinal(order).fe.one_hot().fe.scale().fe.pca()
    back = out.fe.inverse_transform()
    assert back.dtypes.equals(table.dtypes)
    assert_frame_equal(back.mask(table.isna()), table.mask(table.isna()), rtol=1e-9, atol=0)


def test_cluster_centres_come_back_as_labels_and_units():
    penguins = real("penguins").dropna().drop(columns="species")
    out = penguins.fe.one_hot().fe.scale()
    clusters = KMeans(3, n_init=1, random_state=0).fit(out)
    centres, groups = out.fe.recipe.inverse_transform(clusters.cluster_centers_), penguins.groupby(clusters.labels_)
    np.testing.assert_allclose(centres[["body_mass_g", "year"]], groups[["body_mass_g", "year"]].mean())
    assert centres["island"].tolist() == [group["island"].mode()[0] for _, group in groups]


def test_a_subset_inverts_and_half_of_a_columns_dummies_stay():
    table = pd.DataFrame({"c": list("abc"), "x": [1, 2, 4], "y": [5.0, 6.0, 7.0]})
    out = table.fe.one_hot().fe.scale()
    assert_frame_equal(out.fe.recipe.inverse_transform(out[["y", "x"]]), table[["x", "y"]])
    assert list(out[["c_a", "x"]].fe.inverse_transform()) == ["x", "c_a"]
    assert out.fe.decode(out["x"], "x").tolist() == [1, 2, 4]
    for label in ("c", "c_a"):
        with pytest.raises(FeatureError, match="does not map back on its own"):
            out.fe.decode([1], label)


def test_integer_labels_are_labels():
    out = pd.DataFrame({1: [1.0, 3.0], 0: [5.0, 9.0]}).fe.scale(1)
    assert out.to_dict("list") == {1: [-1, 1], 0: [5, 9]}


def test_tuple_labels_are_labels():
    table = pd.DataFrame({("a", "x"): [1.0, 3.0], ("a", "c"): ["u", "v"]}).rename_axis(columns=["top", "leaf"])
    out = table.fe.scale(("a", "x")).fe.one_hot()
    assert list(out) == [("a", "x"), "a_c_u", "a_c_v"]
    assert_frame_equal(out.fe.inverse_transform(), table)


def test_repeated_labels_are_refused():
    with pytest.raises(FeatureError, match="scale: more than one column is labelled 'k'"):
        pd.DataFrame([[1, 2]], columns=["k", "k"]).fe.scale()


def test_a_repeated_index_is_kept():
    table = pd.DataFrame({"c": list("aba"), "x": [1, 2, None]}, index=[9, 9, 4])
    assert table.fe.impute().fe.one_hot().fe.scale().index.tolist() == [9, 9, 4]


def test_a_mistyped_label_gets_a_suggestion():
    with pytest.raises(FeatureError, match=r"scale: column 'income' is missing\. Did you mean 'Income'"):
        real("credit_data").fe.scale("income")


def test_an_extra_column_is_never_overwritten():
    recipe = pd.DataFrame({"c": ["a", "b"]}).fe.one_hot().fe.recipe
    with pytest.raises(FeatureError, match="extra column 'c_a'"):
        recipe.transform({"c": "a", "c_a": 7})


@pytest.mark.parametrize("n_rows", [40, 6_000])
def test_a_wide_result_is_not_fragmented(n_rows):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"c{i}": rng.choice(["a", "b"], n_rows) if i % 2 else rng.random(n_rows) for i in range(300)})
    out = table.fe.one_hot().fe.scale(list(table.columns[::4]))
    out["pred"] = 1  # pandas warns here if the frame is in many pieces
    assert out.shape == (n_rows, 451)


def test_heavy_libraries_load_on_first_use_only():
    program = (
        "import sys, pandas as pd, pandas_fe;"
        "pd.DataFrame({'x': [1, None], 'c': ['a', 'b']}).fe.impute().fe.one_hot().fe.scale();"
        "print({'numba', 'sklearn', 'scipy', 'dcor', 'matplotlib', 'dask', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_what_passes_through_is_checked_and_never_changed():
    recipe = pd.DataFrame({"flag": [True, False], "n": [1, 2], "c": ["a", "b"]}).fe.one_hot().fe.recipe
    assert recipe.transform({"flag": 0.3, "n": 1, "c": "a"})["flag"].tolist() == [0.3]
    with pytest.raises(FeatureError, match=r"'n' must be numeric but holds '\?'"):
        recipe.transform({"flag": True, "n": "?", "c": "a"})


def test_a_column_without_a_label_is_refused():
    with pytest.raises(FeatureError, match="label is missing"):
        pd.DataFrame({np.nan: [1, 2], "b": [1, 2]}).fe.scale()


def test_an_empty_arrow_column_is_all_missing():
    assert pd.DataFrame({"e": pd.array([None, None], "null[pyarrow]")}).fe.impute()["e"].notna().all()


def test_nothing_is_inverted_twice_but_two_recipes_invert_in_turn():
    raw = pd.DataFrame({"x": [1.0, 2.0, 7.0]})
    first = raw.fe.scale()
    with pytest.raises(FeatureError, match="original units already"):
        first.fe.recipe.inverse_transform(first.fe.inverse_transform())
    second = first.fe.reset().fe.scale(method="minmax")
    assert_frame_equal(first.fe.recipe.inverse_transform(second.fe.inverse_transform()), raw)


def test_arrow_decimals_come_back_as_decimals():
    money = pd.array([Decimal("1.10"), None, Decimal("250.35")], pd.ArrowDtype(pa.decimal128(6, 2)))
    table = pd.DataFrame({"money": money})
    assert_frame_equal(table.fe.impute(indicator=True).fe.scale().fe.inverse_transform(), table)
