"""What follows from a file and its roles, before any model is fitted."""

from dataclasses import dataclass, field, replace
from typing import Any

from engine.analysis.dependencies import ROLES, TEXTS, TOPICS, Settings
from engine.analysis.memo import stage
from engine.claims.checks import Finding, check_content, check_reading
from engine.claims.exclusions import Exclusion, find_exclusions
from engine.claims.identity import ClaimGroups, group_claims
from engine.claims.labels import Outcome, read_outcome
from engine.clustering.sdk_means import SDKMeans
from engine.core.arrays import Array
from engine.features.catalogue import Feature, excluded_features, offered_features
from engine.geo.areas import Areas, find_areas
from engine.geo.placing import Placement, place_claims
from engine.reading.claims import Claims
from engine.stats.intervals import design_effect
from engine.text.topics import Corpus, TopicModel


@dataclass(frozen=True, eq=False, kw_only=True)
class FileFacts(Settings):
    claims: Claims
    memo: dict[object, tuple[Any, Any]] = field(default_factory=dict, repr=False)

    @stage(*ROLES)
    def outcome(self) -> Outcome | None:
        label = self.roles.label
        return None if label is None else read_outcome(self.claims[label], self.roles.positive)

    @property
    def n_classes(self) -> int:
        return 0 if self.outcome is None else len(self.outcome.classes)

    @stage(*ROLES)
    def is_fraud(self) -> Array:
        """1 for the class that matters, 0 for the others, negative where not investigated."""
        assert self.outcome is not None
        return self.outcome.against_the_rest().require_enough().codes

    @stage(*ROLES)
    def exclusions(self) -> dict[str, Exclusion]:
        return find_exclusions(
            self.claims, self.roles, self.outcome, self.claim_groups.label_owners
        )

    @property
    def amount(self) -> str | None:
        """The amount's column, unless it is known only after an investigation."""
        exclusion = self.exclusions.get(str(self.roles.amount))
        return None if exclusion and exclusion.cause == "leak" else self.roles.amount

    @stage(*ROLES)
    def claim_groups(self) -> ClaimGroups:
        return group_claims(self.claims, self.roles.claim_id, self.outcome)

    @stage(*ROLES)
    def design_effect(self) -> float:
        """How many labelled rows are worth one independent claim."""
        assert self.outcome is not None
        classes = self.outcome.codes
        is_commonest = classes[classes >= 0] == self.outcome.counts.argmax()
        return design_effect(
            is_commonest - is_commonest.mean(), self.claim_groups.verdicts[classes >= 0]
        )

    @stage(*ROLES)
    def findings(self) -> list[Finding]:
        content = check_content(self.claims, self.outcome, self.exclusions, self.claim_groups)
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
