import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from pandas_fe import FeatureError, FeatureWarning
from tests.data import FAMILIES, in_family, real


@pytest.mark.parametrize(("least", "rows"), [(0.01, 98.57), (200, 200)])
def test_equals_pandas_by_hand(least, rows):
    loans = real("lending_club")[["addr_state", "sub_grade"]]
    expected = loans.apply(lambda column: column.where(column.map(column.value_counts()) >= rows, "other"))
    assert_frame_equal(loans.fe.group_rare(min_frequency=least), expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_pool_never_takes_a_real_name_and_unseen_levels_join_it(family):
    table = in_family(pd.DataFrame({"job": ["other", "other", "a", "a", "other_2", None]}), family)
    recipe = table.fe.group_rare(min_frequency=2).fe.recipe
    out = recipe.transform(in_family(pd.DataFrame({"job": ["other", "other_2", "new", "a", None]}), family))["job"]
    assert out[:4].tolist() == ["other", "other_3", "other_3", "a"]
    assert pd.isna(out[4])


def test_ties_for_the_last_place_do_not_depend_on_row_order():
    table = pd.DataFrame({"c": list("zzzyyxxw")})
    for rows in (table, table[::-1]):
        assert rows.fe.group_rare(max_levels=2)["c"].sort_index().tolist() == [*"zzz", "other", "other", *"xx", "other"]


def test_a_share_that_is_met_exactly_is_kept():
    assert pd.DataFrame({"c": ["a"] * 7 + ["b"] * 93}).fe.group_rare(min_frequency=0.07)["c"][0] == "a"


def test_check_tells_rare_codes_from_unseen_ones():
    recipe = pd.DataFrame({"code": [1, 1, 1, 2]}).fe.group_rare("code", min_frequency=2).fe.recipe
    assert recipe.check(pd.DataFrame({"code": [1, 2, 3]})).loc["code", "unseen_levels"] == [3]


def test_an_order_is_left_alone_and_misspellings_are_pointed_out():
    sizes = pd.DataFrame({"size": pd.Categorical(list("SSSL"), list("SL"), ordered=True)})
    assert_frame_equal(sizes.fe.group_rare(min_frequency=2), sizes)
    with pytest.warns(FeatureWarning, match="'Oak'"):
        pd.DataFrame({"tree": ["oak", "oak", "Oak"]}).fe.group_rare(min_frequency=2)


@pytest.mark.parametrize("options", [{"min_frequency": 1.5}, {"min_frequency": "1%"}, {"max_levels": 0}, {"other": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(FeatureError, match=f"{next(iter(options))}="):
        pd.DataFrame({"c": ["a"]}).fe.group_rare(**options)
