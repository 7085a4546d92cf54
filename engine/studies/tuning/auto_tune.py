"""Choosing β, partition and k automatically, with an honest estimate of the result."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from engine.core.progress import Step
from engine.features.dataset import Dataset
from engine.features.space import PLAIN_KMEANS, FeatureSpace, Preparation, Weighting
from engine.features.training import Training
from engine.scoring.cluster_model import ClusterModel, ClusterSettings
from engine.stats.cluster_metrics import METRICS, metrics_for
from engine.studies.tuning.grid import QUICK, grid_partitions
from engine.studies.tuning.validation import validation_splits
from engine.studies.tuning.verdict import PairedCounts, Verdict

OUTER_FOLDS, _INNER_FOLDS = 5, 3
_BETAS = (0.9, 0.7, 1.0, 0.3, 0.1)
_PARTITIONS = 8
_CLUSTER_COUNTS = (2, 4, 8, 16)
_MIN_CLAIMS_PER_CLUSTER = 20


@dataclass(frozen=True)
class Tuned:
    settings: ClusterSettings
    n_candidates: int
    n_rows: int
    nested: Verdict | None  # what tuning this way earns on unseen claims; None without labels


def _candidates(dataset: Dataset, preparation: Preparation) -> list[Weighting]:
    partitions = grid_partitions(preparation.kept(dataset.table.shape[1]), _PARTITIONS)
    return [PLAIN_KMEANS, *(Weighting(beta, p) for beta in _BETAS for p in partitions)]


def best_weighting(training: Training, preparation: Preparation, n_clusters: int) -> Weighting:
    """β and the partition for a given k, by the default metric on one inner split."""
    rows = training.rows.sample(QUICK.max_rows, training.seed)
    weightings, [trial] = (
        _candidates(rows, preparation),
        validation_splits(rows, preparation, 1, training.seed),
    )
    scores = trial.scores(n_clusters, weightings, QUICK.n_restarts)
    return weightings[scores[next(iter(metrics_for(rows.n_classes)))].mean(axis=1).argmax()]


def auto_tune(
    dataset: Dataset, preparation: Preparation, metric_name: str, seed: int
) -> Iterator[Step[Tuned]]:
    """Pick the settings by cross-validation, then judge that whole procedure on outer folds."""
    dataset = dataset.sample(QUICK.max_rows, seed)
    weightings = _candidates(dataset, preparation)
    max_clusters = max(2, dataset.n_classes, len(dataset) // _MIN_CLAIMS_PER_CLUSTER)
    counts = sorted({k for k in (*_CLUSTER_COUNTS, dataset.n_classes) if 2 <= k <= max_clusters})
    outer = dataset.splits(OUTER_FOLDS, seed) if dataset.n_classes else []
    direction = 1 if METRICS[metric_name].higher_is_better else -1

    def choose(rows: Dataset, turn: int) -> Generator[Step[Tuned], None, ClusterSettings]:
        totals = np.zeros((len(counts), len(weightings)))
        for fold, trial in enumerate(validation_splits(rows, preparation, _INNER_FOLDS, seed)):
            for place, count in enumerate(counts):
                totals[place] += trial.scores(count, weightings, 2)[metric_name].mean(axis=1)
                within_turn = (fold + (place + 1) / len(counts)) / _INNER_FOLDS
                yield Step((turn + within_turn) / (len(outer) + 1))
        best = np.nan_to_num(direction * totals, nan=-np.inf).argmax()
        return ClusterSettings(counts[best // len(weightings)], weightings[best % len(weightings)])

    paired = []
    for turn, (training_rows, held_out_rows) in enumerate(outer):
        training, held_out = dataset.take(training_rows), dataset.take(held_out_rows)
        settings = yield from choose(training, turn)
        space = FeatureSpace.fit(Training(training, seed), preparation)
        model = ClusterModel.fit(space, settings)
        plain = ClusterModel.fit(space, ClusterSettings(settings.n_clusters, PLAIN_KMEANS))
        paired.append(
            PairedCounts.between(model, plain, space.transform(held_out.table), held_out.classes)
        )
    settings = yield from choose(dataset, len(outer))
    nested = Verdict.of(paired, metric_name, seed) if paired else None
    yield Step(1.0, Tuned(settings, len(counts) * len(weightings), len(dataset), nested))
