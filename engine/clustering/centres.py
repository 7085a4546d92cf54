"""What every clusterer with centres shares: a row belongs to the nearest one."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from engine.clustering.batches import Batch, Points, assign_to_centres
from engine.core.arrays import Array
from engine.kernels.tiles import Tiles, to_tiles


class CentreClusterer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    def predict(self, X: ArrayLike) -> Array:
        """The nearest centre to each row."""
        return self._assign(self._lay_out(X)).labels(0)

    def transform(self, X: ArrayLike) -> Array:
        """(rows, clusters) distances to the centres."""
        check_is_fitted(self)
        scale = np.sqrt(self._weights)
        return np.asarray(
            cdist(self._validate(X, reset=False) * scale, self.cluster_centers_ * scale)
        )

    def _points(self, X: ArrayLike) -> Points:
        """The rows to fit. Laying them out finds NaN and infinity, which saves a pass."""
        return Points(self._validate(X, reset=True, ensure_all_finite=False))

    def _set_centres(self, centres: Array, tiles: Tiles, weights: Array | None = None) -> None:
        self.cluster_centers_ = centres
        self._weights = np.ones(centres.shape[1]) if weights is None else weights
        self._origin, self._precision = tiles.origin, tiles.values.dtype
        self._n_features_out = len(centres)

    def _lay_out(self, X: ArrayLike) -> Tiles:
        """As the fitted rows were, so that a row's result does not depend on its batch."""
        check_is_fitted(self)
        return to_tiles(self._validate(X, reset=False), self._precision, self._origin)

    def _assign(self, tiles: Tiles) -> Batch:
        centres = self.cluster_centers_ - self._origin
        return assign_to_centres(tiles, self._weights[None], centres[None])

    def _validate(self, X: ArrayLike, **options: bool) -> Array:
        return np.asarray(validate_data(self, X, dtype=[np.float64, np.float32], **options))
