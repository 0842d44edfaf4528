"""Run independent tasks on threads. The tasks are expected to release the GIL."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from numbers import Integral
from threading import Event
from typing import TypeVar

from pandas_fe.errors import FeatureError, show

Item = TypeVar("Item")
Result = TypeVar("Result")

_inside_task: ContextVar[bool] = ContextVar("pandas_fe_inside_task", default=False)
_abandoned: ContextVar[Event | None] = ContextVar("pandas_fe_abandoned", default=None)


@cache
def _usable_cpus() -> int:
    from joblib import cpu_count  # knows about affinity masks and container quotas

    return int(cpu_count())


def worker_count(n_jobs: int | None = -1) -> int:
    """How many threads `n_jobs` stands for: -1 is every usable core, -2 all but one, None is one."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise FeatureError(f"n_jobs={show(n_jobs)} is not a number of threads. Use 1 or more, or -1 for all.")
    if n_jobs is None or _inside_task.get():
        return 1
    if n_jobs > 0:
        return n_jobs
    # joblib and Dask tell each worker process its share of the cores through this variable.
    share = os.environ.get("OMP_NUM_THREADS", "")
    cpus = min(_usable_cpus(), int(share)) if share.isdigit() else _usable_cpus()
    return max(cpus + 1 + n_jobs, 1)


def check_cancelled() -> None:
    """Raise inside a task whose `run_tasks` call was abandoned. Long tasks call this between pieces."""
    abandoned = _abandoned.get()
    if abandoned is not None and abandoned.is_set():
        raise CancelledError


def run_tasks(task: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None = -1) -> list[Result]:
    """`task` of each item, in order. An error or Ctrl-C cancels the tasks that have not started."""
    workers = min(worker_count(n_jobs), len(items)) if len(items) > 1 else 1
    if workers == 1:
        return [task(item) for item in items]

    abandoned = Event()

    def run(item: Item) -> Result:
        _inside_task.set(True)
        _abandoned.set(abandoned)
        return task(item)

    # A pool for each call, so that no thread is left behind to break a later fork.
    pool = ThreadPoolExecutor(workers, thread_name_prefix="pandas_fe")
    try:
        futures = [pool.submit(copy_context().run, run, item) for item in items]
        return [future.result() for future in futures]
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
