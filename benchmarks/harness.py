"""Timing two calls in turn on the same data, and checking that their results agree."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

HEADINGS = ("Work", "Peer", "Peer time", "Our time", "Ratio", "Target", "Peer memory", "Our memory")


@dataclass(frozen=True)
class Race:
    work: str
    ours: Callable[[], object]
    peer_name: str = ""
    peer: Callable[[], object] | None = None
    agree: Callable[[object, object], None] | None = None  # given (ours, the peer's); raises if they differ
    target: float | None = None  # the ratio to reach


@dataclass(frozen=True)
class SelfTimed:
    """What a call returns when only part of it should count, as when it starts another process."""

    value: object
    seconds: float


def timed(call):
    gc.collect()
    start = time.perf_counter()
    value = call()
    seconds = time.perf_counter() - start
    return (value.value, value.seconds) if isinstance(value, SelfTimed) else (value, seconds)


def peak_memory(call):
    """Bytes that Python and NumPy hold at the call's peak, beyond what they held before it."""
    tracemalloc.start()
    try:
        value = call()
        return None if isinstance(value, SelfTimed) else tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run(race, budget=4.0):
    """One table row. Times are the best of as many turns as fit in `budget` seconds, after a warm-up."""
    calls = [race.ours] + ([race.peer] if race.peer else [])
    values, first = zip(*map(timed, calls), strict=True)
    if race.peer:
        race.agree(*values)
    del values
    # A peer that takes this long is not run again: warming up is lost in its time.
    again = [at for at, seconds in enumerate(first) if at == 0 or seconds < 10]
    best = [float("inf") if at in again else seconds for at, seconds in enumerate(first)]
    deadline = time.perf_counter() + budget
    for turn in range(30):
        for at in again:
            best[at] = min(best[at], timed(calls[at])[1])
        if time.perf_counter() > deadline and (turn >= 2 or best[0] > 5):
            break
    memory = [_megabytes(peak_memory(call) if at in again else None) for at, call in enumerate(calls)]
    if not race.peer:
        return (race.work, "", "", _duration(best[0]), "", "", "", memory[0])
    ratio = best[1] / best[0]
    target = "" if race.target is None else f"{race.target:g}x {'met' if ratio >= race.target else 'MISSED'}"
    times = _duration(best[1]), _duration(best[0])
    return (race.work, race.peer_name, *times, f"{ratio:.3g}x", target, memory[1], memory[0])


def _duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def _megabytes(size):
    return "" if size is None else f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.2g} MB"
