import os
import subprocess
import sys

import numpy as np
from numba.core.dispatcher import Dispatcher

from pandas_fe.stats import distance, mic_columns, mic_grids, mic_levels
from pandas_fe.stats.mic import mic
from pandas_fe.stats.variable import Variable

PROGRAM = """
from pandas_fe.stats.jit import kernel

@kernel
def double(value):
    return 2 * value

print(len(double.signatures), double(21), len(double.stats.cache_misses))
"""


def run(folder):
    """Signatures before the first call, its result, and how often it compiled, in a fresh process."""
    script = folder / "program.py"
    if not script.exists():
        script.write_text(PROGRAM)
    home = str(folder / "home")
    environment = {**os.environ, "HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    return subprocess.check_output([sys.executable, script], env=environment, text=True).split()


def test_compiles_at_the_first_call_and_not_in_a_second_process(tmp_path):
    assert run(tmp_path) == ["0", "42", "1"]
    assert run(tmp_path) == ["0", "42", "0"]


def test_works_where_no_cache_can_be_written(tmp_path):
    # Files where the directories should be: unlike permissions, this also stops the root user.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert run(tmp_path) == ["0", "42", "1"]


def test_each_kernel_has_one_signature_and_releases_the_gil():
    values = np.random.RandomState(0).randint(0, 60, (200, 2))
    frozen = values.astype(float)
    frozen.flags.writeable = False
    variables = [
        Variable.numeric(frozen[:, 0]),
        Variable.numeric(values[:, 1]).take(np.ones(200, dtype=bool)),
        Variable.categorical(values[:, 0].astype(np.int8)),
        Variable.categorical(values[:, 1] % 3),
    ]
    for x in variables:
        for y in variables:
            mic(x, y, alpha=1, c=2)
            mic(x, y)
            distance.distance_correlation(x, y)
    for module in (distance, mic_columns, mic_grids, mic_levels):
        for name, member in vars(module).items():
            if isinstance(member, Dispatcher):
                assert len(member.signatures) <= 1, name
                assert member.targetoptions["nogil"], name
