"""Finding sets of words that nearly coincide, by MinHash."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import inlined, kernel
from engine.kernels.lanes import count_rows
from engine.kernels.sparse import SparseRows

# How many of a bucket's latest rows are compared.
_BUCKET_DEPTH = 6
_CLEARLY = 0.1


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
def _sketches(rows: SparseRows) -> Array:
    """By row: its size, then 192 bits, of which each column sets one."""
    sketches = np.zeros((len(rows.starts) - 1, 4), np.uint64)
    for row in range(len(sketches)):
        sketches[row, 0] = rows.starts[row + 1] - rows.starts[row]
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            bit = np.int64(rows.columns[entry]) % 192
            sketches[row, 1 + bit // 64] |= np.uint64(1) << np.uint64(bit % 64)
    return sketches


@inlined
def _most_jaccard(sketches: Array, one: int, other: int) -> float:
    """Each bit that differs is a column that only one row has. That rules out most pairs."""
    total, unshared = np.int64(sketches[one, 0] + sketches[other, 0]), 0
    for part in range(1, 4):
        unshared += count_rows(sketches[one, part] ^ sketches[other, part])
    return float(total - unshared) / float(total + unshared)


@kernel
def follow_leaders(rows: SparseRows, buckets: Array, least_jaccard: float) -> Array:
    """Each row's leader: the most similar earlier one that its buckets lead to, else itself.

    `buckets` is (bands, rows). Every row is close to its own leader, so no chain of small changes
    links texts that differ. A follower that a later row resembles clearly more breaks away with it.
    """
    n_bands, n_rows = buckets.shape
    latest = np.full((n_bands, n_rows), -1, np.int32)
    earlier = np.empty((n_rows, n_bands), np.int32)
    leaders, closeness, tried_for = np.arange(n_rows), np.ones(n_rows), np.full(n_rows, -1)
    sketches = _sketches(rows)
    for row in range(n_rows):
        best, leader = least_jaccard - 1e-9, row
        for band in range(n_bands):
            other = earlier[row, band] = latest[band, buckets[band, row]]
            latest[band, buckets[band, row]] = row
            for _ in range(_BUCKET_DEPTH):
                if other < 0:
                    break
                for candidate in (int(leaders[other]), int(np.int64(other))):
                    if _most_jaccard(sketches, row, candidate) <= best:
                        continue
                    if tried_for[candidate] != row:
                        tried_for[candidate] = row
                        similarity = _jaccard(rows, row, candidate)
                        leads = leaders[candidate] == candidate
                        if similarity > best and (
                            leads or similarity > closeness[candidate] + _CLEARLY
                        ):
                            best, leader = similarity, candidate
                other = earlier[other, band]
        leaders[row], leaders[leader], closeness[row] = leader, leader, best
    return leaders
