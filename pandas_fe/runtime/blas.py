"""Threads of our own around matrix products, which would otherwise compete with BLAS's threads."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from pandas_fe.runtime.threads import check_cancelled, run_tasks

Result = TypeVar("Result")

# Fixed, so that sums are grouped alike on any number of cores.
_MOST_SHARES = 16

_lock = Lock()
_limits: list[Any] = []


@cache
def _blas(with_scipy: bool) -> Any:
    """A controller knows only the libraries loaded before it, and SciPy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS to one thread. The setting is the whole process's, so the last caller to leave restores it."""
    with _lock:
        _limits.append(_limits[0] if _limits else _blas("scipy.linalg" in sys.modules).limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()


def share_out(task: Callable[[Iterator[slice]], Result], length: int, step: int, *, least: int = 4) -> list[Result]:
    """Cut `range(length)` into slices of `step`, and give each `task` a run of at least `least` of them."""
    starts = range(0, length, step)
    n_shares = min(max(len(starts) // least, 1), _MOST_SHARES)

    def slices(share: int) -> Iterator[slice]:
        for start in starts[share * len(starts) // n_shares : (share + 1) * len(starts) // n_shares]:
            check_cancelled()
            yield slice(start, min(start + step, length))

    if n_shares == 1:
        return [task(slices(0))]
    with single_threaded_blas():
        return run_tasks(lambda share: task(slices(share)), range(n_shares))
