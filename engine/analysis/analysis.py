"""The analysis that pages and commands share: its defaults, and the ways to change it.

An `Analysis` is frozen. It is `Settings`, the `FileFacts` that follow and the `Modelling` on those.
A changed copy shares a memo with the original, so each stage is computed again only when something
it depends on has changed.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.analysis.dependencies import CLUSTERS
from engine.analysis.modelling import MIN_CLAIMS, Modelling
from engine.claims.roles import Roles, carry_over_roles, propose_roles
from engine.clustering.bpw_kmeans import bpw_weights
from engine.core.wording import counted
from engine.features.catalogue import Feature
from engine.features.encodings import encodings_for
from engine.features.rankings import rankings_for
from engine.features.space import Preparation, Weighting
from engine.geo.areas import MapSettings
from engine.reading.claims import Claims
from engine.scoring.cluster_model import ClusterSettings


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis(Modelling):
    new_claims: Claims | None = None  # for the Review page to score; as written, not yet read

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
