"""Rewrite `dcor_values.json` with what dcor's naive method gives on the inputs of `cases.py`.

The values are stored because importing dcor takes longer than all the tests that need them.

    python tests/reference/ask_dcor.py
"""

import json
from pathlib import Path

import dcor
from cases import cases

MOST_ROWS = 5000  # the naive method holds every pair of rows in memory

if __name__ == "__main__":
    values = {
        case.name: float(dcor.distance_correlation(case.x, case.y, method="naive"))
        for case in cases()
        if len(case.x) <= MOST_ROWS
    }
    Path(__file__).with_name("dcor_values.json").write_text(json.dumps(values, indent=1) + "\n")
