"""Turning one feature into the numeric columns that clustering measures distance on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from engine.core.arrays import Array
from engine.features.levels import Levels, is_categorical
from engine.features.scorecard import Evidence

# Rarer categories share the all-zero code, so that a column of names cannot exhaust memory.
MAX_INDICATORS = 20
# Beyond these, squares overflow: in float64 before scaling, and in float32 after it.
_LARGEST, _FARTHEST = 1e100, 1e14

Scaling = Callable[[Array], tuple[float, float]]


@dataclass(frozen=True)
class Encoding:
    title: str
    help: str
    scaling: Scaling  # what to subtract from a column, and what to divide it by
    uses_evidence: bool = False


def _standardised(values: Array) -> tuple[float, float]:
    return float(values.mean(dtype=np.float64)), float(values.std(dtype=np.float64))


ENCODINGS = {
    "evidence": Encoding(
        "Weight of evidence",
        "Each value becomes its log-odds of fraud, so telling features already count for more.",
        lambda _values: (0.0, 1.0),
        uses_evidence=True,
    ),
    "standardised evidence": Encoding(
        "Weight of evidence, standardised",
        "Every feature gets the same spread, so β alone does the weighting.",
        _standardised,
        uses_evidence=True,
    ),
    "z-score": Encoding(
        "Z-score", "Numbers get mean 0 and spread 1; categories are one-hot.", _standardised
    ),
    "min-max": Encoding(
        "Min-max",
        "Numbers run from 0 to 1; categories are one-hot.",
        lambda values: (float(values.min()), float(np.ptp(values))),
    ),
    "unscaled": Encoding(
        "Unscaled",
        "Numbers keep their units, so large amounts dominate; categories are one-hot.",
        # Moving a column changes no distance, and saves its digits.
        lambda values: (float(np.median(values)), 1.0),
    ),
}


def encodings_for(n_classes: int) -> dict[str, Encoding]:
    """The encodings that suit a label of `n_classes` (0: no label), the default first."""
    return {name: e for name, e in ENCODINGS.items() if n_classes == 2 or not e.uses_evidence}


@dataclass(frozen=True, eq=False)
class ScaledEvidence:
    evidence: Evidence
    centre: float
    spread: float
    width: int = 1

    def encode(self, values: pd.Series) -> Array:
        return self.scale(self.evidence.of(values))

    def scale(self, evidence: Array) -> Array:
        if (self.centre, self.spread) == (0, 1):
            return evidence[None]
        return (evidence[None] - self.centre) / self.spread


@dataclass(frozen=True)
class ScaledNumber:
    median: float  # stands in for a missing value
    centre: float
    spread: float
    width: int = 1

    def encode(self, values: pd.Series) -> Array:
        numbers = np.nan_to_num(values.to_numpy(), nan=self.median).clip(-_LARGEST, _LARGEST)
        return np.asarray(((numbers[None] - self.centre) / self.spread).clip(-_FARTHEST, _FARTHEST))


@dataclass(frozen=True, eq=False)
class OneHot:
    levels: Levels
    common: Array  # the levels that have a column

    @property
    def width(self) -> int:
        return len(self.common)

    def encode(self, values: pd.Series) -> Array:
        return np.asarray(self.levels.codes(values) == self.common[:, None])


# Each has a `width`, and `encode(values)` gives (width, rows).
Encoder = ScaledEvidence | ScaledNumber | OneHot


def as_matrix(columns: Iterable[Array], width: int, n_rows: int) -> Array:
    # Column-major, as the features arrive; the tiles are filled from it without a transpose.
    matrix, start = np.empty((width, n_rows), np.float32), 0
    for block in columns:
        matrix[start : (start := start + len(block))] = block
    return matrix.T


def encode_table(encoders: Mapping[str, Encoder], table: pd.DataFrame) -> Array:
    columns = (encoder.encode(table[name]) for name, encoder in encoders.items())
    return as_matrix(columns, sum(encoder.width for encoder in encoders.values()), len(table))


def fit_evidence_encoder(evidence: Evidence, values: pd.Series, scaling: Scaling) -> ScaledEvidence:
    centre, spread = scaling(evidence.of(values))
    return ScaledEvidence(evidence, centre, spread if spread > 1e-6 else 1.0)


def fit_plain_encoder(values: pd.Series, scaling: Scaling) -> Encoder:
    if is_categorical(values):
        levels = Levels.fit(values)
        counts = np.bincount(levels.codes(values))
        commonest = np.argsort(-counts, kind="stable")[: min(MAX_INDICATORS, (counts > 0).sum())]
        return OneHot(levels, commonest)
    known = values.dropna().to_numpy().clip(-_LARGEST, _LARGEST)
    if not len(known):
        return ScaledNumber(0.0, 0.0, 1.0)
    centre, spread = scaling(known)
    return ScaledNumber(
        float(np.median(known)), centre, spread if np.ptp(known) > 1 / _LARGEST else 1.0
    )


class PlainEncoder(TransformerMixin, BaseEstimator):
    """A table as a matrix, by one of the `ENCODINGS` that need no label."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding

    def fit(self, table: pd.DataFrame, _classes: Array | None = None) -> Self:
        scaling = ENCODINGS[self.encoding].scaling
        self.encoders_ = {str(name): fit_plain_encoder(v, scaling) for name, v in table.items()}
        return self

    def transform(self, table: pd.DataFrame) -> Array:
        return encode_table(self.encoders_, table)
