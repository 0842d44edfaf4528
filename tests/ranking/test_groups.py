import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import scale

from pandas_fe import FeatureError
from tests.data import mixed_table, real


def test_dummies_rank_as_their_source():
    table = mixed_table()[["a", "b", "color", "tree", "price"]].dropna()
    raw = table.fe.rank_features("price")
    for drop in (None, "first"):
        encoded = table.fe.target("price").fe.one_hot(drop=drop).fe.scale()
        pd.testing.assert_frame_equal(encoded.fe.rank_features(groups="source"), raw)


def test_near_copies_are_permuted_together():
    rng = np.random.default_rng(0)
    signal, other = rng.normal(size=(2, 600))
    x = pd.DataFrame({f"copy{at}": signal + rng.normal(scale=0.01, size=600) for at in range(4)}).assign(other=other)
    y, methods = signal + 0.7 * other, ["permutation", "rf", "pearson", "ridge", "rfe"]
    alone = x.fe.rank_features(y, methods=methods)
    grouped = x.fe.rank_features(y, methods=methods, groups={"copies": list(x.columns[:4])})
    assert alone["permutation"].idxmax() == "other"
    assert list(grouped.index) == ["copies", "other"]
    assert grouped.loc["copies", "permutation"] == pytest.approx(2 * signal.var() / y.var(), rel=0.15)
    assert grouped.loc["copies", "rf"] == pytest.approx(alone["rf"].drop("other").sum())
    assert grouped.loc["copies", "pearson"] == alone["pearson"].max()


def test_groups_get_multivariate_distance_correlation():
    import dcor

    x = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 3)) * [1, 1_000, 1], columns=["u", "v", "w"])
    y, groups = x["u"] * x["v"], {"pair": ["u", "v"]}
    options = {"dcor": {"n_permutations": 99}}
    ranking = x.fe.rank_features(y, methods="dcor", groups=groups, options=options, p_values=True)
    expected = [dcor.distance_correlation(scale(x[labels]), y.to_numpy()) for labels in (["u", "v"], ["w"])]
    assert ranking["dcor"].tolist() == pytest.approx(expected)
    assert ranking.loc["pair", "dcor_p"] == 0.01
    sampled = x.fe.rank_features(y, methods="dcor", groups=groups, options={"dcor": {"group_rows": 50}})
    assert "For groups, dcor used a random sample of 50 of 150 rows." in sampled.attrs["notes"]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_associations_of_numbers_are_pandas(method):
    numbers = real("ames").select_dtypes("number").iloc[:400]
    numbers["flat where shared"] = np.where(numbers["Lot.Frontage"].isna(), numbers["price"], 7.7)
    pd.testing.assert_frame_equal(numbers.fe.associations(method), numbers.corr(method), atol=1e-9)
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 600)))
    np.testing.assert_allclose(wide.fe.associations(method), wide.corr(method), atol=1e-12)


@pytest.mark.parametrize("method", ["pearson", "spearman", "mic", "dcor"])
def test_associations_agree_with_ranking(method):
    table = mixed_table().assign(same=1.0)
    matrix = table.fe.associations(method)
    pd.testing.assert_frame_equal(matrix, matrix.T)
    for target in ("a", "gappy", "tree", "label"):
        scores = table.fe.rank_features(target, methods=method)[method]
        np.testing.assert_allclose(matrix.loc[scores.index, target], scores, atol=1e-9)


def test_associations_leave_out_the_target():
    table = mixed_table().fe.target("price")
    assert "price" not in table.fe.associations()
    assert table.fe.associations("mutual_info", columns=["a", "price"]).loc["a", "price"] > 0.1
    assert table.fe.associations(columns=[]).empty
    with pytest.raises(FeatureError, match="associations: method='rf' is not known"):
        table.fe.associations("rf")
