"""The three papers on clustering. Every figure here is in-sample, as theirs are."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import DATA, print_table
from engine import PSOFCM, SSAFCM, BPWKMeans, FuzzyCMeans, read_claims, sweep
from engine.analysis.analysis import Analysis
from engine.analysis.groups import GroupAnalysis, default_grouping
from engine.claims.roles import propose_roles
from engine.core.progress import finish
from engine.features.space import PLAIN_KMEANS, FeatureSpace, Preparation, Weighting
from engine.features.training import Training
from engine.kernels.counting import count_table
from engine.scoring.cluster_model import ClusterModel, ClusterSettings
from engine.stats import cluster_metrics as metrics
from engine.stats.ranks import friedman
from engine.stats.separation import davies_bouldin, silhouette

_SSA_FILES = {
    "Iris": "iris.csv",
    "Wine": "wine.csv",
    "Seeds": "wheat-seeds.csv",
    "Breast cancer": "breast-cancer-wisconsin.data",
    "Glass": "glass.data",
    "E. coli": "ecoli.data",
    "CMC": "cmc.data",
}
_COMPARED = ("kmeans", "kmedoids", "agglomerative", "clara", "clarans", "birch", "dbscan", "optics")
_SIZES, _DRAWS, _STARTS = (1_000, 5_000, 15_000), 5, 30


def _whole_file(name: str, label: str | None = None) -> Training:
    """Every row and every column but the identifiers; the label is by default the last column."""
    claims = read_claims(DATA / name)
    analysis = Analysis.start(
        claims, propose_roles(claims).labelled(label or list(claims.columns)[-1])
    )
    kept = [
        n
        for n in analysis.offered
        if n not in analysis.facts.exclusions or analysis.facts.exclusions[n].cause != "identifier"
    ]
    return Training(analysis.changed(features=tuple(kept)).dataset, seed=0)


def _encoded(training: Training, encoding: str, ranking: str = "file") -> Any:
    return FeatureSpace.fit(training, Preparation(encoding, ranking)).training_matrix


def bpw_paper() -> Iterable[dict[str, Any]]:
    for name, label in (
        ("iris.csv", None),
        ("SIRTUIN6.csv", None),
        ("wholesale_customers.csv", "Channel"),
    ):
        training = _whole_file(name, label)
        for encoding in ("unscaled", "z-score", "min-max"):
            X, rows = _encoded(training, encoding, "forest impurity"), training.rows
            cells = sweep(X, rows.classes, rows.n_classes, n_init=50)
            best, plain = cells.loc[cells["accuracy"].idxmax()], cells[cells["beta"] == 0.5].iloc[0]
            cell = f"β {best['beta']:g}, p {best['partition']:g}"
            yield {
                "data": name,
                "scaling": encoding,
                "best cell": best["accuracy"],
                "at": cell,
                "K-means": plain["accuracy"],
            }
    analysis = Analysis.start(read_claims(DATA / "insurance_claims.csv"))
    protocol = finish(
        GroupAnalysis.of(analysis, replace(default_grouping(analysis), by_label=True)).protocol()
    )
    results = zip(
        protocol.accuracies(2, Weighting(0.9, 1)), protocol.accuracies(2, PLAIN_KMEANS), strict=True
    )
    for name, (ours, plain) in zip(
        ("insurance by location", "the same, shuffled"), results, strict=True
    ):
        yield {
            "data": name,
            "scaling": "min-max",
            "best cell": ours,
            "at": "β 0.9, p 1",
            "K-means": plain,
        }


def ssa_fcm_paper() -> None:
    builders: dict[str, Any] = {
        "SSA-FCM": lambda k, seed: SSAFCM(k, 2, "random", random_state=seed),
        "PSO-FCM": lambda k, seed: PSOFCM(k, 2, "random", random_state=seed),
        "FCM": lambda k, seed: FuzzyCMeans(k, 2, "random", random_state=seed),
        "K-means": lambda k, seed: BPWKMeans(k, init="random", n_init=1, random_state=seed),
    }
    rows, gains = [], {}
    for title, name in _SSA_FILES.items():
        training = _whole_file(name)
        X, classes, k = (
            _encoded(training, "unscaled"),
            training.rows.classes,
            training.rows.n_classes,
        )
        for method, build in builders.items():
            fits = [build(k, seed).fit(X) for seed in range(_STARTS)]
            distances = np.array(
                [np.linalg.norm(X - f.cluster_centers_[f.labels_], axis=1).sum() for f in fits]
            )
            f_measure = np.mean(
                [metrics.f_measure(count_table(f.labels_, classes, k, k)) for f in fits]
            )
            spread = {"best": distances.min(), "mean": distances.mean(), "worst": distances.max()}
            rows.append(
                {
                    "data": title,
                    "method": method,
                    **spread,
                    "deviation": round(distances.std(), 2),
                    "F": round(f_measure, 4),
                }
            )
            if method == "SSA-FCM":
                gains[title] = sum(fit.objective_ < 0.9999 * fit.fcm_objective_ for fit in fits)
    print_table(
        f"SSA-FCM's Table 1: summed distance to the centre over {_STARTS} starts, unscaled", rows
    )
    print_table("Starts at which the swarm lowered FCM's objective by over 0.01%", [gains])
    means = np.reshape([row["mean"] for row in rows], (len(_SSA_FILES), len(builders)))
    # Differences under 0.05% come from where each run stopped, and count as ties.
    test = friedman((means / means[:, :1]).round(3), control=0)
    columns = {
        "mean rank": test.mean_ranks,
        "z": test.z,
        "one-sided p": test.one_sided_p,
        "Holm p": test.holm_p,
    }
    print_table(
        f"Friedman {test.statistic:.3g} (p {test.p_value:.3g}), Iman-Davenport "
        f"{test.iman_davenport:.3g} (p {test.iman_davenport_p:.3g})",
        pd.DataFrame({"method": list(builders), **columns}).to_dict("records"),
    )


def comparison_paper() -> Iterable[dict[str, Any]]:
    dataset = Analysis.start(read_claims(DATA / "carclaims.csv")).dataset
    draws = [
        Training(dataset.sample(size, seed), seed) for size in _SIZES for seed in range(_DRAWS)
    ]
    spaces = [FeatureSpace.fit(draw, Preparation("z-score", "file")) for draw in draws]
    for method in _COMPARED:
        results = []
        for space in spaces:
            model = ClusterModel.fit(space, ClusterSettings(2, PLAIN_KMEANS, method))
            counts, X, clusters = (
                model.training_counts,
                space.training_matrix,
                model.training_clusters,
            )
            results.append(
                {
                    "accuracy": metrics.matched_accuracy(counts),
                    "all genuine": metrics.METRICS["accuracy"].baseline(counts.sum(axis=0)),
                    "Rand": metrics.rand_index(counts, counts),
                    "adjusted Rand": metrics.adjusted_rand_index(counts, counts),
                    "silhouette": silhouette(X, clusters),
                    "Davies-Bouldin": davies_bouldin(X, clusters),
                }
            )
        yield {"method": method, **pd.DataFrame(results, dtype=float).mean().round(3)}


def main() -> None:
    print_table(
        "The BPW paper: matched accuracy of the restart with the least inertia", bpw_paper()
    )
    ssa_fcm_paper()
    print_table(
        f"The comparison paper on carclaims.csv: {_DRAWS} draws of {_SIZES} claims, k 2",
        comparison_paper(),
    )
