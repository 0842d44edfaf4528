"""Print a ranking made on threads, and the same ranking made in a fork afterwards."""

import json
import multiprocessing

import pandas_fe  # noqa: F401
from tests.data import mixed_table


def ranking():
    return mixed_table(3_000).fe.rank_features("label", options={"rf": {"n_estimators": 8}}, n_jobs=2).to_dict()


if __name__ == "__main__":
    first = ranking()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(json.dumps([first, pool.apply_async(ranking).get(timeout=300)]))
