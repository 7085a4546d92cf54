"""What the Tune page shows of an analysis's clusters."""

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import CLUSTERS, SPACE
from engine.analysis.memo import stage
from engine.claims.labels import UNINVESTIGATED
from engine.core.arrays import Array
from engine.features.space import PLAIN_KMEANS, Weighting
from engine.kernels.counting import count_table
from engine.scoring.cluster_model import ClusterModel, ClusterSettings
from engine.stats.cluster_metrics import confusion_matrix
from engine.stats.folds import sample_rows
from engine.studies.tuning.projection import PICTURE_ROWS, Picture, project
from engine.studies.tuning.verdict import PairedCounts, Verdict, separation_sentence


@stage(*SPACE)
def _held_out_matrix(analysis: Analysis) -> Array:
    return analysis.space.transform(analysis.dataset.table[analysis.held_out])


@stage(*SPACE)
def _pictured(analysis: Analysis) -> tuple[Array, Array]:
    rows = sample_rows(analysis.dataset.classes, PICTURE_ROWS, analysis.seed)
    return rows, analysis.space.transform(analysis.dataset.table.take(rows))


@stage(*SPACE, "clustering.n_clusters")
def _plain_model(analysis: Analysis) -> ClusterModel:
    return ClusterModel.fit(
        analysis.space, ClusterSettings(analysis.clustering.n_clusters, PLAIN_KMEANS)
    )


@stage(*CLUSTERS)
def cluster_picture(analysis: Analysis) -> Picture:
    rows, matrix = _pictured(analysis)
    positive = None if analysis.outcome is None else analysis.outcome.positive
    is_fraud = analysis.dataset.classes[rows] == positive
    return project(matrix, analysis.model.request.weights, analysis.model.predict(matrix), is_fraud)


def verdict_of(analysis: Analysis, metric: str, weighting: Weighting | None = None) -> str:
    """One sentence on the clusters, or on those that another weighting would give."""
    settings = (
        analysis.clustering
        if weighting is None
        else ClusterSettings(analysis.clustering.n_clusters, weighting)
    )
    model = (
        analysis.model
        if settings == analysis.clustering
        else ClusterModel.fit(analysis.space, settings)
    )
    if analysis.outcome is None:
        return separation_sentence(model, _plain_model(analysis), _pictured(analysis)[1], metric)
    classes = analysis.dataset.classes[analysis.held_out]
    contest = PairedCounts.between(
        model, _plain_model(analysis), _held_out_matrix(analysis), classes
    )
    return Verdict.of([contest], metric, analysis.seed, analysis.facts.design_effect).sentence


def confusion_counts(analysis: Analysis) -> Array:
    """(predicted, actual) counts of the held-out claims."""
    classes = np.where(analysis.held_out, analysis.dataset.classes, UNINVESTIGATED)
    judged = count_table(analysis.clusters, classes, analysis.model.n_clusters, analysis.n_classes)
    return confusion_matrix(analysis.model.training_counts, judged)
