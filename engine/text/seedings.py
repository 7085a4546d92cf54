"""The SDK-means++ paper's comparison: three ways to seed one cosine K-means, on nine measures."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import entr

from engine.clustering.sdk_means import SDKMeans
from engine.core.arrays import Array
from engine.core.progress import Step
from engine.kernels.counting import count_table
from engine.stats.cluster_metrics import pair_counts, rand_index
from engine.stats.folds import sample_rows

SEEDING_TITLES = {"sdk": "SDK-means++", "random": "K-means", "k-means++": "K-means++"}
STARTS, MAX_COMPARED_TEXTS = 5, 50_000


def external_measures(counts: Array) -> dict[str, float]:
    """From (clusters, classes) counts. Precision to Jaccard are over pairs of rows."""
    in_both, in_cluster, in_class, _ = pair_counts(counts)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    measures = {
        "purity": counts.max(axis=1).sum() / counts.sum(),
        "recall": in_both / max(1, in_class),
        "precision": in_both / max(1, in_cluster),
        "f_measure": 2 * in_both / max(1, in_cluster + in_class),
        "rand": rand_index(counts, counts),
        "jaccard": in_both / max(1, in_cluster + in_class - in_both),
        "entropy": counts.sum(axis=1) @ entr(shares).sum(axis=1) / counts.sum() / np.log(2),
    }
    return {name: float(value) for name, value in measures.items()}


def compare_seedings(
    X: csr_array, n_clusters: int, classes: Array | None, seed: int
) -> Iterator[Step[pd.DataFrame]]:
    """A row of means per seeding. Given `classes` (negative if unknown), also one for chance."""
    some = sample_rows(np.zeros(X.shape[0]), MAX_COMPARED_TEXTS, seed)
    X = X[some]
    rows: list[dict[str, Any]] = []
    known = None if classes is None or classes[some].max() < 0 else classes[some]

    def against_classes(labels: Array) -> dict[str, float]:
        if known is None:
            return {}
        return external_measures(
            count_table(labels.clip(min=0), known, n_clusters, known.max() + 1)
        )

    for start in range(STARTS):
        for init, title in SEEDING_TITLES.items():
            started = time.perf_counter()
            fit = SDKMeans(n_clusters, init, random_state=seed + start).fit(X)
            row = {"method": title, "iterations": fit.n_iter_}
            row |= {"seconds": time.perf_counter() - started, "between": fit.between_distance_}
            rows.append(row | {"within": fit.within_distance_} | against_classes(fit.labels_))
        if known is not None:
            shuffled = np.random.default_rng(seed + start).permutation(fit.labels_)
            rows.append({"method": "Topics dealt at random", **against_classes(shuffled)})
        yield Step((start + 1) / STARTS)
    runs = pd.DataFrame(rows).groupby("method", sort=False)
    # The first run may wait for the compiler.
    yield Step(1.0, runs.mean().assign(seconds=runs["seconds"].median()).reset_index())
