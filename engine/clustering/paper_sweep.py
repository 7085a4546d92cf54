"""The BPW paper's sweep over β and partition: in-sample, on columns already in order."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from engine.clustering.batches import Batch, Points, Restarts, run_batches
from engine.clustering.bpw_kmeans import PAPER_BETAS, bpw_weights
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.kernels.tiles import class_masks
from engine.stats import cluster_metrics as metrics


def sweep(
    X: ArrayLike,
    y: ArrayLike | None = None,
    n_clusters: int = 2,
    betas: Iterable[float] = PAPER_BETAS,
    partitions: Iterable[int] | None = None,
    init: str | Array = "k-means++",
    n_init: int = 10,
    random_state: Any = 0,
    *,
    max_iter: int = 100,
    tol: float = 1e-4,
) -> pd.DataFrame:
    """Fit BPW K-means at every β and partition (by default, 1 to one less than the columns).

    Returns a row per cell: `beta`, `partition`, and the `inertia` and `n_iter` of its best restart.
    Given labels `y`, also that restart's in-sample `accuracy`, `purity`, `rand` and
    `adjusted_rand`, each followed by its `_mean`, `_max` and `_std` over the restarts. A missing
    label is clustered but not scored.
    """
    points = Points(check_array(X, dtype=[np.float64, np.float32], ensure_all_finite=False))
    n_rows, n_columns = points.X.shape
    betas = list(betas)
    partitions = list(range(1, max(2, n_columns)) if partitions is None else partitions)
    if not betas or not partitions:
        raise InputError("The sweep has no cells: give at least one beta and one partition.")
    cells = {
        "beta": np.repeat(betas, len(partitions)),
        "partition": np.tile(partitions, len(betas)),
    }
    weights = bpw_weights(cells["beta"], cells["partition"], n_columns)
    restarts = Restarts(n_clusters, init, n_init, max_iter, tol, random_state)
    masks = None if y is None else _label_masks(y, n_rows)

    def summarise(batch: Batch) -> tuple[Array, ...]:
        counts = () if masks is None else (batch.class_counts(masks),)
        return batch.runs.inertia, batch.runs.iterations, *counts

    inertia, iterations, *counts = (
        np.concatenate(parts).reshape(len(weights), restarts.count, *parts[0].shape[1:])
        for parts in zip(*run_batches(points, weights, restarts, summarise), strict=True)
    )
    best = np.arange(len(weights)), inertia.argmin(axis=1)
    cells |= {"inertia": inertia[best], "n_iter": iterations[best]}
    for name, scores in _scores(*counts).items() if counts else ():
        cells |= {
            name: scores[best],
            f"{name}_mean": scores.mean(axis=1),
            f"{name}_max": scores.max(axis=1),
            f"{name}_std": scores.std(axis=1),
        }
    return pd.DataFrame(cells)


def _label_masks(y: ArrayLike, n_rows: int) -> Array:
    classes, names = pd.factorize(pd.Series(np.asarray(y, object).ravel()))
    if len(classes) != n_rows or not len(names):
        raise InputError(
            f"y has {(classes >= 0).sum()} labels for {n_rows} rows: give one per row."
        )
    return class_masks(classes, len(names))


def _scores(counts: Array) -> dict[str, Array]:
    return {
        "accuracy": metrics.matched_accuracy(counts),
        "purity": metrics.mean_purity(counts, counts),
        "rand": metrics.rand_index(counts, counts),
        "adjusted_rand": metrics.adjusted_rand_index(counts, counts),
    }
