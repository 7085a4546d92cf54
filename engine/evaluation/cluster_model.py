"""One BPW K-means fit in a feature space, with its clusters in a stable order."""

from dataclasses import dataclass

import numpy as np

from engine.claims.splits import sample_rows
from engine.clustering.weighted_kmeans import WeightedKMeans
from engine.errors import InputError
from engine.evaluation.metrics import count_table
from engine.features.space import FeatureSpace, Weighting
from engine.kernels.tiles import Array

# Centres gain nothing from more rows than this; every row is still assigned.
MOST_FITTING_ROWS = 50_000


@dataclass(frozen=True)
class ClusterSettings:
    n_clusters: int
    weighting: Weighting


@dataclass(frozen=True, eq=False)
class ClusterModel:
    """Clusters are numbered from 0: by training fraud rate, highest first, or else by size."""

    space: FeatureSpace
    kmeans: WeightedKMeans
    order: Array  # the estimator's cluster for each number
    training_clusters: Array

    @classmethod
    def fit(cls, space: FeatureSpace, settings: ClusterSettings) -> "ClusterModel":
        rows, seed, matrix = space.training.rows, space.training.seed, space.training_matrix
        check_cluster_count(settings.n_clusters, len(rows))
        weights = space.column_weights(settings.weighting)
        kmeans = WeightedKMeans(settings.n_clusters, weights, random_state=seed)
        if len(rows) <= MOST_FITTING_ROWS:
            labels = kmeans.fit(matrix).labels_
        else:
            sample = sample_rows(rows.classes, MOST_FITTING_ROWS, seed)
            labels = kmeans.fit(matrix[sample]).predict(matrix)
        priority = sizes = np.bincount(labels, minlength=settings.n_clusters).astype(np.float64)
        if rows.n_classes == 2:
            frauds = np.bincount(labels, rows.classes, settings.n_clusters)
            priority = np.where(sizes > 0, frauds / sizes.clip(min=1), -1)
        order = np.argsort(-priority, kind="stable")
        return cls(space, kmeans, order, np.argsort(order)[labels])

    @property
    def n_clusters(self) -> int:
        return len(self.order)

    @property
    def centres(self) -> Array:
        return np.asarray(self.kmeans.cluster_centers_[self.order])

    @property
    def training_counts(self) -> Array:
        rows = self.space.training.rows
        return count_table(self.training_clusters, rows.classes, self.n_clusters, rows.n_classes)

    def predict(self, matrix: Array) -> Array:
        """The cluster of each row of `space.transform(table)`."""
        return np.asarray(np.argsort(self.order)[self.kmeans.predict(matrix)])


def check_cluster_count(n_clusters: int, n_rows: int) -> None:
    if n_clusters > n_rows:
        raise InputError(
            f"{n_clusters} clusters cannot be learned from {n_rows} claims: ask for fewer clusters."
        )
