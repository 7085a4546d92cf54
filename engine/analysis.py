"""The analysis: claims, roles and settings, and everything that follows from them.

An `Analysis` is frozen. A changed copy shares a memo with the original, so each stage is computed
again only when something it depends on has changed.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from engine.claims.checks import Finding, check_content, check_reading
from engine.claims.claims import Claims
from engine.claims.exclusions import Exclusion, find_exclusions
from engine.claims.labels import UNINVESTIGATED, Outcome, read_outcome
from engine.claims.roles import Roles, carry_over_roles, propose_roles
from engine.claims.splits import Twins, find_twins, sample_rows
from engine.clustering.bpw_kmeans import bpw_weights
from engine.clustering.methods import BPW
from engine.clustering.sdk_means import SDKMeans
from engine.detection.descriptions import describe_clusters
from engine.detection.flags import Flags, flag_by_fraud_rate, flag_unusual
from engine.detection.risk import score_risk
from engine.detection.scores import Scores
from engine.detection.unusual import Gaps, gaps_from_norm, score_unusual
from engine.errors import InputError
from engine.evaluation.cluster_model import ClusterModel, ClusterSettings
from engine.evaluation.metrics import confusion_matrix
from engine.evaluation.projection import PICTURE_ROWS, Picture, project
from engine.evaluation.verdict import Contest, Verdict, separation_sentence
from engine.features.catalogue import Feature, excluded_features, offered_features
from engine.features.dataset import Dataset
from engine.features.encodings import encodings_for
from engine.features.rankers import rankers_for
from engine.features.space import PLAIN_KMEANS, FeatureSpace, Preparation, Weighting
from engine.features.topics import Corpus, TopicModel
from engine.features.training import Training
from engine.geo.areas import Areas, MapSettings, find_areas
from engine.geo.placing import Placement, place_claims
from engine.kernels.counting import count_table
from engine.kernels.tiles import Array
from engine.progress import Step
from engine.settings import CLUSTERS, DATA, ROLES, SPACE, TEXTS, TOPICS, Settings
from engine.stages import stage

MOST_CLUSTERS = 32
_FEWEST_CLAIMS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis(Settings):
    claims: Claims
    new_claims: Claims | None = None  # for the Review page to score; as written, not yet read
    memo: dict[object, tuple[Any, Any]] = field(default_factory=dict, repr=False)

    @classmethod
    def start(cls, claims: Claims, roles: Roles | None = None, seed: int = 0) -> "Analysis":
        """The default analysis of a file."""
        bare = cls(claims=claims, roles=roles or propose_roles(claims), seed=seed)
        features = tuple(name for name in bare.offered if name not in bare.left_out)
        return replace(bare, features=features).with_default_model()

    def with_default_model(self) -> "Analysis":
        """With the encoding, ranking, weights and k that suit the label and the features."""
        encodings, rankers = encodings_for(self.n_classes), rankers_for(self.n_classes)
        preparation = Preparation(next(iter(encodings)), next(iter(rankers)))
        if self.outcome is None:
            n_clusters, beta = min(8, len(self.claims) // 40), 0.5
        elif self.n_classes > 2:
            n_clusters, beta = self.n_classes, 0.9
        else:
            # With fewer than 30 frauds each, clusters have too few held-out ones to earn a flag.
            n_clusters, beta = min(16, int(self.outcome.counts.min()) // 30), 0.9
        weighting = Weighting(beta, min(4, max(1, len(self.features) // 2)))
        clustering = ClusterSettings(int(np.clip(n_clusters, 2, self.most_clusters)), weighting)
        return self.changed(preparation=preparation, clustering=clustering)

    def changed(self, **settings: Any) -> "Analysis":
        """A copy with other settings, and the rest kept valid."""
        analysis = replace(self, **settings)
        clustering = analysis.clustering
        partition = min(clustering.weighting.partition, max(1, analysis.n_features))
        clustering = replace(
            clustering, weighting=replace(clustering.weighting, partition=partition)
        )
        analysis = replace(analysis, clustering=clustering)
        if analysis.key(CLUSTERS) == self.key(CLUSTERS):
            return analysis
        # The analyst's choices were about other clusters.
        return replace(
            analysis,
            flag_rule=replace(analysis.flag_rule, overrides=()),
            map_settings=replace(analysis.map_settings, clusters=()),
        )

    def with_clustering(self, n_clusters: int | None = None, **weighting: Any) -> "Analysis":
        """With another k, `beta`, `partition` or `learned`. The last three return to BPW."""
        clustering = replace(self.clustering, n_clusters=n_clusters or self.clustering.n_clusters)
        if given := {name: value for name, value in weighting.items() if value is not None}:
            chosen = replace(clustering.weighting, **given)
            if self.features:
                bpw_weights(chosen.beta, chosen.partition, self.n_features)
            clustering = ClusterSettings(clustering.n_clusters, chosen)
        return self.changed(clustering=clustering)

    def with_columns(self, include: list[str], exclude: list[str]) -> "Analysis":
        """With the features that come from some columns added, and those from others removed."""
        added, removed = (
            {self.claims[name].name for name in names} for names in (include, exclude)
        )
        # Of the description, what is added is its topic.
        return self.with_features(
            name
            for name, feature in self.offered.items()
            if not removed & set(feature.columns)
            and (
                name in self.features
                or (added & set(feature.columns) and feature != Feature((str(self.roles.text),)))
            )
        )

    def with_features(self, names: Iterable[str | None]) -> "Analysis":
        chosen = set(names)
        return self.changed(features=tuple(name for name in self.offered if name in chosen))

    def with_topic_feature(self, is_used: bool) -> "Analysis":
        others = [name for name in self.features if name != self.topic_feature]
        return self.with_features([*others, self.topic_feature] if is_used else others)

    def with_flagged(self, numbers: list[int]) -> "Analysis":
        """With exactly these clusters flagged, overruling the rule where it disagrees."""
        rule = replace(self.flag_rule, overrides=())
        by_rule = self.changed(flag_rule=rule).flags.clusters["flagged"]
        overrides = tuple((n, not on) for n, on in by_rule.items() if on != (n in numbers))
        return self.changed(flag_rule=replace(rule, overrides=overrides))

    def recast(self, claims: Claims, roles: Roles) -> "Analysis":
        """The same work with other roles. A new label starts afresh."""
        fresh = Analysis.start(claims, roles, self.seed)
        fresh = replace(
            fresh, review=self.review, n_topics=self.n_topics, new_claims=self.new_claims
        )
        if roles.label != self.roles.label or fresh.n_classes != self.n_classes:
            return fresh

        def is_chosen(name: str) -> bool:
            overruled = name in self.offered and (name in self.features) == (name in self.left_out)
            return name in (self.features if overruled else fresh.features)

        return fresh.changed(
            features=tuple(filter(is_chosen, fresh.offered)),
            preparation=self.preparation,
            clustering=self.clustering,
            flag_rule=self.flag_rule,
            map_settings=self.map_settings
            if roles.where_and_when == self.roles.where_and_when
            else MapSettings(),
        )

    def reread(self, claims: Claims) -> "Analysis":
        """The same work on a new reading of the file, if it has the same columns."""
        if list(claims.columns) != list(self.claims.columns):
            return Analysis.start(claims, seed=self.seed)
        return self.recast(claims, carry_over_roles(self.roles, self.claims, claims))

    @property
    def fingerprint(self) -> str:
        """Equal for the same file, read the same way, with the same settings."""
        parts = (self.claims.sha256, self.claims.options, self.key(CLUSTERS)[1:], self.flag_rule)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    @stage(*ROLES)
    def outcome(self) -> Outcome | None:
        label = self.roles.label
        return None if label is None else read_outcome(self.claims[label], self.roles.positive)

    @property
    def n_classes(self) -> int:
        return 0 if self.outcome is None else len(self.outcome.classes)

    @property
    def n_features(self) -> int:
        return self.preparation.kept(len(self.features))

    @property
    def cluster_count(self) -> int:
        """k, or as many as another method has found."""
        return (
            self.clustering.n_clusters if self.clustering.method == BPW else self.model.n_clusters
        )

    @property
    def most_clusters(self) -> int:
        n_rows = len(self.claims) if self.outcome is None else self.outcome.counts.sum()
        return int(np.clip(n_rows // 4, 2, max(MOST_CLUSTERS, self.n_classes)))

    @stage(*ROLES)
    def exclusions(self) -> dict[str, Exclusion]:
        return find_exclusions(self.claims, self.roles, self.outcome)

    @property
    def amount(self) -> str | None:
        """The amount's column, unless it is known only after an investigation."""
        exclusion = self.exclusions.get(str(self.roles.amount))
        return None if exclusion and exclusion.cause == "leak" else self.roles.amount

    @stage(*ROLES)
    def twins(self) -> Twins:
        return find_twins(self.claims, self.roles.claim_id, self.roles.label)

    @stage(*ROLES)
    def findings(self) -> list[Finding]:
        content = check_content(self.claims, self.outcome, self.exclusions, self.twins)
        return sorted([*check_reading(self.claims), *content], key=lambda found: not found.serious)

    @stage(*ROLES)
    def offered(self) -> dict[str, Feature]:
        return offered_features(self.claims, self.roles)

    @stage(*ROLES)
    def left_out(self) -> dict[str, str]:
        """The offered features that the default leaves out, with the reasons."""
        return excluded_features(self.offered, self.exclusions)

    @stage(*ROLES)
    def topic_feature(self) -> str | None:
        return next((name for name, f in self.offered.items() if f.part == "topic"), None)

    @property
    def topics_in_use(self) -> int | None:
        """The number of topics matters to the clusters only while the topic is a feature."""
        return self.n_topics if self.n_topics and self.topic_feature in self.features else None

    @property
    def in_use(self) -> dict[str, Feature]:
        return {
            name: replace(feature, topics=self.topics) if feature.part == "topic" else feature
            for name, feature in self.offered.items()
            if name in self.features
        }

    @stage(*TEXTS)
    def corpus(self) -> Corpus:
        return Corpus.of(self.claims[str(self.roles.text)])

    @stage(*TEXTS)
    def topic_search(self) -> SDKMeans:
        return self.corpus.search(self.seed)

    @stage(*TOPICS)
    def topics(self) -> TopicModel:
        return self.corpus.topics(self.n_topics or len(self.topic_search.seeds_), self.seed)

    @stage(*ROLES)
    def placement(self) -> Placement:
        return place_claims(self.claims, self.roles)

    @stage(*ROLES, "map_settings.level", "map_settings.resolution")
    def areas(self) -> Areas:
        return find_areas(self.placement, self.map_settings.level, self.map_settings.resolution)

    @stage(*DATA)
    def dataset(self) -> Dataset:
        classes = np.full(len(self.claims), UNINVESTIGATED)
        if self.outcome is not None:
            classes = self.outcome.require_enough().codes
        if len(self.claims) < _FEWEST_CLAIMS:
            raise InputError(
                f"The file has too few claims to cluster: give {_FEWEST_CLAIMS} or more."
            )
        if not self.features:
            raise InputError(
                "There is no feature to cluster on: choose one, or add columns that are neither "
                "identifiers, free text nor constant."
            )
        values = {name: feature.values(self.claims) for name, feature in self.in_use.items()}
        return Dataset(pd.DataFrame(values, copy=False), classes, self.n_classes, self.twins.groups)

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
        contest = Contest.between(model, self._plain_model, self._held_out_matrix, classes)
        return Verdict.of([contest], metric, self.seed).sentence

    def confusion(self) -> Array:
        """(predicted, actual) counts of the held-out claims."""
        classes = np.where(self.held_out, self.dataset.classes, UNINVESTIGATED)
        judged = count_table(self.clusters, classes, self.model.n_clusters, self.n_classes)
        return confusion_matrix(self.model.training_counts, judged)

    @stage(*ROLES)
    def is_fraud(self) -> Array:
        """1 for the class that matters, 0 for the others, negative where not investigated."""
        assert self.outcome is not None
        return self.outcome.against_the_rest().require_enough().codes

    @stage(*CLUSTERS)
    def _gaps(self) -> Gaps:
        return gaps_from_norm(self.model, self.dataset.table)

    @stage(*CLUSTERS, "flag_rule")
    def flags(self) -> Flags:
        if self.outcome is None:
            return flag_unusual(self.clusters, self._gaps.distances, self.flag_rule)
        held_out_frauds = np.where(self.held_out, self.is_fraud, UNINVESTIGATED)
        return flag_by_fraud_rate(
            self.clusters, held_out_frauds, self.dataset.groups, self.flag_rule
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
                self.outcome.noun,
                self.preparation,
                self.clustering,
                self.seed,
            )
