"""The SSA-FCM paper's outliers: distance to two fuzzy clusters, against Tukey's fences."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from engine.clustering.fuzzy_cmeans import FuzzyCMeans
from engine.clustering.methods import MAX_FITTING_ROWS
from engine.core.arrays import Array
from engine.stats.folds import sample_rows
from engine.studies.classifiers.samplers import RandomSampler

PAPER_MULTIPLIER = 3.0
_CLUSTERS = 2


@dataclass(frozen=True, eq=False)
class Fences:
    """The clusters of one class, and the quartiles of its rows' distances to them."""

    clusters: FuzzyCMeans
    quartiles: tuple[float, float]

    @classmethod
    def fit(cls, X: Array, method: type[FuzzyCMeans], seed: int) -> Self:
        rows = X[sample_rows(np.zeros(len(X)), MAX_FITTING_ROWS, seed)]
        clusters = method(min(_CLUSTERS, len(rows)), random_state=seed).fit(rows)
        lower, upper = np.quantile(clusters.transform(rows).min(axis=1), [0.25, 0.75])
        return cls(clusters, (float(lower), float(upper)))

    def distances(self, X: Array) -> Array:
        return np.asarray(self.clusters.transform(X).min(axis=1))

    def limits(self, multiplier: float) -> tuple[float, float]:
        lower, upper = self.quartiles
        # The margin keeps rounding from parting rows that are all equally far.
        reach = multiplier * (upper - lower) + 1e-6 * upper
        return lower - reach, upper + reach


class FenceSampler(BaseEstimator):
    """Drops the majority's rows beyond the upper fence, then undersamples to 1:1.

    `sample_indices_` has the rows kept. `n_outliers_` counts those beyond the fence.
    """

    def __init__(self, method: type[FuzzyCMeans], random_state: int = 0) -> None:
        self.method = method
        self.random_state = random_state

    def fit(self, X: Array, y: Array) -> Self:
        majority = np.flatnonzero(y == np.bincount(y).argmax())
        fences = Fences.fit(X[majority], self.method, self.random_state)
        outliers = majority[fences.distances(X[majority]) > fences.limits(PAPER_MULTIPLIER)[1]]
        kept = np.setdiff1d(np.arange(len(y)), outliers)
        sampler = RandomSampler(oversample=False, random_state=self.random_state)
        self.sample_indices_ = kept[sampler.fit(X[kept], y[kept]).sample_indices_]
        self.n_outliers_ = len(outliers)
        return self
