"""Boosted trees, by XGBoost. Each is grown on one thread, so that no thread count changes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xgboost

from engine.claims.kinds import FEW_VALUES
from engine.features.dataset import Dataset
from engine.features.levels import Levels, is_categorical
from engine.kernels.tiles import Array

# Shallow trees suit few claims and weak signs; deep ones find interactions.
SHAPES: tuple[dict[str, Any], ...] = (
    {"max_depth": 3, "eta": 0.15, "reg_lambda": 1},
    {"max_depth": 6, "eta": 0.08, "reg_lambda": 5, "subsample": 0.8},
)
MOST_ROUNDS, ROUNDS_PER_STEP = 600, 10
_PATIENCE_ROUNDS = 50
_MOST_CATEGORIES = 250
_LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Codes:
    """A number for each level. The rare ones and those never seen share 0."""

    levels: Levels
    numbers: Array


@dataclass(frozen=True, eq=False)
class TreeInputs:
    features: dict[str, Codes | None]  # None for a number
    ordered: list[str]  # categories that are all numbers, such as postcodes: their order counts too

    @classmethod
    def fit(cls, table: pd.DataFrame) -> "TreeInputs":
        def codes(values: pd.Series) -> Codes:
            levels = Levels.fit(values)
            counts = np.bincount(levels.codes(values), minlength=len(levels) + 1)
            commonest = np.argsort(-counts, kind="stable")[
                : min(_MOST_CATEGORIES, (counts > 0).sum())
            ]
            numbers = np.zeros(len(counts), np.int64)
            numbers[commonest] = 1 + np.arange(len(commonest))
            return Codes(levels, numbers)

        features = {str(n): codes(v) if is_categorical(v) else None for n, v in table.items()}
        many = [n for n, found in features.items() if found and len(found.levels) > FEW_VALUES]
        return cls(
            features, [name for name in many if np.isfinite(_numbers(table[name])[:-1]).all()]
        )

    def matrix(self, table: pd.DataFrame, is_fraud: Array | None = None) -> xgboost.DMatrix:
        columns = np.empty((len(self.features) + len(self.ordered), len(table)), np.float32)
        for column, (name, codes) in zip(columns, self.features.items(), strict=False):
            column[:] = (
                table[name].to_numpy().clip(-_LARGEST, _LARGEST)
                if codes is None
                else codes.numbers[codes.levels.codes(table[name])]
            )
        for column, name in zip(columns[len(self.features) :], self.ordered, strict=True):
            column[:] = _numbers(table[name])[table[name].array.codes]
        kinds = ["q" if codes is None else "c" for codes in self.features.values()]
        kinds += ["q"] * len(self.ordered)
        return xgboost.DMatrix(
            columns.T, is_fraud, feature_types=kinds, enable_categorical=True, nthread=1
        )


def _numbers(values: pd.Series) -> Array:
    """Each category as a number, or NaN; and last a NaN for the missing."""
    names = values.cat.categories
    is_code = names.str.fullmatch(r"[0-9]{1,15}")
    return np.append(names.where(is_code).astype(np.float64), np.nan)


class Growth:
    """One booster, grown a few rounds at a time so that the work can be shared and stopped."""

    def __init__(
        self,
        inputs: TreeInputs,
        rows: Dataset,
        shape: dict[str, Any],
        seed: int,
        held_out: pd.DataFrame | None = None,
    ) -> None:
        self._rows = inputs.matrix(rows.table, rows.classes)
        self._held_out = [] if held_out is None else [inputs.matrix(held_out)]
        options = {
            "objective": "binary:logistic",
            "base_score": float(rows.classes.mean()),
            "colsample_bynode": 0.6,
            # One category against the rest: free groupings of them fit noise.
            "max_cat_to_onehot": 2 * _MOST_CATEGORIES,
            "max_bin": 128,
            "nthread": 1,
            "seed": seed,
            # XGBoost keeps its generator per thread, and the steps move between threads.
            "seed_per_iteration": True,
        }
        self.booster = xgboost.Booster(options | shape, [self._rows, *self._held_out])
        self.rounds = 0

    def grow(self, rounds: int = ROUNDS_PER_STEP) -> None:
        for number in range(self.rounds, self.rounds + rounds):
            self.booster.update(self._rows, number)
        self.rounds += rounds

    def held_out_log_odds(self) -> Array:
        return np.asarray(self.booster.predict(self._held_out[0], output_margin=True))


def log_loss(log_odds: Array, is_fraud: Array) -> float:
    return float((np.logaddexp(0, log_odds) - is_fraud * log_odds).mean())


class Trial:
    """One shape of tree, grown on every fold in step until the held-out loss stops falling."""

    def __init__(self, folds: Sequence[Growth], is_fraud: Array) -> None:
        self.folds, self._is_fraud = folds, is_fraud
        self.best_rounds, self._best_loss = 0, np.inf
        self.log_odds = np.zeros(len(is_fraud))  # held out, fold by fold, at the best round

    @property
    def is_growing(self) -> bool:
        return self.folds[0].rounds < min(MOST_ROUNDS, self.best_rounds + _PATIENCE_ROUNDS)

    def measure(self) -> None:
        log_odds = np.concatenate([fold.held_out_log_odds() for fold in self.folds], dtype=float)
        if (loss := log_loss(log_odds, self._is_fraud)) < self._best_loss:
            self.best_rounds, self._best_loss, self.log_odds = self.folds[0].rounds, loss, log_odds


def contributions(
    booster: xgboost.Booster, inputs: TreeInputs, matrix: xgboost.DMatrix
) -> Iterator[tuple[str, Array]]:
    """By feature, what the splits on each claim's paths add to its log-odds."""
    parts = booster.predict(matrix, pred_contribs=True, approx_contribs=True)
    return zip([*inputs.features, *inputs.ordered], parts.T[:-1], strict=True)
