"""Fitting the ensemble. Every choice in it is made by cross-validation."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Array
from engine.core.progress import Step
from engine.core.threads import run_all
from engine.features.dataset import Dataset
from engine.features.space import Preparation
from engine.features.training import enough
from engine.scoring.cluster_model import ClusterModel, ClusterSettings
from engine.scoring.ensemble import boosting
from engine.scoring.ensemble.boosting import (
    MAX_ROUNDS,
    ROUNDS_PER_STEP,
    SHAPES,
    Booster,
    EarlyStopping,
)
from engine.scoring.ensemble.linear import PENALTIES, Linear
from engine.scoring.ensemble.mixing import FIRST_TREES, Ensemble, Mix
from engine.scoring.ensemble.selection import BLEND, CLUSTER_MODEL, TREES, choose_ranker
from engine.scoring.ensemble.trees import TreeInputs
from engine.scoring.risk import RiskModel
from engine.stats.folds import sample_rows

FOLDS = 4
MAX_VALIDATION_ROWS, MAX_TREE_ROWS = 50_000, 250_000
# With few frauds the weights are noisy, so they are drawn toward the steadiest member, the linear.
_TREE_PRIORS, _BLEND_PRIORS = (0.88, 0.06, 0.06), (0.15, 0.85)


@dataclass(frozen=True, eq=False)
class EnsembleTrainer:
    """Fits an ensemble to labelled claims. Nothing else is consulted."""

    rows: Dataset  # with the label's own classes, which the clusters are built for
    is_fraud: Array
    preparation: Preparation
    clustering: ClusterSettings
    seed: int

    def take(self, rows: Array) -> EnsembleTrainer:
        return replace(self, rows=self.rows.take(rows), is_fraud=self.is_fraud[rows])

    def _sample(self, limit: int) -> EnsembleTrainer:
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

    def fit(self, features: list[str] | None = None) -> Iterator[Step[Ensemble]]:
        """The final members use `features`, if given. Each fold selects its own all the same."""
        small = self._sample(MAX_VALIDATION_ROWS)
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

        table = self.rows.table if features is None else self.rows.table[features]
        final = replace(self, rows=replace(self.rows, table=table))
        cluster_model, kept = final._cluster_model()
        rows = self._sample(MAX_TREE_ROWS).two_classes(kept)
        inputs = TreeInputs.fit(rows.table)
        boosters = run_all(lambda shape: Booster(inputs, rows, shape, self.seed), SHAPES)
        # More claims support more rounds than the folds did. A member of no weight needs none.
        stretch = (len(rows) / len(is_fraud) * FOLDS / (FOLDS - 1)) ** (1 / 3)
        goals = np.where(mixes[TREES].weights[FIRST_TREES:], np.multiply(rounds, stretch), 1)
        while growing := [
            each for each, goal in zip(boosters, goals, strict=True) if each.rounds < goal
        ]:
            run_all(Booster.grow, growing)
            yield Step(0.8 + 0.2 * min(0.99, growing[0].rounds / goals.max()))
        [linear] = Linear.fit_each(rows, [penalty])
        trees = [booster.trees() for booster in boosters]
        yield Step(
            1.0,
            Ensemble(
                cluster_model=cluster_model,
                linear=linear,
                inputs=inputs,
                trees=trees,
                mixes=mixes,
                selection=choice,
                n_tree_rows=len(rows),
            ),
        )

    def _cross_validate(
        self,
    ) -> Generator[Step[Ensemble], None, tuple[Array, Array, float, list[int]]]:
        """The members' held-out log-odds and the claims' labels, fold by fold; and the best
        penalty and rounds."""
        splits = self.two_classes().splits(FOLDS, self.seed)
        is_fraud = np.concatenate([self.is_fraud[held_out] for _, held_out in splits])

        def start(split: tuple[Array, Array]) -> tuple[Array, list[Booster]]:
            trainer, held_out = self.take(split[0]), self.rows.table[split[1]]
            cluster_model, kept = trainer._cluster_model()
            rows = trainer.two_classes(kept)
            inputs = TreeInputs.fit(rows.table)
            models: list[RiskModel | Linear] = [cluster_model, *Linear.fit_each(rows, PENALTIES)]
            boosters = [Booster(inputs, rows, shape, self.seed, held_out) for shape in SHAPES]
            return np.array([model.log_odds(held_out) for model in models]), boosters

        log_odds, boosters = zip(*run_all(start, splits), strict=True)
        of_clusters, *of_linear = np.concatenate(log_odds, axis=1)
        best = int(np.argmin([boosting.log_loss(each, is_fraud) for each in of_linear]))
        trials = [EarlyStopping(folds, is_fraud) for folds in zip(*boosters, strict=True)]
        while growing := [trial for trial in trials if trial.is_growing]:
            run_all(Booster.grow, [fold for trial in growing for fold in trial.folds])
            run_all(EarlyStopping.measure, growing)
            # Most trials stop early, so the bar moves fastest at first.
            yield Step(
                0.1 + 0.7 * (growing[0].folds[0].rounds / (MAX_ROUNDS + ROUNDS_PER_STEP)) ** 0.5
            )
        members = np.array([of_clusters, of_linear[best], *(trial.log_odds for trial in trials)])
        return members, is_fraud, PENALTIES[best], [trial.best_rounds for trial in trials]
