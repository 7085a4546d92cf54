"""Lloyd's iteration for a batch of weighted K-means runs, with scikit-learn's stopping rule."""

from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import Array
from engine.kernels.assignment import SUM_WIDTH, Membership, assign_rows, labels_of
from engine.kernels.jit import hot_loop, inlined, kernel
from engine.kernels.lanes import LANES
from engine.kernels.tiles import BLOCK_TILES, Tiles, aligned_zeros

# A row closer to its centre than this share of the data's variance is on it, up to rounding.
_ROUNDING = 1e-20
# float32 misplaces a boundary by about 1e-7·|centre|² / gap; this keeps that below gap / 1000.
_SMALLEST_GAP = 1e-4


class Runs(NamedTuple):
    weights: Array  # (runs, columns)
    centres: Array  # (runs, clusters, columns), relative to the tiles' origin
    membership: Membership
    iterations: Array  # (runs,)
    inertia: Array  # (runs,) set when a run ends
    closing: Array  # (runs,) the centres are final, and the next assignment is the last
    max_iter: int
    tol: float


def start_runs(tiles: Tiles, weights: Array, centres: Array, max_iter: int, tol: float) -> Runs:
    """Runs with every row in cluster 0. With `max_iter` 0 they only assign rows to `centres`."""
    n_runs, n_clusters, n_columns = centres.shape
    slots = n_runs * (n_clusters - 1)
    membership = Membership(
        np.zeros((len(tiles.values), slots), np.uint64),
        aligned_zeros((tiles.n_blocks, slots, -(-n_columns // SUM_WIDTH) * SUM_WIDTH), np.float64),
        np.zeros((tiles.n_blocks, slots), np.int64),
    )
    return Runs(
        np.array(weights, np.float64, order="C"),
        np.array(centres, np.float64, order="C"),
        membership,
        np.zeros(n_runs, np.int64),
        np.zeros(n_runs),
        np.full(n_runs, max_iter == 0),
        int(max_iter),
        float(tol),
    )


@kernel
def converge(tiles: Tiles, runs: Runs) -> None:
    """Iterate until every run has ended."""
    active = np.arange(len(runs.weights))
    # A literal 0 would compile a second copy of `assign_rows`.
    first: Any = np.int64(0)
    stop = len(runs.membership.counts)
    while len(active):
        assign_rows(tiles, runs.weights, runs.centres, active, runs.membership, first, stop)
        active = move_centres(tiles, runs, active)


@kernel
def move_centres(tiles: Tiles, runs: Runs, active: Array) -> Array:
    """The update step. Returns the runs that need another assignment."""
    sums = np.empty(runs.centres.shape[1:])
    counts = np.empty(len(sums), np.int64)
    variances = (tiles.squares - tiles.sums**2 / tiles.n_rows) / tiles.n_rows
    continuing = np.empty_like(active)
    for run in continuing[: _list_with_empty(tiles, runs, active, counts, continuing)]:
        _gather_counts(tiles, runs.membership, run, counts)
        _refill_empty(tiles, runs, run, counts, _ROUNDING * _spread(runs, run, variances))
    return continuing[: _move_all(tiles, runs, active, sums, counts, variances, continuing)]


@hot_loop
def _list_with_empty(tiles: Tiles, runs: Runs, active: Array, counts: Array, listed: Array) -> int:
    n_listed = 0
    for run in active:
        if _gather_counts(tiles, runs.membership, run, counts) and not runs.closing[run]:
            listed[n_listed] = run
            n_listed += 1
    return n_listed


@hot_loop
def _move_all(
    tiles: Tiles,
    runs: Runs,
    active: Array,
    sums: Array,
    counts: Array,
    variances: Array,
    continuing: Array,
) -> int:
    n_continuing = 0
    for run in active:
        _gather_counts(tiles, runs.membership, run, counts)
        _gather_sums(tiles, runs.membership, run, sums)
        continuing[n_continuing] = run
        n_continuing += _move_or_end(tiles, runs, run, sums, counts, variances)
    return n_continuing


@inlined
def _spread(runs: Runs, run: int, variances: Array) -> float:
    """The mean variance of the weighted columns, which makes `tol` free of units."""
    spread = 0.0
    for column in range(len(variances)):
        spread += runs.weights[run, column] * variances[column]
    return spread / len(variances)


@inlined
def _gather_counts(tiles: Tiles, membership: Membership, run: int, counts: Array) -> bool:
    """Fill one run's cluster sizes. True if a cluster is empty."""
    rest, has_empty = tiles.n_rows, False
    for cluster in range(1, len(counts)):
        count = 0
        for block in range(len(membership.counts)):
            count += membership.counts[block, run * (len(counts) - 1) + cluster - 1]
        counts[cluster] = count
        rest -= count
        has_empty |= count == 0
    counts[0] = rest
    return has_empty or rest == 0


@inlined
def _gather_sums(tiles: Tiles, membership: Membership, run: int, sums: Array) -> None:
    """Fill one run's (clusters, columns) sums."""
    n_clusters, n_columns = sums.shape
    for column in range(n_columns):
        sums[0, column] = tiles.sums[column]
    for cluster in range(1, n_clusters):
        slot = run * (n_clusters - 1) + cluster - 1
        for column in range(n_columns):
            column_sum = membership.sums[0, slot, column]
            for block in range(1, len(membership.counts)):
                column_sum += membership.sums[block, slot, column]
            sums[cluster, column] = column_sum
            sums[0, column] -= column_sum


@inlined
def _move_or_end(
    tiles: Tiles, runs: Runs, run: int, sums: Array, counts: Array, variances: Array
) -> bool:
    """Move a run's centres to their clusters' means. False, with its inertia set, once it ends."""
    weights, centres = runs.weights[run], runs.centres[run]
    if not runs.closing[run]:
        shift = 0.0
        for cluster in range(len(counts)):
            for column in range(len(weights) if counts[cluster] else 0):
                mean = sums[cluster, column] / counts[cluster]
                shift += weights[column] * (mean - centres[cluster, column]) ** 2
                centres[cluster, column] = mean
        runs.iterations[run] += 1
        settled = shift <= runs.tol * _spread(runs, run, variances)
        runs.closing[run] = settled or runs.iterations[run] >= runs.max_iter
        if shift > 0:
            return True
    inertia = 0.0
    for column in range(len(weights)):
        scatter = tiles.squares[column]
        for cluster in range(len(counts)):
            centre = centres[cluster, column]
            scatter += centre * (counts[cluster] * centre - 2.0 * sums[cluster, column])
        inertia += weights[column] * scatter
    runs.inertia[run] = max(inertia, 0.0)
    return False


@kernel
def _refill_empty(tiles: Tiles, runs: Runs, run: int, counts: Array, rounding: float) -> None:
    """Give each empty cluster the row farthest from its centre, unless all sit on theirs."""
    values = tiles.values
    labels = labels_of(runs.membership.masks, run, len(counts), tiles.n_rows)
    distances = np.zeros(tiles.n_rows)
    for row in range(tiles.n_rows):
        for column in range(values.shape[1]):
            gap = values[row // LANES, column, row % LANES] - runs.centres[run, labels[row], column]
            distances[row] += runs.weights[run, column] * gap * gap
    for cluster in range(len(counts)):
        if counts[cluster]:
            continue
        farthest, distance = -1, rounding
        for row in range(tiles.n_rows):
            if distances[row] > distance and counts[labels[row]] > 1:
                farthest, distance = row, distances[row]
        if farthest < 0:
            return
        distances[farthest] = 0.0
        counts[labels[farthest]] -= 1
        for changed, sign in ((np.int64(labels[farthest]), -1), (cluster, 1)):
            if changed:
                _flip_row(
                    values, runs.membership, run * (len(counts) - 1) + changed - 1, farthest, sign
                )


@inlined
def _flip_row(values: Array, membership: Membership, slot: Any, row: int, sign: int) -> None:
    tile, lane = divmod(row, LANES)
    membership.masks[tile, slot] ^= np.uint64(1) << np.uint64(lane)
    membership.counts[tile // BLOCK_TILES, slot] += sign
    for column in range(values.shape[1]):
        membership.sums[tile // BLOCK_TILES, slot, column] += sign * values[tile, column, lane]


@hot_loop
def needs_double_precision(weights: Array, centres: Array) -> bool:
    """Whether any run has two centres too close, for their size, for float32 to tell apart."""
    n_runs, n_clusters, n_columns = centres.shape
    for run in range(n_runs):
        for first in range(n_clusters):
            for second in range(first):
                gap = size = 0.0
                for column in range(n_columns):
                    a, b = centres[run, first, column], centres[run, second, column]
                    gap += weights[run, column] * (a - b) ** 2
                    size += weights[run, column] * a * a
                if _ROUNDING * size < gap < _SMALLEST_GAP * size:
                    return True
    return False
