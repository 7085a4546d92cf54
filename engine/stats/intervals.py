"""Intervals and tests for figures that come from counts of held-out claims."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv
from scipy.stats import false_discovery_control

from engine.core.arrays import Array

_RESAMPLES = 400


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def from_resamples(cls, value: float, resamples: Array) -> Estimate:
        low, high = np.quantile(resamples, [0.025, 0.975])
        return cls(float(value), float(min(low, value)), float(max(high, value)))

    @classmethod
    def of_rate(cls, successes: float, trials: float) -> Estimate:
        low, high = exact_interval(np.array(successes), np.array(trials))
        return cls(float(successes / trials), float(low), float(high))

    def widened(self, design_effect: float, least: float = 0, most: float = 1) -> Estimate:
        """For a figure from rows of which `design_effect` are worth one independent claim."""
        ends = self.value + np.sqrt(design_effect) * (np.array([self.low, self.high]) - self.value)
        return Estimate(self.value, *ends.clip(least, most).tolist())


def design_effect(residuals: Array, groups: Array) -> float:
    """The variance of a sum of residuals that move together within groups, over that if not."""
    apart = float((residuals**2).sum())
    together = float((np.bincount(groups, residuals) ** 2).sum())
    return max(1.0, round(together / apart, 9)) if apart else 1.0


def resample_counts(counts: Array, seed: int, pseudo_counts: float = 0) -> Array:
    """Bootstrap tables, (resamples, ..., classes): each class's claims redrawn with replacement.

    `pseudo_counts` adds that many claims to each class, spread as all the claims are. Without it a
    few claims that are all called right would give an interval of no width.
    """
    generator = np.random.default_rng(seed)
    cells = counts.reshape(-1, counts.shape[-1])
    tables = np.zeros((_RESAMPLES, *cells.shape), np.int64)
    for label, column in enumerate(cells.T):
        weights = column + pseudo_counts * cells.sum(axis=1) / max(1, cells.sum())
        if len(used := np.flatnonzero(weights)):
            shares = weights[used] / weights.sum()
            tables[:, used, label] = generator.multinomial(column.sum(), shares, _RESAMPLES)
    return tables.reshape(_RESAMPLES, *counts.shape)


def adjusted_p_values(frauds: Array, sizes: Array, base_rate: float) -> Array:
    """One-sided binomial tests of rates above `base_rate`, with Benjamini-Hochberg's correction."""
    p_values = np.where(frauds > 0, betainc(frauds, sizes - frauds + 1, base_rate), 1.0)
    return np.asarray(false_discovery_control(p_values))


def exact_interval(successes: Array, trials: Array) -> tuple[Array, Array]:
    """The 95% Clopper-Pearson interval of a rate."""
    failures = trials - successes
    low = np.where(successes > 0, betaincinv(successes, failures + 1, 0.025), 0.0)
    return low, np.where(failures > 0, betaincinv(successes + 1, failures, 0.975), 1.0)
