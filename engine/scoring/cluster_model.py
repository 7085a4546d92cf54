"""One clustering fitted in a feature space, with its clusters in a stable order."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from engine.clustering.batches import assign_to_centres
from engine.clustering.borrowed import NearestLabelled
from engine.clustering.cosine import nearest_centres, unit_rows
from engine.clustering.methods import BPW, METHODS, Request
from engine.clustering.sdk_means import SDKMeans
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.features.encodings import Encoder, encode_table
from engine.features.space import FeatureSpace, Weighting
from engine.kernels.counting import count_table
from engine.kernels.tiles import to_tiles
from engine.stats.folds import sample_rows
from engine.stats.separation import cluster_means


@dataclass(frozen=True)
class ClusterSettings:
    n_clusters: int
    weighting: Weighting
    method: str = BPW  # a key of `METHODS`
    option: float | None = None  # of that method; None suits it to the data


@dataclass(frozen=True, eq=False)
class ClusterModel:
    """Clusters are numbered from 0: by training fraud rate, highest first, or else by size."""

    space: FeatureSpace
    estimator: Any
    request: Request  # what the estimator was built from
    order: Array  # the estimator's cluster for each number
    training_clusters: Array  # of the rows of `space.training_matrix`

    @classmethod
    def fit(cls, space: FeatureSpace, settings: ClusterSettings) -> ClusterModel:
        rows, seed, matrix = space.training.fitted, space.training.seed, space.training_matrix
        method = METHODS[settings.method]
        check_cluster_count(settings.n_clusters, len(rows))
        is_sampled = len(rows) > method.max_rows
        fitted = matrix[sample_rows(rows.classes, method.max_rows, seed)] if is_sampled else matrix
        weights = (
            space.column_weights(settings.weighting)
            if method.weighted
            else np.ones(matrix.shape[1])
        )
        option = settings.option or (
            method.option.suited_to(fitted, settings.n_clusters) if method.option else 0.0
        )
        request = Request(settings.n_clusters, weights, option, seed)
        estimator = method.build(request).fit(fitted)
        labels = estimator.predict(matrix) if is_sampled else estimator.labels_
        # Density methods find their own number of clusters, and one more for noise.
        count = getattr(estimator, "noise_", settings.n_clusters - 1) + 1
        priority = sizes = np.bincount(labels, minlength=count).astype(np.float64)
        if rows.n_classes == 2:
            priority = np.where(
                sizes > 0, np.bincount(labels, rows.classes, count) / sizes.clip(min=1), -1
            )
        order = np.argsort(-priority, kind="stable")
        return cls(space, estimator, request, order, np.argsort(order)[labels])

    @property
    def n_clusters(self) -> int:
        return len(self.order)

    @property
    def noise(self) -> int | None:
        """The cluster that holds a density method's noise."""
        noise = getattr(self.estimator, "noise_", None)
        return None if noise is None else int(np.argsort(self.order)[noise])

    @property
    def centres(self) -> Array:
        """The means of the training rows."""
        return cluster_means(self.space.training_matrix, self.training_clusters, self.n_clusters)

    @property
    def training_counts(self) -> Array:
        rows = self.space.training.fitted
        return count_table(self.training_clusters, rows.classes, self.n_clusters, rows.n_classes)

    def predict(self, matrix: Array) -> Array:
        """The cluster of each row of `space.transform(table)`."""
        return np.asarray(np.argsort(self.order)[self.estimator.predict(matrix)])

    def assign(self, table: pd.DataFrame) -> Array:
        return np.concatenate(self.space.map(self.predict, table))

    def as_centres(self) -> Centres:
        estimator, numbers = self.estimator, np.argsort(self.order)
        centres = partial(Centres, self.space.encoders, self.request.weights)
        if not isinstance(estimator, NearestLabelled):
            return centres(estimator.cluster_centers_, numbers, isinstance(estimator, SDKMeans))
        # Clusters of any shape have no centres but their own rows.
        examples, rows = np.unique(estimator.examples_, axis=0, return_index=True)
        noise = (
            None
            if self.noise is None or np.isinf(estimator.reach)
            else (estimator.reach, self.noise)
        )
        return centres(examples, numbers[estimator.labels_[rows]], noise=noise)


@dataclass(frozen=True, eq=False)
class Centres:
    """A clustering as a saved model keeps it: a claim joins the cluster of the nearest centre."""

    encoders: dict[str, Encoder]
    weights: Array
    centres: Array
    numbers: Array  # each centre's cluster
    by_angle: bool = False  # the nearest centre is by cosine, not by distance
    noise: tuple[float, int] | None = None  # beyond this distance from all, a claim's cluster

    def assign(self, table: pd.DataFrame) -> Array:
        X = encode_table(self.encoders, table)
        if self.by_angle:
            return np.asarray(self.numbers[nearest_centres(unit_rows(X), self.centres).clip(min=0)])
        # In float64, since how precise float32 must be would depend on the other claims.
        tiles = to_tiles(X, np.float64, self.centres[0])
        centres = self.centres - tiles.origin
        nearest = assign_to_centres(tiles, self.weights[None], centres[None]).labels(0)
        if self.noise is None:
            return np.asarray(self.numbers[nearest])
        reach, noise = self.noise
        squares = np.square(X - self.centres[nearest], dtype=np.float64) @ self.weights
        return np.where(np.sqrt(squares) > reach, noise, self.numbers[nearest])


def check_cluster_count(n_clusters: int, n_rows: int) -> None:
    if n_clusters > n_rows:
        raise InputError(
            f"{n_clusters} clusters cannot be learned from {n_rows} claims: ask for fewer clusters."
        )
