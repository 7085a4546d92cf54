"""Bi-partition weighted (BPW) K-means."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.clustering.weighted_kmeans import WeightedKMeans
from engine.core.arrays import Array
from engine.core.errors import InputError

PAPER_BETAS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def bpw_weights(betas: ArrayLike, partitions: ArrayLike, n_features: int) -> Array:
    """(cells, features) weights: each cell's β on its first `partition` features, 1 − β after."""
    beta, partition = np.reshape(betas, (-1, 1)), np.reshape(partitions, (-1, 1))
    if len(wrong := beta[~((beta >= 0) & (beta <= 1))]):
        raise InputError(f"beta is {wrong[0]}: give a number from 0 to 1.")
    if len(wrong := partition[(partition % 1 != 0) | (partition < 1) | (partition > n_features)]):
        raise InputError(
            f"partition is {wrong[0]}: give a whole number from 1 to n_features={n_features}."
        )
    if ((beta == 0) & (partition == n_features)).any():
        raise InputError(
            "β = 0 with every feature before the partition leaves no weight on any feature: "
            "raise β or lower the partition."
        )
    return np.where(np.arange(n_features) < partition, beta, 1.0 - beta)


class BPWKMeans(WeightedKMeans):
    """K-means with weight `beta` on the first `partition` columns and 1 − `beta` on the rest.

    Put the columns in order of importance first, and on comparable scales.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    beta : float from 0 to 1, default=0.5
        0.5 is plain K-means, with half its inertia.
    partition : int, default=1
        How many columns get `beta`.
    init : "k-means++", "random" or array of centres, default="k-means++"
        Where a run starts.
    n_init : int, default=10
        Runs, of which the one with the least inertia is kept.
    max_iter, tol : int and float, default=100 and 1e-4
        A run stops after so many steps, or once its centres move less than this.
    random_state : int, Generator or None, default=None
        The same seed gives the same result.

    Attributes
    ----------
    cluster_centers_, labels_ : arrays
        The centres, in the units of the input, and each row's cluster.
    inertia_ : float
        The sum of weighted squared distances to the centres.
    n_iter_ : int
        The steps that the kept run took.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [0, 2], [9, 0], [9, 1], [9, 2]]
    >>> BPWKMeans(2, beta=0.75, random_state=0).fit(X).inertia_
    1.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        beta: float = 0.5,
        partition: int = 1,
        init: str | Array = "k-means++",
        n_init: int = 10,
        max_iter: int = 100,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.beta = beta
        self.partition = partition
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _column_weights(self, n_columns: int) -> Array:
        return np.asarray(bpw_weights(self.beta, self.partition, n_columns)[0])
