"""Keeping some features and dropping the rest: by a ranking, or by CFS."""

import heapq
from collections.abc import Callable, Sequence
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from engine.core.arrays import Array
from engine.features.dataset import Dataset
from engine.features.levels import Levels
from engine.features.rankings import RANKINGS, symmetrical_uncertainty
from engine.features.training import Training

# Hall's rule: the search ends after this many subsets in a row that lead to nothing better.
_PATIENCE = 5


class _Selector(TransformerMixin, BaseEstimator):
    kept_: list[str]

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[self.kept_]


class TopHalfSelector(_Selector):
    """Keeps the better half of the features by one of `RANKINGS`, best first."""

    def __init__(self, ranking: str, seed: int = 0) -> None:
        self.ranking = ranking
        self.seed = seed

    def fit(self, table: pd.DataFrame, classes: Array) -> Self:
        rows = Dataset(table, classes, classes.max() + 1, np.arange(len(table)))
        order = RANKINGS[self.ranking].rank(Training(rows, self.seed)).index
        self.kept_ = list(order[: -(-len(order) // 2)])
        return self


class CFSSelector(_Selector):
    """Keeps features that tell much about the label and little about each other."""

    def fit(self, table: pd.DataFrame, classes: Array) -> Self:
        codes = [Levels.fit(values).codes(values) for _, values in table.items()]

        @cache
        def redundancy(feature: int) -> Array:
            return np.array([symmetrical_uncertainty(codes[feature], other) for other in codes])

        relevance = np.array([symmetrical_uncertainty(column, classes) for column in codes])
        self.kept_ = list(table.columns[list(best_first(relevance, redundancy))])
        return self


def best_first(relevance: Array, redundancy: Callable[[int], Array]) -> Sequence[int]:
    """The subset of most merit that a forward best-first search finds, in order of entry.

    Merit is Σ relevance / √(k + 2 Σ redundancy over pairs). `redundancy(f)` is f's with each
    feature.
    """
    best: tuple[int, ...] = ()
    best_merit, stale = -1.0, 0
    waiting, seen = [(0.0, best)], set()
    while waiting and stale < _PATIENCE:
        _, subset = heapq.heappop(waiting)
        members = list(subset)
        overlaps = sum(map(redundancy, members), np.zeros(len(relevance)))
        # The subset's own overlaps hold each pair twice, and each member's 1 with itself.
        spread = overlaps[members].sum() + sum(1 - redundancy(f)[f] for f in members)
        merits = (relevance[members].sum() + relevance) / np.sqrt(spread + 1 + 2 * overlaps)
        stale += 1
        for feature, merit in enumerate(merits.tolist()):
            larger = (*subset, feature)
            if feature not in subset and (key := frozenset(larger)) not in seen:
                seen.add(key)
                heapq.heappush(waiting, (-merit, larger))
                if merit > best_merit + 1e-9:
                    best, best_merit, stale = larger, merit, 0
    return best
