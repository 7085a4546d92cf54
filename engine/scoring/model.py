"""A fitted model: all that scoring new claims needs, and no claim."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.claims.roles import Roles
from engine.core.arrays import Array
from engine.core.progress import Step
from engine.core.threads import in_order, spans
from engine.features.schema import Schema
from engine.scoring.cluster_model import Centres
from engine.scoring.ensemble.mixing import Ensemble
from engine.scoring.flags import flagged_for
from engine.scoring.reasons import MIN_REASON, NO_REASON, FeatureCounts, describer
from engine.scoring.scores import Scores, Strongest

_ROWS_PER_TASK = 16_384


@dataclass(frozen=True)
class Origin:
    file: str
    sha256: str
    noun: str  # what a claim of the class that matters is called
    n_claims: int  # learned from
    n_decided: int  # of those, chosen by a queue


@dataclass(frozen=True, eq=False)
class Scored:
    scores: Scores
    clusters: Array  # from 0
    flagged_for: pd.Categorical


@dataclass(frozen=True, eq=False)
class Model:
    origin: Origin
    roles: Roles
    schema: Schema
    clusters: Centres  # those of the Clusters page
    flagged_clusters: list[int]  # from 0
    descriptions: list[str]
    ensemble: Ensemble
    ranker: str
    past: dict[str, FeatureCounts]
    flags_by_hand: dict[int, bool] = field(default_factory=dict)  # by cluster, from 1
    # By ranker that beat chance in the backtest: the risk from which a claim is flagged.
    high_risks: dict[str, float] = field(default_factory=dict)

    def score(self, table: pd.DataFrame) -> Iterator[Step[Scored]]:
        """For `schema.transform(claims)`. No claim's result depends on another's."""
        numbers = {name: number for number, name in enumerate(self.past)}

        def score_some(span: tuple[int, int]) -> tuple[Array, Array, Array]:
            rows = table.iloc[slice(*span)]
            risks, contributions = self.ensemble.explain(rows, self.ranker)
            strongest = Strongest(len(rows), MIN_REASON)
            for name, sizes in contributions.items():
                strongest.offer(sizes, numbers[name])
            return risks, strongest.features, self.clusters.assign(rows)

        parts = []
        for part in in_order(score_some, tasks := spans(len(table), _ROWS_PER_TASK)):
            parts.append(part)
            yield Step(len(parts) / len(tasks))
        risks, cited, clusters = map(np.concatenate, zip(*parts, strict=True))
        describe = describer(list(self.past.values()), table, "such past claim", self.origin.noun)
        scores = Scores.explained(risks, cited, describe, NO_REASON)
        least = self.high_risks.get(self.ranker, np.inf)
        grounds = flagged_for(
            clusters,
            [cluster + 1 for cluster in self.flagged_clusters],
            self.flags_by_hand,
            risks >= least,
            f"A risk of {least:.1%} or more, as the riskiest past claims had",
        )
        yield Step(1.0, Scored(scores, clusters, grounds))
