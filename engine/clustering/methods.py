"""The table of clustering methods that pages and commands offer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from engine.clustering import borrowed
from engine.clustering.borrowed import NearestLabelled
from engine.clustering.fuzzy_cmeans import FuzzyCMeans, choose_fuzzifier
from engine.clustering.medoids import CLARA, CLARANS, KMedoids
from engine.clustering.sdk_means import SDKMeans
from engine.clustering.swarm_fcm import PSOFCM, SSAFCM
from engine.clustering.weighted_kmeans import WeightedKMeans
from engine.core.arrays import Array

# Centres gain nothing from more rows than this; every row is still assigned.
MAX_FITTING_ROWS = 50_000
BPW = "bpw"


class Request(NamedTuple):
    n_clusters: int
    weights: Array  # all 1 unless the method is weighted
    option: float
    seed: int


@dataclass(frozen=True)
class Option:
    """A method's one adjustable setting."""

    title: str
    suited_to: Callable[[Array, int], float]  # given the training rows and k, never the labels
    lowest: float
    highest: float = np.inf


@dataclass(frozen=True)
class Method:
    title: str
    build: Callable[[Request], Any]  # something with `fit`, `labels_` and `predict`
    max_rows: int = MAX_FITTING_ROWS  # above this it fits on a sample and assigns the rest
    weighted: bool = False  # by β and the partition
    option: Option | None = None


def _fuzzy(title: str, estimator: type[FuzzyCMeans]) -> Method:
    fuzzifier = Option("fuzzifier m", choose_fuzzifier, 1.01, 10.0)
    return Method(
        title, lambda r: estimator(r.n_clusters, r.option, random_state=r.seed), option=fuzzifier
    )


def _medoids(title: str, estimator: type[KMedoids], max_rows: int) -> Method:
    return Method(title, lambda r: estimator(r.n_clusters, random_state=r.seed), max_rows)


def _kmeans(request: Request, init: str = "k-means++") -> WeightedKMeans:
    return WeightedKMeans(request.n_clusters, request.weights, init, random_state=request.seed)


def _ward(request: Request) -> NearestLabelled:
    return NearestLabelled(partial(borrowed.ward, n_clusters=request.n_clusters), request.weights)


METHODS = {
    BPW: Method("BPW K-means", _kmeans, weighted=True),
    "kmeans": Method("K-means", partial(_kmeans, init="random")),
    "ssa-fcm": _fuzzy("SSA-FCM", SSAFCM),
    "kmeans++": Method("K-means++", _kmeans),
    "fcm": _fuzzy("FCM", FuzzyCMeans),
    "pso-fcm": _fuzzy("PSO-FCM", PSOFCM),
    "sdk": Method(
        "SDK-means++", lambda r: SDKMeans(r.n_clusters, random_state=r.seed, empty_label=0)
    ),
    "kmedoids": _medoids("K-medoids", KMedoids, 8_000),
    "clara": _medoids("CLARA", CLARA, MAX_FITTING_ROWS),
    "clarans": _medoids("CLARANS", CLARANS, 8_000),
    "agglomerative": Method("Agglomerative", _ward, 5_000),
    "birch": Method(
        "BIRCH",
        lambda r: NearestLabelled(lambda X: borrowed.birch(X, r.n_clusters, r.option), r.weights),
        5_000,
        option=Option("threshold", lambda X, _: borrowed.usual_threshold(X), 1e-6),
    ),
    "dbscan": Method(
        "DBSCAN",
        lambda r: NearestLabelled(
            lambda X: borrowed.dbscan(X, r.option), r.weights, r.option, True
        ),
        5_000,
        option=Option("radius", lambda X, _: borrowed.usual_radius(X), 1e-6),
    ),
    "optics": Method(
        "OPTICS",
        lambda r: NearestLabelled(
            lambda X: borrowed.optics(X, r.option), r.weights, has_noise=True
        ),
        2_000,
        option=Option("steepness", lambda _X, _k: 0.03, 0.001, 0.9),
    ),
    "bpw-agglomerative": Method("Agglomerative on BPW weights", _ward, 5_000, weighted=True),
}
