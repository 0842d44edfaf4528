"""Frames as `read_csv` makes them of untidy files: the clean table's result, or a message that names the cause."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest

from pandas_fe import FeatureError, FeatureWarning, Recipe

SMALL_FOREST = {"rf": {"n_estimators": 5}}
USES = {
    "chain": lambda table: table.fe.target("paid").fe.impute().fe.one_hot().fe.encode_labels().fe.scale(),
    "prepare": lambda table: table.fe.prepare(target="paid"),
    "prepare for trees": lambda table: table.fe.prepare(target="paid", model="trees"),
    "rank_features": lambda table: table.fe.rank_features("paid", options=SMALL_FOREST),
    "report": lambda table: table.fe.report("paid", options=SMALL_FOREST).ranking,
}
RECIPES = ["chain", "prepare", "prepare for trees"]


def clean():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "income": rng.normal(250_000, 9_000, 60).round(2),
            "home": rng.choice(["rent", "owner"], 60),
            "town": [f"town {letter}" for letter in "abcdefghijkl" * 5],
            "paid": rng.choice(["yes", "no"], 60),
        }
    )
    table.loc[7, ["income", "home"]] = np.nan
    return table


def text(table=None, **options):
    return (clean() if table is None else table).to_csv(**{"index": False, **options})


def read(content):
    return pd.read_csv(StringIO(content))


def with_income(spell):
    return text(clean().assign(income=clean()["income"].map(spell, na_action="ignore")))


def messages(action):
    """All that the user is told."""
    with pytest.warns(FeatureWarning) as caught:
        action()
    return " ".join(str(warning.message) for warning in caught)


REFUSED = {
    "question marks": (text(na_rep="?"), r"'income'.*'\?'.*na_values="),
    "padded gaps": (text(na_rep=" N/A"), "'income'.*' N/A'.*na_values="),
    "decimal commas": (text(decimal=","), r"'income'.*'\d+,\d+'.*decimal="),
    "thousands": (with_income("{:,.2f}".format), "'income'.*thousands="),
    "Swiss thousands": (with_income(lambda x: f"{x:,.0f}".replace(",", "\u2019")), "'income'.*thousands="),
    "Indian thousands": (with_income(lambda x: f"2,{x - 200_000:,.0f}"), "'income'.*thousands="),
    "semicolons": (text(sep=";"), "sep=';'"),
    "tabs": (text(sep="\t"), r"sep='\\t'"),
    "padded header": (text().replace(",", ", ", 3), "Did you mean ' (paid|home)'"),
    "header in capitals": (text(clean().rename(columns=str.upper)), "Did you mean '(PAID|INCOME)'"),
}
MISSPELT = {
    "case": (text().replace("rent", "Rent", 2), "'Rent'"),
    "padding": (text().replace("rent", "rent ", 2), "'rent '"),
    "case among many levels": (text().replace("town c", "Town C", 1), "'Town C'"),
    "question mark": (text().replace("rent", "?", 2), "'?'"),
    "question mark among many levels": (text().replace("town c", "?", 1), "'?'"),
    "padded NA": (text().replace("rent", " NA", 2), "' NA'"),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("fault", REFUSED)
def test_misread_numbers_and_headers_are_refused(fault, use):
    content, message = REFUSED[fault]
    with pytest.raises(FeatureError, match=message):
        USES[use](read(content))


@pytest.mark.parametrize("use", RECIPES)
@pytest.mark.parametrize("fault", REFUSED)
@pytest.mark.filterwarnings("ignore::pandas_fe.FeatureWarning")
def test_they_are_refused_at_replay(fault, use):
    content, message = REFUSED[fault]
    with pytest.raises(FeatureError, match=message):
        USES[use](clean()).fe.recipe.transform(read(content))


@pytest.mark.parametrize("recipe", [Recipe().impute(), Recipe().scale(), Recipe().one_hot(), Recipe().prepare()])
def test_unsplit_lines_are_refused_without_a_target(recipe):
    with pytest.raises(FeatureError, match=r"whole lines.*sep=';'"):
        recipe.fit(read(text(sep=";")))


def test_a_separator_in_a_label_alone_is_harmless():
    assert pd.DataFrame({"yes|no": ["yes", "no"]}).fe.one_hot().shape == (2, 2)


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("fault", MISSPELT)
def test_misspelt_levels_are_pointed_out(fault, use):
    content, value = MISSPELT[fault]
    assert value in messages(lambda: USES[use](read(content)))


@pytest.mark.parametrize("use", USES)
def test_a_misspelt_class_is_pointed_out(use):
    assert "'Yes'" in messages(lambda: USES[use](read(text().replace("yes", "Yes", 9))))


@pytest.mark.parametrize(
    "recipe",
    [Recipe().one_hot(), Recipe().group_rare(), Recipe().prepare(), Recipe().prepare(model="trees", target="paid")],
)
@pytest.mark.parametrize("fault", MISSPELT)
def test_misspelt_levels_are_pointed_out_at_replay(fault, recipe):
    content, value = MISSPELT[fault]
    recipe.fit(clean())
    assert value in messages(lambda: recipe.transform(read(content)))


def test_codes_that_one_file_holds_as_text_and_the_next_as_numbers():
    recipe = read("code\n1\n2\nx\n").fe.prepare().fe.recipe
    assert "Did you mean '2'" in messages(lambda: recipe.transform(read("code\n2\n")))


def test_impute_points_out_a_gap_that_it_cannot_see():
    assert "missing_values='?'" in messages(read(MISSPELT["question mark"][0]).fe.impute)


@pytest.mark.parametrize("use", USES)
def test_gaps_that_read_csv_knows_and_blank_lines_change_nothing(use):
    pd.testing.assert_frame_equal(USES[use](read(text(na_rep="N/A") + "\n\n")), USES[use](clean()))


@pytest.mark.parametrize("use", USES)
def test_empty_rows_are_left_out_or_pointed_out(use):
    table = read(text() + ",,,\n,,,\n")
    if use in RECIPES:
        assert "empty rows, such as the one at position 60" in messages(lambda: USES[use](table))
        table = table.fe.drop_missing(how="all")
    pd.testing.assert_frame_equal(USES[use](table), USES[use](clean()))


@pytest.mark.parametrize("use", ["prepare", "prepare for trees"])
@pytest.mark.parametrize("n_rows", [15, 60])
def test_prepare_drops_a_saved_index(use, n_rows):
    table = clean().head(n_rows)
    pd.testing.assert_frame_equal(USES[use](read(text(table, index=True))), USES[use](table))


@pytest.mark.parametrize("use", ["chain", "rank_features", "report"])
def test_a_saved_index_is_pointed_out(use):
    assert "index_col=0" in messages(lambda: USES[use](read(text(index=True))))


@pytest.mark.parametrize("style", ["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%d%b%Y", "%Y/%m/%d"])
def test_dates_in_other_styles_are_not_dropped_as_ids(style):
    table = read(text(clean().assign(day=pd.date_range("2020-01-01", periods=60)), date_format=style))
    with pytest.raises(FeatureError, match=r"'day'.*not a date written as.*pd.to_datetime"):
        table.fe.prepare()


def test_accents_in_another_form_are_pointed_out():
    recipe = read("shop\ncaf\u00e9\nbar\n").fe.prepare().fe.recipe
    assert "Did you mean 'caf\u00e9'" in messages(lambda: recipe.transform(read("shop\ncafe\u0301\n")))


def test_dates_held_as_text_are_not_called_ids():
    with pytest.raises(FeatureError, match=r"'day' holds dates.*datetime_parts"):
        read(text(pd.DataFrame({"day": pd.date_range("2020-01-01", periods=30)}))).fe.one_hot()
