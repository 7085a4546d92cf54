"""Initial centres for a batch of weighted K-means runs.

Chance enters only through `draws`, uniform numbers of shape (runs, clusters, trials), so a run
starts the same way in any batch and on any thread.
"""

from typing import Any

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop, inlined, kernel
from engine.kernels.lanes import LANES, broadcast, keep, load, minimum, multiply_add, store, total
from engine.kernels.tiles import Tiles, copy_row, rows_below

# Candidates are drawn from every row, but compared on this many evenly spread tiles.
_TRIAL_TILES = 32


@kernel
def seed_randomly(tiles: Tiles, draws: Array, centres: Array) -> None:
    """Fill (runs, clusters, columns) `centres` with different rows, by Floyd's sampling."""
    n_runs, n_clusters, _ = centres.shape
    chosen = np.empty(n_clusters, np.int64)
    for run in range(n_runs):
        for cluster in range(n_clusters):
            last = tiles.n_rows - n_clusters + cluster
            row = int(draws[run, cluster, 0] * (last + 1))
            for earlier in range(cluster):
                if chosen[earlier] == row:
                    row = last
            chosen[cluster] = row
            copy_row(tiles.values, row, centres[run, cluster])


@hot_loop
def seed_plus_plus(
    tiles: Tiles, weights: Array, draws: Array, centres: Array, nearest: Array, running: Array
) -> None:
    """Fill `centres` by greedy k-means++ under each run's (runs, columns) `weights`.

    `weights` and `centres` have the precision of the tiles. `nearest` (tiles, runs, 64) and
    `running` (runs, tiles) are work space: each row's squared distance to its nearest centre so
    far, and the running total of those distances over the tiles.
    """
    values = tiles.values
    n_runs, n_clusters, _ = centres.shape
    for run in range(n_runs):
        copy_row(values, int(draws[run, 0, 0] * tiles.n_rows), centres[run, 0])
    for cluster in range(1, n_clusters):
        for tile in range(len(values)):
            for run in range(n_runs):
                slot = (tile * n_runs + run) * LANES
                distances = _distances(values, tile, weights[run], centres[run, cluster - 1])
                if cluster > 1:
                    distances = minimum(distances, load(nearest, slot))
                distances = keep(rows_below(tiles.n_rows, tile), distances)
                store(nearest, slot, distances)
                running[run, tile] = (running[run, tile - 1] if tile else 0.0) + total(distances)
        for run in range(n_runs):
            best_row, best_gain = 0, -1.0
            for draw in draws[run, cluster]:
                row = _draw_row(nearest, running, run, draw, tiles.n_rows)
                copy_row(values, row, centres[run, cluster])
                gain = _gain(values, nearest, run, row, weights[run], centres[run, cluster])
                if gain > best_gain:
                    best_row, best_gain = row, gain
            copy_row(values, best_row, centres[run, cluster])


@inlined
def _distances(values: Array, tile: int, weights: Array, centre: Array) -> Any:
    """Weighted squared distances from a tile's rows to `centre`."""
    distances = broadcast(0.0, values)
    for column in range(len(centre)):
        lanes = load(values, (tile * len(centre) + column) * LANES)
        gaps = lanes - broadcast(centre[column], values)
        distances = multiply_add(gaps * broadcast(weights[column], values), gaps, distances)
    return distances


@inlined
def _draw_row(nearest: Array, running: Array, run: int, draw: float, n_rows: int) -> int:
    """A row drawn in proportion to its squared distance from the centres so far."""
    target = draw * running[run, -1]
    tile, last = 0, running.shape[1] - 1
    while tile < last:
        middle = (tile + last) // 2
        if running[run, middle] > target:
            last = middle
        else:
            tile = middle + 1
    remaining = target - (running[run, tile - 1] if tile else 0.0)
    lane = 0
    while lane < LANES - 1 and nearest[tile, run, lane] <= remaining:
        remaining -= nearest[tile, run, lane]
        lane += 1
    return min(tile * LANES + lane, n_rows - 1)


@inlined
def _gain(values: Array, nearest: Array, run: int, row: int, weights: Array, centre: Array) -> Any:
    """An estimate of the inertia that a centre at `row` would remove."""
    stride = -(-len(values) // _TRIAL_TILES)
    gains = broadcast(0.0, values)
    for tile in range(0, len(values), stride):
        before = load(nearest, (tile * nearest.shape[1] + run) * LANES)
        gains = gains + (before - minimum(before, _distances(values, tile, weights, centre)))
    # The candidate itself counts exactly once: a lone outlier is its own whole gain.
    own = nearest[row // LANES, run, row % LANES]
    return stride * (total(gains) - (0.0 if row // LANES % stride else own)) + own
