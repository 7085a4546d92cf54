"""Without labels: how far each claim is from the norm, and in what."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from engine.clustering.batches import assign_to_centres
from engine.detection.scores import Scores, Strongest
from engine.evaluation.cluster_model import ClusterModel
from engine.features.levels import Levels, is_categorical, show_number
from engine.kernels.tiles import Array, to_tiles
from engine.threads import spans

SMALL_CLUSTER_SHARE = 0.02
_ROWS_PER_STEP = 50_000
# Of a claim's squared distance: a feature below this is no reason.
_SMALLEST_SHARE = 0.1


def squared_gaps(model: ClusterModel, matrix: Array) -> Array:
    """(features, claims) weighted squared distances to the nearest cluster that is not small.

    A claim in a small cluster is close to its own centre, but that centre is not the norm.
    """
    sizes = np.bincount(model.training_clusters, minlength=model.n_clusters)
    if model.noise is not None and sizes[model.noise] < sizes.sum():
        sizes[model.noise] = 0
    norms = model.centres[sizes >= min(SMALL_CLUSTER_SHARE * sizes.sum(), sizes.max())]
    weights = model.request.weights
    gaps = np.empty((len(model.space.encoders), len(matrix)), np.float32)
    for first, stop in spans(len(matrix), _ROWS_PER_STEP):
        rows = matrix[first:stop]
        tiles = to_tiles(rows, origin=norms[0])
        nearest = assign_to_centres(tiles, weights[None], (norms - norms[0])[None]).labels(0)
        gaps[:, first:stop] = model.space.per_feature((rows - norms[nearest]) ** 2 * weights).T
    return gaps


def distances(gaps: Array) -> Array:
    return np.asarray(np.sqrt(gaps.sum(axis=0, dtype=np.float64)))


def score_unusual(table: pd.DataFrame, gaps: Array) -> Scores:
    """Percentiles of distance from the norm. `table` has the features of `gaps`, in its order."""
    lengths = distances(gaps)
    strongest = Strongest(len(table), _SMALLEST_SHARE)
    phrases: list[str] = []
    for (_, values), feature_gaps in zip(table.items(), gaps, strict=True):
        codes, feature_phrases = _phrases(values)
        strongest.offer(feature_gaps / np.where(lengths, lengths, 1) ** 2, len(phrases) + codes)
        phrases += feature_phrases
    percentiles = 100 * (rankdata(lengths) - 0.5) / len(lengths)
    return Scores(percentiles, phrases, strongest.codes, "No single feature stands out")


def _phrases(values: pd.Series) -> tuple[Array, list[str]]:
    """Each claim's level, and how rare each level is."""
    levels = Levels.fit(values)
    if not is_categorical(values) and not levels.exact:
        # The tails get ranges of their own, since that is where unusual claims are.
        shares = [0.001, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 0.999, 1]
        tops = np.nanquantile(values.to_numpy(), shares, method="lower")
        levels = Levels(levels.name, tops=np.unique(tops))
    codes = levels.codes(values)
    usual = ""
    if not is_categorical(values) and values.notna().any():
        usual = f" (the median is {show_number(float(values.median()))})"
    return codes, [
        f"{levels.describe([level])}{usual}: {count:,} of {len(values):,} claims are like that"
        for level, count in enumerate(np.bincount(codes))
    ]
