"""Logistic regression with a ridge penalty per column, and optionally no negative coefficient."""

import numpy as np
from scipy.optimize import Bounds, minimize

from engine.core.arrays import Array
from engine.core.threads import run_all, spans
from engine.kernels.logistic import loss_and_gradient

_ROWS_PER_TASK = 32_768


def fit_logistic(
    columns: Array,
    is_fraud: Array,
    penalties: Array,
    non_negative: bool = False,
    priors: Array | float = 0.0,
    indicators: Array | None = None,
) -> tuple[float, Array]:
    """The intercept and coefficients of least log loss + ½ Σ penalty·(coefficient − prior)².

    `columns` is float32, (features, rows). scikit-learn has no bound on the sign.
    `indicators` stand for one-hot columns; see `loss_and_gradient`.
    """
    n_rows, rate = len(is_fraud), is_fraud.mean()
    targets = is_fraud.astype(np.float64)
    # The search runs on centred columns of unit curvature, where it needs few steps.
    places = (
        np.empty((0, n_rows), np.uint32) if indicators is None else indicators.astype(np.uint32)
    )
    shares = np.bincount(places.ravel(), minlength=len(penalties))[len(columns) :] / n_rows
    means = np.r_[columns.mean(axis=1, dtype=np.float64), shares]
    variances = np.r_[1.0, columns.var(axis=1), shares * (1 - shares)]
    curvatures = variances * n_rows * rate * (1 - rate) + np.r_[0, penalties]
    scales = np.sqrt(n_rows / curvatures)

    def unscaled(point: Array) -> tuple[float, Array]:
        coefficients = point[1:] * scales[1:]
        return point[0] * scales[0] - (coefficients * means).sum(), coefficients

    def objective(point: Array) -> tuple[float, Array]:
        intercept, coefficients = unscaled(point)
        loss, slope, *gradient = np.sum(
            run_all(
                lambda rows: loss_and_gradient(
                    columns, places, targets, intercept, coefficients, *rows
                ),
                spans(n_rows, _ROWS_PER_TASK),
            ),
            axis=0,
        )
        loss += 0.5 * (penalties * (coefficients - priors) ** 2).sum()
        slopes = np.r_[
            slope, np.array(gradient) - slope * means + penalties * (coefficients - priors)
        ]
        return loss / n_rows, slopes * scales / n_rows

    start = np.r_[np.log(rate / (1 - rate)) / scales[0], np.zeros(len(penalties))]
    lowest = np.r_[-np.inf, np.full(len(penalties), 0.0 if non_negative else -np.inf)]
    return unscaled(
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(lowest)).x
    )
