"""The past claims that are most like a new one."""

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import CLUSTERS
from engine.analysis.memo import stage
from engine.cases.queue import ScoredFile
from engine.core.arrays import Array
from engine.features.neighbours import Neighbours

_PRECEDENTS = 5


@stage(*CLUSTERS)
def _investigated(analysis: Analysis) -> tuple[Array, Array, Neighbours]:
    """Their rows, the columns' scale under the clusters' weights, and their index."""
    rows = np.flatnonzero(analysis.facts.is_fraud >= 0)
    scale = np.sqrt(analysis.space.column_weights(analysis.clustering.weighting), dtype=np.float32)
    matrix = analysis.space.transform(analysis.dataset.table.take(rows))
    matrix *= scale
    return rows, scale, Neighbours(matrix, euclidean=True)


def precedent_table(analysis: Analysis, batch: ScoredFile, row: int) -> pd.DataFrame:
    """One claim of a batch, then the nearest investigated claims, all as written.

    The id and outcome come first, then the columns behind the leading features.
    """
    rows, scale, index = _investigated(analysis)
    claim = analysis.space.transform(batch.table.iloc[[row]])
    _, [nearest] = index.nearest(claim * scale, _PRECEDENTS)
    leading = [c for name in analysis.space.encoders for c in analysis.offered[name].columns]
    first = [analysis.roles.claim_id, analysis.roles.label, *leading, *analysis.claims.columns]
    names = list(dict.fromkeys(filter(None, first)))
    own = [str(batch.claims[name].written[row]) if name in batch.claims else "" for name in names]
    past = [[str(analysis.claims[n].written[at]) for n in names] for at in rows[nearest].tolist()]
    titles = ["This claim", *(f"Similar {place}" for place in range(1, len(past) + 1))]
    return pd.DataFrame([own, *past], titles, names)
