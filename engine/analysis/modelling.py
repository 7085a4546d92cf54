"""From the chosen features to clusters, flags and scores."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analysis.dependencies import CLUSTERS, DATA, SPACE
from engine.analysis.file_facts import FileFacts
from engine.analysis.memo import stage
from engine.claims.labels import UNINVESTIGATED
from engine.clustering.methods import BPW
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.progress import Step
from engine.features.dataset import Dataset
from engine.features.pooling import pool_rare_values
from engine.features.space import PLAIN_KMEANS, FeatureSpace, Weighting
from engine.features.training import Training
from engine.kernels.counting import count_table
from engine.scoring.cluster_model import ClusterModel, ClusterSettings
from engine.scoring.descriptions import describe_clusters
from engine.scoring.flags import Flags, flag_by_fraud_rate, flag_unusual
from engine.scoring.risk import score_risk
from engine.scoring.scores import Scores
from engine.scoring.unusual import Gaps, gaps_from_norm, score_unusual
from engine.stats.cluster_metrics import confusion_matrix
from engine.stats.folds import sample_rows
from engine.studies.tuning.projection import PICTURE_ROWS, Picture, project
from engine.studies.tuning.verdict import PairedCounts, Verdict, separation_sentence

MAX_CLUSTERS = 32
MIN_CLAIMS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Modelling(FileFacts):
    @property
    def n_features(self) -> int:
        return self.preparation.kept(len(self.features))

    @property
    def kept_features(self) -> list[str]:
        """Those that are left once only the top of the ranking is kept, in file order."""
        if self.n_features == len(self.features):
            return list(self.features)
        return [name for name in self.features if name in self.space.encoders]

    @property
    def cluster_count(self) -> int:
        """k, or as many as another method has found."""
        return (
            self.clustering.n_clusters if self.clustering.method == BPW else self.model.n_clusters
        )

    @property
    def max_clusters(self) -> int:
        n_rows = len(self.claims) if self.outcome is None else self.outcome.counts.sum()
        return int(np.clip(n_rows // 4, 2, max(MAX_CLUSTERS, self.n_classes)))

    @stage(*DATA)
    def dataset(self) -> Dataset:
        classes = np.full(len(self.claims), UNINVESTIGATED)
        if self.outcome is not None:
            classes = self.outcome.require_enough().codes
        if len(self.claims) < MIN_CLAIMS:
            raise InputError(f"The file has too few claims to cluster: give {MIN_CLAIMS} or more.")
        if not self.features:
            raise InputError(
                "There is no feature to cluster on: choose one, or add columns that are neither "
                "identifiers, free text nor constant."
            )
        values = {name: feature.values(self.claims) for name, feature in self.in_use.items()}
        if self.pools_rare_values and self.outcome is not None:
            own = [name for name, feature in self.offered.items() if feature.part == "value"]
            values |= {name: pool_rare_values(values[name]) for name in own if name in values}
        return Dataset(
            pd.DataFrame(values, copy=False), classes, self.n_classes, self.claim_groups.groups
        )

    @stage(*DATA)
    def held_out(self) -> Array:
        """A mask of the 30% of labelled claims that no fitting or tuning on a page ever sees."""
        if self.outcome is None:
            return np.zeros(len(self.dataset), bool)
        return self.dataset.splits(1, self.seed)[0][1]

    @stage(*DATA)
    def training(self) -> Training:
        return Training(self.dataset.take(self.dataset.usable & ~self.held_out), self.seed)

    @stage(*SPACE)
    def space(self) -> FeatureSpace:
        return FeatureSpace.fit(self.training, self.preparation)

    @stage(*SPACE)
    def _held_out_matrix(self) -> Array:
        return self.space.transform(self.dataset.table[self.held_out])

    @stage(*SPACE)
    def _pictured(self) -> tuple[Array, Array]:
        rows = sample_rows(self.dataset.classes, PICTURE_ROWS, self.seed)
        return rows, self.space.transform(self.dataset.table.take(rows))

    @stage(*CLUSTERS)
    def model(self) -> ClusterModel:
        return ClusterModel.fit(self.space, self.clustering)

    @stage(*SPACE, "clustering.n_clusters")
    def _plain_model(self) -> ClusterModel:
        return ClusterModel.fit(
            self.space, ClusterSettings(self.clustering.n_clusters, PLAIN_KMEANS)
        )

    @stage(*CLUSTERS)
    def clusters(self) -> Array:
        """Each claim's cluster, from 0."""
        return self.model.assign(self.dataset.table)

    @stage(*CLUSTERS)
    def picture(self) -> Picture:
        rows, matrix = self._pictured
        positive = None if self.outcome is None else self.outcome.positive
        is_fraud = self.dataset.classes[rows] == positive
        return project(matrix, self.model.request.weights, self.model.predict(matrix), is_fraud)

    def verdict(self, metric: str, weighting: Weighting | None = None) -> str:
        """One sentence on the clusters, or on those that another weighting would give."""
        settings = (
            self.clustering
            if weighting is None
            else ClusterSettings(self.clustering.n_clusters, weighting)
        )
        model = (
            self.model if settings == self.clustering else ClusterModel.fit(self.space, settings)
        )
        if self.outcome is None:
            return separation_sentence(model, self._plain_model, self._pictured[1], metric)
        classes = self.dataset.classes[self.held_out]
        contest = PairedCounts.between(model, self._plain_model, self._held_out_matrix, classes)
        return Verdict.of([contest], metric, self.seed, self.design_effect).sentence

    def confusion(self) -> Array:
        """(predicted, actual) counts of the held-out claims."""
        classes = np.where(self.held_out, self.dataset.classes, UNINVESTIGATED)
        judged = count_table(self.clusters, classes, self.model.n_clusters, self.n_classes)
        return confusion_matrix(self.model.training_counts, judged)

    @stage(*CLUSTERS)
    def _gaps(self) -> Gaps:
        return gaps_from_norm(self.model, self.dataset.table)

    @stage(*CLUSTERS)
    def cluster_keys(self) -> dict[int, str]:
        """By number from 1: a key that is the same wherever the same claims make up a cluster."""
        return {
            cluster + 1: hashlib.sha256(np.packbits(self.clusters == cluster)).hexdigest()[:16]
            for cluster in range(self.model.n_clusters)
        }

    @property
    def flags_by_hand(self) -> dict[int, bool]:
        """By number from 1, of the clusters as they are now. Other choices wait for theirs."""
        if not (choices := dict(self.flag_rule.overrides)):
            return {}
        return {n: choices[key] for n, key in self.cluster_keys.items() if key in choices}

    @property
    def mapped_clusters(self) -> list[int]:
        """The numbers of those that the map is narrowed to."""
        if not (chosen := self.map_settings.clusters):
            return []
        return [number for number, key in self.cluster_keys.items() if key in chosen]

    @stage(*CLUSTERS, "flag_rule")
    def flags(self) -> Flags:
        if self.outcome is None:
            return flag_unusual(
                self.clusters, self._gaps.distances, self.flag_rule, self.flags_by_hand
            )
        held_out_frauds = np.where(self.held_out, self.is_fraud, UNINVESTIGATED)
        return flag_by_fraud_rate(
            self.clusters,
            held_out_frauds,
            self.claim_groups.verdicts,
            self.flag_rule,
            self.flags_by_hand,
        )

    @stage(*CLUSTERS)
    def descriptions(self) -> list[str]:
        table = self.dataset.table[list(self.space.encoders)]
        texts = describe_clusters(table, self.clusters, self.model.n_clusters)
        return [f"Noise. {text}" if n == self.model.noise else text for n, text in enumerate(texts)]

    def score_claims(self) -> Iterator[Step[Scores]]:
        if self.outcome is None:
            yield Step(
                1.0, score_unusual(self.dataset.table[list(self.space.encoders)], self._gaps)
            )
        else:
            yield from score_risk(
                self.dataset,
                self.is_fraud,
                self.preparation,
                self.clustering,
                self.seed,
                noun=self.outcome.noun,
                citable=self.kept_features,
            )
