"""The fraud rate of each group of claims."""

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.kernels.counting import count_table
from engine.stats.intervals import exact_interval


def fraud_rates(
    groups: Array, n_groups: int, is_fraud: Array, design_effects: Array | float = 1
) -> pd.DataFrame:
    """A row per group, with a 95% interval. A claim of negative group or outcome does not count."""
    counts = count_table(groups, np.where(groups < 0, -1, is_fraud), n_groups, 2)
    return rates_of_counts(counts, design_effects)


def rates_of_counts(counts: Array, design_effects: Array | float = 1) -> pd.DataFrame:
    """From (groups, 2) counts of genuine claims and frauds."""
    frauds, sizes = counts[:, 1], counts.sum(axis=1)
    low, high = exact_interval(frauds / design_effects, sizes / design_effects)
    rate = frauds / np.where(sizes, sizes, np.nan)
    return pd.DataFrame(
        {
            "investigated": sizes,
            "frauds": frauds,
            "fraud_rate": rate,
            "rate_low": low,
            "rate_high": high,
        }
    )
