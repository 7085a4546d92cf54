"""Comparing several methods: Holm's correction, and Friedman's test across data sets."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import chi2, f, norm, rankdata

from engine.core.arrays import Array


def holm(p_values: Array) -> Array:
    """P-values adjusted so that the chance of any false finding stays at the level."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return np.asarray(adjusted[np.argsort(order)])


@dataclass(frozen=True, eq=False)
class Friedman:
    mean_ranks: Array
    statistic: float
    p_value: float
    iman_davenport: float
    iman_davenport_p: float
    z: Array  # each method against the control; positive where it ranks worse
    one_sided_p: Array
    holm_p: Array  # NaN for the control


def friedman(costs: Array, control: int) -> Friedman:
    """On (data sets, methods) costs, lower being better."""
    n_sets, n_methods = costs.shape
    ranks = rankdata(costs, axis=1).mean(axis=0)
    statistic = (
        12 * n_sets / (n_methods * (n_methods + 1)) * ((ranks - (n_methods + 1) / 2) ** 2).sum()
    )
    room = n_sets * (n_methods - 1) - statistic
    iman_davenport = (n_sets - 1) * statistic / room if room > 1e-9 else np.inf
    z = (ranks - ranks[control]) / np.sqrt(n_methods * (n_methods + 1) / (6 * n_sets))
    adjusted = np.insert(holm(np.delete(norm.sf(z), control)), control, np.nan)
    return Friedman(
        mean_ranks=ranks,
        statistic=float(statistic),
        p_value=float(chi2.sf(statistic, n_methods - 1)),
        iman_davenport=float(iman_davenport),
        iman_davenport_p=float(f.sf(iman_davenport, n_methods - 1, (n_methods - 1) * (n_sets - 1))),
        z=z,
        one_sided_p=norm.sf(z),
        holm_p=adjusted,
    )
