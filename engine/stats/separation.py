"""How compact and how far apart clusters are: measures that need no label."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.utils import check_X_y

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import in_order, spans
from engine.kernels.lanes import LANES
from engine.kernels.silhouette import distance_sums
from engine.kernels.tiles import to_tiles

_ROWS_PER_TASK = 16 * LANES
# Distances below this share of a row's own size have too few digits left in float32.
_SMALLEST_DISTANCE = 1e-3


def silhouette_score(X: ArrayLike, labels: ArrayLike) -> float:
    """The exact mean Euclidean silhouette, in memory that grows only with the rows."""
    X, labels = check_X_y(X, labels, dtype=[np.float64, np.float32])
    names, clusters = np.unique(labels, return_inverse=True)
    if not 1 < len(names) < len(clusters):
        raise InputError(
            f"There are {len(names)} clusters among {len(clusters)} rows: "
            "a silhouette needs at least 2, and fewer than the rows."
        )
    return silhouette(np.asarray(X), clusters)


def silhouette(X: Array, clusters: Array, dtype: DTypeLike = np.float32) -> float:
    """`silhouette_score` for checked input, with clusters numbered from 0. One cluster scores 0."""
    sizes = np.bincount(clusters)
    sizes = sizes[sizes > 0]
    if len(sizes) < 2:
        return 0.0
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    values = to_tiles(X[np.argsort(clusters, kind="stable")], dtype).values
    tasks = [
        (cluster, first, min(first + _ROWS_PER_TASK, bounds[cluster + 1]))
        for cluster in range(len(sizes))
        for first in range(bounds[cluster], bounds[cluster + 1], _ROWS_PER_TASK)
    ]
    own, nearest, to_cluster = np.zeros(len(X)), np.full(len(X), np.inf), np.zeros(len(X))
    results = in_order(lambda task: distance_sums(values, bounds, *task), tasks)
    for (cluster, first, stop), (ahead, nearest_ahead, reverse) in zip(tasks, results, strict=True):
        to_cluster += reverse[: len(X)]
        own[first:stop] = ahead + to_cluster[first:stop]
        nearest[first:stop] = np.minimum(nearest[first:stop], nearest_ahead)
        if stop == bounds[cluster + 1]:
            nearest[stop:] = np.minimum(nearest[stop:], to_cluster[stop:] / sizes[cluster])
            to_cluster[:] = 0.0
    companions = np.repeat(sizes - 1, sizes)
    own /= np.maximum(companions, 1)
    larger = np.maximum(own, nearest)
    if values.itemsize == 4 and (larger < _SMALLEST_DISTANCE * _row_sizes(values, len(X))).any():
        return silhouette(X, clusters, np.float64)
    counted = (companions > 0) & (larger > 0)
    return float(((nearest - own)[counted] / larger[counted]).sum() / len(X))


def _row_sizes(values: Array, n_rows: int) -> Array:
    return np.asarray(np.abs(values).max(axis=1).ravel()[:n_rows])


def cluster_means(X: Array, clusters: Array, n_clusters: int) -> Array:
    shares = 1 / np.bincount(clusters)[clusters]
    averaging = csr_array((shares, (clusters, np.arange(len(X)))), (n_clusters, len(X)))
    # SciPy multiplies a float64 copy, so it gets a few columns at a time.
    return np.hstack([averaging @ X[:, slice(*span)] for span in spans(X.shape[1], 32)])


def distances_to_means(X: Array, clusters: Array) -> Array:
    """Each row's distance to the mean of its cluster."""
    gaps = X - cluster_means(X, clusters, clusters.max() + 1)[clusters]
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", gaps, gaps)))


def davies_bouldin(X: Array, clusters: Array) -> float:
    """The Davies-Bouldin index, without the checks that would slow a grid. One cluster: NaN."""
    _, clusters, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.nan
    centres = cluster_means(X, clusters, len(sizes))
    spreads = np.bincount(clusters, distances_to_means(X, clusters)) / sizes
    apart = cdist(centres, centres)
    apart[apart == 0] = np.inf
    return float(((spreads[:, None] + spreads) / apart).max(axis=1).mean())
