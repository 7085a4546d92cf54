"""Compiling the kernels ahead of the first click."""

import gc
import threading
from functools import cache

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.maps import find_hotspots
from engine.analysis.narratives import find_narratives
from engine.analysis.tuning import cluster_picture
from engine.cases.fitting import fit_model
from engine.claims.roles import Roles
from engine.claims.sample import sample_claims
from engine.clustering.swarm_fcm import SSAFCM
from engine.clustering.weighted_kmeans import WeightedKMeans
from engine.core.progress import finish
from engine.reading.reader import read_claims
from engine.studies.tuning.grid import GridSize, tuning_grid


@cache
def compile_in_background() -> threading.Thread:
    """Start once per process. It takes seconds at the first start; then numba's cache serves."""
    thread = threading.Thread(target=_warm_up, name="claimscope-warm-up", daemon=True)
    thread.start()
    return thread


def _warm_up() -> None:
    _rehearse()
    # What the libraries and the compiler hold takes longer than a click to walk, and is no garbage.
    gc.collect()
    gc.freeze()


def _rehearse() -> None:
    """Run a small analysis, so that exactly the variants in use are compiled, in order of need."""
    claims = read_claims(sample_claims(600).to_csv(index=False).encode())
    for roles in (None, Roles()):
        analysis = Analysis.start(claims, roles)
        cluster_picture(analysis)
        finish(
            tuning_grid(analysis.training.rows, analysis.preparation, 2, GridSize(1, 1, 1, 600), 0)
        )
        finish(analysis.score_claims())
    finish(find_hotspots(Analysis.start(claims)))
    SSAFCM(2, random_state=0).fit(analysis.space.training_matrix)
    finish(find_narratives(labelled := Analysis.start(claims))).stories  # noqa: B018
    finish(fit_model(labelled, []))
    # Centres this close together call for the float64 kernels.
    close = np.array([[0], [0], [0], [1e4], [1e4 + 1]], np.float32).repeat(2, axis=1)
    for X in (close, np.asfortranarray(close)):
        WeightedKMeans(3, random_state=0).fit(X)
