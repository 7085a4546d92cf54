"""K-means under cosine distance, from given seeds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from engine.core.arrays import Array
from engine.core.threads import run_all, shares
from engine.kernels.sparse import SparseRows, assign_by_cosine, move_rows, unit_values

# Entries × clusters below which a pass costs more to share out than to compute.
_SMALLEST_SHARED_PASS = 2_000_000


def sparse_rows(X: csr_array) -> SparseRows:
    """Unsigned, so that the kernels need not check each index for being negative."""
    return SparseRows(
        X.indptr.astype(np.uint32),
        X.indices.astype(np.int32, copy=False).view(np.uint32),
        X.data.astype(np.float32, copy=False),
    )


def unit_rows(X: csr_array | Array) -> csr_array:
    """Each row at length 1, or empty."""
    rows = csr_array(X, copy=True)
    rows.sum_duplicates()
    rows.data = unit_values(rows.indptr.astype(np.uint32), rows.data.astype(np.float64, copy=False))
    rows.eliminate_zeros()
    return rows


def nearest_by_cosine(rows: SparseRows, sums: Array, scales: Array) -> Array:
    """See `assign_by_cosine`."""
    labels = np.empty(len(rows.starts) - 1, np.int32)
    is_small = len(rows.values) * len(scales) < _SMALLEST_SHARED_PASS
    run_all(
        lambda span: assign_by_cosine(rows, sums, scales, *span, labels),
        [(0, len(labels))] if is_small else shares(len(labels)),
    )
    return labels


def nearest_centres(X: csr_array, centres: Array) -> Array:
    """Of (clusters, columns) unit centres; -1 for a row that has nothing in common with any."""
    by_column = np.ascontiguousarray(centres.T, np.float32)
    return nearest_by_cosine(sparse_rows(X), by_column, np.ones(len(centres), np.float32))


@dataclass(frozen=True, eq=False)
class CosineClusters:
    """No cluster is empty."""

    sums: Array  # (clusters, columns)
    sizes: Array
    n_iter: int

    @classmethod
    def grow(cls, X: csr_array, seeds: Array, max_iter: int, tol: float) -> CosineClusters:
        """From some of the unit rows `X`, none empty, until at most a share `tol` of them moves."""
        rows, shape = sparse_rows(X), (X.shape[1], len(seeds))
        sums, rounded, squares = np.zeros(shape), np.zeros(shape, np.float32), np.zeros(len(seeds))
        labels, found = np.full((2, X.shape[0]), -1, np.int32)
        found[seeds] = np.arange(len(seeds))
        n_iter = 0
        while True:
            n_moved = move_rows(rows, labels, found, sums, rounded, squares)
            labels = found
            if n_iter and (n_moved <= tol * len(labels) or n_iter == max_iter):
                break
            scales = np.where(squares > 1e-6, 1 / np.sqrt(squares.clip(1e-6)), 0).astype(np.float32)
            found, n_iter = nearest_by_cosine(rows, rounded, scales), n_iter + 1
        # A row waits until some cluster has one of its words. Those still waiting join the largest.
        largest = np.bincount(labels[labels >= 0], minlength=1).argmax()
        found = np.where(labels < 0, largest, labels).astype(np.int32)
        move_rows(rows, labels, found, sums, rounded, squares)
        sizes = np.bincount(found, minlength=len(seeds))
        return cls(sums.T[sizes > 0], sizes[sizes > 0], n_iter)

    @cached_property
    def _lengths(self) -> Array:
        return np.asarray(np.linalg.norm(self.sums, axis=1).clip(1e-12))

    @cached_property
    def centres(self) -> Array:
        return np.asarray(self.sums / self._lengths[:, None])

    @property
    def within_distance(self) -> float:
        """The rows' mean cosine distance to their centre."""
        return max(0.0, float(1 - self._lengths.sum() / self.sizes.sum()))

    @property
    def between_distance(self) -> float:
        """The mean, over rows, of their centre's cosine distance to the centre of all rows."""
        whole = self.sums.sum(axis=0)
        cosines = self.centres @ whole / max(1e-12, float(np.linalg.norm(whole)))
        return max(0.0, float(1 - cosines @ self.sizes / self.sizes.sum()))

    @property
    def davies_bouldin(self) -> float:
        """In cosine distances; infinite for one cluster."""
        if len(self.sizes) < 2:
            return np.inf
        scatter = (1 - self._lengths / self.sizes).clip(min=0).round(6)
        ratios = (scatter + scatter[:, None]) / (1 - self.centres @ self.centres.T).clip(1e-12)
        np.fill_diagonal(ratios, 0)
        return float(ratios.max(axis=1).mean())
