"""SDK-means++: cosine K-means, seeded by density and summed distance, that can choose its own k."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from engine.clustering.cosine import CosineClusters, nearest_centres, sparse_rows, unit_rows
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import run_all, spans
from engine.kernels.sparse import count_neighbours

# Above this, the seeds and their density come from a sample.
DENSITY_ROWS = 5_000
MAX_AUTOMATIC_CLUSTERS = 100
_WORSE_IN_A_ROW = 3
_ROWS_PER_TASK = 500
# Cosine distances this close are equal: rows are float32.
_DIGITS = 5


def densities(X: csr_array) -> Array:
    """Each unit row's neighbours within half the mean distance between two rows."""
    n_rows, total = X.shape[0], X.astype(np.float64).sum(axis=0)
    mean_cosine = (total @ total - n_rows) / max(1, n_rows * (n_rows - 1))
    rows, transposed = sparse_rows(X), sparse_rows(csr_array(X.T))
    counts = run_all(
        lambda span: count_neighbours(rows, transposed, (1 + mean_cosine) / 2, *span),
        spans(n_rows, _ROWS_PER_TASK),
    )
    return np.concatenate(counts)


def _distances(X: csr_array, row: int) -> Array:
    return np.asarray(1 - X @ X[[row]].toarray()[0].astype(np.float64))


def sdk_seeds(X: csr_array, generator: np.random.Generator) -> Iterator[int]:
    """The densest row, then each time the one whose distances to the seeds have the largest sum.

    Ties go to the denser row, then the earlier. A copy of a seed is no candidate.
    """
    rows = np.arange(X.shape[0])
    if len(rows) > DENSITY_ROWS:
        rows = np.sort(generator.choice(rows, DENSITY_ROWS, replace=False))
    rows = rows[np.argsort(-densities(X[rows]), kind="stable")]
    candidates, sums = X[rows], np.zeros(len(rows))
    while np.isfinite(sums.max()):
        seed = int(np.argmax(sums >= sums.max() - 10**-_DIGITS))
        yield int(rows[seed])
        distances = _distances(candidates, seed)
        sums += np.where(distances.round(_DIGITS) > 0, distances, -np.inf)


def plus_plus_seeds(X: csr_array, generator: np.random.Generator) -> Iterator[int]:
    """Each drawn in proportion to its cosine distance from the nearest seed so far."""
    nearest = np.full(X.shape[0], 2.0)
    while nearest.any():
        seed = int(generator.choice(len(nearest), p=nearest / nearest.sum()))
        yield seed
        nearest = np.minimum(nearest, _distances(X, seed).round(_DIGITS).clip(min=0))


def random_seeds(X: csr_array, generator: np.random.Generator) -> Iterator[int]:
    return map(int, generator.permutation(X.shape[0]))


SEEDINGS = {"sdk": sdk_seeds, "k-means++": plus_plus_seeds, "random": random_seeds}


class SDKMeans(ClusterMixin, BaseEstimator):
    """Clusters sparse or dense rows by their direction.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        With "auto", k rises from 2 until three in a row have a worse Davies-Bouldin index than the
        best, or to the root of the rows, or to 100.
    init : "sdk", "k-means++" or "random", default="sdk"
        How the seeds are chosen.
    max_iter, tol : int and float, default=100 and 1e-4
        When a run stops.
    random_state : int, Generator or None, default=0
        The same seed gives the same result.
    empty_label : int, default=-1
        The label of a row of zeros.

    Attributes
    ----------
    cluster_centers_, labels_ : arrays
        The centres, of length 1, and each row's cluster.
    n_clusters_, n_iter_ : int
        The clusters, fewer than asked if the rows have too few directions, and the steps taken.
    seeds_ : array
        The rows that the clusters started from.
    davies_bouldin_ : dict
        The index of each k that was tried.
    within_distance_, between_distance_ : float
        Cosine distances within the clusters, and between them.

    Examples
    --------
    >>> SDKMeans(2).fit([[1, 0], [5, 0], [0, 2], [0, 0]]).labels_.tolist()
    [0, 0, 1, -1]
    """

    def __init__(
        self,
        n_clusters: int | str | None = "auto",
        init: str = "sdk",
        max_iter: int = 100,
        tol: float = 1e-4,
        random_state: Any = 0,
        empty_label: int = -1,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.empty_label = empty_label

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        rows = self._unit_rows(X, reset=True)
        filled = np.flatnonzero(np.diff(rows.indptr))
        self._check(rows.shape[0], len(filled))
        usable = rows if len(filled) == rows.shape[0] else rows[filled]
        seeding = SEEDINGS[self.init](usable, np.random.default_rng(self.random_state))
        seeds: list[int] = []
        self.davies_bouldin_: dict[int, float] = {}
        best_k = 0
        for k in self._candidates(len(filled)):
            seeds += islice(seeding, k - len(seeds))
            if best_k and (len(seeds) < k or k > best_k + _WORSE_IN_A_ROW):
                break
            clusters = CosineClusters.grow(usable, np.array(seeds), self.max_iter, self.tol)
            self.davies_bouldin_[k] = clusters.davies_bouldin
            if not best_k or self.davies_bouldin_[k] < self.davies_bouldin_[best_k]:
                best_k, best = k, clusters
        self.seeds_, self.n_iter_ = filled[seeds[:best_k]], best.n_iter
        self.cluster_centers_, self.n_clusters_ = best.centres, len(best.sizes)
        self.within_distance_, self.between_distance_ = best.within_distance, best.between_distance
        self.labels_ = self._assign(rows)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The nearest centre, or `empty_label` for a row that shares no column with any."""
        check_is_fitted(self)
        return self._assign(self._unit_rows(X, reset=False))

    def _assign(self, rows: csr_array) -> Array:
        labels = nearest_centres(rows, self.cluster_centers_).astype(np.int64)
        return np.where(labels < 0, self.empty_label, labels)

    def _unit_rows(self, X: ArrayLike, reset: bool) -> csr_array:
        return unit_rows(
            validate_data(self, X, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset)
        )

    def _candidates(self, n_rows: int) -> range:
        if isinstance(self.n_clusters, int | np.integer):
            return range(self.n_clusters, self.n_clusters + 1)
        return range(2, 1 + int(np.clip(math.isqrt(n_rows), 2, MAX_AUTOMATIC_CLUSTERS)))

    def _check(self, n_rows: int, n_filled: int) -> None:
        k = self.n_clusters
        if k not in ("auto", None) and not (isinstance(k, int | np.integer) and 1 <= k <= n_rows):
            raise InputError(f'n_clusters is {k!r}: give "auto", or 1 to n_samples={n_rows}.')
        if self.init not in list(SEEDINGS):
            raise InputError(f"init is {self.init!r}: choose from {', '.join(SEEDINGS)}.")
        if not (
            isinstance(self.max_iter, int | np.integer) and self.max_iter >= 1 and self.tol >= 0
        ):
            raise InputError("max_iter must be a whole number of at least 1, and tol at least 0.")
        if not n_filled:
            raise InputError("Every row is zero, so none has a direction: give rows with values.")
