"""Time minepy on a saved table. It runs under minepy's own Python: `python minepy_timer.py table.npz`."""

import json
import sys
import time

import numpy as np
from minepy import MINE

saved = np.load(sys.argv[1])
features, target = saved["features"], saved["target"]
mine, values = MINE(alpha=0.6, c=15, est="mic_approx"), []
start = time.perf_counter()
for feature in features:
    mine.compute_score(feature, target)
    values.append(mine.mic())
print(json.dumps([values, time.perf_counter() - start]))
