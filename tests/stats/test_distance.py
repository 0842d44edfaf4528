import json
import runpy
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from pandas_fe.stats.distance import distance_correlation
from pandas_fe.stats.variable import Variable

numeric, categorical = Variable.numeric, Variable.categorical

REFERENCE = Path(__file__).parents[1] / "reference"

KINDS = {
    "normal": lambda values: values,
    "rounded": lambda values: values.round(1),
    "binary": lambda values: 1.0 * (values > 0),
    "skewed": lambda values: np.exp(4 * values),
    "outlier": lambda values: np.append(values[1:], 1e12),
}


@pytest.fixture
def random():
    return np.random.RandomState(0)


def between(x, y):
    return distance_correlation(numeric(x), numeric(y))


def by_definition(x, y):
    def centred(variable):
        distances = np.abs(variable.values[:, None] - variable.values)
        if variable.is_categorical:
            distances = np.sign(distances)
        return distances - distances.mean(0) - distances.mean(1)[:, None] + distances.mean()

    a, b = centred(x), centred(y)
    return np.sqrt((a * b).mean() / np.sqrt((a * a).mean() * (b * b).mean()))


def test_equals_dcors_naive_method():
    expected = json.loads((REFERENCE / "dcor_values.json").read_text())
    cases = runpy.run_path(str(REFERENCE / "cases.py"))["cases"]()
    scores = {case.name: between(case.x, case.y) for case in cases if case.name in expected}
    assert scores == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("rows", [16, 17, 64, 65, 300])
def test_equals_the_definition_on_awkward_distributions(random, rows):
    for x_kind, y_kind, strength in product(KINDS.values(), KINDS.values(), [0, 2]):
        signal, noise = random.standard_normal((2, rows))
        x, y = x_kind(signal), y_kind(strength * signal + noise)
        assert between(x, y) == pytest.approx(by_definition(numeric(x), numeric(y)), abs=1e-9)


@pytest.mark.parametrize("count", [2, 5, 80, 10**6])
def test_levels_are_at_distance_one_however_numbered(random, count):
    levels = random.randint(0, count, 300)
    values = levels % 3 + random.standard_normal(300)
    others = numeric(values), numeric(values.round()), categorical(np.abs(values * 9).astype(int))
    for other in others:
        score = distance_correlation(categorical(levels), other)
        assert score == pytest.approx(by_definition(categorical(levels), other), abs=1e-12)
        assert distance_correlation(categorical(7 * (count - levels)), other) == score
        assert distance_correlation(other, categorical(levels)) == pytest.approx(score, abs=1e-12)


def test_repeating_every_row_changes_nothing(random):
    x, y = random.standard_normal((2, 500))
    rows = random.permutation(np.arange(200_000) % 500)
    assert between(x[rows], y[rows]) == pytest.approx(by_definition(numeric(x), numeric(y)), abs=1e-9)


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 1e9), (-1, 1e15), (1e300, 0), (1e-300, 0), (1.9e307, 0), (5e-324, 0)]
)
def test_offset_and_magnitude_do_not_matter(scale, offset):
    x, y = np.arange(6.0), np.array([4.0, 1, 0, 1, 4, 9])
    assert between(x * scale + offset, y * scale + offset) == pytest.approx(0.704454, abs=1e-6)
    assert between(x * scale + offset, y) == pytest.approx(between(x, y), abs=1e-14)


def test_the_ends_of_the_range(random):
    x, y = random.standard_normal((2, 30))
    assert between(np.repeat(x, 30), np.tile(y, 30)) == 0
    assert 1 - 1e-12 < between(x, 3 * x + 1) <= 1


@pytest.mark.parametrize("kind", [numeric, categorical])
@pytest.mark.parametrize(("x", "y"), [([], []), ([1], [2]), ([3.3] * 700, range(700))])
def test_nothing_to_measure_gives_zero(kind, x, y):
    assert distance_correlation(kind(np.array(x)), numeric(np.array(y))) == 0
    assert distance_correlation(numeric(np.array(y)), kind(np.array(x))) == 0


def test_an_infinite_value_gives_nan():
    assert np.isnan(between(np.array([1, 2, -np.inf]), np.arange(3.0)))


def test_taken_rows_score_as_fresh_variables(random):
    x, y = random.standard_normal((2, 400)).round(1)
    for rows in (x > -1, random.randint(0, 400, 400)):
        taken = distance_correlation(numeric(x).take(rows), numeric(y).take(rows))
        assert taken == pytest.approx(between(x[rows], y[rows]), abs=1e-12)
