"""The time that something takes, and a process's peak memory meanwhile."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.02


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def measure(work: Callable[[], object], pid: int | None = None) -> Cost:
    """The resident memory of process `pid`, by default this one, is sampled."""
    process, peak, is_done = psutil.Process(pid), [0], threading.Event()

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            while True:
                peak[0] = max(peak[0], process.memory_info().rss)
                if is_done.wait(_SAMPLE_SECONDS):
                    return

    (watcher := threading.Thread(target=watch)).start()
    started = time.perf_counter()
    try:
        work()
        seconds = time.perf_counter() - started
    finally:
        is_done.set()
        watcher.join()
    return Cost(seconds, peak[0] / 1e9)
