"""A study: many pipelines on one split into fitting, validation and test claims."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, product
from operator import itemgetter

import numpy as np

from engine.core.arrays import Array
from engine.core.threads import Workers, long_tasks, spans
from engine.features.dataset import Dataset
from engine.features.encodings import MAX_INDICATORS
from engine.features.levels import is_categorical
from engine.features.training import enough
from engine.stats.folds import sample_rows
from engine.studies.classifiers.pipelines import PipelineResult, Rows, StepCache, Task, transform
from engine.studies.classifiers.plans import Plan, Recipe

# A file that is wide once one-hot gets a smaller sample.
_MAX_ROWS, _MIN_SAMPLED_ROWS, _MAX_CELLS = 100_000, 20_000, 20_000_000
# The first of these parts of the training claims is for validation.
_TRAINING_PARTS = 4
_GRID_FOLDS = 3
_ROWS_PER_STEP = 20_000
_UNUSED, _TEST = -2, -1


@dataclass(frozen=True, eq=False)
class Experiment:
    claims: Dataset  # of two classes
    parts: Array  # each claim's part of the training claims, or `_TEST`, or `_UNUSED`
    seed: int
    _finished: dict[tuple[Recipe, str, bool], PipelineResult] = field(default_factory=dict)

    @classmethod
    def on(cls, claims: Dataset, held_out: Array, seed: int) -> Experiment:
        labelled = np.flatnonzero(claims.usable)
        width = sum(
            min(MAX_INDICATORS, len(values.cat.categories)) if is_categorical(values) else 1
            for _, values in claims.table.items()
        )
        limit = int(np.clip(_MAX_CELLS // max(1, width), _MIN_SAMPLED_ROWS, _MAX_ROWS))
        classes = claims.classes[labelled]
        rows = labelled[sample_rows(classes, enough(classes, limit, of_each=200), seed)]
        training, parts = rows[~held_out[rows]], np.full(len(claims), _UNUSED)
        parts[rows] = _TEST
        for part, (_, members) in enumerate(claims.take(training).splits(_TRAINING_PARTS, seed)):
            parts[training[members]] = part
        claims.require_both_classes(parts == _TEST)
        return cls(claims, parts, seed)

    @property
    def fitting_rows(self) -> Array:
        return np.flatnonzero(self.parts > 0)

    @property
    def test_rows(self) -> Array:
        return np.flatnonzero(self.parts == _TEST)

    @cached_property
    def fitting(self) -> Dataset:
        return self.claims.take(self.fitting_rows)

    @cached_property
    def scored(self) -> Dataset:
        """The validation claims, then the test claims: the order of a run's scores."""
        return self.claims.take(np.r_[np.flatnonzero(self.parts == 0), self.test_rows])

    @cached_property
    def validation(self) -> slice:
        return slice(0, int((self.parts == 0).sum()))

    @property
    def test(self) -> slice:
        return slice(self.validation.stop, None)

    @property
    def sentence(self) -> str:
        studied, labelled = (self.parts != _UNUSED).sum(), self.claims.usable.sum()
        return (
            f"Fitted on {len(self.fitting):,} claims, chosen on {self.validation.stop:,} and "
            f"tested on {len(self.test_rows):,}"
            + (f": a sample of the {labelled:,} labelled ones." if studied < labelled else ".")
        )

    def run(self, plan: Plan, workers: Workers | None = None) -> Iterator[PipelineResult]:
        """Each pipeline as it finishes, in the plan's order. None is fitted twice."""
        keys = list(product(plan.recipes, plan.classifiers, [plan.grid_search]))
        known = dict(self._finished)
        waiting = [
            (recipe, name) for recipe, name, search in keys if (recipe, name, search) not in known
        ]
        runs = long_tasks(Task.run, self._tasks(waiting, plan.grid_search), workers)
        for key in keys:
            run = self._finished[key] = known.get(key) or next(runs)
            yield run

    def _tasks(self, pipelines: list[tuple[Recipe, str]], grid_search: bool) -> Iterator[Task]:
        cache = StepCache(self.fitting, self.scored, self.seed)
        folds = self.fitting.splits(_GRID_FOLDS, self.seed) if grid_search else []
        inner = [StepCache(self.fitting.take(a), self.fitting.take(b), self.seed) for a, b in folds]
        for recipe, sharing in groupby(pipelines, itemgetter(0)):
            training_set, prepared = cache.prepare(recipe)
            trials = [each.prepare(recipe)[0] for each in inner]
            for _, classifier in sharing:
                yield Task(recipe, classifier, training_set, prepared, trials, self.seed)

    def score_every_claim(self, run: PipelineResult) -> Array:
        """By the run's pipeline, refitted where need be so that it never saw the claim."""
        scores = np.empty(len(self.claims))
        for part in range(_TRAINING_PARTS):
            others = self.claims.take((self.parts >= 0) & (self.parts != part))
            cache = StepCache(others, others.take(np.arange(1)), self.seed)
            fitted = cache.prepare(run.recipe)[0].fit(run.classifier, run.setting, self.seed)
            rows = np.flatnonzero(self._part_that_scores == part)
            for span in spans(len(rows), _ROWS_PER_STEP):
                some = rows[slice(*span)]
                X = transform(cache.transformers(run.recipe), self.claims.table.take(some))
                scores[some] = Rows.of(X).scored_by(fitted)
        return scores

    @cached_property
    def _part_that_scores(self) -> Array:
        """The part to leave out: that of the claim or its twins, else the validation part."""
        of_groups = np.zeros(self.claims.groups.max() + 1, np.int64)
        np.maximum.at(of_groups, self.claims.groups, self.parts)
        return np.asarray(of_groups[self.claims.groups])
