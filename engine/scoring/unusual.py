"""Without labels: how far each claim is from the norm, and in what."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from engine.clustering.batches import assign_to_centres
from engine.core.arrays import Array
from engine.features.levels import Levels, is_categorical, show_number
from engine.kernels.gaps import feature_gaps
from engine.kernels.tiles import to_tiles
from engine.scoring.cluster_model import ClusterModel
from engine.scoring.scores import Scores, Strongest

SMALL_CLUSTER_SHARE = 0.02
# Of a claim's squared distance: a feature below this is no reason.
_SMALLEST_SHARE = 0.1


class Gaps(NamedTuple):
    distances: Array
    features: Array  # (claims, MAX_REASONS) those that hold most of each distance; -1: none


def gaps_from_norm(model: ClusterModel, table: pd.DataFrame) -> Gaps:
    """Weighted distances to the nearest cluster that is not small.

    A claim in a small cluster is close to its own centre, but that centre is not the norm.
    """
    sizes = np.bincount(model.training_clusters, minlength=model.n_clusters)
    if model.noise is not None and sizes[model.noise] < sizes.sum():
        sizes[model.noise] = 0
    norms = model.centres[sizes >= min(SMALL_CLUSTER_SHARE * sizes.sum(), sizes.max())]
    weights, widths = model.request.weights, model.space.widths

    def measure(rows: Array) -> Gaps:
        tiles = to_tiles(rows, origin=norms[0])
        nearest = assign_to_centres(tiles, weights[None], (norms - norms[0])[None]).labels(0)
        squares = feature_gaps(rows.T, np.ascontiguousarray(norms.T), nearest, weights, widths)
        totals, strongest = squares.sum(axis=0), Strongest(len(rows), _SMALLEST_SHARE)
        for feature, shares in enumerate(squares / np.where(totals, totals, 1)):
            strongest.offer(shares, feature)
        return Gaps(np.sqrt(totals), strongest.features)

    return Gaps(*map(np.concatenate, zip(*model.space.map(measure, table), strict=True)))


def score_unusual(table: pd.DataFrame, gaps: Gaps) -> Scores:
    """Percentiles of distance from the norm. `table` has the space's features, in its order."""

    def describe(feature: int, rows: Array) -> tuple[Array, Callable[[Array], list[str]]]:
        codes, phrases = _phrases(table.iloc[:, feature])
        return codes[rows], lambda levels: [phrases[level] for level in levels]

    percentiles = 100 * (rankdata(gaps.distances) - 0.5) / len(table)
    return Scores.explained(percentiles, gaps.features, describe, "No single feature stands out")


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
    counts = np.bincount(codes).tolist()
    return codes, [
        f"{what}{usual}: {count:,} of {len(values):,} claims {'is' if count == 1 else 'are'} like "
        "that"
        for what, count in zip(levels.describe_each(range(len(counts))), counts, strict=True)
    ]
