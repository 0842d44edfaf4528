import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from threadpoolctl import threadpool_info

from pandas_fe.runtime.blas import share_out, single_threaded_blas


@pytest.mark.parametrize("length", [0, 1, 70, 1_003])
def test_every_position_is_shared_out_once_and_in_order(length):
    shares = share_out(lambda slices: [at for part in slices for at in range(length)[part]], length, 7)
    assert [at for share in shares for at in share] == list(range(length))


def test_overlapping_callers_leave_the_thread_count_as_it_was():
    before, first, second = threadpool_info(), single_threaded_blas(), single_threaded_blas()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert threadpool_info() == before


@pytest.mark.parametrize(("verb", "shape"), [("pca", (80_000, 30)), ("kpca", (2_000, 4))])
def test_results_do_not_depend_on_the_number_of_threads(verb, shape, monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=shape))
    threaded = getattr(frame.fe, verb)(2)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert_frame_equal(getattr(frame.fe, verb)(2), threaded, check_exact=True)
