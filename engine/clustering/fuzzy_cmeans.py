"""Fuzzy C-means."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist
from scipy.special import xlogy

from engine.clustering.batches import Points, Restarts, initial_centres, run_batches
from engine.clustering.centres import CentreClusterer
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import run_all, spans
from engine.kernels.fuzzy import fuzzy_partition, fuzzy_sums
from engine.kernels.lanes import LANES
from engine.kernels.lloyd import needs_double_precision
from engine.kernels.tiles import BLOCK_TILES, Tiles, aligned_zeros

FUZZIFIERS = (2.0, 1.5, 1.25, 1.15, 1.1, 1.05, 1.02)
_TRIAL_ROWS = 4_000
# Centres have collapsed when the closest two are nearer than this share of K-means' closest two.
_COLLAPSED = 0.4


def iterate(tiles: Tiles, centres: Array, m: float, max_iter: int, tol: float) -> tuple[Array, int]:
    """Equations 2 and 3 in turn, until the centres (relative to the tiles' origin) settle."""
    spread = (tiles.squares / tiles.n_rows - (tiles.sums / tiles.n_rows) ** 2).mean()
    blocks, n_iter = spans(len(tiles.values), BLOCK_TILES // 4), 0

    def block_sums(block: tuple[int, int]) -> Array:
        return fuzzy_sums(tiles, rounded, m, *block)

    while n_iter < max_iter:
        rounded = np.ascontiguousarray(centres, tiles.values.dtype)
        sums = np.sum(run_all(block_sums, blocks), axis=0)
        moved = np.divide(
            sums[:, :-1], sums[:, -1:], out=rounded.astype(float), where=sums[:, -1:] > 0
        )
        shift, centres, n_iter = ((moved - centres) ** 2).sum(), moved, n_iter + 1
        if shift <= tol * spread:
            break
    return centres, n_iter


def partition(tiles: Tiles, centres: Array, m: float) -> tuple[Array, Array]:
    """(tiles, clusters, 64) memberships, and each row's (tiles, 64) share of the objective."""
    n_tiles, dtype = len(tiles.values), tiles.values.dtype
    memberships = aligned_zeros((n_tiles, len(centres), LANES), dtype)
    costs, rounded = aligned_zeros((n_tiles, LANES), dtype), np.ascontiguousarray(centres, dtype)
    run_all(
        lambda block: fuzzy_partition(tiles, rounded, m, *block, memberships, costs),
        spans(n_tiles, BLOCK_TILES),
    )
    return memberships, costs


def objective(tiles: Tiles, centres: Array, m: float) -> float:
    return float(partition(tiles, centres, m)[1].sum(dtype=np.float64))


def choose_fuzzifier(X: Array, n_clusters: int) -> float:
    """The largest m, up to the usual 2, at which the centres stay apart.

    With many features and little structure, m = 2 pulls every centre to the mean.
    """
    if n_clusters < 2:
        return FUZZIFIERS[0]
    rows = np.random.default_rng(0).permutation(len(X))[: max(_TRIAL_ROWS, n_clusters)]
    points = Points(X[np.sort(rows)])
    restarts = Restarts(n_clusters, n_init=1, random_state=0)
    [hard] = run_batches(
        points, np.ones((1, X.shape[1])), restarts, lambda batch: batch.runs.centres[0]
    )
    for m in FUZZIFIERS[:-1]:
        if (
            pdist(iterate(points.tiles, hard, m, 200, 1e-7)[0]).min()
            >= _COLLAPSED * pdist(hard).min()
        ):
            return m
    return FUZZIFIERS[-1]


class FuzzyCMeans(CentreClusterer):
    """Each row belongs to every cluster to a degree.

    Parameters
    ----------
    n_clusters : int, default=2
        The number of clusters.
    m : float above 1 or "auto", default="auto"
        The higher, the more even the memberships. "auto" is 2, or less where 2 would collapse the
        centres.
    init : "k-means++", "random" or array of centres, default="k-means++"
        Where a run starts.
    max_iter, tol : int and float, default=300 and 1e-8
        It stops after so many steps, or once the centres move less than this.
    random_state : int, Generator or None, default=None
        The same seed gives the same result.

    Attributes
    ----------
    cluster_centers_, labels_ : arrays
        The centres, in the units of the input, and each row's cluster.
    membership_ : array of (rows, clusters)
        Each row sums to 1.
    objective_, m_, n_iter_ : float, float and int
        The cost that was minimised, the `m` in use, and the steps taken.
    partition_coefficient_, partition_entropy_ : float
        How crisp the memberships are.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [0, 2], [9, 0], [9, 1], [9, 2]]
    >>> FuzzyCMeans(random_state=0).fit(X).membership_.max(axis=1).round(2).tolist()
    [0.99, 1.0, 0.99, 0.99, 1.0, 0.99]
    """

    def __init__(
        self,
        n_clusters: int = 2,
        m: float | str = "auto",
        init: str | Array = "k-means++",
        max_iter: int = 300,
        tol: float = 1e-8,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        points, generator = self._points(X), np.random.default_rng(self.random_state)
        start = initial_centres(
            points.tiles,
            Restarts(self.n_clusters, self.init, 1, self.max_iter, self.tol, generator),
        )
        if self.m != "auto" and (isinstance(self.m, str) or not 1 < self.m < np.inf):
            raise InputError(f'm is {self.m!r}: give a number above 1, or "auto".')
        self.m_ = choose_fuzzifier(points.X, self.n_clusters) if self.m == "auto" else float(self.m)
        tiles = points.tiles
        if needs_double_precision(np.ones((1, start.shape[1])), start[None]):
            tiles = points.precise_tiles
        centres = self._search(points, tiles, start, generator)
        self._set_centres(centres + tiles.origin, tiles)
        memberships, costs = partition(tiles, centres, self.m_)
        self.membership_, self.objective_ = (
            _by_row(memberships, tiles),
            float(costs.sum(dtype=np.float64)),
        )
        self.labels_ = self._assign(tiles).labels(0)
        return self

    def _search(
        self, points: Points, tiles: Tiles, start: Array, generator: np.random.Generator
    ) -> Array:
        centres, self.n_iter_ = iterate(tiles, start, self.m_, self.max_iter, self.tol)
        return centres

    def memberships(self, X: ArrayLike) -> Array:
        """(rows, clusters) memberships of any rows."""
        tiles = self._lay_out(X)
        return _by_row(partition(tiles, self.cluster_centers_ - tiles.origin, self.m_)[0], tiles)

    @property
    def partition_coefficient_(self) -> float:
        """The mean of Σu²: 1 for crisp clusters, 1/c for collapsed ones."""
        return float((self.membership_**2).sum(axis=1).mean())

    @property
    def partition_entropy_(self) -> float:
        """The mean of −Σu·ln u: 0 for crisp clusters, ln c for collapsed ones."""
        return float(-xlogy(self.membership_, self.membership_).sum(axis=1).mean())


def _by_row(memberships: Array, tiles: Tiles) -> Array:
    by_row = np.ascontiguousarray(memberships.transpose(0, 2, 1), np.float64)
    return by_row.reshape(-1, memberships.shape[1])[: tiles.n_rows]
