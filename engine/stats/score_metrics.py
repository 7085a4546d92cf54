"""How well scores rank frauds above genuine claims, with intervals.

The measures take (..., levels, 2) counts of genuine claims and frauds, the riskiest level first.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Array
from engine.kernels.counting import count_table
from engine.stats.intervals import Estimate, resample_counts

Measure = Callable[[Array], Array]

# Counts per percentile of score make the bootstrap as cheap for a million claims as for a hundred.
_BANDS = 100


def area_under_roc(counts: Array) -> Array:
    genuine, frauds = counts[..., 0], counts[..., 1]
    ahead = frauds.cumsum(-1) - frauds / 2
    return np.asarray((ahead * genuine).sum(-1) / genuine.sum(-1) / frauds.sum(-1))


def average_precision(counts: Array) -> Array:
    frauds = counts[..., 1]
    precisions = frauds.cumsum(-1) / counts.sum(-1).cumsum(-1).clip(min=1)
    return np.asarray((precisions * frauds).sum(-1) / frauds.sum(-1))


def fraud_rate_in_top(counts: Array, share: float) -> Array:
    """Among the riskiest `share` of the claims. Tied claims share the last places."""
    sizes = counts.sum(-1)
    places = share * sizes.sum(-1, keepdims=True)
    taken = ((places - sizes.cumsum(-1) + sizes) / sizes.clip(min=1)).clip(0, 1)
    return np.asarray((taken * counts[..., 1]).sum(-1) / places[..., 0])


def lift_in_top_tenth(counts: Array) -> Array:
    return np.asarray(fraud_rate_in_top(counts, 0.1) / fraud_rate_in_top(counts, 1.0))


@dataclass(frozen=True, eq=False)
class Ranking:
    """Scores of claims whose outcome is known. Both outcomes must occur."""

    scores: Array
    is_fraud: Array
    seed: int

    @cached_property
    def _levels(self) -> Array:
        return np.unique(-self.scores, return_inverse=True)[1]

    @cached_property
    def counts(self) -> Array:
        return count_table(self._levels, self.is_fraud, self._levels.max() + 1, 2)

    @cached_property
    def _bands(self) -> Array:
        """Each claim's percentile from the top. Tied claims share one."""
        sizes = self.counts.sum(axis=1)
        return np.asarray(((sizes.cumsum() - sizes) * _BANDS // sizes.sum())[self._levels])

    @cached_property
    def _banded(self) -> tuple[Array, Array]:
        counts = count_table(self._bands, self.is_fraud, _BANDS, 2)
        return counts, resample_counts(counts, self.seed, pseudo_counts=1)

    def value(self, measure: Measure) -> float:
        return float(measure(self.counts))

    def estimate(self, measure: Measure) -> Estimate:
        value, (counts, resampled) = self.value(measure), self._banded
        return Estimate.from_resamples(value, value + measure(resampled) - measure(counts))

    def gain_over(self, other: Ranking, measure: Measure) -> Estimate:
        """By a paired bootstrap: `other` scores the same claims."""
        cells = count_table(self._bands * _BANDS + other._bands, self.is_fraud, _BANDS**2, 2)
        counts = cells.reshape(_BANDS, _BANDS, 2)

        def gain(pairs: Array) -> Array:
            return np.asarray(measure(pairs.sum(-2)) - measure(pairs.sum(-3)))

        value = self.value(measure) - other.value(measure)
        spread = gain(resample_counts(counts, self.seed)) - gain(counts)
        return Estimate.from_resamples(value, value + spread)

    def curves(self, max_points: int = 300) -> dict[str, Array]:
        """As the threshold falls: the shares of genuine claims and frauds called, and precision."""
        above = self.counts.cumsum(axis=0)
        # Densest at the top, where precision moves the most.
        steps = np.linspace(0, 1, max_points) ** 2 * (len(above) - 1)
        above = above[np.unique(steps.round().astype(np.int64))]
        return {
            "false_alarms": above[:, 0] / above[-1, 0],
            "recall": above[:, 1] / above[-1, 1],
            "precision": above[:, 1] / above.sum(axis=1),
        }
