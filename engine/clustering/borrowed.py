"""Hierarchical and density clusterers from other libraries, made to place new rows too."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin_min
lazy from fastcluster import linkage_vector
lazy from scipy.cluster.hierarchy import fcluster
lazy from sklearn.cluster import DBSCAN, OPTICS, Birch
lazy from sklearn.neighbors import NearestNeighbors

from engine.core.arrays import Array

MAX_DENSE_CLUSTERS = 31
_CORE_NEIGHBOURS = 10


def ward(X: Array, n_clusters: int) -> Array:

    return np.asarray(fcluster(linkage_vector(X, "ward"), n_clusters, "maxclust") - 1)


def birch(X: Array, n_clusters: int, threshold: float) -> Array:

    with warnings.catch_warnings():
        # Finding fewer groups than asked for is a result, and shows in the count of clusters.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return np.asarray(Birch(threshold=threshold, n_clusters=n_clusters).fit_predict(X))


def dbscan(X: Array, radius: float) -> Array:

    return np.asarray(DBSCAN(radius, min_samples=_core_size(X), algorithm="brute").fit_predict(X))


def optics(X: Array, steepness: float) -> Array:

    # Equal rows are at distance 0, which OPTICS divides by.
    with np.errstate(divide="ignore"):
        return np.asarray(
            OPTICS(min_samples=_core_size(X), xi=steepness, metric="euclidean").fit_predict(X)
        )


def _core_size(X: Array) -> int:
    return max(2, min(_CORE_NEIGHBOURS, len(X) // 10))


def usual_radius(X: Array) -> float:
    """The distance within which three claims in four have enough neighbours to be a core."""

    distances = (
        NearestNeighbors(n_neighbors=_core_size(X), algorithm="brute").fit(X).kneighbors(X)[0]
    )
    return max(float(np.quantile(distances[:, -1], 0.75)), 0.01 * _spread(X))


def usual_threshold(X: Array) -> float:
    """A third of the data's own radius; a fixed one can make a subcluster of every row."""
    return _spread(X) / 3


def _spread(X: Array) -> float:
    return float(np.sqrt(X.var(axis=0).sum())) or 1.0


@dataclass(eq=False)
class NearestLabelled:
    """Gives a new row the cluster of the nearest fitted row, or noise if none is within `reach`.

    Noise is one more cluster, the last, and takes in all but the largest clusters.
    """

    label: Callable[[Array], Array]
    weights: Array
    reach: float = np.inf
    has_noise: bool = False
    labels_: Array = field(init=False)

    def fit(self, X: Array) -> Self:
        self.examples_, self._rows = X, self._scaled(X)
        labels = self.label(self._rows)
        if self.has_noise:
            sizes = np.bincount(labels[labels >= 0])
            kept = np.argsort(-sizes, kind="stable")[:MAX_DENSE_CLUSTERS]
            numbers = np.full(len(sizes) + 1, len(kept))
            numbers[kept] = np.arange(len(kept))
            labels, self.noise_ = numbers[labels], len(kept)
        self.labels_ = labels
        return self

    def predict(self, X: Array) -> Array:
        nearest, distances = pairwise_distances_argmin_min(self._scaled(X), self._rows)
        labels = self.labels_[nearest]
        return np.where(distances > self.reach, self.noise_, labels) if self.has_noise else labels

    def _scaled(self, X: Array) -> Array:
        return np.ascontiguousarray(X * np.sqrt(self.weights), np.float64)
