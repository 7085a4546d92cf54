"""Claimscope's engine: clustering and risk scores for insurance claims.

The public names load on first use, so that a command pays only for the libraries it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.claims.reader import read_claims
    from engine.clustering.bpw_kmeans import BPWKMeans
    from engine.clustering.fuzzy_cmeans import FuzzyCMeans
    from engine.clustering.medoids import CLARA, CLARANS, KMedoids
    from engine.clustering.sdk_means import SDKMeans
    from engine.clustering.swarm_fcm import PSOFCM, SSAFCM
    from engine.evaluation.paper_sweep import sweep
    from engine.evaluation.separation import silhouette_score

__version__ = "0.1.0"
__all__ = [
    "CLARA",
    "CLARANS",
    "PSOFCM",
    "SSAFCM",
    "BPWKMeans",
    "FuzzyCMeans",
    "KMedoids",
    "SDKMeans",
    "read_claims",
    "silhouette_score",
    "sweep",
]

_HOMES = {
    "BPWKMeans": "clustering.bpw_kmeans",
    "FuzzyCMeans": "clustering.fuzzy_cmeans",
    **dict.fromkeys(("SSAFCM", "PSOFCM"), "clustering.swarm_fcm"),
    **dict.fromkeys(("KMedoids", "CLARA", "CLARANS"), "clustering.medoids"),
    "SDKMeans": "clustering.sdk_means",
    "read_claims": "claims.reader",
    "silhouette_score": "evaluation.separation",
    "sweep": "evaluation.paper_sweep",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)
