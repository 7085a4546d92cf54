"""The swap search of K-medoids, with distances computed as needed and never stored."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop, kernel
from engine.kernels.lanes import (
    LANES,
    broadcast,
    keep,
    less,
    load,
    maximum,
    minimum,
    square_root,
    store,
    total,
)
from engine.kernels.tiles import Tiles, copy_row, rows_below, squared_distances

# A gain below this share of the cost may be float32's rounding, and could be swapped for ever.
_SMALLEST_GAIN = 1e-6


class _Nearest(NamedTuple):
    first: Array  # (tiles, 64) distance to the nearest medoid; 0 in the padding
    second: Array  # and to the next
    members: Array  # (tiles, medoids) masks
    points: Array  # (medoids + 1, columns): the medoids, then the candidate
    losses: Array  # (medoids, 64) work space


@kernel
def swap_medoids(
    tiles: Tiles, medoids: Array, candidates: Array, drops: Array, patience: int
) -> float:
    """Improve the row numbers `medoids` in place, and return the summed distance to them.

    Goes round the `candidates`, making each swap that gains, until `patience` in a row have not.
    A candidate replaces the medoid in `drops`, or where that is negative, the best one to lose.
    """
    values = tiles.values
    state = _Nearest(
        np.empty((len(values), LANES), values.dtype),
        np.empty((len(values), LANES), values.dtype),
        np.empty((len(values), len(medoids)), np.uint64),
        np.empty((len(medoids) + 1, values.shape[1]), values.dtype),
        np.empty((len(medoids), LANES), values.dtype),
    )
    cost, failures, turn = _reassign(tiles, medoids, state), 0, 0
    while failures < patience:
        row, drop = candidates[turn % len(candidates)], drops[turn % len(candidates)]
        change, drop = _best_swap(values, row, drop, state)
        turn, failures = turn + 1, failures + 1
        if change < -_SMALLEST_GAIN * cost:
            medoids[drop] = row
            cost, failures = _reassign(tiles, medoids, state), 0
    return cost


@hot_loop
def _reassign(tiles: Tiles, medoids: Array, state: _Nearest) -> float:
    values, cost = tiles.values, 0.0
    for medoid in range(len(medoids)):
        copy_row(values, medoids[medoid], state.points[medoid])
    for tile in range(len(values)):
        first = second = broadcast(np.inf, values)
        for medoid in range(len(medoids)):
            distances = square_root(squared_distances(values, tile, state.points[medoid]))
            state.members[tile, medoid] = less(distances, first)
            first, second = minimum(first, distances), minimum(second, maximum(first, distances))
        present = free = rows_below(tiles.n_rows, tile)
        for medoid in range(len(medoids) - 1, -1, -1):
            state.members[tile, medoid] &= free
            free &= ~state.members[tile, medoid]
        store(state.first, tile * LANES, keep(present, first))
        store(state.second, tile * LANES, second)
        cost += total(keep(present, first))
    return cost


@hot_loop
def _best_swap(values: Array, row: int, drop: int, state: _Nearest) -> tuple[float, int]:
    """The change in cost from making `row` a medoid, for every medoid to lose in one pass."""
    n_medoids = len(state.losses)
    copy_row(values, row, state.points[n_medoids])
    gains = broadcast(0.0, values)
    for medoid in range(n_medoids):
        store(state.losses, medoid * LANES, gains)
    for tile in range(len(values)):
        distances = square_root(squared_distances(values, tile, state.points[n_medoids]))
        first = load(state.first, tile * LANES)
        kept = minimum(distances, first)
        gains = gains + (first - kept)
        orphaned = minimum(distances, load(state.second, tile * LANES)) - kept
        for medoid in range(n_medoids):
            loss = keep(state.members[tile, medoid], orphaned)
            store(state.losses, medoid * LANES, load(state.losses, medoid * LANES) + loss)
    best, least = 0, np.inf
    for medoid in range(n_medoids):
        loss_sum = total(load(state.losses, medoid * LANES))
        if loss_sum < least and (drop < 0 or drop == medoid):
            best, least = medoid, loss_sum
    return least - total(gains), best
