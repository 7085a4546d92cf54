"""K-medoids and its two approximations. Every centre is a real row; distances are Euclidean."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.clustering.batches import Points, Restarts
from engine.clustering.centres import CentreClusterer
from engine.core.arrays import Array
from engine.core.threads import run_all
from engine.kernels.medoids import swap_medoids
from engine.kernels.tiles import Tiles, to_tiles

_NO_CANDIDATES = np.empty(0, np.int64)


def _pam(tiles: Tiles, n_clusters: int, generator: np.random.Generator) -> tuple[float, Array]:
    order = generator.permutation(tiles.n_rows)
    medoids = order[:n_clusters].copy()
    return swap_medoids(tiles, medoids, order, np.full(len(order), -1), len(order)), medoids


class KMedoids(CentreClusterer):
    """Swaps medoids until no swap gains (FasterPAM), without a matrix of distances.

    It takes time in the square of the rows.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    n_init : int or "auto", default="auto"
        Searches, of which the best is kept. "auto" is 10 up to 2,000 rows, and 2 above.
    random_state : int, Generator or None, default=None
        The same seed gives the same result.

    Attributes
    ----------
    cluster_centers_, labels_ : arrays
        The centres, in the units of the input, and each row's cluster.
    medoid_indices_ : array
        The rows that are the centres.
    inertia_ : float
        The summed distance to the medoids.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [0, 2], [9, 0], [9, 1], [9, 2]]
    >>> KMedoids(2, random_state=0).fit(X).medoid_indices_.tolist()
    [1, 4]
    """

    def __init__(
        self, n_clusters: int = 8, n_init: int | str = "auto", random_state: Any = None
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        points = self._points(X)
        n_init: Any = (
            self._automatic_restarts(len(points.X)) if self.n_init == "auto" else self.n_init
        )
        Restarts(self.n_clusters, n_init=n_init).check(*points.X.shape)
        seeds = np.random.default_rng(self.random_state).integers(2**63, size=n_init)
        tries = run_all(lambda seed: self._search(points, np.random.default_rng(seed)), seeds)
        self.inertia_, medoids = min(tries, key=lambda result: result[0])
        # A search on samples can miss the few rows that differ, and pick one value twice.
        if len(np.unique(points.X[medoids], axis=0)) < len(medoids):
            distinct = np.unique(points.X, axis=0, return_index=True)[1]
            self.inertia_ = swap_medoids(
                points.tiles, medoids, distinct, np.full(len(distinct), -1), len(distinct)
            )
        self.medoid_indices_ = np.sort(medoids)
        self._set_centres(points.X[self.medoid_indices_].astype(np.float64), points.tiles)
        self.labels_ = self._assign(points.tiles).labels(0)
        return self

    def _automatic_restarts(self, n_rows: int) -> int:
        return 10 if n_rows <= 2_000 else 2

    def _search(self, points: Points, generator: np.random.Generator) -> tuple[float, Array]:
        return _pam(points.tiles, self.n_clusters, generator)


class CLARA(KMedoids):
    """K-medoids on samples of 80 + 4k rows, judged on all the rows.

    Parameters
    ----------
    n_clusters, n_init, random_state
        As for `KMedoids`. `n_init` counts the samples, and "auto" is 5.

    Attributes
    ----------
    cluster_centers_, labels_, medoid_indices_, inertia_
        As for `KMedoids`.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [0, 2], [9, 0], [9, 1], [9, 2]]
    >>> CLARA(2, random_state=0).fit(X).medoid_indices_.tolist()
    [1, 4]
    """

    def _automatic_restarts(self, n_rows: int) -> int:
        return 5

    def _search(self, points: Points, generator: np.random.Generator) -> tuple[float, Array]:
        n_rows = len(points.X)
        rows = generator.choice(n_rows, min(n_rows, 80 + 4 * self.n_clusters), replace=False)
        medoids = rows[_pam(to_tiles(points.X[rows]), self.n_clusters, generator)[1]]
        return swap_medoids(points.tiles, medoids, _NO_CANDIDATES, _NO_CANDIDATES, 0), medoids


class CLARANS(KMedoids):
    """Tries random swaps, and stops when 1.25% of all swaps (at least 250) fail in a row.

    That takes time in the square of the rows.

    Parameters
    ----------
    n_clusters, n_init, random_state
        As for `KMedoids`, but `n_init="auto"` is 2.

    Attributes
    ----------
    cluster_centers_, labels_, medoid_indices_, inertia_
        As for `KMedoids`.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [0, 2], [9, 0], [9, 1], [9, 2]]
    >>> CLARANS(2, random_state=0).fit(X).medoid_indices_.tolist()
    [1, 4]
    """

    def _automatic_restarts(self, n_rows: int) -> int:
        return 2

    def _search(self, points: Points, generator: np.random.Generator) -> tuple[float, Array]:
        n_rows, k = len(points.X), self.n_clusters
        patience = max(250, int(0.0125 * k * (n_rows - k)))
        medoids = generator.choice(n_rows, k, replace=False)
        candidates, drops = (generator.integers(limit, size=50 * patience) for limit in (n_rows, k))
        return swap_medoids(points.tiles, medoids, candidates, drops, patience), medoids
