import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_friedman1

from pandas_fe import FeatureError
from pandas_fe.ranking.methods import METHODS
from tests.data import FAMILIES, in_family, mixed_table, real

QUICK = {"rf": {"n_estimators": 10}, "stability": {"n_resamples": 3}, "lasso": {"alpha": 0.02}, "ridge": {"alpha": 1}}
FOR_AMOUNTS = [method for method in METHODS if method != "chi2"]


def by_every_method(table, target):
    return table.fe.rank_features(target, methods=FOR_AMOUNTS, options=QUICK)


def test_credit_is_ranked_raw():
    credit = real("credit_data")
    ranking = credit.fe.target("Status").fe.rank_features()
    assert list(ranking) == ["pearson", "mic", "dcor", "rf", "permutation", "rank", "n"]
    assert ranking["rank"].tolist() == list(range(1, 14))
    assert set(ranking.index[:4]) == {"Seniority", "Records", "Job", "Income"}
    assert ranking["n"].to_dict() == credit.drop(columns="Status").count().to_dict()
    assert ranking["rf"].sum() == pytest.approx(1)
    assert ranking.attrs == {
        "notes": ["In signed scores, these levels count as 1: 'bad' in 'Status', 'yes' in 'Records'."]
    }
    pd.testing.assert_frame_equal(ranking, credit.fe.rank_features("Status", n_jobs=1), check_exact=True)


@pytest.mark.parametrize(("spread", "r", "p"), [(1, 0.718248368621, 7.324e-49), (10, 0.057964292079, 0.31701)])
def test_published_pearson(spread, r, p):
    random = np.random.RandomState(0)
    x = random.normal(size=300)
    targets = {1: x + random.normal(size=300), 10: x + random.normal(scale=10, size=300)}
    found = pd.DataFrame({"x": x}).fe.rank_features(targets[spread], methods="pearson", p_values=True).loc["x"]
    assert found["pearson"] == pytest.approx(r, abs=1e-11)
    assert found["pearson_p"] == pytest.approx(p, rel=1e-3, abs=0)


def scores(x, y):
    table = pd.DataFrame({"x": x, "y": y}).fe.target("y", task="regression")
    return table.fe.rank_features(methods=["pearson", "mic", "dcor"]).loc["x"]


def test_published_curves():
    x = np.random.default_rng(0).uniform(-1, 1, 3_000)
    assert scores(x, x**2).tolist()[:3] == pytest.approx([0, 1, 0.49], abs=0.03)
    x = np.linspace(0, 1, 1_000)
    y = np.sin(10 * np.pi * x) + x
    assert scores(x, y)["mic"] == 1
    assert scores(x, y + np.random.RandomState(0).uniform(-1, 1, 1_000))["mic"] == pytest.approx(0.505716693417)
    assert scores(range(1, 8), [1, 2, 3, 4, 3, 2, 1])["mic"] == pytest.approx(0.291692, abs=1e-6)


def test_large_offsets():
    assert scores(1e8 + np.arange(5), np.arange(5))["pearson"] == pytest.approx(1, abs=1e-14)
    assert scores(1e9 + np.arange(6), 1e9 + np.array([4, 1, 0, 1, 4, 9]))["dcor"] == pytest.approx(0.704454, abs=1e-6)


@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_units_do_not_matter(unit):
    table = mixed_table()[["a", "b", "gappy", "color", "price"]]
    scaled = table.assign(a=table["a"] * unit, gappy=table["gappy"] * unit)
    pd.testing.assert_frame_equal(by_every_method(scaled, "price"), by_every_method(table, "price"), atol=1e-3)


def test_levels_get_the_correlation_ratio_and_cramers_v():
    penguins = real("penguins")
    by_species = penguins.fe.rank_features("species", methods="pearson", p_values=True)
    crosstab = pd.crosstab(penguins["island"], penguins["species"])
    assert by_species.loc["island", "pearson"] == pytest.approx(stats.contingency.association(crosstab))
    assert by_species.loc["island", "pearson_p"] == pytest.approx(
        stats.chi2_contingency(crosstab).pvalue, rel=1e-9, abs=0
    )
    mass = penguins["body_mass_g"]
    ratio = np.sqrt(mass.groupby(penguins["species"]).transform("mean")[mass.notna()].var() / mass.var())
    assert by_species.loc["body_mass_g", "pearson"] == pytest.approx(ratio)
    assert penguins.fe.rank_features("body_mass_g").loc["species", "pearson"] == pytest.approx(ratio)


@pytest.mark.parametrize("target", ["label", "color", "price"])
def test_spelling_and_order_of_levels_do_not_matter(target):
    table = mixed_table().assign(side=["left", "right", "right"] * 40)
    respelled = table.copy()
    for label in ["color", "tree", "label", "side"]:
        levels = sorted(table[label].dropna().unique())
        respelled[label] = table[label].map(dict(zip(levels, "zyx", strict=False))).astype("category")
    pd.testing.assert_frame_equal(by_every_method(respelled, target), by_every_method(table, target), check_exact=True)


@pytest.mark.parametrize("target", ["label", "color", "price", "side"])
def test_spelling_decides_only_the_sign_of_equally_common_levels(target):
    one, other = (by_every_method(mixed_table().assign(side=pair * 60), target) for pair in (["l", "r"], ["r", "l"]))
    pd.testing.assert_frame_equal(one.abs(), other.abs(), rtol=1e-9)


@pytest.mark.parametrize("family", FAMILIES[1:])
def test_dtype_families_agree(family):
    table = mixed_table()
    pd.testing.assert_frame_equal(by_every_method(in_family(table, family), "label"), by_every_method(table, "label"))


@pytest.mark.parametrize(
    ("values", "positive", "sign"),
    [
        (["a"] * 8 + ["b"] * 4, None, 1),
        (["a"] * 4 + ["b"] * 8, None, -1),
        (["a"] * 4 + ["b"] * 8, "b", 1),
        ([0] * 4 + [1] * 8, None, 1),
        ([0] * 4 + [1] * 8, 0, -1),
        ([True] * 8 + [False] * 4, None, -1),
        (pd.Categorical(["low"] * 4 + ["high"] * 8, ["low", "high"], ordered=True), None, 1),
    ],
)
def test_which_of_two_labels_counts_as_one(values, positive, sign):
    table = pd.DataFrame({"x": np.arange(12) + 0.5, "y": values})
    signed = ["pearson", "spearman", "linear", "ridge", "lasso"]
    found = table.fe.target("y", positive=positive).fe.rank_features(methods=signed).loc["x", signed]
    assert (np.sign(found) == sign).all()
    if positive is None:
        assert table.fe.rank_features("x").loc["y", "pearson"] == pytest.approx(found["pearson"])


@pytest.mark.parametrize("methods", [("pearson", "mic", "dcor", "rf", "permutation"), ("mic", "rf")])
@pytest.mark.parametrize("seed", range(5))
def test_many_valued_noise_stays_below_a_binary_feature(seed, methods):
    rng = np.random.default_rng(seed)
    y = rng.random(300) < 0.5
    table = pd.DataFrame(
        {
            "uniform": rng.random(300),
            "id": [f"id{number}" for number in rng.permutation(300)],
            "number": rng.permutation(300),
            "town": [f"town{number}" for number in rng.integers(100, size=300)],
            "sparse": np.where(np.arange(300) < 8, rng.random(300), np.nan),
            "binary": y ^ (rng.random(300) < 0.25),
        }
    )
    assert table.fe.rank_features(y, methods=methods).index[0] == "binary"


def test_curves_and_interactions_lead():
    x, y = make_friedman1(600, 15, random_state=0)
    assert set(pd.DataFrame(x).fe.rank_features(y).index[:5]) == {0, 1, 2, 3, 4}
    assert set(pd.DataFrame(x).fe.rank_features((x[:, 7] > 0.5) ^ (x[:, 9] > 0.5)).index[:2]) == {7, 9}


def test_flawed_columns_rank_last():
    table = mixed_table().assign(same=3.3, word="oak", none=np.nan, key=[f"k{row}" for row in range(120)])
    ranking = by_every_method(table, "price")
    assert list(ranking.index[-4:]) == ["same", "word", "none", "key"]
    assert (ranking.loc[["same", "word"], ["mic", "dcor", "rf", "permutation"]] == 0).all(axis=None)
    assert ranking["pearson"].iloc[-4:].isna().all()
    assert ranking["n"].iloc[-4:].tolist() == [120, 120, 0, 120]
    assert "Columns left out because they look like ids: 'key'." in ranking.attrs["notes"]
    pd.testing.assert_frame_equal(ranking.iloc[:-4], by_every_method(mixed_table(), "price"))
    assert by_every_method(table[["same", "price"]], "price").loc["same", "dcor"] == 0


def test_rows_without_a_target_are_left_out():
    table = mixed_table()
    ranking = by_every_method(table, "tree")
    pd.testing.assert_frame_equal(ranking, by_every_method(table.dropna(subset="tree"), "tree"))
    assert "Rows left out because the target is missing: 11." in ranking.attrs["notes"]


def test_dates_and_durations_rank_as_numbers():
    table = mixed_table()
    when = table["when"].mask(table.index % 9 == 0)
    elapsed = when - when.min()
    forms = {"naive": when, "zoned": when.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"), "elapsed": elapsed}
    forms |= {"period": when.dt.to_period("h"), "objects": when.astype(object), "number": elapsed.dt.total_seconds()}
    forms |= {"arrow": when.astype("timestamp[us][pyarrow]"), "arrow elapsed": elapsed.astype("duration[us][pyarrow]")}
    found = pd.DataFrame(forms).fe.rank_features(table["price"], methods=["pearson", "dcor"]).drop(columns="rank")
    np.testing.assert_allclose(found, np.tile(found.loc["number"], (8, 1)))
    assert found.loc["naive", "n"] == when.count()


@pytest.mark.parametrize("y", [[0.5, 1.5], ["a", "b"], ["a", "b", "c"], [0, 0, 0, 1], [0.5, 0.5, 0.5, 0.5, 2.5]])
def test_tiny_tables(y):
    n = len(y)
    table = pd.DataFrame({1: np.arange(n) + 0.25, 0: list("uvuvw")[:n], ("t", 2): [1, None, None, 2, None][:n]})
    options = {"stability": {"n_resamples": 3}, "rf": {"n_estimators": 5}}
    ranking = table.fe.rank_features(y, methods=FOR_AMOUNTS, options=options, p_values=True, bootstrap=2 * (n > 3))
    assert set(ranking.index) == {1, 0, ("t", 2)}
    assert np.isfinite(ranking.loc[[1], ["pearson", "dcor", "rf", "ridge", "lasso"]]).all(axis=None)


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({"a": ["1,200", "?", "3"] * 40}, {}, "column 'a' looks like numbers held as text"),
        ({"a": [np.inf, 1.0] * 60}, {}, "column 'a' holds inf"),
        ({"a": [[1], [2]] * 60}, {}, "column 'a' holds cells that are not single values"),
        ({"a": 2**60 + np.arange(120)}, {}, "column 'a' holds integers"),
        ({"price": "one"}, {}, "the target 'price' is 'one' in every row"),
        ({"price": np.nan}, {}, "the target 'price' has no values"),
        ({"price": [f"k{row}" for row in range(120)]}, {}, "looks like an id"),
        ({}, {"columns": []}, "no features"),
        ({}, {"methods": []}, "methods is empty"),
        ({}, {"methods": "pearsons"}, "Did you mean 'pearson'"),
        ({}, {"methods": "chi2"}, "needs a target of classes"),
        ({"price": [0, 1] * 60}, {"methods": "chi2"}, "column 'a' holds -2"),
        ({}, {"options": {"alpha": 0.5}}, "not by method"),
        ({}, {"options": {"lasso": {"alpha": 1}}}, "not among the methods"),
        ({}, {"options": {"rf": {"n_estimator": 5}}}, "Did you mean 'n_estimators'"),
        ({}, {"options": {"rf": {"max_features": 1.5}}}, "max_features=1.5 is out of range"),
        ({}, {"options": {"mic": {"alpha": "big"}}}, "alpha='big' is out of range"),
        ({}, {"methods": "lasso", "options": {"lasso": {"C": 1}}}, "C is for a target of classes"),
        ({}, {"methods": "rfe", "options": {"rfe": {"model": "svm"}}}, "not a scikit-learn estimator"),
        ({}, {"methods": lambda x, y: "high"}, "returned 'high' for column 'a'"),
        ({}, {"groups": {"g": ["a"], "h": ["a", "b"]}}, "is in groups 'g' and 'h'"),
        ({}, {"groups": {"a": ["b"]}}, "name of a column outside it"),
        ({}, {"groups": ["a", "b"]}, "a dict from name to columns"),
        ({}, {"bootstrap": True}, "bootstrap=True is not allowed"),
        ({}, {"n_jobs": 0}, "n_jobs=0"),
        ({}, {"random_state": "x"}, "random_state='x'"),
    ],
)
def test_bad_input_is_named(change, arguments, message):
    with pytest.raises(FeatureError, match=f"^rank_features: .*{message}"):
        mixed_table().assign(**change).fe.rank_features("price", **arguments)
