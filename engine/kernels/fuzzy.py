"""Fuzzy C-means on tiles.

With q = (smallest squared distance) / (squared distance), r = q^(1/(m − 1)) and S = Σ r, a row's
membership is u = r / S, its weight uᵐ is u·q / S^(m − 1), and its share of the objective is
(smallest squared distance) / S^(m − 1). All stay finite for m near 1 and for a row on a centre.
"""

from typing import Any

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop, inlined, kernel
from engine.kernels.lanes import (
    LANES,
    broadcast,
    keep,
    load,
    maximum,
    minimum,
    multiply_add,
    store,
    total,
)
from engine.kernels.powers import power
from engine.kernels.tiles import Tiles, rows_below, squared_distances

# Tiles whose weights wait in the cache, so that each sum needs one reduction for all of them.
_GROUP = 8
_TINY = 1e-30


@inlined
def weigh(distances: Array, memberships: Array, m: float) -> Any:
    """Turn (clusters, 64) squared `distances` into the weights uᵐ, and fill `memberships`.

    Returns each row's share of the objective.
    """
    tiny = broadcast(_TINY, distances)
    nearest = load(distances, 0)
    for cluster in range(1, len(distances)):
        nearest = minimum(nearest, load(distances, cluster * LANES))
    ratios = broadcast(0.0, distances)
    for cluster in range(len(distances)):
        closeness = maximum(
            maximum(nearest, tiny) / maximum(load(distances, cluster * LANES), tiny), tiny
        )
        ratio = power(closeness, 1 / (m - 1))
        ratios = ratios + ratio
        store(distances, cluster * LANES, closeness)
        store(memberships, cluster * LANES, ratio)
    share = broadcast(1.0, distances) / ratios
    discount = power(share, m - 1)
    for cluster in range(len(distances)):
        membership = load(memberships, cluster * LANES) * share
        store(memberships, cluster * LANES, membership)
        store(distances, cluster * LANES, membership * load(distances, cluster * LANES) * discount)
    return nearest * discount


@inlined
def tile_costs(
    tiles: Tiles, tile: int, centres: Array, m: float, weights: Array, memberships: Array
) -> Any:
    """`weigh` for one tile's distances to `centres`. The padding costs nothing."""
    for cluster in range(len(centres)):
        store(weights, cluster * LANES, squared_distances(tiles.values, tile, centres[cluster]))
    return keep(rows_below(tiles.n_rows, tile), weigh(weights, memberships, m))


@kernel
def fuzzy_sums(tiles: Tiles, centres: Array, m: float, first: int, stop: int) -> Array:
    """(clusters, columns + 1) sums of uᵐ·x, and last of uᵐ, over the tiles `first:stop`."""
    sums = np.zeros((len(centres), centres.shape[1] + 1))
    work = np.empty((_GROUP + 1, len(centres), LANES), tiles.values.dtype)
    _add_sums(tiles, centres, m, first, stop, work, sums)
    return sums


@hot_loop
def _add_sums(
    tiles: Tiles, centres: Array, m: float, first: int, stop: int, work: Array, sums: Array
) -> None:
    values = tiles.values
    n_clusters, n_columns = centres.shape
    for start in range(first, stop, _GROUP):
        count = min(_GROUP, stop - start)
        for place in range(count):
            tile_costs(tiles, start + place, centres, m, work[place], work[_GROUP])
        for cluster in range(n_clusters):
            mass = broadcast(0.0, values)
            for place in range(count):
                weights = load(work, (place * n_clusters + cluster) * LANES)
                mass = mass + keep(rows_below(tiles.n_rows, start + place), weights)
            sums[cluster, n_columns] += total(mass)
            for column in range(n_columns):
                moment = broadcast(0.0, values)
                for place in range(count):
                    lanes = load(values, ((start + place) * n_columns + column) * LANES)
                    moment = multiply_add(
                        lanes, load(work, (place * n_clusters + cluster) * LANES), moment
                    )
                sums[cluster, column] += total(moment)


@kernel
def fuzzy_partition(
    tiles: Tiles, centres: Array, m: float, first: int, stop: int, memberships: Array, costs: Array
) -> None:
    """Fill (tiles, clusters, 64) `memberships` and (tiles, 64) shares of the objective."""
    weights = np.empty((len(centres), LANES), tiles.values.dtype)
    for tile in range(first, stop):
        store(costs, tile * LANES, tile_costs(tiles, tile, centres, m, weights, memberships[tile]))
