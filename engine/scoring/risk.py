"""The default risk model: the scorecard's score, plus an offset for each BPW cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from engine.core.arrays import Array
from engine.core.progress import Step
from engine.core.threads import long_tasks
from engine.core.wording import share_in_words
from engine.features.dataset import Dataset
from engine.features.logistic import fit_logistic
from engine.features.scorecard import Evidence
from engine.features.space import FeatureSpace, Preparation
from engine.features.training import Training
from engine.kernels.counting import count_table
from engine.scoring.cluster_model import Centres, ClusterModel, ClusterSettings
from engine.scoring.scores import MAX_REASONS, Scores, Strongest
from engine.stats.folds import assign_folds

RISK_FOLDS = 5
_SCORE_PENALTY, _OFFSET_PENALTY = 0.1, 2.0
# In log-odds: anything smaller is not worth an analyst's attention.
SMALLEST_REASON = 0.05
NO_REASON = "No feature raises this claim's risk"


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


def is_riskier(counts: Array) -> Array:
    """Whether each of (levels, 2) counts of genuine claims and frauds is above the base rate."""
    return np.asarray(counts[:, 1] * counts[:, 0].sum() > counts[:, 0] * counts[:, 1].sum())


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
    folds = assign_folds(is_fraud, dataset.groups, RISK_FOLDS, seed)
    splits = replace(dataset, classes=is_fraud, n_classes=2).splits(RISK_FOLDS, seed)
    outcomes = is_fraud.astype(np.int32)

    def score_fold(fold: int) -> tuple[Array, Scores]:
        training, rows = splits[fold][0], np.flatnonzero(folds == fold)
        model = RiskModel.fit(
            dataset.take(training), is_fraud[training], preparation, settings, seed
        )
        table = dataset.table.take(rows)
        strongest, phrases = Strongest(len(rows), SMALLEST_REASON), list[str]()
        for name in (name for name in model.points if name in citable):
            points = model.points[name]
            levels, codes = points.levels, points.levels.codes(table[name])
            counts = count_table(levels.codes(dataset.table[name]), outcomes, len(levels), 2)
            # A reason must hold in the whole file, whose counts it quotes.
            sizes = points.weights * is_riskier(counts)
            is_cited = (sizes > SMALLEST_REASON) & (np.bincount(codes, minlength=len(levels)) > 0)
            if is_cited.any():
                places = (len(phrases) - 1 + is_cited.cumsum()).astype(np.int32)
                strongest.offer(sizes.astype(np.float32).take(codes), places.take(codes))
            phrases += [
                f"{what}: {share_in_words(frauds, genuine + frauds, 'such claim')} {noun}"
                for what, (genuine, frauds) in zip(
                    levels.describe_each(np.flatnonzero(is_cited)),
                    counts[is_cited].tolist(),
                    strict=True,
                )
            ]
        return rows, Scores(model.probabilities(table), phrases, strongest.codes, NO_REASON)

    values, reason_codes = np.empty(len(dataset)), np.empty((len(dataset), MAX_REASONS), np.int32)
    phrases: list[str] = []
    for fold, (rows, scores) in enumerate(long_tasks(score_fold, range(RISK_FOLDS)), 1):
        values[rows] = scores.values
        reason_codes[rows] = np.where(
            scores.reason_codes < 0, -1, scores.reason_codes + len(phrases)
        )
        phrases += scores.phrases
        yield Step(fold / RISK_FOLDS)
    yield Step(1.0, Scores(values, phrases, reason_codes, NO_REASON))
