"""Everything that an analyst can set, and what each stage of an analysis depends on."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from engine.claims.roles import Roles
from engine.features.space import PLAIN_KMEANS, Preparation
from engine.geo.areas import MapSettings
from engine.scoring.cluster_model import ClusterSettings
from engine.scoring.flags import FlagRule
from engine.scoring.workload import ReviewSettings

# Each includes those before it.
ROLES = ("claims", "roles")
DATA = (*ROLES, "features", "pools_rare_values", "topics_in_use", "seed")
SPACE = (*DATA, "preparation")
CLUSTERS = (*SPACE, "clustering")

TEXTS = (*ROLES, "seed")
TOPICS = (*TEXTS, "n_topics")


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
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

    def key(self, depends_on: tuple[str, ...]) -> Any:
        """A value that changes exactly when one of these does."""
        return attrgetter(*depends_on)(self)
