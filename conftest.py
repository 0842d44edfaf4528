import os

# With a test process on every core, BLAS's own threads would only compete. NumPy reads this as it loads.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pandas as pd
import pytest

import pandas_fe


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace.update(np=np, pd=pd, pandas_fe=pandas_fe)
