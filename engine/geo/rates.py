"""Fraud rates by area, shrunk and tested."""

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.geo.scan import SIGNIFICANCE
from engine.stats.intervals import adjusted_p_values, exact_interval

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
    sizes, frauds = (count_by_area(areas, n_areas, rows) for rows in (is_fraud >= 0, is_fraud > 0))
    low, high = exact_interval(frauds, sizes)
    p_values = np.ones(n_areas)
    p_values[sizes > 0] = adjusted_p_values(frauds[sizes > 0], sizes[sizes > 0], base_rate)
    return pd.DataFrame(
        {
            "investigated": sizes,
            "frauds": frauds,
            "rate": frauds / np.where(sizes, sizes, np.nan),
            "rate_low": low,
            "rate_high": high,
            "shrunk_rate": shrunk_rates(frauds, sizes, base_rate),
            "p_value": p_values,
            "significant": p_values <= SIGNIFICANCE,
        }
    )
