"""Claimscope's engine: clustering and risk scores for insurance claims.

The public names load on first use, so that a command pays only for the libraries it needs.
"""

lazy from engine.clustering.bpw_kmeans import BPWKMeans
lazy from engine.clustering.fuzzy_cmeans import FuzzyCMeans
lazy from engine.clustering.medoids import CLARA, CLARANS, KMedoids
lazy from engine.clustering.paper_sweep import sweep
lazy from engine.clustering.sdk_means import SDKMeans
lazy from engine.clustering.swarm_fcm import PSOFCM, SSAFCM
lazy from engine.reading.reader import read_claims
lazy from engine.stats.separation import silhouette_score

__version__ = "0.2.0"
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
