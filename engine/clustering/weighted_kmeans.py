"""K-means with a weight on each column."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.clustering.batches import Batch, Restarts, run_batches
from engine.clustering.centres import CentreClusterer
from engine.core.arrays import Array
from engine.core.errors import InputError


class WeightedKMeans(CentreClusterer):
    """K-means under the distance Σ weight·(x − centre)². Without `weights`, plain K-means.

    `init` is "k-means++", "random" or a (clusters, columns) array of centres. A run stops when its
    centres move less than `tol` times the mean variance of the weighted columns.

    Fitted attributes: `labels_`, `cluster_centers_` (in input units), `inertia_` (weighted, of the
    best of `n_init` restarts), `n_iter_` and `weights_`.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        weights: ArrayLike | None = None,
        init: str | Array = "k-means++",
        n_init: int = 10,
        max_iter: int = 100,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.weights = weights
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _column_weights(self, n_columns: int) -> Array:
        weights = np.ones(n_columns) if self.weights is None else np.asarray(self.weights, float)
        usable = np.isfinite(weights).all() and (weights >= 0).all() and weights.any()
        if weights.shape != (n_columns,) or not usable:
            raise InputError(f"weights must be {n_columns} numbers, none negative and not all 0.")
        return weights

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        points = self._points(X)
        self.weights_ = self._column_weights(self.n_features_in_)
        restarts = Restarts(
            self.n_clusters, self.init, self.n_init, self.max_iter, self.tol, self.random_state
        )
        batch, run = min(
            run_batches(points, self.weights_[None], restarts, _best_run),
            key=lambda best: best[0].runs.inertia[best[1]],
        )
        self.labels_ = batch.labels(run)
        self._set_centres(batch.centres[run], batch.tiles, self.weights_)
        self.inertia_ = float(batch.runs.inertia[run])
        self.n_iter_ = int(batch.runs.iterations[run])
        return self

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the weighted inertia of `X`."""
        return -float(self._assign(self._lay_out(X)).runs.inertia[0])


def _best_run(batch: Batch) -> tuple[Batch, int]:
    return batch, int(batch.runs.inertia.argmin())
