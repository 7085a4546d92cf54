"""The three rankers: the BPW cluster model, boosted trees, and their blend.

Each is a logistic regression on the members' held-out log-odds, which also calibrates it.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from scipy.special import expit

from engine.claims.splits import sample_rows
from engine.detection import boosting
from engine.detection.boosting import (
    MOST_ROUNDS,
    ROUNDS_PER_STEP,
    SHAPES,
    Growth,
    TreeInputs,
    Trial,
)
from engine.detection.choice import BLEND, CLUSTER_MODEL, TREES, Choice, choose_ranker
from engine.detection.linear import PENALTIES, Linear
from engine.detection.risk import RiskModel
from engine.evaluation.cluster_model import ClusterModel, ClusterSettings
from engine.features.dataset import Dataset
from engine.features.logistic import fit_logistic
from engine.features.space import Preparation
from engine.features.training import enough
from engine.kernels.tiles import Array
from engine.progress import Step
from engine.threads import run_all

FOLDS = 4
MOST_VALIDATION_ROWS, MOST_TREE_ROWS = 50_000, 250_000
# With few frauds the weights are noisy, so they are drawn toward the steadiest member, the linear.
_MIX_PENALTY = 10.0
_TREE_PRIORS, _BLEND_PRIORS = (0.88, 0.06, 0.06), (0.15, 0.85)
# The members, in order: the cluster model, the linear model, then a booster for each shape.
_FIRST_BOOSTER = 2


@dataclass(frozen=True, eq=False)
class Mix:
    intercept: float
    weights: Array  # by member

    @classmethod
    def fit(
        cls, parts: list["Mix"], priors: Sequence[float], members: Array, is_fraud: Array
    ) -> "Mix":
        """The best non-negative mix of `parts`, given (members, claims) held-out log-odds."""
        columns = np.array([part.of(members) for part in parts], np.float32)
        penalties = np.full(len(parts), _MIX_PENALTY)
        intercept, shares = fit_logistic(columns, is_fraud, penalties, True, np.array(priors))
        return cls(
            float(intercept + shares @ [part.intercept for part in parts]),
            shares @ np.array([part.weights for part in parts]),
        )

    def of(self, members: Array) -> Array:
        return np.asarray(self.intercept + (self.weights[:, None] * members).sum(axis=0))


@dataclass(frozen=True, eq=False)
class Ensemble:
    cluster_model: RiskModel
    linear: Linear
    inputs: TreeInputs
    boosters: list[xgboost.Booster]
    mixes: dict[str, Mix]  # by ranker
    choice: Choice
    n_tree_rows: int

    def _members(self, table: pd.DataFrame, matrix: Any, wanted: Array) -> Array:
        members = np.zeros((len(wanted), len(table)))
        for place in np.flatnonzero(wanted):
            if place < _FIRST_BOOSTER:
                members[place] = (self.cluster_model, self.linear)[place].log_odds(table)
            else:
                booster = self.boosters[place - _FIRST_BOOSTER]
                members[place] = booster.predict(matrix, output_margin=True)
        return members

    def risks(self, table: pd.DataFrame) -> dict[str, Array]:
        """By ranker."""
        wanted = np.ones(_FIRST_BOOSTER + len(self.boosters))
        members = self._members(table, self.inputs.matrix(table), wanted)
        return {name: expit(mix.of(members)) for name, mix in self.mixes.items()}

    def explain(self, table: pd.DataFrame, ranker: str) -> tuple[Array, dict[str, Array]]:
        """Each claim's risk, and by feature what it adds to the log-odds."""
        mix = self.mixes[ranker]
        matrix: Any = self.inputs.matrix(table) if mix.weights[_FIRST_BOOSTER:].any() else None
        totals: dict[str, Array] = {}
        for place in np.flatnonzero(mix.weights):
            if place < _FIRST_BOOSTER:
                parts = (self.cluster_model, self.linear)[place].contributions(table)
            else:
                booster = self.boosters[place - _FIRST_BOOSTER]
                parts = boosting.contributions(booster, self.inputs, matrix)
            for name, part in parts:
                totals[name] = totals.get(name, 0) + np.float32(mix.weights[place]) * part
        return expit(mix.of(self._members(table, matrix, mix.weights))), totals


@dataclass(frozen=True, eq=False)
class Learner:
    """Fits an ensemble to labelled claims. Nothing else is consulted."""

    rows: Dataset  # with the label's own classes, which the clusters are built for
    is_fraud: Array
    preparation: Preparation
    clustering: ClusterSettings
    seed: int

    def take(self, rows: Array) -> "Learner":
        return replace(self, rows=self.rows.take(rows), is_fraud=self.is_fraud[rows])

    def _sample(self, limit: int) -> "Learner":
        return self.take(sample_rows(self.is_fraud, enough(self.is_fraud, limit), self.seed))

    def _cluster_model(self) -> tuple[RiskModel, list[str]]:
        """The model, and the features that it kept."""
        model = RiskModel.fit(
            self.rows, self.is_fraud, self.preparation, self.clustering, self.seed
        )
        assert isinstance(model.clusters, ClusterModel)
        centres = model.clusters.as_centres()
        kept = [str(name) for name in self.rows.table if name in centres.encoders]
        return replace(model, clusters=centres), kept

    def two_classes(self, features: list[str] | None = None) -> Dataset:
        table = self.rows.table if features is None else self.rows.table[features]
        return Dataset(table, self.is_fraud, 2, self.rows.groups)

    def fit(self) -> Iterator[Step[Ensemble]]:
        small = self._sample(MOST_VALIDATION_ROWS)
        members, is_fraud, penalty, rounds = yield from small._cross_validate()
        alone = [Mix(0.0, weights) for weights in np.eye(len(members))]
        mixes = {
            CLUSTER_MODEL: Mix.fit(alone[:1], [1.0], members, is_fraud),
            TREES: Mix.fit(alone[1:], _TREE_PRIORS, members, is_fraud),
        }
        mixes[BLEND] = Mix.fit(list(mixes.values()), _BLEND_PRIORS, members, is_fraud)
        choice = choose_ranker(
            {n: mix.of(members) for n, mix in mixes.items()}, is_fraud, self.seed
        )

        cluster_model, kept = self._cluster_model()
        rows = self._sample(MOST_TREE_ROWS).two_classes(kept)
        inputs = TreeInputs.fit(rows.table)
        growths = run_all(lambda shape: Growth(inputs, rows, shape, self.seed), SHAPES)
        # More claims support more rounds than the folds did. A member of no weight needs none.
        stretch = (len(rows) / len(is_fraud) * FOLDS / (FOLDS - 1)) ** (1 / 3)
        goals = np.where(mixes[TREES].weights[_FIRST_BOOSTER:], np.multiply(rounds, stretch), 1)
        while growing := [
            each for each, goal in zip(growths, goals, strict=True) if each.rounds < goal
        ]:
            run_all(Growth.grow, growing)
            yield Step(0.8 + 0.2 * min(0.99, growing[0].rounds / goals.max()))
        [linear] = Linear.fit_each(rows, [penalty])
        boosters = [growth.booster.reset() for growth in growths]
        yield Step(1.0, Ensemble(cluster_model, linear, inputs, boosters, mixes, choice, len(rows)))

    def _cross_validate(
        self,
    ) -> Generator[Step[Ensemble], None, tuple[Array, Array, float, list[int]]]:
        """The members' held-out log-odds and the claims' labels, fold by fold; and the best
        penalty and rounds."""
        splits = self.two_classes().splits(FOLDS, self.seed)
        is_fraud = np.concatenate([self.is_fraud[held_out] for _, held_out in splits])

        def start(split: tuple[Array, Array]) -> tuple[Array, list[Growth]]:
            learner, held_out = self.take(split[0]), self.rows.table[split[1]]
            cluster_model, kept = learner._cluster_model()
            rows = learner.two_classes(kept)
            inputs = TreeInputs.fit(rows.table)
            models: list[RiskModel | Linear] = [cluster_model, *Linear.fit_each(rows, PENALTIES)]
            growths = [Growth(inputs, rows, shape, self.seed, held_out) for shape in SHAPES]
            return np.array([model.log_odds(held_out) for model in models]), growths

        log_odds, growths = zip(*run_all(start, splits), strict=True)
        of_clusters, *of_linear = np.concatenate(log_odds, axis=1)
        best = int(np.argmin([boosting.log_loss(each, is_fraud) for each in of_linear]))
        trials = [Trial(folds, is_fraud) for folds in zip(*growths, strict=True)]
        while growing := [trial for trial in trials if trial.is_growing]:
            run_all(Growth.grow, [fold for trial in growing for fold in trial.folds])
            run_all(Trial.measure, growing)
            # Most trials stop early, so the bar moves fastest at first.
            yield Step(
                0.1 + 0.7 * (growing[0].folds[0].rounds / (MOST_ROUNDS + ROUNDS_PER_STEP)) ** 0.5
            )
        members = np.array([of_clusters, of_linear[best], *(trial.log_odds for trial in trials)])
        return members, is_fraud, PENALTIES[best], [trial.best_rounds for trial in trials]
