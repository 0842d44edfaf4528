import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def awkward():
    """Names and values that a page could take for markup or mathematics, each related to the target."""
    rng = np.random.default_rng(0)
    a, b, c, noise = rng.normal(size=(4, 300))
    levels = rng.integers(0, 4, 300)
    return pd.DataFrame(
        {
            "<script>alert(1)</script>": a,
            "$x$": b,
            'a & b "c"': -c,
            "颜色": np.array(["红色", "<img src=x>", "$y$", "{{ 7 * 7 }}"])[levels],
            "flat": 1,
            "</title><b>y": a + 0.8 * b + 0.6 * c + levels + noise / 2,
        }
    )
