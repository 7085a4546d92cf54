"""An analysis's contest between methods, and adopting one of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import SPACE
from engine.analysis.memo import stage
from engine.clustering.methods import BPW, METHODS
from engine.core.errors import InputError
from engine.studies.clusterers.comparison import Candidate, Comparison, MethodResult
from engine.studies.clusterers.fuzziness import fuzziness_against_c
from engine.studies.tuning.auto_tune import best_weighting
from engine.studies.tuning.projection import Picture, project

COMPARISON = (*SPACE, "clustering.n_clusters")
DEFAULT_METHODS = (BPW, "kmeans", "ssa-fcm")


@stage(*COMPARISON)
def comparison_of(analysis: Analysis) -> Comparison:
    return Comparison(
        analysis.dataset, analysis.preparation, analysis.clustering.n_clusters, analysis.seed
    )


def candidates(methods: list[str], options: dict[str, float | None]) -> list[Candidate]:
    if unknown := [name for name in methods if name not in METHODS]:
        raise InputError(f'"{unknown[0]}" is not a method: choose from {", ".join(METHODS)}.')
    by_hand = [Candidate(name, option) for name, option in options.items() if option is not None]
    return [*map(Candidate, dict.fromkeys(methods)), *by_hand]


def adopt(analysis: Analysis, candidate: Candidate) -> Analysis:
    """With an entrant's method, tuned as in the contest but on the analysis's training rows."""
    settings = analysis.clustering
    weighting = candidate.weighting or settings.weighting
    if candidate.weighting is None and METHODS[candidate.method].weighted:
        weighting = best_weighting(analysis.training, analysis.preparation, settings.n_clusters)
    chosen = replace(
        settings, weighting=weighting, method=candidate.method, option=candidate.option
    )
    return analysis.changed(clustering=chosen)


def pictures(comparison: Comparison, outcomes: list[MethodResult]) -> list[Picture]:
    """The first fold's clusters, each method's in the same unweighted projection."""
    X, nobody = comparison.folds[0].probe, np.zeros(len(comparison.probe_rows), bool)
    shared = project(X, np.ones(X.shape[1]), nobody.astype(np.int64), nobody)
    return [replace(shared, clusters=outcome.runs[0].probe) for outcome in outcomes]


@stage(*SPACE)
def fuzziness(analysis: Analysis) -> pd.DataFrame:
    return fuzziness_against_c(comparison_of(analysis).folds[0].probe, analysis.seed)
