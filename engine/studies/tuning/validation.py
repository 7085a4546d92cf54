"""Scoring many weightings on held-out claims."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.clustering.batches import Batch, Points, Restarts, run_batches
from engine.core.arrays import Array
from engine.features.dataset import Dataset
from engine.features.space import PLAIN_KMEANS, FeatureSpace, Preparation, Weighting
from engine.features.training import Training
from engine.kernels.tiles import class_masks
from engine.scoring.cluster_model import check_cluster_count
from engine.stats.cluster_metrics import metrics_for
from engine.stats.intervals import resample_counts
from engine.stats.separation import davies_bouldin, silhouette

# Without labels, each run is measured on this many held-out claims at most.
SILHOUETTE_ROWS = 1_000
_RESTARTS_FOR_ERRORS = 8


class ValidationSplit:
    """One split, with the feature space fitted on its training side only."""

    def __init__(
        self, training: Dataset, held_out: Dataset, preparation: Preparation, seed: int
    ) -> None:
        self._metrics, self._seed = metrics_for(training.n_classes), seed
        self._labelled = training.n_classes > 0
        if not self._labelled:
            held_out = held_out.sample(SILHOUETTE_ROWS, seed)
        self._space = FeatureSpace.fit(Training(training, seed).on_every_row(), preparation)
        self._fitting = Points(self._space.training_matrix)
        judged = np.ascontiguousarray(self._space.transform(held_out.table))
        self._judged = Points(judged, self._fitting.tiles.origin)
        self._masks = [class_masks(side.classes, side.n_classes) for side in (training, held_out)]
        known = held_out.classes[held_out.classes >= 0]
        self.class_totals = np.bincount(known, minlength=held_out.n_classes)

    def scores(
        self, n_clusters: int, weightings: Sequence[Weighting], n_restarts: int
    ) -> dict[str, Array]:
        """Each metric's (weightings, restarts) held-out scores."""
        first, second = self._run(n_clusters, weightings, n_restarts)
        scores = {"silhouette": first, "davies_bouldin": second}
        if self._labelled:
            scores = {name: m.score(first, second) for name, m in self._metrics.items()}
        return {name: values.reshape(-1, n_restarts) for name, values in scores.items()}

    def standard_errors(self, n_clusters: int, n_restarts: int) -> dict[str, float]:
        """How far luck moves a mean over restarts, through the starts and the claims drawn."""
        first, second = self._run(n_clusters, [PLAIN_KMEANS], _RESTARTS_FOR_ERRORS)
        if not self._labelled:
            deviations = np.nan_to_num([first.std(), second.std()]) / np.sqrt(n_restarts)
            return dict(zip(self._metrics, deviations.tolist(), strict=True))
        resampled = np.array([resample_counts(counts, self._seed)[:100] for counts in second])
        errors = {}
        for name, metric in self._metrics.items():
            of_starts = metric.score(first, second).var() / n_restarts
            of_claims = metric.score(first[:, None], resampled).var(axis=1).mean()
            errors[name] = float(np.sqrt(of_starts + of_claims))
        return errors

    def _run(
        self, n_clusters: int, weightings: Sequence[Weighting], n_restarts: int
    ) -> list[Array]:
        check_cluster_count(n_clusters, len(self._fitting.X))
        weights = np.array([self._space.column_weights(weighting) for weighting in weightings])
        restarts = Restarts(n_clusters, n_init=n_restarts, random_state=self._seed)
        judge = self._count_classes if self._labelled else self._measure_separation
        batches = run_batches(self._fitting, weights, restarts, judge)
        return [np.concatenate(parts) for parts in zip(*batches, strict=True)]

    def _count_classes(self, batch: Batch) -> tuple[Array, Array]:
        held_out = batch.assign(self._judged)
        return batch.class_counts(self._masks[0]), held_out.class_counts(self._masks[1])

    def _measure_separation(self, batch: Batch) -> tuple[Array, Array]:
        """In the unweighted space: in its own, any weighting would flatter itself."""
        held_out, X = batch.assign(self._judged), self._judged.X
        labels = [held_out.labels(run) for run in range(len(batch.runs.weights))]
        silhouettes = [silhouette(X, clusters) for clusters in labels]
        return np.array(silhouettes), np.array([davies_bouldin(X, clusters) for clusters in labels])


def validation_splits(
    dataset: Dataset, preparation: Preparation, count: int, seed: int
) -> Iterator[ValidationSplit]:
    for training, held_out in dataset.splits(count, seed):
        yield ValidationSplit(dataset.take(training), dataset.take(held_out), preparation, seed)
