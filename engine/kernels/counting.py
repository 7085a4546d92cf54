"""Making and counting codes, without the copies in 64 bits that NumPy would make."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import kernel


def count_table(clusters: Array, classes: Array, n_clusters: int, n_classes: int) -> Array:
    """(clusters, classes) counts of rows; a negative class is left out."""
    first, second = (np.require(codes, np.int32, ["C", "W"]) for codes in (clusters, classes))
    if len(first) != len(second):
        raise ValueError("Each row needs a cluster and a class.")
    return _count_pairs(first, second, int(n_clusters), int(n_classes))


@kernel
def _count_pairs(first: Array, second: Array, n_first: int, n_second: int) -> Array:
    counts = np.zeros((n_first, n_second), np.int64)
    for row in range(len(first)):
        if second[row] >= 0:
            if not (0 <= first[row] < n_first and second[row] < n_second):
                raise IndexError("A code is out of range.")
            counts[np.uint32(first[row]), np.uint32(second[row])] += 1
    return counts


@kernel
def range_codes(numbers: Array, tops: Array) -> Array:
    """0 for NaN, else 1 + how many of the few `tops` a number is above."""
    codes = np.empty(len(numbers), np.int32)
    # In blocks that stay in the cache, each comparison running over whole vectors.
    for start in range(0, len(numbers), 2048):
        values, block = numbers[start : start + 2048], codes[start : start + 2048]
        for row in range(len(block)):
            block[row] = values[row] == values[row]
        for top in tops:
            for row in range(len(block)):
                block[row] += values[row] > top
    return codes
