"""Which of the three rankers to use, and why."""

from dataclasses import dataclass

from engine.core.arrays import Array
from engine.stats.score_metrics import Ranking, area_under_roc, average_precision

CLUSTER_MODEL, TREES, BLEND = "clusters", "trees", "blend"
RANKER_TITLES = {BLEND: "Blend", CLUSTER_MODEL: "BPW cluster model", TREES: "Boosted trees"}
_PHRASES = {BLEND: "the blend", CLUSTER_MODEL: "the BPW cluster model", TREES: "boosted trees"}
# In ROC AUC: a blend that gains less than this is the better ranker under another name.
_NO_GAIN = 0.001


@dataclass(frozen=True)
class RankerSelection:
    ranker: str
    reason: str
    roc_auc: dict[str, float]  # by ranker, cross-validated
    average_precision: dict[str, float]
    n_claims: int
    base_rate: float

    def sentence(self, overruled_by: str | None = None) -> str:
        chosen = f"Cross-validation chose {_PHRASES[self.ranker]}: {self.reason}."
        if overruled_by in (None, self.ranker):
            return chosen
        return f"Claims are ranked by {_PHRASES[str(overruled_by)]}, as you asked. {chosen}"


def choose_ranker(held_out_scores: dict[str, Array], is_fraud: Array, seed: int) -> RankerSelection:
    """The blend, unless one ranker clearly beats the other and blending adds nothing to it."""
    rankings = {name: Ranking(held_out_scores[name], is_fraud, seed) for name in RANKER_TITLES}
    aucs = {name: ranking.value(area_under_roc) for name, ranking in rankings.items()}
    worse, better = sorted((CLUSTER_MODEL, TREES), key=aucs.__getitem__)
    gap = rankings[better].gain_over(rankings[worse], area_under_roc)
    figures = "ROC AUC " + " against ".join(
        f"{aucs[name]:.3f} for {_PHRASES[name]}" for name in (better, worse)
    )
    if gap.low <= 0:
        ranker, reason = BLEND, f"neither ranker is clearly better ({figures})"
    elif aucs[BLEND] - aucs[better] >= _NO_GAIN:
        ranker, reason = BLEND, f"its {aucs[BLEND]:.3f} is above either ranker's own ({figures})"
    else:
        ranker, reason = better, f"the gap is beyond noise ({figures}), and blending adds nothing"
    precisions = {name: ranking.value(average_precision) for name, ranking in rankings.items()}
    return RankerSelection(ranker, reason, aucs, precisions, len(is_fraud), float(is_fraud.mean()))
