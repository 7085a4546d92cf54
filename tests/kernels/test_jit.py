import numpy as np
import pytest
from numba import njit
from numba.core.errors import NumbaError

from engine.kernels.jit import hot_loop, kernel


def allocate(size):
    return np.zeros(size).size


def test_a_hot_loop_counts_no_references():
    """The option is private to numba. Only code that counts references can allocate."""
    assert njit(allocate)(3) == 3
    with pytest.raises(NumbaError, match="zeros"):
        hot_loop(allocate)(3)


def test_a_kernel_with_nowhere_to_be_cached_still_runs():
    without_a_file = eval("lambda number: number + 1")
    with pytest.raises(RuntimeError, match="cannot cache"):
        njit(cache=True)(without_a_file)
    assert kernel(without_a_file)(1) == 2
