"""The settings that each stage of an analysis depends on."""

# Each includes those before it.
ROLES = ("claims", "roles")
DATA = (*ROLES, "features", "pools_rare_values", "topics_in_use", "seed")
SPACE = (*DATA, "preparation")
CLUSTERS = (*SPACE, "clustering")

TEXTS = (*ROLES, "seed")
TOPICS = (*TEXTS, "n_topics")
