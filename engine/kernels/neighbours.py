"""Nearest neighbours, by brute force."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop
from engine.kernels.lanes import (
    LANES,
    absolute,
    broadcast,
    first_row,
    less,
    load,
    minimum,
    store,
    without_first_row,
)
from engine.kernels.tiles import rows_below, squared_distances


@hot_loop
def nearest_rows(
    values: Array,
    n_rows: int,
    queries: Array,
    euclidean: bool,
    distances: Array,
    rows: Array,
    lanes: Array,
) -> None:
    """For each of (queries, columns), the nearest rows of the tiles, nearest first.

    The distance is the squared Euclidean one, or else Σ min(|x − q|, 1): Manhattan on numbers
    scaled to [0, 1], and a mismatch on categories coded as whole numbers. Fills (queries,
    neighbours) `rows` and `distances`, which must start at infinity. Of equally near rows the first
    wins. `lanes` (64) is work space.
    """
    n_columns, last = values.shape[1], rows.shape[1] - 1
    one = broadcast(1.0, values)
    for tile in range(len(values)):
        for query in range(len(queries)):
            if euclidean:
                sums = squared_distances(values, tile, queries[query])
            else:
                sums = broadcast(0.0, values)
                for column in range(n_columns):
                    gaps = load(values, (tile * n_columns + column) * LANES) - broadcast(
                        queries[query, column], values
                    )
                    sums = sums + minimum(absolute(gaps), one)
            nearer = less(sums, broadcast(distances[query, last], values)) & rows_below(
                n_rows, tile
            )
            store(lanes, 0, sums)
            while nearer != np.uint64(0):
                lane, place = first_row(nearer), last
                nearer = without_first_row(nearer)
                if lanes[lane] >= distances[query, last]:
                    continue
                while place and distances[query, place - 1] > lanes[lane]:
                    distances[query, place] = distances[query, place - 1]
                    rows[query, place] = rows[query, place - 1]
                    place -= 1
                distances[query, place], rows[query, place] = lanes[lane], tile * LANES + lane


@hot_loop
def weigh_ties(
    values: Array, n_rows: int, queries: Array, edges: Array, weights: Array, sums: Array
) -> None:
    """Add to (queries, 2) `sums` the (rows, 2) `weights` of the rows whose squared distance from
    each query is exactly its edge."""
    for tile in range(len(values)):
        for query in range(len(queries)):
            distances = squared_distances(values, tile, queries[query])
            edge = broadcast(edges[query], values)
            tied = ~(less(distances, edge) | less(edge, distances)) & rows_below(n_rows, tile)
            while tied != np.uint64(0):
                row, tied = tile * LANES + first_row(tied), without_first_row(tied)
                sums[query, 0] += weights[row, 0]
                sums[query, 1] += weights[row, 1]
