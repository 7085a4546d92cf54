"""A reason for a risk, in the counts of past claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.core.wording import share_in_words
from engine.features.levels import Levels
from engine.kernels.counting import count_table
from engine.scoring.scores import Describe

# In log-odds: anything smaller is not worth an analyst's attention.
MIN_REASON = 0.05
NO_REASON = "No feature raises this claim's risk"


@dataclass(frozen=True, eq=False)
class FeatureCounts:
    """One feature in the claims that were learned from."""

    levels: Levels
    outcomes: Array  # (levels, 2) investigated claims: genuine, and fraud
    claims: Array  # (levels,) all claims

    @classmethod
    def of(cls, levels: Levels, values: pd.Series, is_fraud: Array) -> FeatureCounts:
        counts = count_table(levels.codes(values), is_fraud + 1, len(levels), 3)
        return cls(levels, counts[:, 1:], counts.sum(axis=1))

    @property
    def is_riskier(self) -> Array:
        """Whether each level's rate is above the base rate."""
        genuine, frauds = self.outcomes.T
        return np.asarray(frauds * genuine.sum() > genuine * frauds.sum())

    def phrases(self, codes: Array, claim: str, noun: str) -> list[str]:
        """For levels in rising order. One past the last is a value that was never seen."""
        seen, phrases = codes[codes < len(self.levels)], []
        facts = self.levels.describe_each(seen), self.outcomes[seen].tolist(), self.is_riskier[seen]
        for what, (genuine, frauds), is_riskier in zip(*facts, strict=True):
            caveat = "" if is_riskier else ", but it counts with the other values"
            phrases.append(
                f"{what}: {share_in_words(frauds, genuine + frauds, claim)} {noun}{caveat}"
            )
        if len(seen) < len(codes):
            phrases.append(f"{self.levels.name} has a value that no past claim had")
        return phrases


def describer(
    past: Sequence[FeatureCounts], table: pd.DataFrame, claim: str, noun: str
) -> Describe:
    def describe(feature: int, rows: Array) -> tuple[Array, Callable[[Array], list[str]]]:
        counts = past[feature]
        levels = counts.levels.codes(table[counts.levels.name])[rows]
        return levels, partial(counts.phrases, claim=claim, noun=noun)

    return describe
