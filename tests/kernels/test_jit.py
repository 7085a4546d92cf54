import numpy as np
import pytest
from numba import njit
from numba.core.errors import NumbaError

from engine.kernels.jit import hot_loop


def allocate(size):
    return np.zeros(size).size


def test_a_hot_loop_counts_no_references():
    """The option is private to numba. Only code that counts references can allocate."""
    assert njit(allocate)(3) == 3
    with pytest.raises(NumbaError, match="zeros"):
        hot_loop(allocate)(3)
