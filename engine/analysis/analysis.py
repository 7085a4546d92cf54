"""The analysis that pages and commands share: its settings, and the stages that follow from them.

An `Analysis` is frozen. A changed copy shares a memo with the original, so each stage is computed
again only when something it depends on has changed. A stage only hands data to the part that works.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np

from engine.analysis.dependencies import CLUSTERS, DATA, ROLES, SPACE, TEXTS, TOPICS
from engine.analysis.memo import stage
from engine.claims.facts import ClaimFacts
from engine.claims.labels import UNINVESTIGATED, Outcome
from engine.claims.roles import Roles, carry_over_roles, propose_roles
from engine.clustering.bpw_kmeans import bpw_weights
from engine.clustering.methods import BPW
from engine.clustering.sdk_means import SDKMeans
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.progress import Step
from engine.core.wording import counted
from engine.features.catalogue import Feature, excluded_features, offered_features
from engine.features.dataset import Dataset
from engine.features.encodings import encodings_for
from engine.features.rankings import rankings_for
from engine.features.schema import Schema
from engine.features.space import PLAIN_KMEANS, FeatureSpace, Preparation, Weighting
from engine.features.training import Training
from engine.geo.areas import MapSettings
from engine.reading.claims import Claims
from engine.scoring.cluster_model import ClusterModel, ClusterSettings
from engine.scoring.descriptions import describe_clusters
from engine.scoring.flags import FlagRule, Flags, flag_by_fraud_rate, flag_unusual
from engine.scoring.risk import score_risk
from engine.scoring.scores import Scores
from engine.scoring.unusual import Gaps, gaps_from_norm, score_unusual
from engine.scoring.workload import ReviewSettings
from engine.text.topics import Corpus, TopicModel

MAX_CLUSTERS = 32
MIN_CLAIMS = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis:
    claims: Claims
    roles: Roles
    features: tuple[str, ...] = ()
    pools_rare_values: bool = True  # where there is a label
    preparation: Preparation = Preparation("z-score", "file")
    clustering: ClusterSettings = ClusterSettings(2, PLAIN_KMEANS)
    flag_rule: FlagRule = FlagRule()
    map_settings: MapSettings = MapSettings()
    review: ReviewSettings = ReviewSettings()
    n_topics: int | None = None  # None lets the Davies-Bouldin index choose
    seed: int = 0
    book: str | None = None  # of the decisions; None is the one that the file belongs to
    new_claims: Claims | None = None  # for the Review page to score; as written, not yet read
    memo: dict[object, tuple[Any, Any]] = field(default_factory=dict, repr=False)

    @classmethod
    def start(cls, claims: Claims, roles: Roles | None = None, seed: int = 0) -> Analysis:
        """The default analysis of a file."""
        bare = cls(claims=claims, roles=roles or propose_roles(claims), seed=seed)
        features = tuple(name for name in bare.offered if name not in bare.left_out)
        return replace(bare, features=features).with_default_model()

    def with_default_model(self) -> Analysis:
        """With the encoding, ranking, weights and k that suit the label and the features."""
        encodings, rankers = encodings_for(self.n_classes), rankings_for(self.n_classes)
        preparation = Preparation(next(iter(encodings)), next(iter(rankers)))
        if self.outcome is None:
            n_clusters, beta = min(8, len(self.claims) // 40), 0.5
        elif self.n_classes > 2:
            n_clusters, beta = self.n_classes, 0.9
        else:
            # With fewer than 30 frauds each, clusters have too few held-out ones to earn a flag.
            n_clusters, beta = min(16, int(self.outcome.counts.min()) // 30), 0.9
        weighting = Weighting(beta, min(4, max(1, len(self.features) // 2)))
        clustering = ClusterSettings(int(np.clip(n_clusters, 2, self.max_clusters)), weighting)
        return self.changed(preparation=preparation, clustering=clustering)

    def changed(self, **settings: Any) -> Analysis:
        """A copy with other settings, and the rest kept valid."""
        analysis = replace(self, **settings)
        clustering = analysis.clustering
        partition = min(clustering.weighting.partition, max(1, analysis.n_features))
        clustering = replace(
            clustering, weighting=replace(clustering.weighting, partition=partition)
        )
        return replace(analysis, clustering=clustering)

    def with_clustering(self, n_clusters: int | None = None, **weighting: Any) -> Analysis:
        """With another k, `beta`, `partition` or `learned`. The last three return to BPW."""
        clustering = replace(self.clustering, n_clusters=n_clusters or self.clustering.n_clusters)
        if given := {name: value for name, value in weighting.items() if value is not None}:
            chosen = replace(clustering.weighting, **given)
            if self.features:
                bpw_weights(chosen.beta, chosen.partition, self.n_features)
            clustering = ClusterSettings(clustering.n_clusters, chosen)
        return self.changed(clustering=clustering)

    def with_columns(self, include: list[str], exclude: list[str]) -> Analysis:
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

    def with_features(self, names: Iterable[str | None]) -> Analysis:
        chosen = set(names)
        return self.changed(features=tuple(name for name in self.offered if name in chosen))

    def with_topic_feature(self, is_used: bool) -> Analysis:
        others = [name for name in self.features if name != self.topic_feature]
        return self.with_features([*others, self.topic_feature] if is_used else others)

    def with_flagged(self, numbers: list[int]) -> Analysis:
        """With exactly these clusters flagged, overruling the rule where it disagrees."""
        by_rule = self.changed(flag_rule=replace(self.flag_rule, overrides=())).flags.clusters
        choices, was_flagged = dict(self.flag_rule.overrides), self.flags.clusters["flagged"]
        for number in was_flagged.index:
            if (is_flagged := number in numbers) != was_flagged[number]:
                key = self.cluster_keys[number]
                choices[key] = is_flagged
                if is_flagged == by_rule["flagged"][number]:
                    del choices[key]
        return self.changed(flag_rule=replace(self.flag_rule, overrides=tuple(choices.items())))

    def with_mapped_clusters(self, numbers: Iterable[int]) -> Analysis:
        keys = tuple(self.cluster_keys[number] for number in numbers)
        return self.changed(map_settings=replace(self.map_settings, clusters=keys))

    def recast(self, claims: Claims, roles: Roles) -> Analysis:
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
            pools_rare_values=self.pools_rare_values,
            preparation=self.preparation,
            clustering=self.clustering,
            flag_rule=self.flag_rule,
            map_settings=self.map_settings
            if roles.where_and_when == self.roles.where_and_when
            else MapSettings(),
        )

    def reread(self, claims: Claims) -> Analysis:
        """The same work on a new reading of the file, if it has the same columns."""
        if list(claims.columns) != list(self.claims.columns):
            return Analysis.start(claims, seed=self.seed)
        return self.recast(claims, carry_over_roles(self.roles, self.claims, claims))

    @property
    def why_not_claims(self) -> str | None:
        """A letter or a log can be read too, as one column or as a few of free text."""
        if len(self.claims) < MIN_CLAIMS:
            return f"It has only {counted(len(self.claims), 'row')}."
        if len(self.claims.columns) == 1:
            return "It has only one column."
        return None if self.features else "None of its columns could be a feature."

    @property
    def fingerprint(self) -> str:
        """Equal for the same file, read the same way, with the same settings."""
        parts = (self.claims.sha256, self.claims.options, self.key(CLUSTERS)[1:], self.flag_rule)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

    def key(self, depends_on: tuple[str, ...]) -> Any:
        """A value that changes exactly when one of these does."""
        return attrgetter(*depends_on)(self)

    @stage(*ROLES)
    def facts(self) -> ClaimFacts:
        return ClaimFacts(self.claims, self.roles)

    @property
    def outcome(self) -> Outcome | None:
        return self.facts.outcome

    @property
    def n_classes(self) -> int:
        return 0 if self.outcome is None else len(self.outcome.classes)

    @stage(*ROLES)
    def offered(self) -> dict[str, Feature]:
        return offered_features(self.claims, self.roles)

    @stage(*ROLES)
    def left_out(self) -> dict[str, str]:
        """The offered features that the default leaves out, with the reasons."""
        return excluded_features(self.offered, self.facts.exclusions)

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
    def schema(self) -> Schema:
        is_pooled = self.pools_rare_values and self.outcome is not None
        return Schema.fit(self.claims, self.in_use, is_pooled)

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
        table = self.schema.transform(self.claims)
        return Dataset(table, classes, self.n_classes, self.facts.groups.groups)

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

    @stage(*CLUSTERS)
    def model(self) -> ClusterModel:
        return ClusterModel.fit(self.space, self.clustering)

    @stage(*CLUSTERS)
    def clusters(self) -> Array:
        """Each claim's cluster, from 0."""
        return self.model.assign(self.dataset.table)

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
        held_out_frauds = np.where(self.held_out, self.facts.is_fraud, UNINVESTIGATED)
        return flag_by_fraud_rate(
            self.clusters,
            held_out_frauds,
            self.facts.groups.verdicts,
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
                self.facts.is_fraud,
                self.preparation,
                self.clustering,
                self.seed,
                noun=self.outcome.noun,
                citable=self.kept_features,
            )
