"""One line on what sets each cluster apart, in the file's own words."""

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.features.levels import Levels
from engine.kernels.counting import count_table

_MAX_TRAITS = _MAX_CATEGORIES = 3
# By how much a trait's share of the cluster must exceed its share of all claims.
_SMALLEST_EXCESS = 0.15


def describe_clusters(table: pd.DataFrame, clusters: Array, n_clusters: int) -> list[str]:
    traits: list[list[tuple[float, str]]] = [[] for _ in range(n_clusters)]
    for _, values in table.items():
        levels = Levels.fit(values)
        counts = count_table(clusters, levels.codes(values), n_clusters, len(levels))
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
        for cluster, excess in enumerate(shares - counts.sum(axis=0) / counts.sum()):
            chosen = _best_categories(excess) if levels.tops is None else _best_range(excess)
            if (strength := excess[chosen].sum()) >= _SMALLEST_EXCESS:
                share = shares[cluster, chosen].sum()
                traits[cluster].append((strength, f"{levels.describe(chosen)} ({share:.0%})"))
    return [
        "; ".join(text for _, text in sorted(found, reverse=True)[:_MAX_TRAITS])
        or "Much like the file as a whole"
        for found in traits
    ]


def _best_categories(excess: Array) -> list[int]:
    leaders = np.argsort(-excess, kind="stable")[:_MAX_CATEGORIES]
    return [int(level) for level in leaders if excess[level] >= 0.3 * excess.max()]


def _best_range(excess: Array) -> list[int]:
    """The run of neighbouring ranges with the largest excess, or else the missing values."""
    running = np.cumsum(excess)
    gains = np.triu(running[None, :] - running[:, None])
    before, last = np.unravel_index(gains.argmax(), gains.shape)
    return list(range(before + 1, last + 1)) if gains.max() > excess[0] else [0]
