"""How one fitted clustering does on claims that it never saw, beside plain K-means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Array
from engine.core.wording import counted
from engine.kernels.counting import count_table
from engine.scoring.cluster_model import ClusterModel
from engine.stats.cluster_metrics import METRICS, Metric
from engine.stats.intervals import Estimate, resample_counts
from engine.stats.separation import davies_bouldin, silhouette


@dataclass(frozen=True, eq=False)
class PairedCounts:
    """Two clusterings of the same held-out claims."""

    fitted: tuple[Array, Array]  # each one's (clusters, classes) training counts
    judged: Array  # (clusters of the first, clusters of the second, classes) held-out counts

    @classmethod
    def between(
        cls, first: ClusterModel, second: ClusterModel, X: Array, classes: Array
    ) -> PairedCounts:
        return cls.of(first, second, first.predict(X), second.predict(X), classes)

    @classmethod
    def of(
        cls,
        first: ClusterModel,
        second: ClusterModel,
        in_first: Array,
        in_second: Array,
        classes: Array,
    ) -> PairedCounts:
        """From the held-out claims' clusters under each model."""
        n_classes = first.space.training.rows.n_classes
        pairs = in_first * second.n_clusters + in_second
        judged = count_table(pairs, classes, first.n_clusters * second.n_clusters, n_classes)
        shape = (first.n_clusters, second.n_clusters, n_classes)
        return cls((first.training_counts, second.training_counts), judged.reshape(shape))

    def scores(self, metric: Metric, judged: Array) -> Array:
        """(2, ...) scores of both on (..., clusters, clusters, classes) counts."""
        sides = zip(self.fitted, (judged.sum(axis=-2), judged.sum(axis=-3)), strict=True)
        return np.array([metric.score(fitted, counts) for fitted, counts in sides])


def resampled_scores(
    paired: Sequence[PairedCounts], metric: Metric, seed: int
) -> tuple[Array, Array]:
    """Both sides' mean scores over the contests, and (2, resamples) paired bootstrap scores."""
    resampled = [
        c.scores(metric, resample_counts(c.judged, seed + n)) for n, c in enumerate(paired)
    ]
    return np.mean([c.scores(metric, c.judged) for c in paired], axis=0), np.mean(resampled, axis=0)


@dataclass(frozen=True)
class Verdict:
    metric: Metric
    n_claims: int
    score: Estimate
    plain_kmeans: float
    lead: Estimate  # over plain K-means, by a paired bootstrap
    baseline: float

    @classmethod
    def of(
        cls, paired: Sequence[PairedCounts], metric_name: str, seed: int, design_effect: float = 1
    ) -> Verdict:
        """The mean over contests between a clustering and plain K-means, each on its own claims."""
        metric = METRICS[metric_name]
        (ours, plain), resampled = resampled_scores(paired, metric, seed)
        totals = np.sum([contest.judged.sum(axis=(0, 1)) for contest in paired], axis=0)
        span = (0, 1) if metric.percent else (-np.inf, np.inf)
        return cls(
            metric,
            int(totals.sum()),
            Estimate.from_resamples(ours, resampled[0]).widened(design_effect, *span),
            float(plain),
            Estimate.from_resamples(ours - plain, resampled[0] - resampled[1]).widened(
                design_effect, -np.inf, np.inf
            ),
            metric.baseline(totals),
        )

    @property
    def sentence(self) -> str:
        show, score = self.metric.show, self.score
        standing = "within noise of"
        if self.lead.low > 0 or self.lead.high < 0:
            # Both face the same claims, so even a gap inside the score's interval can be real.
            is_small = score.low <= self.plain_kmeans <= score.high
            standing = "slightly but consistently" if is_small else "clearly"
            standing += " above" if self.lead.low > 0 else " below"
        return (
            f"On {counted(self.n_claims, 'held-out claim')}, {self.metric.phrase} is "
            f"**{show(score.value)}** ({show(score.low)} to {show(score.high)}): "
            f"{standing} plain K-means on the same claims ({show(self.plain_kmeans)}); "
            f"knowing nothing scores {show(self.baseline)}."
        )


def separation_sentence(
    model: ClusterModel, plain: ClusterModel, X: Array, metric_name: str
) -> str:
    """The verdict without labels, measured on the rows `X` in the unweighted space."""
    metric = METRICS[metric_name]
    measure = silhouette if metric_name == "silhouette" else davies_bouldin
    ours, theirs = (metric.show(measure(X, each.predict(X))) for each in (model, plain))
    return (
        f"On {len(X):,} of the clustered rows (in-sample, as there is no label to test), "
        f"{metric.phrase} is **{ours}**, against {theirs} for plain K-means; "
        f"{'higher' if metric.higher_is_better else 'lower'} is better."
    )
