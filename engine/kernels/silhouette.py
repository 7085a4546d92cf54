"""Sums of distances between the rows of tiles that are sorted by cluster, each pair once."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop, kernel
from engine.kernels.lanes import (
    LANES,
    broadcast,
    keep,
    load,
    square_root,
    store,
    total,
    widen,
)
from engine.kernels.tiles import copy_row, rows_below, squared_distances

# float32 partial sums are moved to float64 after this many tiles, before they lose digits.
_TILES_PER_FLUSH = 64


@kernel
def distance_sums(
    values: Array, bounds: Array, cluster: int, first: int, stop: int
) -> tuple[Array, Array, Array]:
    """Distances from the rows `first:stop` of `cluster` to every later row.

    Cluster c holds the rows `bounds[c]:bounds[c + 1]`. Returns, for each of these rows, its summed
    distance to the later rows of its own cluster and its smallest mean distance to a later cluster;
    and for every row of the tiles, its summed distance to those of these rows that precede it.
    """
    own, nearest = np.zeros(stop - first), np.full(stop - first, np.inf)
    reverse = np.zeros(len(values) * LANES)
    partial = np.zeros((LANES, LANES), values.dtype)
    strip = np.empty((LANES, values.shape[1]), values.dtype)
    sums = np.empty(LANES)
    for start in range(first, stop, LANES):
        n_strip = min(LANES, stop - start)
        for row in range(start, start + n_strip):
            copy_row(values, row, strip[row - start])
        for other in range(cluster, len(bounds) - 1):
            low, high = max(bounds[other], start), bounds[other + 1]
            _strip_to_rows(values, strip[:n_strip], start, low, high, partial, sums, reverse)
            for place in range(n_strip):
                row = start - first + place
                if other == cluster:
                    own[row] = sums[place]
                else:
                    nearest[row] = min(nearest[row], sums[place] / (high - low))
    return own, nearest, reverse


@hot_loop
def _strip_to_rows(
    values: Array,
    strip: Array,
    start: int,
    low: int,
    high: int,
    partial: Array,
    sums: Array,
    reverse: Array,
) -> None:
    """Set `sums` and add to `reverse` for the rows `start`... of `strip` against `low:high`."""
    zero = broadcast(0.0, values)
    for place in range(len(strip)):
        sums[place] = 0.0
    last_tile = (high - 1) // LANES
    for tile in range(low // LANES, last_tile + 1):
        whole = tile * LANES >= max(low, start + len(strip)) and (tile + 1) * LANES <= high
        to_strip = zero
        for place in range(len(strip)):
            distances = square_root(squared_distances(values, tile, strip[place]))
            if not whole:
                before = rows_below(max(low, start + place + 1), tile)
                distances = keep(rows_below(high, tile) & ~before, distances)
            to_strip = to_strip + distances
            store(partial, place * LANES, load(partial, place * LANES) + distances)
        for place in range(len(strip) if tile % _TILES_PER_FLUSH == 0 or tile == last_tile else 0):
            sums[place] += total(load(partial, place * LANES))
            store(partial, place * LANES, zero)
        store(reverse, tile * LANES, load(reverse, tile * LANES) + widen(to_strip))
