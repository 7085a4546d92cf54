"""Finding sets of words that nearly coincide, by MinHash."""

import numpy as np

from engine.kernels.jit import inlined, kernel
from engine.kernels.sparse import SparseRows
from engine.kernels.tiles import Array


@kernel
def band_keys(rows: SparseRows, hashes: Array) -> Array:
    """A key per row from (columns, 3) `hashes`. Two rows' chance to share it is Jaccard³."""
    keys = np.empty(len(rows.starts) - 1, np.uint64)
    for row in range(len(keys)):
        first = second = third = np.uint32(0xFFFFFFFF)
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            column = rows.columns[entry]
            first = min(first, hashes[column, 0])
            second = min(second, hashes[column, 1])
            third = min(third, hashes[column, 2])
        mixed = np.uint64(third) * np.uint64(0x9E3779B97F4A7C15)
        keys[row] = (np.uint64(first) << np.uint64(32) | np.uint64(second)) ^ mixed
    return keys


@inlined
def _jaccard(rows: SparseRows, one: int, other: int) -> float:
    """Each row's columns must be in order."""
    at, stop = np.int64(rows.starts[one]), rows.starts[one + 1]
    there, other_stop = np.int64(rows.starts[other]), rows.starts[other + 1]
    total, shared = stop - at + other_stop - there, 0
    while at < stop and there < other_stop:
        column, other_column = rows.columns[at], rows.columns[there]
        shared += column == other_column
        at += column <= other_column
        there += column >= other_column
    return float(shared) / float(total - shared)


@kernel
def follow_leaders(rows: SparseRows, buckets: Array, least_jaccard: float) -> Array:
    """Each row's leader: the most similar earlier leader in one of its buckets, else itself.

    `buckets` is (bands, rows). Rows join leaders and never each other, so no chain of small changes
    links texts that differ.
    """
    n_bands, n_rows = buckets.shape
    latest = np.full((n_bands, n_rows), -1, np.int32)
    leaders = np.arange(n_rows)
    for row in range(n_rows):
        best = least_jaccard - 1e-9
        for band in range(n_bands):
            other = latest[band, buckets[band, row]]
            similarity = _jaccard(rows, row, other) if other >= 0 else 0.0
            if similarity > best:
                best, leaders[row] = similarity, other
        if leaders[row] == row:
            for band in range(n_bands):
                latest[band, buckets[band, row]] = row
    return leaders
