import dask
import pytest


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def small_sample():
    """A sample of only some rows, so that a step cannot pass by learning from it."""
    with dask.config.set({"pandas_fe.sample_rows": 60}):
        yield
