"""A flat picture of clusters."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA

from engine.core.arrays import Array

PICTURE_ROWS = 1_500
# Claims with the same values would hide each other.
_JITTER = 0.01


@dataclass(frozen=True, eq=False)
class Picture:
    points: Array  # (rows, 2), from 0 to 1
    clusters: Array
    is_fraud: Array
    shown_share: float  # of the weighted variance

    def middles(self) -> dict[int, list[float]]:
        present = np.unique(self.clusters).tolist()
        return {c: np.median(self.points[self.clusters == c], axis=0).tolist() for c in present}


def project(X: Array, weights: Array, clusters: Array, is_fraud: Array) -> Picture:
    """The first two principal components of the space that the clusters were found in."""
    scaled = np.c_[X * np.sqrt(weights), np.zeros(len(X))]
    if not np.ptp(scaled, axis=0).any():
        return Picture(np.full((len(X), 2), 0.5), clusters, is_fraud, 1.0)
    components = PCA(2, random_state=0)
    points = components.fit_transform(scaled)
    points += np.random.default_rng(0).normal(0, _JITTER * points[:, 0].std(), points.shape)
    points = ((points - points.min(axis=0)) / np.ptp(points, axis=0)).round(3)
    return Picture(points, clusters, is_fraud, float(components.explained_variance_ratio_.sum()))
