"""How much of a row's distance from its centre each feature holds."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import kernel


@kernel
def feature_gaps(
    columns: Array, centres: Array, nearest: Array, weights: Array, widths: Array
) -> Array:
    """(features, rows) weighted squares, from (columns, rows) values and (columns, clusters)
    centres. A feature is a run of columns, of its width."""
    squares, column = np.zeros((len(widths), columns.shape[1])), 0
    for feature in range(len(widths)):
        for _ in range(widths[feature]):
            for row in range(columns.shape[1]):
                gap = columns[column, row] - centres[column, np.uint32(nearest[row])]
                squares[feature, row] += weights[column] * gap * gap
            column += 1
    return squares
