"""How well risk scores rank the claims whose outcome is known."""

from dataclasses import dataclass

from engine.core.arrays import Array
from engine.stats.intervals import Estimate
from engine.stats.score_metrics import Ranking, area_under_roc, fraud_rate_in_top


@dataclass(frozen=True)
class RankingQuality:
    auc: Estimate
    top_tenth_rate: Estimate  # frauds per claim among the riskiest tenth
    base_rate: float

    @property
    def beats_chance(self) -> bool:
        return self.auc.low > 0.5

    def sentence(self, noun: str) -> str:
        rate, auc = self.top_tenth_rate, self.auc
        return (
            f"In the riskiest tenth, **{100 * rate.value:.0f} in 100** claims were {noun} "
            f"({100 * rate.low:.0f} to {100 * rate.high:.0f}), against {100 * self.base_rate:.0f} "
            f"at random. ROC AUC is {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}), against "
            "0.50."
        )


def ranking_quality(
    scores: Array, is_fraud: Array, seed: int, design_effect: float = 1
) -> RankingQuality:
    ranking = Ranking(scores[is_fraud >= 0], is_fraud[is_fraud >= 0], seed)
    top_rate, tenth = (
        float(fraud_rate_in_top(ranking.counts, 0.1)),
        len(ranking.scores) / 10 / design_effect,
    )
    return RankingQuality(
        ranking.estimate(area_under_roc).widened(design_effect),
        Estimate.of_rate(min(1.0, top_rate) * tenth, tenth),
        float(ranking.is_fraud.mean()),
    )
