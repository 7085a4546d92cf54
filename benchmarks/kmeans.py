"""The sweep, one fit and the silhouette against their fastest peers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import cv2
import numpy as np
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearnex.cluster import KMeans as IntelKMeans

from benchmarks.timing import overlapping_claims, race, report
from engine import BPWKMeans, silhouette_score, sweep
from engine.clustering.bpw_kmeans import PAPER_BETAS
from engine.core.threads import THREADS


def _scaled(X: Any, beta: float, partition: int) -> Any:
    """The columns scaled so that plain K-means is BPW K-means, in the peers' faster float32."""
    weights = np.where(np.arange(X.shape[1]) < partition, beta, 1 - beta)
    return X * np.sqrt(weights).astype(np.float32)


def _opencv_cell(X: Any, n_clusters: int, n_init: int) -> float:
    # OpenCV bounds each centre's step where the others bound their sum: this bound is the looser.
    step = float(np.sqrt(1e-4 * X.var(axis=0).mean()))
    criteria = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 100, step)
    no_labels: Any = None
    return float(cv2.kmeans(X, n_clusters, no_labels, criteria, n_init, cv2.KMEANS_PP_CENTERS)[0])


def time_sweep(
    job: str, shape: tuple[int, int], n_clusters: int, n_init: int, targets: dict[str, float]
) -> None:
    X = overlapping_claims(*shape)
    single = X.astype(np.float32)
    cells = [(beta, partition) for beta in PAPER_BETAS for partition in range(1, shape[1])]

    def opencv() -> float:
        cv2.setNumThreads(1)
        with ThreadPoolExecutor(THREADS) as pool:
            return sum(
                pool.map(
                    lambda cell: _opencv_cell(_scaled(single, *cell), n_clusters, n_init), cells
                )
            )

    def loop(estimator: Any) -> float:
        model = estimator(n_clusters, n_init=n_init, max_iter=100, random_state=0)
        return sum(float(model.fit(_scaled(single, *cell)).inertia_) for cell in cells)

    peers: dict[str, Callable[[], float]] = {
        "OpenCV": opencv,
        "scikit-learn": partial(loop, KMeans),
        "scikit-learn-intelex": partial(loop, IntelKMeans),
    }
    runners = {"ours": lambda: sweep(X, n_clusters=n_clusters, n_init=n_init)["inertia"].sum()}
    report(
        job,
        race(runners | {peer: peers[peer] for peer in targets}, rounds=3 if n_clusters == 2 else 2),
        targets,
        "inertia",
    )


def time_fit(job: str, shape: tuple[int, int], target: float) -> None:
    """Twenty iterations from the same centres, on the same float64 array."""
    X = overlapping_claims(*shape)
    options: dict[str, Any] = {"init": X[:8], "n_init": 1, "max_iter": 20, "tol": 0.0}
    runners = {
        "ours": lambda: 2 * BPWKMeans(8, **options).fit(X).inertia_,
        "scikit-learn": lambda: KMeans(8, **options).fit(X).inertia_,
    }
    report(job, race(runners, rounds=5), {"scikit-learn": target}, "inertia")


def time_silhouette(job: str) -> None:
    X = overlapping_claims(20_000, 10)
    labels = BPWKMeans(8, random_state=0).fit(X).labels_
    runners = {
        "ours": lambda: silhouette_score(X, labels),
        "scikit-learn": lambda: metrics.silhouette_score(X, labels),
    }
    report(job, race(runners), {"scikit-learn": 50}, "silhouette")


def _sweep_job(shape: tuple[int, int], k: int, n_init: int, targets: dict[str, float]) -> Any:
    return partial(time_sweep, shape=shape, n_clusters=k, n_init=n_init, targets=targets)


JOBS = {
    "Sweep, k 2, 15,420 × 30": _sweep_job((15_420, 30), 2, 10, {"OpenCV": 10, "scikit-learn": 30}),
    "Sweep, k 2, 94 × 7": _sweep_job((94, 7), 2, 200, {"OpenCV": 10}),
    "Sweep, k 2, 1M × 8": _sweep_job((1_000_000, 8), 2, 3, {"scikit-learn-intelex": 18}),
    "Sweep, k 8, 15,420 × 30": _sweep_job((15_420, 30), 8, 10, {"OpenCV": 5, "scikit-learn": 8}),
    "Sweep, k 16, 15,420 × 30": _sweep_job((15_420, 30), 16, 10, {"OpenCV": 5, "scikit-learn": 8}),
    "One fit, 1M × 8": partial(time_fit, shape=(1_000_000, 8), target=5),
    "One fit, 1M × 32": partial(time_fit, shape=(1_000_000, 32), target=3),
    "One fit, 15,000 × 30": partial(time_fit, shape=(15_000, 30), target=2),
    "Silhouette, 20,000 × 10": time_silhouette,
}
