"""Cosine K-means on sparse rows of unit length, and the density that seeds it."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Array
from engine.kernels.jit import hot_loop, kernel


class SparseRows(NamedTuple):
    """A CSR matrix's three arrays."""

    starts: Array
    columns: Array
    values: Array


@kernel
def unit_values(starts: Array, values: Array) -> Array:
    """The values, in float32, that give each row length 1."""
    scaled = np.zeros(len(values), np.float32)
    for row in range(len(starts) - 1):
        largest, squares = 0.0, 0.0
        for entry in range(starts[row], starts[row + 1]):
            largest = max(largest, abs(values[entry]))
        if largest > 0:
            # Relative to the largest, so that no square overflows.
            for entry in range(starts[row], starts[row + 1]):
                squares += (values[entry] / largest) ** 2
            for entry in range(starts[row], starts[row + 1]):
                scaled[entry] = values[entry] / largest / np.sqrt(squares)
    return scaled


@kernel
def count_neighbours(
    rows: SparseRows, transposed: SparseRows, least_cosine: float, first: int, stop: int
) -> Array:
    """For rows `first:stop`, how many rows (themselves too) have a cosine above `least_cosine`."""
    cosines = np.zeros(len(rows.starts) - 1, np.float32)
    counts, limit = np.zeros(stop - first, np.int64), np.float32(least_cosine)
    for row in range(first, stop):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            column, value = rows.columns[entry], rows.values[entry]
            for other in range(transposed.starts[column], transposed.starts[column + 1]):
                cosines[transposed.columns[other]] += value * transposed.values[other]
        count = 0
        for other in range(len(cosines)):
            count += cosines[other] > limit
        counts[row - first] = count
        cosines[:] = 0
    return counts


@kernel
def assign_by_cosine(
    rows: SparseRows, sums: Array, scales: Array, first: int, stop: int, labels: Array
) -> None:
    """Label rows `first:stop` with the nearest of the (columns, clusters) `sums` × `scales`.

    A row with a cosine of exactly 0 to every cluster gets -1. A scale of 0 marks an empty cluster.
    """
    n_clusters = len(scales)
    products = np.zeros(n_clusters, np.float32)
    for row in range(first, stop):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            column, value = rows.columns[entry], rows.values[entry]
            for cluster in range(n_clusters):
                products[cluster] += value * sums[column, cluster]
        best, best_cosine, is_related = -1, np.float32(-np.inf), False
        for cluster in range(n_clusters):
            cosine = products[cluster] * scales[cluster]
            is_related |= cosine != 0
            if cosine > best_cosine and scales[cluster] > 0:
                best, best_cosine = cluster, cosine
            products[cluster] = 0
        labels[row] = best if is_related else -1


@hot_loop
def move_rows(
    rows: SparseRows, before: Array, after: Array, sums: Array, rounded: Array, squares: Array
) -> int:
    """Update each cluster's `sums`, their float32 copy and their squared length for the rows whose
    label changed. Returns how many did."""
    n_moved = 0
    for row in range(len(after)):
        if before[row] == after[row]:
            continue
        n_moved += 1
        for side in range(2):
            cluster = after[row] if side else before[row]
            if cluster < 0:
                continue
            for entry in range(rows.starts[row], rows.starts[row + 1]):
                column = rows.columns[entry]
                old = sums[column, cluster]
                new = old + (2 * side - 1) * np.float64(rows.values[entry])
                # What is left of a word that has gone must not relate the cluster to anything.
                new = new if abs(new) > 1e-9 else 0.0
                sums[column, cluster] = rounded[column, cluster] = new
                squares[cluster] += new * new - old * old
    return n_moved
