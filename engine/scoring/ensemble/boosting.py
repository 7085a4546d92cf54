"""Growing boosted trees with XGBoost, each on one thread so that no thread count changes it."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from scipy.special import logit

from engine.core.arrays import Array
from engine.features.dataset import Dataset
from engine.scoring.ensemble.trees import MAX_CATEGORIES, TreeInputs, Trees

# Shallow trees suit few claims and weak signs; deep ones find interactions.
SHAPES: tuple[dict[str, Any], ...] = (
    {"max_depth": 3, "eta": 0.15, "reg_lambda": 1},
    {"max_depth": 6, "eta": 0.08, "reg_lambda": 5, "subsample": 0.8},
)
MAX_ROUNDS, ROUNDS_PER_STEP = 600, 10
_PATIENCE_ROUNDS = 50
# The frauds limit what can be learned. More genuine claims than this add time, and little else.
_GENUINE_PER_FRAUD, _CHEAP_CELLS = 3, 1_200_000


def _data(inputs: TreeInputs, table: pd.DataFrame, is_fraud: Array | None) -> xgboost.DMatrix:
    kinds = ["q" if codes is None else "c" for codes in inputs.features.values()]
    kinds += ["q"] * len(inputs.ordered)
    return xgboost.DMatrix(
        inputs.matrix(table), is_fraud, feature_types=kinds, enable_categorical=True, nthread=1
    )


def _thinned(rows: Dataset, seed: int) -> Dataset:
    """Every fraud, and a sample of the genuine claims: that shifts all log-odds by a constant."""
    genuine, frauds = (np.flatnonzero(rows.classes == label) for label in (0, 1))
    count = max(_CHEAP_CELLS // rows.table.shape[1], _GENUINE_PER_FRAUD * len(frauds))
    if len(genuine) <= count:
        return rows
    kept = np.random.default_rng(seed).choice(genuine, count, replace=False)
    return rows.take(np.sort(np.r_[kept, frauds]))


class Booster:
    """One booster, grown a few rounds at a time so that the work can be shared and stopped."""

    def __init__(
        self,
        inputs: TreeInputs,
        rows: Dataset,
        shape: dict[str, Any],
        seed: int,
        held_out: pd.DataFrame | None = None,
    ) -> None:
        self._base_rate = float(rows.classes.mean())
        rows = _thinned(rows, seed)
        self._rows = _data(inputs, rows.table, rows.classes)
        thinned_rate = float(rows.classes.mean())
        self._shift = logit(self._base_rate) - logit(thinned_rate)
        self._held_out = [] if held_out is None else [_data(inputs, held_out, None)]
        options = {
            "objective": "binary:logistic",
            "base_score": thinned_rate,
            "colsample_bynode": 0.6,
            # One category against the rest: free groupings of them fit noise.
            "max_cat_to_onehot": 2 * MAX_CATEGORIES,
            "max_bin": 128,
            "nthread": 1,
            "seed": seed,
            # XGBoost keeps its generator per thread, and the steps move between threads.
            "seed_per_iteration": True,
        }
        self._booster = xgboost.Booster(options | shape, [self._rows, *self._held_out])
        self.rounds = 0

    def grow(self, rounds: int = ROUNDS_PER_STEP) -> None:
        for number in range(self.rounds, self.rounds + rounds):
            self._booster.update(self._rows, number)
        self.rounds += rounds

    def trees(self) -> Trees:
        return Trees.from_xgboost(json.loads(self._booster.save_raw("json")), self._base_rate)

    def held_out_log_odds(self) -> Array:
        return np.asarray(
            self._booster.predict(self._held_out[0], output_margin=True) + self._shift
        )


def log_loss(log_odds: Array, is_fraud: Array) -> float:
    return float((np.logaddexp(0, log_odds) - is_fraud * log_odds).mean())


class EarlyStopping:
    """One shape of tree, grown on every fold in step until the held-out loss stops falling."""

    def __init__(self, folds: Sequence[Booster], is_fraud: Array) -> None:
        self.folds, self._is_fraud = folds, is_fraud
        self.best_rounds, self._best_loss = 0, np.inf
        self.log_odds = np.zeros(len(is_fraud))  # held out, fold by fold, at the best round

    @property
    def is_growing(self) -> bool:
        return self.folds[0].rounds < min(MAX_ROUNDS, self.best_rounds + _PATIENCE_ROUNDS)

    def measure(self) -> None:
        log_odds = np.concatenate([fold.held_out_log_odds() for fold in self.folds], dtype=float)
        if (loss := log_loss(log_odds, self._is_fraud)) < self._best_loss:
            self.best_rounds, self._best_loss, self.log_odds = self.folds[0].rounds, loss, log_odds
