"""The assignment step of weighted K-means, for a batch of runs that share each pass over the data.

A run's weights w are folded into its centres: the nearest centre c to a row x has the lowest score
Σ w·c² − 2 Σ w·c·x, a plane. With two clusters one plane is enough, the difference of the two.
Membership is a mask per tile and cluster. Cluster 0 is whatever the others leave, so it has no mask
and no sums, and only the rows that change cluster touch the sums of the others.
"""

from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop, inlined, kernel
from engine.kernels.lanes import (
    LANES,
    broadcast,
    count_rows,
    first_row,
    less,
    load,
    load_8,
    load_32,
    minimum,
    multiply_add,
    store,
    widen,
    without_first_row,
)
from engine.kernels.tiles import BLOCK_TILES, Tiles, rows_below

PLANES_PER_LOAD = 4
SUM_WIDTH = 8
_WIDE_SUM = 4 * SUM_WIDTH


class Membership(NamedTuple):
    """Who is in clusters 1 and up. A slot is `run * (clusters - 1) + cluster - 1`."""

    masks: Array  # (tiles, slots) uint64
    sums: Array  # (blocks, slots, columns rounded up to SUM_WIDTH) float64
    counts: Array  # (blocks, slots)


class _Changes(NamedTuple):
    """Work space for one tile."""

    slots: Array  # the slots whose mask changed
    flips: Array  # the rows that entered or left each
    closer: Array  # per cluster, the rows nearer to it than to any earlier one
    rows: Array  # (64, sum width) the rows that moved, row-major


@kernel
def assign_rows(
    tiles: Tiles,
    weights: Array,
    centres: Array,
    active: Array,
    membership: Membership,
    first_block: int,
    stop_block: int,
) -> None:
    """Move the rows of some blocks to their nearest centre, in each run listed in `active`."""
    n_clusters, n_columns = centres.shape[1:]
    per_run = 1 if n_clusters == 2 else _whole_loads(n_clusters)
    n_planes = _whole_loads(len(active) * per_run)
    # The last column is the constant term; a spare plane is infinitely far from every row.
    planes = np.empty(
        (n_planes // PLANES_PER_LOAD, n_columns + 1, PLANES_PER_LOAD), tiles.values.dtype
    )
    _fold_weights(weights, centres, active, per_run, planes)
    changes = _Changes(
        np.empty(len(active) * n_clusters, np.int64),
        np.empty(len(active) * n_clusters, np.uint64),
        np.empty(per_run, np.uint64),
        np.zeros((LANES, membership.sums.shape[2]), tiles.values.dtype),
    )
    stop = min(stop_block * BLOCK_TILES, len(tiles.values))
    _assign(tiles, planes, active, n_clusters, membership, changes, first_block * BLOCK_TILES, stop)


@inlined
def _whole_loads(n_planes: int) -> int:
    return -(-n_planes // PLANES_PER_LOAD) * PLANES_PER_LOAD


@inlined
def _fold_weights(
    weights: Array, centres: Array, active: Array, per_run: int, planes: Array
) -> None:
    n_clusters, n_columns = centres.shape[1:]
    for plane in range(len(planes) * PLANES_PER_LOAD):
        group, place = plane // PLANES_PER_LOAD, plane % PLANES_PER_LOAD
        index, cluster = (plane, 1) if n_clusters == 2 else divmod(plane, per_run)
        spare = index >= len(active) or cluster >= n_clusters
        run, cluster = (0, 0) if spare else (active[index], cluster)
        constant = 0.0
        for column in range(n_columns):
            centre = centres[run, cluster, column]
            rival = centres[run, 0, column] if n_clusters == 2 else 0.0
            pull = weights[run, column] * (centre - rival)
            planes[group, column, place] = -2.0 * pull
            constant += pull * (centre + rival)
        planes[group, n_columns, place] = np.inf if spare else constant


@hot_loop
def _assign(
    tiles: Tiles,
    planes: Array,
    active: Array,
    n_clusters: int,
    membership: Membership,
    changes: _Changes,
    first_tile: int,
    stop_tile: int,
) -> None:
    values, masks = tiles.values, membership.masks
    for tile in range(first_tile, stop_tile):
        present = rows_below(tiles.n_rows, tile)
        if n_clusters == 2:
            n_changes = _split_in_two(values, tile, present, planes, active, masks[tile], changes)
        else:
            n_changes = _find_nearest(
                values, tile, present, planes, active, n_clusters, masks[tile], changes
            )
        if n_changes:
            _update_sums(values, tile, membership, changes, n_changes)


@inlined
def _four_scores(values: Array, tile: int, planes: Array) -> tuple[Any, Any, Any, Any]:
    """A tile's scores on four (columns + 1, 4) planes, loading each column once."""
    n_columns = values.shape[1]
    a, b = broadcast(planes[n_columns, 0], values), broadcast(planes[n_columns, 1], values)
    c, d = broadcast(planes[n_columns, 2], values), broadcast(planes[n_columns, 3], values)
    for column in range(n_columns):
        lanes = load(values, (tile * n_columns + column) * LANES)
        a = multiply_add(lanes, broadcast(planes[column, 0], values), a)
        b = multiply_add(lanes, broadcast(planes[column, 1], values), b)
        c = multiply_add(lanes, broadcast(planes[column, 2], values), c)
        d = multiply_add(lanes, broadcast(planes[column, 3], values), d)
    return a, b, c, d


@inlined
def _set_mask(masks: Array, slot: int, mask: np.uint64, changes: _Changes, n_changes: int) -> int:
    """Store a slot's mask and list it if it changed, without a branch to mispredict."""
    flips = masks[np.uint64(slot)] ^ mask
    masks[np.uint64(slot)] = mask
    changes.slots[np.uint64(n_changes)] = slot
    changes.flips[np.uint64(n_changes)] = flips
    return n_changes + (flips != 0)


@inlined
def _split_in_two(
    values: Array,
    tile: int,
    present: np.uint64,
    planes: Array,
    active: Array,
    masks: Array,
    changes: _Changes,
) -> int:
    n_changes = 0
    zero = broadcast(0.0, values)
    for group in range(len(planes)):
        a, b, c, d = _four_scores(values, tile, planes[group])
        index = group * PLANES_PER_LOAD
        for side in (less(a, zero), less(b, zero), less(c, zero), less(d, zero)):
            if index < len(active):
                n_changes = _set_mask(masks, active[index], side & present, changes, n_changes)
            index += 1
    return n_changes


@inlined
def _find_nearest(
    values: Array,
    tile: int,
    present: np.uint64,
    planes: Array,
    active: Array,
    n_clusters: int,
    masks: Array,
    changes: _Changes,
) -> int:
    n_changes = 0
    closer = changes.closer
    groups = len(closer) // PLANES_PER_LOAD
    for index in range(len(active)):
        best = broadcast(np.inf, values)
        for group in range(groups):
            a, b, c, d = _four_scores(values, tile, planes[index * groups + group])
            cluster = group * PLANES_PER_LOAD
            closer[cluster], best = less(a, best), minimum(a, best)
            closer[cluster + 1], best = less(b, best), minimum(b, best)
            closer[cluster + 2], best = less(c, best), minimum(c, best)
            closer[cluster + 3], best = less(d, best), minimum(d, best)
        # A row belongs to the last centre that came closer than those before it.
        free = present
        for cluster in range(n_clusters - 1, 0, -1):
            slot = active[index] * (n_clusters - 1) + cluster - 1
            n_changes = _set_mask(masks, slot, closer[cluster] & free, changes, n_changes)
            free &= ~closer[cluster]
    return n_changes


@inlined
def _update_sums(
    values: Array, tile: int, membership: Membership, changes: _Changes, n_changes: int
) -> None:
    # Each row that moved in any run is copied out once, so that every run adds it as a vector.
    moved = np.uint64(0)
    for change in range(n_changes):
        moved |= changes.flips[change]
    while moved:
        lane = first_row(moved)
        for column in range(values.shape[1]):
            changes.rows[lane, column] = values[tile, column, lane]
        moved = without_first_row(moved)

    sums, block = membership.sums, tile // BLOCK_TILES
    width = sums.shape[2]
    for change in range(n_changes):
        slot, flips = changes.slots[change], changes.flips[change]
        inside = membership.masks[tile, slot]
        membership.counts[block, slot] += count_rows(flips & inside) - count_rows(flips & ~inside)
        start, column = (block * sums.shape[1] + slot) * width, 0
        while column + _WIDE_SUM <= width:
            _add_rows(sums, start, changes.rows, column, flips, inside, load_32)
            column += _WIDE_SUM
        while column < width:
            _add_rows(sums, start, changes.rows, column, flips, inside, load_8)
            column += SUM_WIDTH


@inlined
def _add_rows(
    sums: Array, start: int, rows: Array, column: int, flips: Any, inside: np.uint64, read: Any
) -> None:
    """Add the rows that entered and subtract those that left, in the columns `read` loads."""
    running = read(sums, start + column)
    while flips:
        lane = first_row(flips)
        sign = broadcast(2.0 * np.int64((inside >> np.uint64(lane)) & np.uint64(1)) - 1.0, running)
        running = multiply_add(widen(read(rows, lane * rows.shape[1] + column)), sign, running)
        flips = without_first_row(flips)
    store(sums, start + column, running)


@kernel
def labels_of(masks: Array, run: int, n_clusters: int, n_rows: int) -> Array:
    """The cluster of each row in one run."""
    labels = np.zeros(len(masks) * LANES, np.int32)
    for tile in range(len(masks)):
        rows = labels[tile * LANES : (tile + 1) * LANES]
        for cluster in range(1, n_clusters):
            mask = masks[tile, run * (n_clusters - 1) + cluster - 1]
            while mask:
                rows[first_row(mask)] = cluster
                mask = without_first_row(mask)
    return labels[:n_rows]


@kernel
def count_classes(masks: Array, n_runs: int, n_clusters: int, classes: Array) -> Array:
    """(runs, clusters, classes) counts of rows, from (tiles, classes) masks."""
    counts = np.zeros((n_runs, n_clusters, classes.shape[1]), np.int64)
    for tile in range(len(masks)):
        for run in range(n_runs):
            for label in range(classes.shape[1]):
                free = classes[tile, label]
                for cluster in range(1, n_clusters):
                    mask = masks[tile, run * (n_clusters - 1) + cluster - 1]
                    counts[run, cluster, label] += count_rows(free & mask)
                    free &= ~mask
                counts[run, 0, label] += count_rows(free)
    return counts
