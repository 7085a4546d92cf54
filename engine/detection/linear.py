"""A ridge logistic regression on the plain features, for trends that trees only step along."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.features.dataset import Dataset
from engine.features.encodings import Encoder, OneHot, PlainEncoder
from engine.features.logistic import fit_logistic
from engine.kernels.tiles import Array

PENALTIES = (1.0, 5.0, 25.0)
# In standard deviations: a typing error must not make a certainty.
_FARTHEST = 4.0


@dataclass(frozen=True, eq=False)
class Term:
    encoder: Encoder
    coefficients: Array
    mean: float  # over the training claims

    def of(self, values: pd.Series) -> Array:
        if isinstance(self.encoder, OneHot):
            by_level = np.zeros(len(self.encoder.levels) + 1)
            by_level[self.encoder.common] = self.coefficients
            return np.asarray(by_level[self.encoder.levels.codes(values)] - self.mean)
        scaled = self.encoder.encode(values)[0].clip(-_FARTHEST, _FARTHEST)
        return np.asarray(self.coefficients[0] * scaled - self.mean)


@dataclass(frozen=True, eq=False)
class Linear:
    terms: dict[str, Term]
    intercept: float

    @classmethod
    def fit_each(cls, rows: Dataset, penalties: Sequence[float]) -> Iterator["Linear"]:
        encoder = PlainEncoder("z-score").fit(rows.table)
        columns = encoder.transform(rows.table).T
        np.clip(columns, -_FARTHEST, _FARTHEST, out=columns)
        means = columns.mean(axis=1, dtype=np.float64)
        ends = np.cumsum([each.width for each in encoder.encoders_.values()])[:-1]
        for penalty in penalties:
            intercept, weights = fit_logistic(columns, rows.classes, np.full(len(columns), penalty))
            parts = zip(np.split(weights, ends), np.split(weights * means, ends), strict=True)
            terms = {
                name: Term(each, own, float(mean.sum()))
                for (name, each), (own, mean) in zip(encoder.encoders_.items(), parts, strict=True)
            }
            yield cls(terms, float(intercept + (weights * means).sum()))

    def contributions(self, table: pd.DataFrame) -> Iterator[tuple[str, Array]]:
        return ((name, term.of(table[name])) for name, term in self.terms.items())

    def log_odds(self, table: pd.DataFrame) -> Array:
        return np.asarray(self.intercept + sum(part for _, part in self.contributions(table)))
