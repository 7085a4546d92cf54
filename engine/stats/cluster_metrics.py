"""How well clusters separate classes, from tables of counts.

Every function takes (..., clusters, classes) counts, so one call scores a whole grid. `fitted`
counts decide what each cluster predicts; `judged` counts say how that turned out. Passing the same
table twice gives an in-sample figure. With two classes, class 1 is fraud.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.core.arrays import Array
from engine.stats.score_metrics import area_under_roc, lift_in_top_tenth


def _ratio(numerator: Array, denominator: Array, otherwise: float | Array = 0.0) -> Array:
    return np.where(denominator != 0, numerator / np.where(denominator, denominator, 1), otherwise)


def _class_shares(fitted: Array) -> Array:
    """Each cluster's mix of classes; an empty cluster has the overall mix."""
    overall = fitted.sum(-2, keepdims=True) / fitted.sum((-2, -1), keepdims=True)
    return _ratio(fitted, fitted.sum(-1, keepdims=True), overall)


def predicted_classes(fitted: Array) -> Array:
    """Two classes: fraud where a cluster's rate is above the base rate. More: its majority."""
    if fitted.shape[-1] > 2:
        return np.asarray(_class_shares(fitted).argmax(-1))
    totals = fitted.sum(-2, keepdims=True)
    return (fitted[..., 1] * totals[..., 0] > fitted[..., 0] * totals[..., 1]).astype(np.int64)


def confusion_matrix(fitted: Array, judged: Array) -> Array:
    """(..., predicted, actual) counts."""
    predicts = predicted_classes(fitted)[..., None, :] == np.arange(fitted.shape[-1])[:, None]
    return np.asarray(predicts @ judged)


def accuracy(fitted: Array, judged: Array) -> Array:
    matrix = confusion_matrix(fitted, judged)
    return np.asarray(np.trace(matrix, axis1=-2, axis2=-1) / matrix.sum((-2, -1)))


def balanced_accuracy(fitted: Array, judged: Array) -> Array:
    matrix = confusion_matrix(fitted, judged)
    actual = matrix.sum(-2)
    recalls = _ratio(np.diagonal(matrix, axis1=-2, axis2=-1), actual)
    return np.asarray(recalls.sum(-1) / (actual > 0).sum(-1))


def mean_purity(_fitted: Array, judged: Array) -> Array:
    """The paper's Algorithm 2: the largest class's share, averaged over clusters of any size."""
    sizes = judged.sum(-1)
    return np.asarray(_ratio(judged.max(-1), sizes).sum(-1) / (sizes > 0).sum(-1))


def f_measure(judged: Array) -> Array:
    """Each class's F1 with the cluster that matches it best, weighted by the class's size."""
    in_class = judged.sum(-2, keepdims=True)
    scores = _ratio(2 * judged, judged.sum(-1, keepdims=True) + in_class).max(-2)
    return np.asarray((scores * in_class[..., 0, :]).sum(-1) / judged.sum((-2, -1)))


def pair_counts(judged: Array) -> tuple[Array, Array, Array, Array]:
    """Pairs of rows: in one cell, in one cluster, in one class, and in all."""

    def pairs(counts: Array) -> Array:
        return np.asarray(counts * (counts - 1.0) / 2)

    sizes = judged.sum(-1)
    in_cluster, in_class = pairs(sizes).sum(-1), pairs(judged.sum(-2)).sum(-1)
    return pairs(judged).sum((-2, -1)), in_cluster, in_class, pairs(sizes.sum(-1))


def rand_index(_fitted: Array, judged: Array) -> Array:
    in_both, in_cluster, in_class, every = pair_counts(judged)
    return _ratio(every + 2 * in_both - in_cluster - in_class, every, 1.0)


def adjusted_rand_index(_fitted: Array, judged: Array) -> Array:
    in_both, in_cluster, in_class, every = pair_counts(judged)
    expected = _ratio(in_cluster * in_class, every)
    return _ratio(in_both - expected, (in_cluster + in_class) / 2 - expected, 1.0)


def _by_rank(fitted: Array, judged: Array) -> Array:
    """`judged` with the clusters in order of their fitted fraud rate, and equal ones merged."""
    rates = _class_shares(fitted)[..., 1]
    n_above = (rates[..., None, :] > rates[..., None]).sum(-1)
    return np.asarray(
        (np.arange(rates.shape[-1])[:, None] == n_above[..., None, :]).astype(float) @ judged
    )


def roc_auc(fitted: Array, judged: Array) -> Array:
    """The AUC of ranking claims by their cluster's fraud rate."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nan_to_num(area_under_roc(_by_rank(fitted, judged)), nan=0.5))


def top_tenth_lift(fitted: Array, judged: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nan_to_num(lift_in_top_tenth(_by_rank(fitted, judged)), nan=1.0))


def matched_accuracy(judged: Array) -> Array:
    """The paper's printed accuracy: one cluster per class when their numbers are equal.

    With more clusters than classes, or fewer, each cluster counts as its majority.
    """
    n_clusters, n_classes = judged.shape[-2:]
    if n_clusters != n_classes:
        correct = judged.max(-1).sum(-1)
    elif n_classes == 2:
        agree = np.trace(judged, axis1=-2, axis2=-1)
        correct = np.maximum(agree, judged.sum((-2, -1)) - agree)
    else:
        tables = judged.reshape(-1, n_clusters, n_classes)
        best = [table[linear_sum_assignment(table, maximize=True)].sum() for table in tables]
        correct = np.reshape(best, judged.shape[:-2])
    return np.asarray(correct / judged.sum((-2, -1)))


@dataclass(frozen=True)
class Metric:
    title: str
    help: str
    compute: Callable[[Array, Array], Array] | None = None  # None: measured without labels
    two_classes_only: bool = False
    higher_is_better: bool = True
    percent: bool = False
    digits: int = 2

    @property
    def phrase(self) -> str:
        """The title inside a sentence."""
        keeps_capital = self.title.startswith(("Rand", "ROC", "Davies"))
        return self.title if keeps_capital else self.title[0].lower() + self.title[1:]

    def show(self, value: float) -> str:
        if np.isnan(value):
            return "undefined"
        return f"{value:.1%}" if self.percent else f"{value:.{self.digits}f}"

    def score(self, fitted: Array, judged: Array) -> Array:
        assert self.compute is not None
        return self.compute(fitted, judged)

    def baseline(self, class_totals: Array) -> float:
        """The score of knowing nothing: every claim in one cluster."""
        return float(self.score(class_totals[None], class_totals[None]))


METRICS = {
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "The average of the share of frauds caught and the share of genuine claims cleared.",
        balanced_accuracy,
        percent=True,
    ),
    "accuracy": Metric(
        "Accuracy",
        "The share of claims called right; when fraud is rare, flagging nothing scores high.",
        accuracy,
        percent=True,
    ),
    "purity": Metric(
        "Mean purity",
        "The paper's accuracy: the largest class's share of each cluster, averaged over clusters.",
        mean_purity,
        percent=True,
    ),
    "rand": Metric(
        "Rand index",
        "The share of pairs of claims that clusters and labels both join or both separate.",
        rand_index,
    ),
    "adjusted_rand": Metric(
        "Adjusted Rand index",
        "The Rand index corrected for chance: 0 is no agreement and 1 is perfect.",
        adjusted_rand_index,
    ),
    "auc": Metric(
        "ROC AUC",
        "The chance that a fraud is in a riskier cluster than a genuine claim.",
        roc_auc,
        two_classes_only=True,
    ),
    "lift": Metric(
        "Top-tenth lift",
        "How many times more frauds the riskiest tenth of claims holds than a random tenth.",
        top_tenth_lift,
        two_classes_only=True,
    ),
    "silhouette": Metric(
        "Silhouette",
        "From -1 to 1, how much nearer claims are to their own cluster than to the next.",
    ),
    "davies_bouldin": Metric(
        "Davies-Bouldin index",
        "The clusters' spread against the gaps between them: lower is better.",
        higher_is_better=False,
    ),
}


def metrics_for(n_classes: int) -> dict[str, Metric]:
    """The metrics that suit a label of `n_classes` (0: no label), the default first."""
    return {
        name: metric
        for name, metric in METRICS.items()
        if (metric.compute is not None) == (n_classes > 0)
        and (n_classes == 2 or not metric.two_classes_only)
    }
