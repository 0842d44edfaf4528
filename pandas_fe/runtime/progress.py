"""A progress bar for work that turns out to be slow."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from threading import RLock
from typing import Any

from pandas_fe.runtime.threads import Item, Result, run_tasks

PATIENCE = 2.0  # seconds of work before a bar appears

_show_from: ContextVar[float | None] = ContextVar("pandas_fe_show_from", default=None)


@contextmanager
def _setting(show_from: float | None) -> Iterator[None]:
    token = _show_from.set(show_from)
    try:
        yield
    finally:
        _show_from.reset(token)


@contextmanager
def progress() -> Iterator[None]:
    """Inside this, `run_tracked` shows bars once the whole has taken a while, if a person is watching."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    with _setting(_show_from.get() or (time.monotonic() + PATIENCE if watched else None)):
        yield


@cache
def _bar_class() -> Any:
    # The text bar works in notebooks too, and asks for no widgets.
    from tqdm import tqdm

    bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})  # the monitor's thread would outlive the bar
    bar.set_lock(RLock())
    return bar


def run_tracked(stage: str, task: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None) -> list[Result]:
    """`run_tasks`, with a bar named `stage`. The tasks themselves show none."""
    show_from = _show_from.get()
    if show_from is None:
        return run_tasks(task, items, n_jobs)
    lock, done, bar = RLock(), 0, None

    def run(item: Item) -> Result:
        nonlocal done, bar
        result = task(item)
        with lock:
            done += 1
            if bar is not None:
                bar.update()
            elif time.monotonic() >= show_from:
                bar = _bar_class()(desc=stage, total=len(items), initial=done, leave=False, miniters=1)
        return result

    try:
        with _setting(None):
            return run_tasks(run, items, n_jobs)
    finally:
        if bar is not None:
            bar.close()
