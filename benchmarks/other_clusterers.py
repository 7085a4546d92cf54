"""Fuzzy C-means, SSA-FCM and K-medoids against their fastest peers."""

from functools import partial
from typing import Any

import kmedoids
import numpy as np
import skfuzzy
from fcmeans import FCM
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances

from benchmarks.timing import overlapping_claims, race, report
from engine import SSAFCM, FuzzyCMeans, KMedoids
from engine.core.threads import THREADS

_CLUSTERS, _ITERATIONS = 8, 20


def _objective(X: Any, centres: Any, m: float) -> float:
    distances = cdist(X, centres, "sqeuclidean")
    return float(((distances ** (-1 / (m - 1))).sum(axis=1) ** (1 - m)).sum())


def _race_centres(job: str, X: Any, m: float, runners: dict[str, Any], target: float) -> None:
    timings = {
        name: (seconds, _objective(X, centres, m))
        for name, (seconds, centres) in race(runners).items()
    }
    report(job, timings, dict.fromkeys(runners, target), "objective")


def time_fcm(job: str, m: float, target: float) -> None:
    """Twenty iterations each, from each library's own start."""
    X = overlapping_claims(1_000_000, 8)

    def fuzzy_c_means() -> Any:
        model = FCM(n_clusters=_CLUSTERS, m=m, max_iter=_ITERATIONS, error=1e-9, random_state=0)
        model.fit(X)
        return model.centers

    runners = {
        "ours": lambda: (
            FuzzyCMeans(_CLUSTERS, m, max_iter=_ITERATIONS, tol=0, random_state=0)
            .fit(X)
            .cluster_centers_
        ),
        "fuzzy-c-means": fuzzy_c_means,
        "scikit-fuzzy": lambda: skfuzzy.cmeans(X.T, _CLUSTERS, m, 0, _ITERATIONS, seed=0)[0],
    }
    _race_centres(job, X, m, runners, target)


def time_swarm(job: str) -> None:
    """A whole SSA-FCM fit against plain FCM, stopped at the error of scikit-fuzzy's examples."""
    X = overlapping_claims(100_000, 8)
    runners = {
        "ours": lambda: SSAFCM(_CLUSTERS, 1.5, random_state=0).fit(X).cluster_centers_,
        "scikit-fuzzy": lambda: skfuzzy.cmeans(X.T, _CLUSTERS, 1.5, 0.005, 300, seed=0)[0],
    }
    _race_centres(job, X, 1.5, runners, 1)


def time_medoids(job: str) -> None:
    """Our default of two restarts against one run of FasterPAM with its matrix."""
    X = overlapping_claims(20_000, 10)

    def faster_pam() -> float:
        distances = euclidean_distances(X.astype(np.float32))
        return float(kmedoids.fasterpam(distances, _CLUSTERS, random_state=0, n_cpu=THREADS).loss)

    runners = {
        "ours": lambda: KMedoids(_CLUSTERS, random_state=0).fit(X).inertia_,
        "kmedoids": faster_pam,
    }
    report(job, race(runners), {"kmedoids": 2}, "cost")


JOBS = {
    "Fuzzy C-means, m 2, 1M × 8": partial(time_fcm, m=2.0, target=25),
    "Fuzzy C-means, m 1.5, 1M × 8": partial(time_fcm, m=1.5, target=8),
    "SSA-FCM, 100,000 × 8": time_swarm,
    "K-medoids, 20,000 × 10": time_medoids,
}
