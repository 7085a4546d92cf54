"""A fair contest between clusterers: the same claims, features, encoding and folds for all."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.clustering.methods import METHODS
from engine.core.arrays import Array
from engine.core.progress import Step
from engine.features.dataset import Dataset
from engine.features.space import PLAIN_KMEANS, FeatureSpace, Preparation, Weighting
from engine.features.training import Training
from engine.scoring.cluster_model import ClusterModel, ClusterSettings
from engine.stats.folds import sample_rows
from engine.stats.separation import davies_bouldin, distances_to_means, silhouette
from engine.studies.tuning.auto_tune import best_weighting
from engine.studies.tuning.projection import PICTURE_ROWS

FOLDS = 5
MAX_ROWS = 20_000
_SILHOUETTE_ROWS = 2_000


@dataclass(frozen=True)
class Candidate:
    method: str
    option: float | None = None  # None: suited to each fold's training rows
    weighting: Weighting | None = None  # None: tuned inside each fold, if the method is weighted

    @property
    def title(self) -> str:
        suffix = ", your sliders" if self.weighting else ", your setting" if self.option else ""
        return METHODS[self.method].title + suffix

    @property
    def is_hand_picked(self) -> bool:
        """Chosen by looking at the very claims that it is tested on."""
        return self.weighting is not None or self.option is not None


@dataclass(frozen=True, eq=False)
class Fold:
    space: FeatureSpace
    held_out: Array  # encoded
    classes: Array  # of the held-out rows
    probe: Array  # the same claims in every fold, to see how far clusterings agree


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One entrant on one fold."""

    settings: ClusterSettings
    model: ClusterModel
    held_out: Array  # clusters
    probe: Array
    measures: dict[str, float]


@dataclass(frozen=True, eq=False)
class MethodResult:
    candidate: Candidate
    runs: list[FoldResult]
    failure: str | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each fold has its own seed and holds out other claims, so each claim is tested once."""

    dataset: Dataset
    preparation: Preparation
    n_clusters: int
    seed: int
    _outcomes: dict[Candidate, MethodResult] = field(default_factory=dict)
    _tuned: dict[int, tuple[Weighting, float]] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Dataset:
        return self.dataset.take(self.dataset.usable).sample(MAX_ROWS, self.seed)

    @cached_property
    def probe_rows(self) -> Array:
        return sample_rows(self.rows.classes, PICTURE_ROWS, self.seed)

    @cached_property
    def folds(self) -> list[Fold]:
        folds = []
        for number, (training, held_out) in enumerate(self.rows.splits(FOLDS, self.seed)):
            space = FeatureSpace.fit(
                Training(self.rows.take(training), self.seed + number), self.preparation
            )
            matrix = space.transform(self.rows.table)
            folds.append(
                Fold(space, matrix[held_out], self.rows.classes[held_out], matrix[self.probe_rows])
            )
        return folds

    def run(self, candidates: Sequence[Candidate]) -> Iterator[Step[list[MethodResult]]]:
        """The outcomes so far. An entrant that has already run is not run again."""
        outcomes: list[MethodResult] = []
        folds = self.folds
        for candidate in candidates:
            runs: list[FoldResult] = []
            while candidate not in self._outcomes:
                yield Step(
                    (len(outcomes) + len(runs) / len(folds)) / len(candidates), outcomes.copy()
                )
                try:
                    runs.append(self._run(candidate, len(runs)))
                except Exception as error:  # one method's failure must leave the others standing
                    self._outcomes[candidate] = MethodResult(
                        candidate, [], str(error) or type(error).__name__
                    )
                if len(runs) == len(folds):
                    self._outcomes[candidate] = MethodResult(candidate, runs)
            outcomes.append(self._outcomes[candidate])
        yield Step(1.0, outcomes)

    def _weighting(self, candidate: Candidate, number: int) -> tuple[Weighting, float]:
        """With the seconds that tuning it took."""
        if candidate.weighting or not METHODS[candidate.method].weighted:
            return candidate.weighting or PLAIN_KMEANS, 0.0
        if number not in self._tuned:
            started, training = time.perf_counter(), self.folds[number].space.training
            self._tuned[number] = (
                best_weighting(training, self.preparation, self.n_clusters),
                time.perf_counter() - started,
            )
        return self._tuned[number]

    def _run(self, candidate: Candidate, number: int) -> FoldResult:
        fold, (weighting, tuning_seconds) = self.folds[number], self._weighting(candidate, number)
        settings = ClusterSettings(self.n_clusters, weighting, candidate.method, candidate.option)
        started = time.perf_counter()
        model = ClusterModel.fit(fold.space, settings)
        seconds = tuning_seconds + time.perf_counter() - started
        clusters = model.predict(fold.held_out)
        some = sample_rows(fold.classes, _SILHOUETTE_ROWS, self.seed)
        # In the unweighted space, and on held-out claims, so that every method is measured alike.
        measures = {
            "silhouette": silhouette(fold.held_out[some], clusters[some]),
            "davies_bouldin": davies_bouldin(fold.held_out, clusters),
            "intra_distance": float(distances_to_means(fold.held_out, clusters).mean()),
            "clusters": len(np.unique(clusters)),
            "noise_share": np.nan
            if model.noise is None
            else float((clusters == model.noise).mean()),
            "seconds": seconds,
        }
        return FoldResult(settings, model, clusters, model.predict(fold.probe), measures)
