"""The one thread pool that every kernel runs on.

Kernels release the GIL, so plain threads use every core. Numba's `parallel=True` is not used: its
fallback threading layer aborts the process when two visitors call a kernel at once.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple

from numba import config

THREADS: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_this_thread = threading.local()


class Workers(NamedTuple):
    """Other processes or machines."""

    executor: Executor
    slots: int  # the tasks that they can run at once


def _start_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(
        THREADS, initializer=setattr, initargs=(_this_thread, "is_pool", True)
    )


_pool: ThreadPoolExecutor
_start_pool()
if hasattr(os, "register_at_fork"):
    # A forked child inherits the pool but none of its threads.
    os.register_at_fork(after_in_child=_start_pool)


def in_order[Task, Result](
    work: Callable[[Task], Result], tasks: Sequence[Task]
) -> Iterator[Result]:
    """Yield `work(task)` for each task, in order, computed on the pool.

    Only a few tasks are queued at a time, so another visitor's work gets its turn, and a caller
    that stops iterating cancels the rest.
    """
    # A pool thread that waited for the pool could wait for ever.
    if len(tasks) < 2 or THREADS == 1 or hasattr(_this_thread, "is_pool"):
        yield from map(work, tasks)
        return
    yield from _pool.map(work, tasks, buffersize=2 * THREADS)


def long_tasks[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], workers: Workers | None = None
) -> Iterator[Result]:
    """As `in_order`, for tasks of seconds, which on the pool would hold up every slider.

    They run on threads of their own, or on `workers`.
    """
    if workers is not None:
        # Dask's own `map` would submit every task at once.
        yield from Executor.map(workers.executor, work, tasks, buffersize=workers.slots)
        return
    own = ThreadPoolExecutor(THREADS)
    try:
        yield from own.map(work, tasks, buffersize=2 * THREADS)
    finally:
        own.shutdown(wait=False, cancel_futures=True)


def run_all[Task, Result](work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    return list(in_order(work, list(tasks)))


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into (start, stop) pairs of at most `size`."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def shares(count: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into one (start, stop) pair per thread."""
    return spans(count, max(1, -(-count // THREADS)))
