import json
import runpy
import threading
from concurrent.futures import CancelledError
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from pandas_fe.errors import FeatureError
from pandas_fe.runtime.threads import run_tasks
from pandas_fe.stats.mic import mic
from pandas_fe.stats.variable import Variable

numeric, categorical = Variable.numeric, Variable.categorical

REFERENCE = Path(__file__).parents[1] / "reference"
CASES = list(runpy.run_path(str(REFERENCE / "cases.py"))["cases"]())
MINEPY = json.loads((REFERENCE / "minepy_values.json").read_text())


@pytest.fixture
def random():
    return np.random.RandomState(0)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_equals_minepy(case):
    score = mic(numeric(case.x), numeric(case.y), alpha=case.alpha, c=case.c, max_rows=len(case.x))
    assert score == pytest.approx(MINEPY[case.name], abs=1e-9)


def test_two_levels_equal_minepy_whichever_is_zero():
    binary = [case for case in CASES if "binary" in case.name and len(case.x) <= 3000]
    assert len(binary) > 40
    for name, x, y, alpha, c in binary:
        score = mic(numeric(x), categorical(y), alpha=alpha, c=c)
        assert score == pytest.approx(MINEPY[name], abs=1e-9)
        assert mic(categorical(1 - y), numeric(x), alpha=alpha, c=c) == score


def test_published_values(random):
    x = np.linspace(0, 1, 1000)
    y = np.sin(10 * np.pi * x) + x
    assert mic(numeric(x), numeric(y)) == 1
    noisy = y + random.uniform(-1, 1, 1000)
    assert mic(numeric(x), numeric(noisy)) == pytest.approx(0.505716693417, abs=1e-11)


def test_above_max_rows_the_budget_is_held(random):
    x, y = map(numeric, random.standard_normal((2, 3000)))
    same_budget = 0.6 * np.log(500) / np.log(3000)
    assert mic(x, y, max_rows=500) == pytest.approx(mic(x, y, alpha=same_budget), abs=1e-12)
    assert mic(x, y, max_rows=500) < mic(x, y)


@pytest.mark.parametrize("kind", [numeric, categorical])
@pytest.mark.parametrize(("x", "y"), [([], []), ([1], [2]), ([3] * 9, range(9))])
def test_nothing_to_measure_gives_zero(kind, x, y):
    assert mic(kind(np.array(x)), numeric(np.array(y))) == 0
    assert mic(numeric(np.array(y)), kind(np.array(x))) == 0


def test_only_order_matters(random):
    x, y = random.randint(-50, 50, (2, 300)).astype(float)
    expected = mic(numeric(x), numeric(y))
    for changed in (x + 1e9, x * 1e300, x * 1e-300, np.where(x == x.max(), np.inf, x)):
        assert mic(numeric(changed), numeric(y)) == expected


def test_levels_against_numbers_get_the_best_columns(random):
    x, levels = np.arange(20.0), random.randint(0, 3, 20)
    best = max(
        mutual_info_score(levels, np.digitize(x, cuts)) / np.log(len(cuts) + 1)
        for count in (1, 2)
        for cuts in combinations(range(1, 20), count)
    )
    assert mic(numeric(x), categorical(levels), alpha=0.8) == pytest.approx(best, abs=1e-12)


def test_levels_against_levels_is_normalised_information(random):
    x = random.randint(0, 5, 500)
    y = (x + random.randint(0, 2, 500)) % 3
    assert mic(categorical(x), categorical(y)) == pytest.approx(mutual_info_score(x, y) / np.log(3))


def test_too_many_levels_count_only_beyond_chance():
    x, y = np.array([0, 0, 1, 1, 2, 2]), np.array([0, 0, 1, 1, 1, 1])
    shuffles = set(permutations(y))
    chance = np.mean([mutual_info_score(x, shuffled) for shuffled in shuffles])
    expected = (mutual_info_score(x, y) - chance) / np.log(2)
    assert mic(categorical(x), categorical(y)) == pytest.approx(expected, abs=1e-12)


def test_an_id_scores_zero_and_many_telling_levels_do_not(random):
    levels = random.randint(0, 2000, 100_000)
    effect = random.standard_normal(2000)[levels]
    ids, noise = categorical(np.arange(100_000)), categorical(random.permutation(levels))
    for target in (numeric(effect), categorical(effect > 0), categorical(levels // 2)):
        assert mic(ids, target) == 0
        assert mic(noise, target) < 0.01
        assert mic(categorical(levels), target) > 0.4
    assert mic(ids, ids) == 0


@pytest.mark.parametrize("count", [3, 12, 150])
def test_numbering_row_order_and_side_do_not_matter(random, count):
    levels = random.randint(0, count, 600)
    values = levels % 3 + random.standard_normal(600)
    renumbered, shuffle = (random.permutation(count) * 10**6)[levels], random.permutation(600)
    for other in (numeric(values), categorical(values > 1)):
        score = mic(categorical(levels), other)
        assert 0 < score < 1
        assert mic(categorical(renumbered), other) == score
        assert mic(other.take(shuffle), categorical(levels[shuffle])) == pytest.approx(score, abs=1e-12)


def test_taken_rows_score_as_fresh_variables(random):
    x, y = random.standard_normal((2, 400)).round(1)
    levels = random.randint(0, 4, 400)
    for rows in (x > -1, levels > 0, np.zeros(400, dtype=bool), random.randint(0, 400, 400)):
        taken = numeric(x).take(rows)
        assert mic(taken, numeric(y).take(rows)) == mic(numeric(x[rows]), numeric(y[rows]))
        assert mic(taken, categorical(levels).take(rows)) == mic(numeric(x[rows]), categorical(levels[rows]))


def test_threads_can_share_a_target(random):
    y, *features = random.standard_normal((13, 1500))
    target = numeric(y)
    scores = run_tasks(lambda x: mic(numeric(x), target), features, n_jobs=4)
    assert scores == [mic(numeric(x), numeric(y)) for x in features]


def test_stops_when_its_run_is_abandoned(random):
    x, y = map(numeric, random.standard_normal((2, 200)))
    started, stopped = threading.Event(), threading.Event()

    def task(interrupt):
        if interrupt:
            started.wait(30)
            raise KeyboardInterrupt
        started.set()
        try:
            for _ in range(100_000):
                mic(x, y)
        except CancelledError:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        run_tasks(task, [True, False], n_jobs=2)
    assert stopped.is_set()


@pytest.mark.parametrize("option", [{"alpha": 0}, {"alpha": 1.5}, {"c": 0}, {"c": np.nan}, {"max_rows": 0}])
def test_a_bad_option_is_named(option):
    x = numeric(np.arange(5.0))
    with pytest.raises(FeatureError, match=f"{next(iter(option))}="):
        mic(x, x, **option)


def test_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match="5 and 4 rows"):
        mic(numeric(np.arange(5.0)), numeric(np.arange(4.0)))
