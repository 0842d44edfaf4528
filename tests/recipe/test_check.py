import numpy as np
import pandas as pd
import pytest

from tests.data import real


def test_the_training_table_has_not_changed():
    credit = real("credit_data")
    assert (credit.fe.impute().fe.one_hot().fe.recipe.check(credit)["changes"] == "").all()


def test_each_kind_of_change_is_reported():
    credit = real("credit_data")
    recipe = credit.fe.target("Status").fe.impute().fe.one_hot(["Job", "Time"]).fe.recipe
    new = credit.drop(columns=["Status", "Debt"]).assign(Price=credit["Price"].astype(str), note=1)
    new.loc[:2, ["Job", "Home", "Age", "Time"]] = ["pilot", "boat", 150, 7]
    new.loc[:999, "Income"] = np.nan
    report = recipe.check(new)
    assert report["changes"][report["changes"] != ""].to_dict() == {
        "Home": "unseen 'boat'",
        "Time": "unseen 7",
        "Age": "outside 18 to 68",
        "Job": "unseen 'pilot'",
        "Income": "missing rate",
        "Debt": "absent",
        "Price": "dtype: was number, now category",
        "note": "extra",
    }
    assert report.loc["Job", ["unseen", "unseen_levels"]].tolist() == [3, ["pilot"]]
    assert report.loc["Age", "out_of_range"] == 3
    assert report.loc["Income", "missing_new"] == new["Income"].isna().mean()


def test_labels_are_text_in_a_notebook():
    recipe = pd.DataFrame({"<script>": [1, 2], "a & b": [1, 2]}).fe.scale().fe.recipe
    assert "&lt;script&gt;, a &amp; b" in recipe._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize("dtype", ["datetime64[ns]", "datetime64[us, Asia/Tokyo]", "timestamp[ms][pyarrow]"])
def test_dates_have_a_range_and_codes_are_followed_through_a_rename(dtype):
    def table(days, codes):
        return pd.DataFrame({"when": pd.array(list(map(pd.Timestamp, days)), dtype), "iso": days, "code": codes})

    out = table(["2020-01-01", "2020-03-01"], [1, 3]).fe.rename({"code": "kind"}).fe.one_hot("kind").fe.datetime_parts()
    report = out.fe.recipe.check(table(["2020-02-01", "2040-01-01"], [1, 2]))
    assert report[["unseen", "out_of_range"]].to_numpy().tolist() == [[0, 1], [0, 0], [1, 0]]
