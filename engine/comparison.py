"""An analysis's contest between methods, and adopting one of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analysis import Analysis
from engine.clustering.methods import BPW, METHODS
from engine.errors import InputError
from engine.evaluation.arena import Arena, Entrant, Outcome
from engine.evaluation.auto_tune import best_weighting
from engine.evaluation.fuzziness import fuzziness_against_c
from engine.evaluation.projection import Picture, project
from engine.settings import SPACE
from engine.stages import stage

CONTEST = (*SPACE, "clustering.n_clusters")
DEFAULT_METHODS = (BPW, "kmeans", "ssa-fcm")


@stage(*CONTEST)
def arena_of(analysis: Analysis) -> Arena:
    return Arena(
        analysis.dataset, analysis.preparation, analysis.clustering.n_clusters, analysis.seed
    )


def entrants(methods: list[str], options: dict[str, float | None]) -> list[Entrant]:
    if unknown := [name for name in methods if name not in METHODS]:
        raise InputError(f'"{unknown[0]}" is not a method: choose from {", ".join(METHODS)}.')
    by_hand = [Entrant(name, option) for name, option in options.items() if option is not None]
    return [*map(Entrant, dict.fromkeys(methods)), *by_hand]


def adopt(analysis: Analysis, entrant: Entrant) -> Analysis:
    """With an entrant's method, tuned as in the contest but on the analysis's training rows."""
    settings = analysis.clustering
    weighting = entrant.weighting or settings.weighting
    if entrant.weighting is None and METHODS[entrant.method].weighted:
        weighting = best_weighting(analysis.training, analysis.preparation, settings.n_clusters)
    chosen = replace(settings, weighting=weighting, method=entrant.method, option=entrant.option)
    return analysis.changed(clustering=chosen)


def pictures(arena: Arena, outcomes: list[Outcome]) -> list[Picture]:
    """The first fold's clusters, each method's in the same unweighted projection."""
    X, nobody = arena.folds[0].probe, np.zeros(len(arena.probe_rows), bool)
    shared = project(X, np.ones(X.shape[1]), nobody.astype(np.int64), nobody)
    return [replace(shared, clusters=outcome.runs[0].probe) for outcome in outcomes]


@stage(*SPACE)
def fuzziness(analysis: Analysis) -> pd.DataFrame:
    return fuzziness_against_c(arena_of(analysis).folds[0].probe, analysis.seed)
