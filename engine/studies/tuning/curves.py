"""Held-out scores against the number of clusters: the BPW paper's Figure 10."""

from collections.abc import Iterator

import pandas as pd

from engine.clustering.bpw_kmeans import PAPER_BETAS
from engine.core.progress import Step
from engine.features.dataset import Dataset
from engine.features.space import PLAIN_KMEANS, Preparation, Weighting
from engine.studies.tuning.grid import QUICK, grid_partitions
from engine.studies.tuning.validation import validation_splits

_CLUSTER_COUNTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 24, 32)
_PARTITION_LINES = 6
KMEANS_LINE = "K-means"


def scores_against_k(
    dataset: Dataset, preparation: Preparation, around: Weighting, vary: str, seed: int
) -> Iterator[Step[pd.DataFrame]]:
    """A row per `line` and `k`, with each metric's mean over restarts.

    There is a line for each value of `vary`, "beta" or "partition", with the other as in `around`.
    """
    dataset = dataset.sample(QUICK.max_rows, seed)
    if vary == "beta":
        lines = {f"β {b}": Weighting(b, around.partition) for b in PAPER_BETAS if b != 0.5}
    else:
        partitions = grid_partitions(preparation.kept(dataset.table.shape[1]), _PARTITION_LINES)
        lines = {f"Partition {p}": Weighting(around.beta, p) for p in partitions}
    lines[KMEANS_LINE] = PLAIN_KMEANS
    [trial] = validation_splits(dataset, preparation, 1, seed)
    counts = [count for count in _CLUSTER_COUNTS if count <= max(2, len(dataset) // 8)]
    frames = []
    for count in counts:
        scores = trial.scores(count, list(lines.values()), QUICK.n_restarts)
        means = {name: values.mean(axis=1) for name, values in scores.items()}
        frames.append(pd.DataFrame({"line": list(lines), "k": count, **means}))
        yield Step(len(frames) / len(counts), pd.concat(frames, ignore_index=True))
