"""Rewrite `minepy_values.json` with what minepy gives on the inputs of `cases.py`.

minepy needs an old Python of its own. From the root of the repository:

    micromamba create -y -p ./minepy-env -c conda-forge python=3.10 minepy
    python tests/reference/ask_minepy.py ./minepy-env/bin/python
"""

import json
import subprocess
import sys
from pathlib import Path

from cases import cases

VALUES = Path(__file__).with_name("minepy_values.json")

_PROGRAM = """
import json, sys
from minepy import MINE

values = {}
for name, x, y, alpha, c in json.load(sys.stdin):
    mine = MINE(alpha=alpha, c=c, est="mic_approx")
    mine.compute_score(x, y)
    values[name] = mine.mic()
print(json.dumps(values, indent=1))
"""


def main(python: str) -> None:
    inputs = json.dumps([(name, x.tolist(), y.tolist(), alpha, c) for name, x, y, alpha, c in cases()])
    VALUES.write_text(subprocess.check_output([python, "-c", _PROGRAM], input=inputs, text=True))


if __name__ == "__main__":
    main(sys.argv[1])
