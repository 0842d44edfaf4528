from functools import reduce

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import TargetEncoder

from pandas_fe import FeatureError
from pandas_fe.columns import Target
from pandas_fe.columns.frames import from_frame
from pandas_fe.steps.target_encode import TargetEncode
from tests.data import real

FEATURES = ["Home", "Marital", "Records"]


@pytest.mark.parametrize("target", ["Status", "Job", "Price"])
def test_equals_scikit_learn_in_training_and_at_replay(target):
    credit = real("credit_data").dropna(subset="Job")
    X, y = credit[FEATURES].astype(object), credit[target]
    kind = "continuous" if target == "Price" else "auto"
    out = X.fe.target_encode(target=y, smooth=7, random_state=3)
    expected = np.empty(out.shape)
    for train, held in (KFold if target == "Price" else StratifiedKFold)(5, shuffle=True, random_state=3).split(X, y):
        encoder = TargetEncoder(smooth=7.0, target_type=kind).fit(X.iloc[train], y.iloc[train])
        expected[held] = encoder.transform(X.iloc[held])
    assert_allclose(out, expected)
    new = X.head(40).assign(Marital="unseen", Records=np.nan).astype(object)
    assert_allclose(out.fe.recipe.transform(new), TargetEncoder(smooth=7.0, target_type=kind).fit(X, y).transform(new))


def test_tail_numbers_score_alike_in_training_and_test():
    flights = real("flights").dropna(subset="arr_delay")[["tailnum", "arr_delay"]].sample(60_000, random_state=0)
    train, test = flights.fe.target("arr_delay").fe.split(0.5)
    out = train.fe.target_encode()

    def score(frame):
        return r2_score(frame["arr_delay"], frame["tailnum_mean"])

    assert flights["tailnum"].nunique() > 3_500
    assert score(out) == pytest.approx(score(out.fe.recipe.transform(test)), abs=0.005)
    assert score(out.fe.recipe.transform(train)) > score(out) + 0.02  # what cross-fitting prevents
    reference = TargetEncoder(target_type="continuous").fit(train[["tailnum"]], train["arr_delay"])
    assert score(out.fe.recipe.transform(test)) > r2_score(test["arr_delay"], reference.transform(test[["tailnum"]]))


def test_automatic_smoothing_finds_the_ratio_of_variances():
    rng = np.random.default_rng(0)
    level = rng.integers(0, 2_000, 40_000)
    table = pd.DataFrame({"c": level, "y": 1e9 + rng.normal(size=2_000)[level] + rng.normal(0, 3, 40_000)})
    auto, known = (table.fe.target_encode("c", target="y", smooth=smooth)["c_mean"] - 1e9 for smooth in ("auto", 9))
    assert_allclose(auto, known, atol=0.05)


def test_weight_of_evidence_is_the_log_ratio_of_class_shares():
    credit = real("credit_data")[["Home", "Status"]].dropna()
    shares = pd.crosstab(credit["Home"], credit["Status"], normalize="columns")
    out = credit.fe.target("Status", positive="bad").fe.target_encode(method="woe", smooth=0)
    learned = out.fe.recipe["target_encode"].summary().set_index("level")["woe"]
    assert_allclose(learned[shares.index], np.log(shares["bad"] / shares["good"]))
    assert out.fe.recipe.transform({"Home": "unseen"})["Home_woe"].item() == 0


def test_weight_of_evidence_of_pure_levels_and_lone_classes_is_finite():
    table = pd.DataFrame({"c": list("aaaabbbbb"), "y": list("xxxxyyyyz")})
    assert np.isfinite(table.fe.target_encode(target="y", method="woe").drop(columns="y")).all(axis=None)
    with pytest.raises(FeatureError, match=r"'c'.*infinite"):
        table.fe.target_encode(target="y", method="woe", smooth=0)


@pytest.mark.parametrize("target", ["Status", "Price"])
def test_rows_without_a_target_are_encoded_and_not_learned_from(target):
    credit = real("credit_data")[[*FEATURES, target]]
    known = np.arange(len(credit)) % 5 > 0
    out = credit.assign(**{target: credit[target].where(known)}).fe.target_encode(target=target).drop(columns=target)
    without = credit[known].fe.target_encode(target=target)
    assert_allclose(out[known], without.drop(columns=target))
    assert_allclose(out[~known], without.fe.recipe.transform(credit.loc[~known, FEATURES]))


@pytest.mark.parametrize(("target", "task"), [("Job", "classification"), ("Price", "regression")])
def test_tallies_of_blocks_merge_to_the_whole(target, task):
    credit, step = real("credit_data").sort_values([target, "Home"]), TargetEncode()

    def tally(rows):
        table = from_frame(rows)
        return step.tally(table.pick(FEATURES), Target(target, table[target], task))

    blocks = [credit.iloc[start:stop] for start, stop in [(0, 0), (4_452, None), (3_000, 4_452), (5, 3_000), (0, 5)]]
    merged = reduce(lambda one, other: one.merge(other), map(tally, blocks))
    pd.testing.assert_frame_equal(step.summary(step.conclude(merged)), step.summary(step.conclude(tally(credit))))


def test_fewer_rows_than_folds():
    assert pd.DataFrame({"c": ["a"], "y": [2.5]}).fe.target_encode(target="y")["c_mean"].tolist() == [2.5]
    assert pd.DataFrame({"c": ["a", "b"], "y": [2.5, 4.5]}).fe.target_encode(target="y")["c_mean"].tolist() == [
        4.5,
        2.5,
    ]


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["u", "u", "u"], {}, "only the class 'u'"),
        ([np.nan] * 3, {}, "no values"),
        ([1.5, np.inf, 2], {}, "'y' holds inf"),
        ([1.5, 2, 3], {"method": "woe"}, "needs classes"),
        (["u", "v", "u"], {"columns": ["c", "y"]}, "the target itself"),
        (["u", "v", "u"], {"cv": 1}, "cv=1"),
        (["u", "v", "u"], {"smooth": -1}, "smooth=-1"),
    ],
)
def test_refusals(y, options, message):
    with pytest.raises(FeatureError, match=message):
        pd.DataFrame({"c": list("aab"), "y": y}).fe.target_encode(target="y", **options)
