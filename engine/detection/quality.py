"""How well risk scores rank the claims whose outcome is known."""

from dataclasses import dataclass

import numpy as np

from engine.evaluation.metrics import count_table, roc_auc, top_tenth_lift
from engine.evaluation.uncertainty import Estimate, exact_interval, resample_counts
from engine.kernels.tiles import Array

# Counts per percentile of score make the bootstrap as cheap for a million claims as for a hundred.
_BANDS = 100


@dataclass(frozen=True)
class RankingQuality:
    auc: Estimate
    top_tenth_rate: Estimate  # frauds per claim among the riskiest tenth
    base_rate: float

    def sentence(self, noun: str) -> str:
        rate, auc = self.top_tenth_rate, self.auc
        return (
            f"In the riskiest tenth, **{100 * rate.value:.0f} in 100** claims were {noun} "
            f"({100 * rate.low:.0f} to {100 * rate.high:.0f}), against {100 * self.base_rate:.0f} "
            f"at random. ROC AUC is {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}), against "
            "0.50."
        )


def ranking_quality(scores: Array, is_fraud: Array, seed: int) -> RankingQuality:
    scores, is_fraud = scores[is_fraud >= 0], is_fraud[is_fraud >= 0]
    bands = np.searchsorted(np.quantile(scores, np.arange(1, _BANDS) / _BANDS), scores)
    counts = count_table(bands, is_fraud, _BANDS, 2)
    rising = np.c_[np.arange(_BANDS, 0, -1), np.arange(_BANDS)]
    aucs = roc_auc(rising, resample_counts(counts, seed))
    base_rate, tenth = float(is_fraud.mean()), np.array(len(scores) / 10)
    top_rate = min(1.0, float(top_tenth_lift(rising, counts)) * base_rate)
    return RankingQuality(
        Estimate.from_resamples(float(roc_auc(rising, counts)), aucs),
        Estimate(top_rate, *map(float, exact_interval(top_rate * tenth, tenth))),
        base_rate,
    )
