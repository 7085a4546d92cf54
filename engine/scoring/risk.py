"""The default risk model: the scorecard's score, plus an offset for each BPW cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from engine.core.arrays import Array
from engine.core.progress import Step
from engine.core.threads import long_tasks
from engine.features.dataset import Dataset
from engine.features.logistic import fit_logistic
from engine.features.scorecard import Evidence
from engine.features.space import FeatureSpace, Preparation
from engine.features.training import Training
from engine.scoring.cluster_model import Centres, ClusterModel, ClusterSettings
from engine.scoring.reasons import MIN_REASON, NO_REASON, FeatureCounts, describer
from engine.scoring.scores import Scores, Strongest

RISK_FOLDS = 5
_SCORE_PENALTY, _OFFSET_PENALTY = 0.1, 2.0


@dataclass(frozen=True, eq=False)
class RiskModel:
    points: dict[str, Evidence]  # by feature that counts: the log-odds that each level adds
    clusters: ClusterModel | Centres
    intercept: float
    offsets: Array

    @classmethod
    def fit(
        cls,
        rows: Dataset,
        is_fraud: Array,
        preparation: Preparation,
        settings: ClusterSettings,
        seed: int,
    ) -> RiskModel:
        training = Training(rows, seed)
        space = FeatureSpace.fit(training, preparation)
        clusters = ClusterModel.fit(space, settings)
        if rows.n_classes != 2 or len(space.encoders) < rows.table.shape[1]:
            kept = Dataset(rows.table[list(space.encoders)], is_fraud, 2, rows.groups)
            training = Training(kept, seed, training.fitted_rows)
        intercept, coefficients = fit_logistic(
            training.scorecard.training_scores()[None],
            is_fraud[training.fitted_rows],
            np.r_[_SCORE_PENALTY, np.full(clusters.n_clusters, _OFFSET_PENALTY)],
            indicators=1 + clusters.training_clusters[None],
        )
        evidence = training.scorecard.evidence
        points = {
            str(name): replace(
                evidence[name], weights=coefficients[0] * size * evidence[name].weights
            )
            for name, size in training.scorecard.coefficients.items()
            if size > 0
        }
        return cls(points, clusters, float(intercept), coefficients[1:])

    def contributions(self, table: pd.DataFrame) -> Iterator[tuple[str, Array]]:
        return ((name, points.of(table[name])) for name, points in self.points.items())

    def log_odds(self, table: pd.DataFrame) -> Array:
        log_odds = self.intercept + self.offsets[self.clusters.assign(table)]
        return np.asarray(sum((part for _, part in self.contributions(table)), log_odds))

    def probabilities(self, table: pd.DataFrame) -> Array:
        return np.asarray(expit(self.log_odds(table)))


def score_risk(
    dataset: Dataset,
    is_fraud: Array,
    preparation: Preparation,
    settings: ClusterSettings,
    seed: int,
    *,
    noun: str,
    citable: Sequence[str],
) -> Iterator[Step[Scores]]:
    """Score each claim with a model fitted on the other folds, so never on its own label.

    `is_fraud` is 1, 0, or negative where not investigated; reasons call those claims `noun`.
    Each fold ranks the features for itself, so reasons keep to the `citable` ones.
    """
    two_classes = replace(dataset, classes=is_fraud.astype(np.int32), n_classes=2)
    folds, splits = two_classes.folds(RISK_FOLDS, seed), two_classes.splits(RISK_FOLDS, seed)

    def score_fold(fold: int) -> Scores:
        training, table = splits[fold][0], dataset.table.take(np.flatnonzero(folds == fold))
        model = RiskModel.fit(
            dataset.take(training), is_fraud[training], preparation, settings, seed
        )
        strongest, past = Strongest(len(table), MIN_REASON), list[FeatureCounts]()
        for name in (name for name in model.points if name in citable):
            points = model.points[name]
            counts = FeatureCounts.of(points.levels, dataset.table[name], two_classes.classes)
            # A reason must hold in the whole file, whose counts it quotes.
            sizes = (points.weights * counts.is_riskier).astype(np.float32)
            strongest.offer(sizes.take(points.levels.codes(table[name])), len(past))
            past.append(counts)
        describe = describer(past, table, "such claim", noun)
        return Scores.explained(model.probabilities(table), strongest.features, describe, NO_REASON)

    parts = []
    for scores in long_tasks(score_fold, range(RISK_FOLDS)):
        parts.append(scores)
        yield Step(len(parts) / RISK_FOLDS)
    yield Step(1.0, Scores.joined(parts, np.argsort(folds.astype(np.int8), kind="stable")))
