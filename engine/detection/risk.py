"""The default risk model: the scorecard's score, plus an offset for each BPW cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from engine.claims.splits import assign_folds
from engine.detection.scores import MOST_REASONS, Scores, Strongest
from engine.evaluation.cluster_model import ClusterModel, ClusterSettings
from engine.evaluation.metrics import count_table
from engine.features.dataset import Dataset
from engine.features.logistic import fit_logistic
from engine.features.rankers import Training
from engine.features.scorecard import Scorecard
from engine.features.space import FeatureSpace, Preparation
from engine.kernels.tiles import Array
from engine.progress import Step

RISK_FOLDS = 5
_SCORE_PENALTY, _OFFSET_PENALTY = 0.1, 2.0
# In log-odds: anything smaller is not worth an analyst's attention.
_SMALLEST_REASON = 0.05


@dataclass(frozen=True, eq=False)
class RiskModel:
    scorecard: Scorecard
    clusters: ClusterModel
    intercept: float
    slope: float
    offsets: Array

    @classmethod
    def fit(
        cls,
        rows: Dataset,
        is_fraud: Array,
        preparation: Preparation,
        settings: ClusterSettings,
        seed: int,
    ) -> "RiskModel":
        training = Training(rows, seed)
        space = FeatureSpace.fit(training, preparation)
        clusters = ClusterModel.fit(space, settings)
        if rows.n_classes != 2 or len(space.encoders) < rows.table.shape[1]:
            training = Training(
                Dataset(rows.table[list(space.encoders)], is_fraud, 2, rows.groups), seed
            )
        members = clusters.training_clusters == np.arange(clusters.n_clusters)[:, None]
        intercept, coefficients = fit_logistic(
            np.vstack([training.scorecard.training_scores(), members], dtype=np.float32),
            is_fraud,
            np.r_[_SCORE_PENALTY, np.full(clusters.n_clusters, _OFFSET_PENALTY)],
        )
        return cls(training.scorecard, clusters, intercept, coefficients[0], coefficients[1:])

    def contributions(self, table: pd.DataFrame) -> Iterator[tuple[str, Array, Array]]:
        """For each feature that counts: its name, and each claim's level and log-odds from it."""
        for name, coefficient in self.scorecard.coefficients.items():
            if coefficient > 0:
                evidence = self.scorecard.evidence[str(name)]
                codes = evidence.levels.codes(table[name])
                yield str(name), codes, (self.slope * coefficient * evidence.weights)[codes]

    def probabilities(self, table: pd.DataFrame) -> Array:
        log_odds = (
            self.intercept
            + self.offsets[self.clusters.predict(self.clusters.space.transform(table))]
        )
        for _, _, contribution in self.contributions(table):
            log_odds += contribution
        return np.asarray(expit(log_odds))


def score_risk(
    dataset: Dataset,
    is_fraud: Array,
    noun: str,
    preparation: Preparation,
    settings: ClusterSettings,
    seed: int,
) -> Iterator[Step[Scores]]:
    """Score each claim with a model fitted on the other folds, so never on its own label.

    `is_fraud` is 1, 0, or negative where not investigated; reasons call those claims `noun`.
    """
    folds = assign_folds(is_fraud, dataset.groups, RISK_FOLDS, seed)
    values = np.empty(len(dataset))
    reason_codes = np.empty((len(dataset), MOST_REASONS), np.int32)
    phrases: list[str] = []
    splits = replace(dataset, classes=is_fraud, n_classes=2).splits(RISK_FOLDS, seed)
    for fold, (training, _) in enumerate(splits):
        model = RiskModel.fit(
            dataset.take(training), is_fraud[training], preparation, settings, seed
        )
        rows = np.flatnonzero(folds == fold)
        table = dataset.table.take(rows)
        values[rows] = model.probabilities(table)
        strongest = Strongest(len(rows), _SMALLEST_REASON)
        for name, codes, contribution in model.contributions(table):
            levels = model.scorecard.evidence[name].levels
            counts = count_table(levels.codes(dataset.table[name]), is_fraud, len(levels), 2)
            # A reason must hold in the whole file, whose counts it quotes.
            holds = counts[:, 1] * counts[:, 0].sum() > counts[:, 0] * counts[:, 1].sum()
            cited = np.flatnonzero(holds & (np.bincount(codes, minlength=len(levels)) > 0))
            strongest.offer(
                contribution * holds[codes], len(phrases) + np.searchsorted(cited, codes)
            )
            phrases += [
                f"{levels.describe([level])}: {counts[level, 1]:,} of {counts[level].sum():,} "
                f"such claims were {noun}"
                for level in cited.tolist()
            ]
        reason_codes[rows] = strongest.codes
        yield Step((fold + 1) / RISK_FOLDS)
    yield Step(1.0, Scores(values, phrases, reason_codes, "No feature raises this claim's risk"))
