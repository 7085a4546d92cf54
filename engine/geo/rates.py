"""Fraud rates by area, shrunk and tested."""

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.geo.scan import SIGNIFICANCE
from engine.stats.intervals import adjusted_p_values
from engine.stats.rates import fraud_rates

_MIN_PSEUDO_CLAIMS, _MAX_PSEUDO_CLAIMS = 20, 1_000


def count_by_area(areas: Array, n_areas: int, chosen: Array | None = None) -> Array:
    """Claims per area, of those in the mask `chosen` if given. Area -1 is none."""
    return np.bincount(
        areas[(areas >= 0) & (True if chosen is None else chosen)], minlength=n_areas
    )


def shrunk_rates(frauds: Array, sizes: Array, base_rate: float) -> Array:
    """Empirical Bayes: the less that areas truly differ, the nearer each is to the base rate."""
    frauds_seen, seen = frauds[sizes > 0], sizes[sizes > 0]
    noise = base_rate * (1 - base_rate)
    excess = ((frauds_seen - seen * base_rate) ** 2 / seen).sum() - noise * max(len(seen) - 1, 0)
    pseudo_claims = noise * seen.sum() / excess if excess > 0 else np.inf
    pseudo_claims = np.clip(pseudo_claims, _MIN_PSEUDO_CLAIMS, _MAX_PSEUDO_CLAIMS)
    return np.asarray((frauds + pseudo_claims * base_rate) / (sizes + pseudo_claims))


def rate_table(areas: Array, n_areas: int, is_fraud: Array, base_rate: float) -> pd.DataFrame:
    """Each area's rate, and a test of whether it is above `base_rate`."""
    table = fraud_rates(areas, n_areas, is_fraud).rename(columns={"fraud_rate": "rate"})
    frauds, sizes = table["frauds"].to_numpy(), table["investigated"].to_numpy()
    p_values = np.ones(n_areas)
    p_values[sizes > 0] = adjusted_p_values(frauds[sizes > 0], sizes[sizes > 0], base_rate)
    shrunk = shrunk_rates(frauds, sizes, base_rate)
    return table.assign(shrunk_rate=shrunk, p_value=p_values, significant=p_values <= SIGNIFICANCE)
