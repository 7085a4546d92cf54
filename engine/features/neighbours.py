"""Nearest rows, by brute force on the thread pool."""

import numpy as np

from engine.core.arrays import Array
from engine.core.threads import run_all, spans
from engine.kernels.lanes import LANES
from engine.kernels.neighbours import nearest_rows, weigh_ties
from engine.kernels.tiles import to_tiles

QUERIES_PER_TASK = 256


class Neighbours:
    """Under squared Euclidean distance, or ReliefF's Σ min(|gap|, 1). Of equals the first wins."""

    def __init__(self, points: Array, euclidean: bool) -> None:
        self._tiles = to_tiles(points, origin=np.zeros(points.shape[1]))
        self._euclidean = euclidean

    def nearest(self, queries: Array, count: int) -> tuple[Array, Array]:
        """(queries, count) distances and row numbers, nearest first."""
        values, n_rows = self._tiles.values, self._tiles.n_rows
        queries = np.ascontiguousarray(queries, values.dtype)
        distances = np.full((len(queries), min(count, n_rows)), np.inf, values.dtype)
        rows = np.zeros(distances.shape, np.int64)

        def search(span: tuple[int, int]) -> None:
            part, lanes = slice(*span), np.empty(LANES, values.dtype)
            nearest_rows(
                values, n_rows, queries[part], self._euclidean, distances[part], rows[part], lanes
            )

        run_all(search, spans(len(queries), QUERIES_PER_TASK))
        return distances, rows

    def weights_at(self, queries: Array, distances: Array, weights: Array) -> Array:
        """For each query, the sum of (rows, 2) `weights` at exactly its Euclidean distance."""
        values, n_rows = self._tiles.values, self._tiles.n_rows
        queries, sums = np.ascontiguousarray(queries, values.dtype), np.zeros((len(queries), 2))

        def weigh(span: tuple[int, int]) -> None:
            part = slice(*span)
            weigh_ties(values, n_rows, queries[part], distances[part], weights, sums[part])

        run_all(weigh, spans(len(queries), QUERIES_PER_TASK))
        return sums
