"""The table of classifiers. Each takes weights, so that equal rows can be learned from once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor

from engine.core.arrays import Array
from engine.features.neighbours import Neighbours

# Of the training rows.
SMALLEST_FOREST_LEAF = 0.002
_BAG_SHARE = 0.632
# XGBoost ends a branch when the columns that it drew are used up, so it must draw a few.
_MIN_COLUMNS = 4


class WeightedNeighbours(ClassifierMixin, BaseEstimator):
    """Two-class KNN in which a row of weight w counts as w rows.

    Rows tied for the last places share them. scikit-learn's takes no weights, and gives ties to the
    first rows, which after resampling are all of one class.
    """

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        self.classes_, self._votes = np.array([0, 1]), weights[:, None] * (y[:, None] == [0, 1])
        self._index = Neighbours(X, euclidean=True)
        return self

    def predict_proba(self, X: Array) -> Array:
        # One more than needed shows whether a tie goes on.
        distances, rows = self._index.nearest(X, self.n_neighbors + 1)
        votes, wanted = self._votes[rows], min(self.n_neighbors, self._votes.sum())
        last = (votes.sum(axis=2).cumsum(axis=1) >= wanted).argmax(axis=1)
        edge = distances[np.arange(len(X)), last]
        inside = (votes * (distances < edge[:, None])[..., None]).sum(axis=1)
        tied = (votes * (distances == edge[:, None])[..., None]).sum(axis=1)
        goes_on = distances[:, -1] == edge
        tied[goes_on] = self._index.weights_at(X[goes_on], edge[goes_on], self._votes)
        places_left = wanted - inside.sum(axis=1, keepdims=True)
        return np.asarray((inside + tied * places_left / tied.sum(axis=1, keepdims=True)) / wanted)


class HistogramForest(ClassifierMixin, BaseEstimator):
    """A two-class random forest of 100 trees, grown by XGBoost.

    On a label of 0 and 1, squared error splits as Gini impurity does and a leaf holds its share of
    frauds. Histograms make it several times faster than scikit-learn's.
    """

    def __init__(self, max_features: float = 0.2, random_state: int = 0) -> None:
        self.max_features = max_features
        self.random_state = random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        smallest_leaf = SMALLEST_FOREST_LEAF * weights.sum()
        # A tree takes or leaves a row whole, so no row may stand for much of a leaf.
        pieces = np.ceil(weights / max(1, smallest_leaf / 2)).astype(np.int64)
        self.classes_ = np.array([0, 1])
        self._trees = XGBRegressor(
            n_estimators=1,
            num_parallel_tree=100,
            learning_rate=1,
            reg_lambda=0,
            max_depth=0,
            max_bin=64,
            subsample=_BAG_SHARE,
            colsample_bynode=min(1, max(self.max_features, _MIN_COLUMNS / X.shape[1])),
            min_child_weight=_BAG_SHARE * smallest_leaf,
            n_jobs=1,
            random_state=self.random_state,
        ).fit(
            X.repeat(pieces, 0), y.repeat(pieces), sample_weight=(weights / pieces).repeat(pieces)
        )
        return self

    def predict_proba(self, X: Array) -> Array:
        fraud = self._trees.predict(X).clip(0, 1)
        return np.column_stack([1 - fraud, fraud])


@dataclass(frozen=True)
class Classifier:
    title: str
    build: Callable[[Any, int], Any]  # from its setting and a seed
    setting: str
    grid: tuple[float, ...]  # the default first


CLASSIFIERS = {
    "knn": Classifier(
        "KNN", lambda count, _seed: WeightedNeighbours(count), "neighbours", (21, 5, 9, 49)
    ),
    "logistic": Classifier(
        "Logistic regression",
        lambda strength, _seed: LogisticRegression(alpha=1 / strength, solver="newton-cg"),
        "C",
        (1.0, 0.01, 0.1, 10.0),
    ),
    "cart": Classifier(
        "CART",
        lambda share, seed: DecisionTreeClassifier(
            min_weight_fraction_leaf=share, random_state=seed
        ),
        "smallest leaf",
        (0.02, 0.005, 0.01, 0.05),
    ),
    "forest": Classifier(
        "Random forest",
        HistogramForest,
        "columns per split",
        (0.2, 0.1, 0.4),
    ),
    "xgboost": Classifier(
        "XGBoost",
        lambda depth, seed: XGBClassifier(
            max_depth=depth, n_estimators=100, learning_rate=0.1, n_jobs=1, random_state=seed
        ),
        "depth",
        (3, 2, 4, 6),
    ),
}
