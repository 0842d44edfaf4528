"""Pass recipes between two installations: python -m tests.storage.exchange write|read FOLDER"""

import sys
from pathlib import Path

import pandas as pd

from tests.contract.cases import all_cases
from tests.data import in_family
from tests.storage.make_samples import assert_same_results, save_with_results


def write(folder):
    folder.mkdir(parents=True)
    for case in all_cases():
        for family in ("numpy", "arrow", "categorical"):
            save_with_results(case.run(in_family(case.table(), family)).fe.recipe, folder / f"{case.name}-{family}.fe")


def read(folder):
    paths = sorted(folder.glob("*.fe"))
    assert paths
    for path in paths:
        assert_same_results(path)
    print(f"{len(paths)} recipes from another installation give the same results under pandas {pd.__version__}")


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]](Path(sys.argv[2]))
