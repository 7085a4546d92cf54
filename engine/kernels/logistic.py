"""The log loss of a linear model. Unlike BLAS, it adds in the same order on any thread count."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import kernel
from engine.kernels.lanes import LANES, broadcast, load, multiply_add, total, widen

# Rows whose scores stay in the L1 cache while every column passes.
_CHUNK = 32 * LANES


@kernel
def loss_and_gradient(
    columns: Array,
    indicators: Array,
    targets: Array,
    intercept: float,
    coefficients: Array,
    first: int,
    stop: int,
) -> Array:
    """Over rows `first:stop`: the loss, then its slope along the intercept and each coefficient.

    `columns` and `indicators` are (features, rows). An indicator holds the position of the
    coefficient whose column would be 1; those follow the coefficients of `columns`.
    """
    sums = np.zeros(2 + len(coefficients))
    buffer = np.empty(_CHUNK)
    for start in range(first, stop, _CHUNK):
        scores = buffer[: min(_CHUNK, stop - start)]
        scores[:] = intercept
        for feature in range(len(columns)):
            values, coefficient = columns[feature, start:], coefficients[feature]
            for row in range(len(scores) if coefficient else 0):
                scores[row] += coefficient * values[row]
        for feature in range(len(indicators)):
            places = indicators[feature, start:]
            for row in range(len(scores)):
                scores[row] += coefficients[places[row]]
        # Each score is replaced by its residual. One logarithm serves many factors in (1, 2].
        product = 1.0
        for row in range(len(scores)):
            score, target = scores[row], targets[start + row]
            odds = np.exp(-abs(score))
            sums[0] += max(score, 0.0) - target * score
            product *= 1.0 + odds
            if product > 1e300:
                sums[0] += np.log(product)
                product = 1.0
            scores[row] = (1.0 if score > 0 else odds) / (1.0 + odds) - target
        sums[0] += np.log(product)
        sums[1] += scores.sum()
        for feature in range(len(indicators)):
            places = indicators[feature, start:]
            for row in range(len(scores)):
                sums[2 + places[row]] += scores[row]
        whole = len(scores) // LANES * LANES
        for feature in range(len(columns)):
            slopes = broadcast(0.0, scores)
            for row in range(0, whole, LANES):
                lanes = widen(load(columns, feature * columns.shape[1] + start + row))
                slopes = multiply_add(lanes, load(scores, row), slopes)
            sums[2 + feature] += total(slopes)
            for row in range(whole, len(scores)):
                sums[2 + feature] += columns[feature, start + row] * scores[row]
    return sums
