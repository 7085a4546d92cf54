"""Weight of evidence, and the scorecard that combines it across features."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.features.dataset import Dataset
from engine.features.levels import Levels
from engine.features.logistic import fit_logistic
from engine.kernels.counting import count_table

_PSEUDO_CLAIMS = 20
_FOLDS = 5
_PENALTY = 1.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each level's log-odds of fraud, less those of the base rate."""

    levels: Levels
    weights: Array

    def of(self, values: pd.Series) -> Array:
        return self.at(self.levels.codes(values))

    def at(self, codes: Array) -> Array:
        """A category that was never seen is no evidence."""
        return np.append(self.weights, np.float32(0)).take(codes)


@dataclass(frozen=True, eq=False)
class Scorecard:
    """A non-negative logistic regression on the evidence."""

    evidence: dict[str, Evidence]
    coefficients: pd.Series
    # (features, fitted rows): each row's evidence as learned from the other folds, so that a
    # rare value cannot vouch for its own label.
    cross_fitted: Array

    @classmethod
    def fit(cls, training: Dataset, fitted_rows: Array, seed: int) -> Scorecard:
        """Evidence comes from every row; ranges and coefficients from the fitted ones."""
        folds = training.folds(_FOLDS, seed)
        cells, fitted_folds = (folds * 2 + training.classes).astype(np.int32), folds[fitted_rows]
        evidence = {}
        cross_fitted = np.empty((training.table.shape[1], len(fitted_rows)), np.float32)
        for position, (name, values) in enumerate(training.table.items()):
            levels = Levels.fit(values, fitted_rows)
            codes = levels.codes(values)
            counts = count_table(codes, cells, len(levels), 2 * _FOLDS).reshape(-1, _FOLDS, 2)
            everywhere = counts.sum(axis=1, keepdims=True)
            evidence[str(name)] = Evidence(levels, _weights(everywhere)[:, 0])
            places = codes[fitted_rows] * _FOLDS + fitted_folds
            cross_fitted[position] = _weights(everywhere - counts).take(places)
        penalties = np.full(len(evidence), _PENALTY)
        _, coefficients = fit_logistic(
            cross_fitted, training.classes[fitted_rows], penalties, non_negative=True
        )
        return cls(evidence, pd.Series(coefficients, list(evidence)), cross_fitted)

    @property
    def importances(self) -> Array:
        """How far each feature moves the log-odds: coefficient × standard deviation."""
        return np.asarray(self.coefficients.to_numpy() * self.cross_fitted.std(axis=1))

    def training_evidence(self, name: str) -> Array:
        return np.asarray(self.cross_fitted[self.coefficients.index.get_loc(name)])

    def training_scores(self) -> Array:
        return np.asarray(
            np.einsum("f,fr->r", self.coefficients.to_numpy(np.float32), self.cross_fitted)
        )


def _weights(counts: Array) -> Array:
    """Evidence from (levels, folds, 2) counts of genuine claims and frauds."""
    totals = np.maximum(counts.sum(axis=0), 0.5)
    shares = totals / totals.sum(axis=-1, keepdims=True)
    logs = np.log((counts + _PSEUDO_CLAIMS * shares) / shares)
    return np.asarray(logs[..., 1] - logs[..., 0], np.float32)
