"""Walking boosted trees: each row's log-odds and what each column adds, in one pass."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import kernel

# Rows that go down a tree together, so that the processor overlaps their steps.
_BLOCK = 128


@kernel
def walk_trees(
    X: Array,
    roots: Array,
    depths: Array,
    columns: Array,
    ranges: Array,
    children: Array,
    values: Array,
) -> tuple[Array, Array]:
    """The sum of each row's leaves, and (rows, columns) sums of the changes along its paths.

    At a node a row takes `children[node, 1]` if its value is in `ranges[node]`, `[node, 2]` if it
    is missing, and else `[node, 0]`. A leaf is its own child.
    """
    totals, changes = np.zeros(len(X)), np.zeros(X.shape, np.float32)
    places = np.empty(_BLOCK, np.uint32)
    for start in range(0, len(X), _BLOCK):
        rows, parts = X[start : start + _BLOCK], changes[start : start + _BLOCK]
        for tree in range(len(roots)):
            places[:] = roots[tree]
            for _ in range(depths[tree]):
                for row in range(len(rows)):
                    node = places[row]
                    value = rows[row, columns[node]]
                    way = ((value >= ranges[node, 0]) & (value <= ranges[node, 1])) + 2 * (
                        value != value
                    )
                    places[row] = child = children[node, np.uint32(way)]
                    parts[row, columns[node]] += values[child] - values[node]
            for row in range(len(rows)):
                totals[start + row] += values[places[row]]
    return totals, changes
