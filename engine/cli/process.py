"""Settings for a process that does one large job and ends, made before the libraries load."""

import atexit
import ctypes
import gc
import os
import platform
import signal
import sys

# From glibc's malloc.h.
_TRIM_THRESHOLD, _MMAP_MAX, _ARENA_MAX = -1, -4, -8


def prepare_for_a_batch() -> None:
    # Loading the libraries makes a million objects, which are not worth walking then or at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # The matrices are small, and idle BLAS threads spin on the cores that the engine's need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # As an exception, so that a half-written file is removed.
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        # Under nohup, a closed terminal is no reason to stop.
        if (ending := getattr(signal, name, None)) and signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    if platform.libc_ver()[0] == "glibc":
        _share_one_heap()


def _share_one_heap() -> None:
    """What Arrow frees NumPy then reuses, and the other way round. Fresh pages are slow to get."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    for option, value in {_ARENA_MAX: 1, _MMAP_MAX: 0, _TRIM_THRESHOLD: 2**30}.items():
        ctypes.CDLL(None).mallopt(option, value)
