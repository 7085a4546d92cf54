"""Fitting pipelines so that each step that they share is computed once."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.features.dataset import Dataset
from engine.features.encodings import PlainEncoder
from engine.stats.score_metrics import Ranking, area_under_roc
from engine.studies.classifiers.estimators import CLASSIFIERS
from engine.studies.classifiers.plans import DISCRETISERS, RESAMPLERS, SELECTORS, Recipe


class Rows(NamedTuple):
    """A matrix with each different row stored once. Ranges and few features leave few."""

    distinct: Array
    of_claims: Array

    @classmethod
    def of(cls, X: Array) -> Rows:
        whole_rows = np.ascontiguousarray(X).view(f"V{X.shape[1] * X.itemsize}")[:, 0]
        _, first, of_claims = np.unique(whole_rows, return_index=True, return_inverse=True)
        return cls(X[first], of_claims)

    def scored_by(self, classifier: Any) -> Array:
        return np.asarray(classifier.predict_proba(self.distinct)[self.of_claims, 1], np.float64)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Prepared rows for a classifier to learn from, and untouched ones for it to score."""

    X: Array
    is_fraud: Array
    weights: Array  # how many resampled claims each row stands for
    scored: Rows
    scored_is_fraud: Array

    def fit(self, classifier: str, setting: float, seed: int) -> Any:
        estimator = CLASSIFIERS[classifier].build(setting, seed)
        # In float32, the order in which threads add would show in a logistic regression.
        return estimator.fit(self.X.astype(np.float64), self.is_fraud, sample_weight=self.weights)


@dataclass(frozen=True, eq=False)
class Prepared:
    """What a recipe's steps found."""

    cuts: dict[str, Array] | None
    features: list[str] | None
    n_outliers: int | None
    n_rows: int  # after resampling


class StepCache:
    """Fits steps on `fitting` alone, and remembers them. `scored` is only ever transformed."""

    def __init__(self, fitting: Dataset, scored: Dataset, seed: int) -> None:
        self._fitting, self._scored, self._seed = fitting, scored, seed
        self._fitted: dict[tuple[str, ...], Any] = {}
        # Only the latest, since matrices are large and a plan lists its recipes in order.
        self._encoded: dict[tuple[str, str], tuple[Array, Rows, Rows]] = {}

    def transformers(self, recipe: Recipe) -> list[Any]:
        """The fitted discretiser, selector and encoder; None for a step that is skipped."""
        names = (recipe.discretise, recipe.select, "encode")
        unfitted = (
            DISCRETISERS[recipe.discretise].build(self._seed),
            SELECTORS[recipe.select].build(self._seed),
            PlainEncoder("min-max"),
        )
        fitted: list[Any] = []
        for count, step in enumerate(unfitted, 1):
            if step is not None and names[:count] not in self._fitted:
                table = transform(fitted, self._fitting.table)
                self._fitted[names[:count]] = step.fit(table, self._fitting.classes)
            fitted.append(self._fitted.get(names[:count]))
        return fitted

    def prepare(self, recipe: Recipe) -> tuple[TrainingSet, Prepared]:
        discretiser, selector, _ = steps = self.transformers(recipe)
        if (key := (recipe.discretise, recipe.select)) not in self._encoded:
            X = transform(steps, self._fitting.table)
            self._encoded = {key: (X, Rows.of(X), Rows.of(transform(steps, self._scored.table)))}
        X, rows, scored = self._encoded[key]
        is_fraud, kept = self._fitting.classes, np.arange(len(X))
        if (sampler := RESAMPLERS[recipe.resample].build(self._seed)) is not None:
            kept = sampler.fit(X, is_fraud).sample_indices_
        cells, weights = np.unique(rows.of_claims[kept] * 2 + is_fraud[kept], return_counts=True)
        training_set = TrainingSet(
            rows.distinct[cells // 2], cells % 2, weights * 1.0, scored, self._scored.classes
        )
        return training_set, Prepared(
            getattr(discretiser, "cuts_", None),
            getattr(selector, "kept_", None),
            getattr(sampler, "n_outliers_", None),
            len(kept),
        )


def transform(transformers: Sequence[Any], table: pd.DataFrame) -> Any:
    for step in filter(None, transformers):
        table = step.transform(table)
    return table


@dataclass(frozen=True, eq=False)
class PipelineResult:
    """One pipeline, fitted."""

    recipe: Recipe
    classifier: str
    setting: float
    prepared: Prepared
    scores: Array  # of the workbench's scored rows
    seconds: float

    @property
    def title(self) -> str:
        return f"{self.recipe.title} → {CLASSIFIERS[self.classifier].title}"


@dataclass(frozen=True, eq=False)
class Task:
    """All that a thread, or another machine, needs to finish one pipeline."""

    recipe: Recipe
    classifier: str
    training_set: TrainingSet
    prepared: Prepared
    trials: list[TrainingSet]  # folds of the fitting rows, each prepared afresh, for a grid search
    seed: int

    def run(self) -> PipelineResult:
        started, grid = time.perf_counter(), CLASSIFIERS[self.classifier].grid
        setting = max(grid, key=self._trial_auc) if self.trials else grid[0]
        scores = self._scores(self.training_set, setting)
        seconds = time.perf_counter() - started
        return PipelineResult(self.recipe, self.classifier, setting, self.prepared, scores, seconds)

    def _scores(self, training_set: TrainingSet, setting: float) -> Array:
        return training_set.scored.scored_by(training_set.fit(self.classifier, setting, self.seed))

    def _trial_auc(self, setting: float) -> float:
        return sum(
            Ranking(self._scores(trial, setting), trial.scored_is_fraud, 0).value(area_under_roc)
            for trial in self.trials
        )
