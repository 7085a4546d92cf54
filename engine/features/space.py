"""The space that claims are clustered in: ranked features, encoded, fitted on training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.clustering.bpw_kmeans import bpw_weights
from engine.core.arrays import Array
from engine.core.threads import run_all, spans
from engine.features.encodings import (
    ENCODINGS,
    Encoder,
    as_matrix,
    encode_table,
    fit_evidence_encoder,
    fit_plain_encoder,
)
from engine.features.rankings import RANKINGS, rankings_for
from engine.features.training import Training

_MAX_ROWS_PER_TASK, _CELLS_PER_TASK = 50_000, 2_000_000


@dataclass(frozen=True)
class Preparation:
    """An unfitted recipe: keys of `ENCODINGS` and `RANKINGS`."""

    encoding: str
    ranking: str
    own_order: tuple[str, ...] = ()  # the features that come first, when `ranking` is "own"
    top_n: int | None = None

    def kept(self, n_features: int) -> int:
        return min(self.top_n or n_features, n_features)


@dataclass(frozen=True)
class Weighting:
    """β on the features before the partition and 1 − β after it, or a learned weight on each."""

    beta: float = 0.5
    partition: int = 1
    learned: bool = False


PLAIN_KMEANS = Weighting()
LEARNED = Weighting(learned=True)


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    training: Training
    ranking: pd.Series  # every feature's importance, best first; NaN where the order was given
    encoders: dict[str, Encoder]  # of the kept features, best first
    training_matrix: Array  # (fitted rows, columns); cross-fitted where the encoding uses the label

    @classmethod
    def fit(cls, training: Training, preparation: Preparation) -> FeatureSpace:
        table, encoding = training.fitted.table, ENCODINGS[preparation.encoding]
        ranking = _rank(training, preparation.ranking, preparation.own_order)
        encoders: dict[str, Encoder] = {}
        columns = []
        for name in ranking.index[: preparation.kept(len(ranking))]:
            if encoding.uses_evidence:
                scorecard = training.scorecard
                scaled = fit_evidence_encoder(
                    scorecard.evidence[name], table[name], encoding.scaling
                )
                encoders[name] = scaled
                columns.append(scaled.scale(scorecard.training_evidence(name)))
            else:
                encoders[name] = fit_plain_encoder(table[name], encoding.scaling)
                columns.append(encoders[name].encode(table[name]))
        return cls(
            training, ranking, encoders, as_matrix(columns, sum(map(len, columns)), len(table))
        )

    def transform(self, table: pd.DataFrame) -> Array:
        return encode_table(self.encoders, table)

    def map[Result](self, work: Callable[[Array], Result], table: pd.DataFrame) -> list[Result]:
        """`work` on the matrix of each run of rows, so that the whole is never in memory."""
        rows = max(1, min(_MAX_ROWS_PER_TASK, _CELLS_PER_TASK // int(self.widths.sum())))
        return run_all(
            lambda span: work(self.transform(table.iloc[slice(*span)])), spans(len(table), rows)
        )

    @cached_property
    def widths(self) -> Array:
        """The number of columns that each kept feature takes."""
        return np.array([encoder.width for encoder in self.encoders.values()])

    def per_feature(self, per_column: Array) -> Array:
        """Sums over each feature's columns, along the last axis."""
        return np.add.reduceat(per_column, np.cumsum(self.widths) - self.widths, axis=-1)

    @cached_property
    def learned_shares(self) -> pd.Series:
        """Each kept feature's learned share of the distance: its importance squared."""
        importances = self.ranking
        if importances.isna().any():
            importances = _rank(
                self.training, next(iter(rankings_for(self.training.rows.n_classes)))
            )
        squares = importances[list(self.encoders)].clip(lower=0) ** 2 * (self._variances > 0)
        return squares / squares.sum() if squares.any() else squares + 1 / len(squares)

    @cached_property
    def _variances(self) -> Array:
        return self.per_feature(self.training_matrix.var(axis=0, dtype=np.float64))

    def column_weights(self, weighting: Weighting) -> Array:
        if weighting.learned:
            # On evidence this scales each feature by its scorecard coefficient.
            weights = self.learned_shares.to_numpy() / np.where(self._variances, self._variances, 1)
        else:
            weights = bpw_weights(weighting.beta, weighting.partition, len(self.encoders))[0]
        return np.asarray(weights.repeat(self.widths))


def _rank(training: Training, ranking: str, own_order: tuple[str, ...] = ()) -> pd.Series:
    names, ranker = list(training.rows.table.columns), RANKINGS[ranking]
    if ranker.importances is None:
        first = [name for name in own_order if name in names] if ranking == "own" else []
        return pd.Series(np.nan, list(dict.fromkeys(first + names)))
    return ranker.rank(training)
