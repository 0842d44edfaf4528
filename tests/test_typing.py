import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import pandas as pd
from pandas_fe import Recipe, fe

out = fe(pd.DataFrame()).impute().fe.one_hot().fe.scale(method="minmax")
out.fe.recipe.transform(out)
fe(out).impute().fe.scale(method="zscore")
Recipe().impute().pca(whitened=True)
"""


def test_mypy_follows_the_chain_and_flags_wrong_arguments(tmp_path):
    pytest.importorskip("mypy", reason="mypy comes with the lint extra")
    (program := tmp_path / "user.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", program]
    report = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True).stdout
    errors = [line for line in report.splitlines() if "user.py:" in line and "error" in line]
    assert [line.split(":")[1] for line in errors] == ["7", "8"], report
