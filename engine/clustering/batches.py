"""Many weighted K-means runs on one data set, in batches on the thread pool.

A fit, the paper's sweep and the heatmap all come through here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import in_order, run_all, shares, spans
from engine.kernels.assignment import PLANES_PER_LOAD, assign_rows, count_classes, labels_of
from engine.kernels.lanes import LANES
from engine.kernels.lloyd import Runs, converge, move_centres, needs_double_precision, start_runs
from engine.kernels.seeding import seed_plus_plus, seed_randomly
from engine.kernels.tiles import Tiles, aligned_zeros, to_tiles

# Planes that share a pass: enough to hide the memory traffic, few enough to stay in the L1 cache.
_PLANES_PER_PASS = 32
# Multiply-adds in a pass below which a task costs more to hand out than to compute.
_SMALLEST_TASK = 1_000_000


class Points:
    """A (rows, columns) matrix, laid out once for any number of runs."""

    def __init__(self, X: Array, origin: Array | None = None) -> None:
        self.X = X
        self.tiles = to_tiles(X, np.float32, origin)
        if not np.isfinite(self.tiles.squares).all():
            assert_all_finite(X, input_name="X")
            raise InputError("Some values are too large to square: rescale the columns.")

    @cached_property
    def precise_tiles(self) -> Tiles:
        return to_tiles(self.X, np.float64, self.tiles.origin)


@dataclass(frozen=True)
class Restarts:
    """How each set of weights is started and stopped. Every set gets the same random draws."""

    n_clusters: int
    init: str | Array = "k-means++"
    n_init: int = 10
    max_iter: int = 100
    tol: float = 1e-4
    random_state: Any = None

    @property
    def count(self) -> int:
        return self.n_init if isinstance(self.init, str) else 1

    def draws(self) -> Array:
        """(restarts, clusters, trials) uniform numbers, the only chance in a run."""
        trials = 2 + int(np.log(self.n_clusters))
        return np.random.default_rng(self.random_state).random(
            (self.count, self.n_clusters, trials)
        )

    def check(self, n_rows: int, n_columns: int) -> None:
        for name in ("n_clusters", "n_init", "max_iter"):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < 1:
                raise InputError(f"{name} is {value!r}: give a whole number of at least 1.")
        if not self.tol >= 0:
            raise InputError(f"tol is {self.tol!r}: give a number of at least 0.")
        if self.n_clusters > n_rows:
            raise InputError(
                f"n_clusters={self.n_clusters} is more than n_samples={n_rows}: "
                "ask for fewer clusters."
            )
        shape = (self.n_clusters, n_columns)
        if (
            self.init not in ("k-means++", "random")
            if isinstance(self.init, str)
            else np.shape(self.init) != shape or not np.isfinite(self.init).all()
        ):
            raise InputError(
                f'init must be "k-means++", "random" or finite centres of shape {shape}.'
            )


@dataclass(frozen=True)
class Batch:
    """Finished runs, and the tiles that they ran on."""

    tiles: Tiles
    runs: Runs

    @property
    def centres(self) -> Array:
        """(runs, clusters, columns), in the units of the input."""
        return np.asarray(self.runs.centres + self.tiles.origin)

    def labels(self, run: int) -> Array:
        n_clusters = self.runs.centres.shape[1]
        return labels_of(self.runs.membership.masks, run, n_clusters, self.tiles.n_rows)

    def class_counts(self, class_masks: Array) -> Array:
        """(runs, clusters, classes) counts of rows."""
        n_runs, n_clusters, _ = self.runs.centres.shape
        return count_classes(self.runs.membership.masks, n_runs, n_clusters, class_masks)

    def assign(self, points: Points) -> Batch:
        """The same centres applied to other points, which must share this batch's origin."""
        tiles = points.tiles if self.tiles.values.itemsize == 4 else points.precise_tiles
        return assign_to_centres(tiles, self.runs.weights, self.runs.centres)


def assign_to_centres(tiles: Tiles, weights: Array, centres: Array) -> Batch:
    """Each row's nearest of (runs, clusters, columns) `centres`, relative to the tiles' origin."""
    return _finish(tiles, start_runs(tiles, weights, centres, max_iter=0, tol=0.0))


def run_batches[Summary](
    points: Points, weights: Array, restarts: Restarts, summarise: Callable[[Batch], Summary]
) -> Iterator[Summary]:
    """Run every restart of every row of (sets, columns) `weights`, set by set.

    Yields `summarise(batch)` in order. It is called on the pool, while the batch is still in cache.
    """
    restarts.check(*points.X.shape)
    draws = restarts.draws()

    def run_batch(span: tuple[int, int]) -> Summary:
        sets, starts = np.divmod(np.arange(*span), restarts.count)
        batch = _fit(points.tiles, weights[sets], draws[starts], restarts)
        if points.tiles.values.itemsize == 4 and needs_double_precision(
            batch.runs.weights, batch.runs.centres
        ):
            batch = _fit(points.precise_tiles, weights[sets], draws[starts], restarts)
        return summarise(batch)

    batch_size = _batch_size(points.tiles, restarts.n_clusters)
    return in_order(run_batch, spans(len(weights) * restarts.count, batch_size))


def _batch_size(tiles: Tiles, n_clusters: int) -> int:
    planes = 1 if n_clusters == 2 else max(n_clusters, PLANES_PER_LOAD)
    return int(max(1, _PLANES_PER_PASS // planes, _SMALLEST_TASK // (planes * tiles.values.size)))


def initial_centres(tiles: Tiles, restarts: Restarts) -> Array:
    """Where one unweighted run would start, relative to the tiles' origin."""
    restarts.check(tiles.n_rows, len(tiles.origin))
    weights = np.ones((1, len(tiles.origin)))
    return np.array(_seed(tiles, weights, restarts.draws(), restarts)[0], np.float64)


def _fit(tiles: Tiles, weights: Array, draws: Array, restarts: Restarts) -> Batch:
    centres = _seed(tiles, weights, draws, restarts)
    return _finish(tiles, start_runs(tiles, weights, centres, restarts.max_iter, restarts.tol))


def _seed(tiles: Tiles, weights: Array, draws: Array, restarts: Restarts) -> Array:
    n_runs, n_tiles, dtype = len(weights), len(tiles.values), tiles.values.dtype
    centres = np.empty((n_runs, restarts.n_clusters, weights.shape[1]), dtype)
    if not isinstance(restarts.init, str):
        centres = np.broadcast_to(np.asarray(restarts.init) - tiles.origin, centres.shape)
    elif restarts.init == "random":
        seed_randomly(tiles, draws, centres)
    else:
        nearest = aligned_zeros((n_tiles, n_runs, LANES), dtype)
        running = np.empty((n_runs, n_tiles))
        seed_plus_plus(tiles, weights.astype(dtype), draws, centres, nearest, running)
    return centres


def _finish(tiles: Tiles, runs: Runs) -> Batch:
    if tiles.n_blocks < 4:
        converge(tiles, runs)
        return Batch(tiles, runs)

    # The same loop as `converge`, with each pass shared out among the threads.
    active = np.arange(len(runs.weights))

    def assign_blocks(blocks: tuple[int, int]) -> None:
        assign_rows(tiles, runs.weights, runs.centres, active, runs.membership, *blocks)

    while len(active):
        run_all(assign_blocks, shares(tiles.n_blocks))
        active = move_centres(tiles, runs, active)
    return Batch(tiles, runs)
