import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from pandas_fe import FeatureError, FeatureWarning
from tests.data import real


@pytest.mark.parametrize(("name", "target", "classes"), [("credit_data", "Status", True), ("ames", "price", False)])
def test_the_same_rows_as_scikit_learn(name, target, classes):
    table = real(name)
    expected = train_test_split(table, test_size=0.3, random_state=4, stratify=table[target] if classes else None)
    parts = table.fe.target(target, positive="bad" if classes else None).fe.split(test_size=0.3, random_state=4)
    assert [part.index.tolist() for part in parts] == [part.index.tolist() for part in expected]


def test_splitting_after_learning_warns():
    with pytest.warns(FeatureWarning, match="split: impute, scale already learned"):
        real("penguins").fe.impute().fe.scale().fe.split()
    assert len(real("penguins").fe.drop_missing().fe.split()) == 2


def test_by_time_no_moment_is_in_both_parts():
    flights = real("flights").sample(3000, random_state=0)
    train, test = flights.fe.split(time="time_hour")
    assert train["time_hour"].max() < test["time_hour"].min()
    assert (len(train) + len(test), round(len(test) / 3000, 2)) == (3000, 0.25)


def test_by_group_no_group_is_in_both_parts():
    train, test = real("ames").fe.split(group="Neighborhood")
    assert set(train["Neighborhood"]).isdisjoint(test["Neighborhood"])
    assert len(train) + len(test) == 2930


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "day"}, "'01/02/2024', which is not an ISO date"),
        ({"group": "gappy"}, "'gappy' is missing in 1 rows"),
        ({"test_size": 9, "stratify": False}, "Change test_size"),
        ({}, "only one row of 'c'.*stratify=False"),
    ],
)
def test_what_cannot_be_split(options, message):
    table = pd.DataFrame({"day": "01/02/2024", "gappy": [1, 1, 2, 2, None], "y": list("aabbc")})
    with pytest.raises(FeatureError, match=f"split: .*{message}"):
        table.fe.target("y").fe.split(**options)
