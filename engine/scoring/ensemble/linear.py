"""A ridge logistic regression on the plain features, for trends that trees only step along."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.features.dataset import Dataset
from engine.features.encodings import OneHot, PlainEncoder, ScaledNumber
from engine.features.levels import Levels
from engine.features.logistic import fit_logistic
from engine.features.scorecard import Evidence

PENALTIES = (1.0, 5.0, 25.0)
# In standard deviations: a typing error must not make a certainty.
_FARTHEST = 4.0


@dataclass(frozen=True, eq=False)
class Trend:
    """Of a number, from its mean."""

    scaled: ScaledNumber
    slope: float
    mean: float

    def of(self, values: pd.Series) -> Array:
        return np.asarray(self.slope * (_bounded(self.scaled, values) - self.mean))


def _bounded(scaled: ScaledNumber, values: pd.Series) -> Array:
    return np.asarray(scaled.encode(values)[0].clip(-_FARTHEST, _FARTHEST))


@dataclass(frozen=True, eq=False)
class Linear:
    trends: dict[str, Trend]
    effects: dict[str, Evidence]  # of each category, from the feature's mean
    intercept: float

    @classmethod
    def fit_each(cls, rows: Dataset, penalties: Sequence[float]) -> Iterator[Linear]:
        table, encoders = rows.table, PlainEncoder("z-score").fit(rows.table).encoders_
        numbers = {name: e for name, e in encoders.items() if isinstance(e, ScaledNumber)}
        columns = np.array([_bounded(e, table[name]) for name, e in numbers.items()], np.float32)
        columns = columns.reshape(len(numbers), len(rows))
        means, count = columns.mean(axis=1, dtype=np.float64), len(numbers)
        places: dict[str, tuple[Levels, Array]] = {}
        for name, encoder in encoders.items():
            if isinstance(encoder, OneHot):
                # The rarer categories share the last coefficient.
                by_level = np.full(len(encoder.levels), count + encoder.width, np.uint32)
                by_level[encoder.common] = count + np.arange(encoder.width)
                places[name], count = (encoder.levels, by_level), count + encoder.width + 1
        indicators = np.array([at[levels.codes(table[n])] for n, (levels, at) in places.items()])
        indicators = indicators.reshape(len(places), len(rows))
        for penalty in penalties:
            intercept, weights = fit_logistic(
                columns, rows.classes, np.full(count, penalty), indicators=indicators
            )
            trends = {
                name: Trend(scaled, float(slope), float(mean))
                for (name, scaled), slope, mean in zip(
                    numbers.items(), weights, means, strict=False
                )
            }
            middles = [weights[each].mean() for each in indicators]
            effects = {
                name: Evidence(levels, weights[at] - middle)
                for (name, (levels, at)), middle in zip(places.items(), middles, strict=True)
            }
            at_means = (weights[: len(means)] * means).sum() + sum(middles)
            yield cls(trends, effects, float(intercept + at_means))

    def contributions(self, table: pd.DataFrame) -> Iterator[tuple[str, Array]]:
        terms: dict[str, Trend | Evidence] = {**self.trends, **self.effects}
        return ((name, term.of(table[name])) for name, term in terms.items())

    def log_odds(self, table: pd.DataFrame) -> Array:
        return np.asarray(self.intercept + sum(part for _, part in self.contributions(table)))
