"""A study's results on the test claims, and the pipeline that the validation claims choose."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.claims.labels import MIN_PER_CLASS
from engine.core.arrays import Array
from engine.features.levels import show_number
from engine.kernels.counting import count_table
from engine.stats.cluster_metrics import METRICS, Metric
from engine.stats.intervals import Estimate, resample_counts
from engine.stats.ranks import friedman
from engine.stats.score_metrics import (
    Ranking,
    area_under_roc,
    average_precision,
    lift_in_top_tenth,
)
from engine.studies.classifiers.estimators import CLASSIFIERS
from engine.studies.classifiers.experiment import Experiment
from engine.studies.classifiers.pipelines import PipelineResult
from engine.studies.classifiers.plans import NONE

# A classifier calls fraud above this, as in the papers.
THRESHOLD = 0.5
BASELINE, CHANCE = "BPW risk model", "Calling everything genuine"
MEASURES = {
    "roc_auc": Metric("ROC AUC", "The chance that a fraud scores above a genuine claim.", digits=3),
    "balanced_accuracy": METRICS["balanced_accuracy"],
    "sensitivity": Metric("Sensitivity", "The share of frauds that are caught.", percent=True),
    "specificity": Metric("Specificity", "The share of genuine claims cleared.", percent=True),
    "accuracy": METRICS["accuracy"],
    "average_precision": Metric(
        "Average precision",
        "The share of frauds among the claims ranked at or above a fraud.",
        digits=3,
    ),
    "lift": METRICS["lift"],
}


def _balanced(calls: Array) -> Array:
    """From (..., called, actual) counts."""
    return np.asarray((np.diagonal(calls, axis1=-2, axis2=-1) / calls.sum(-2)).mean(-1))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model's scores, measured."""

    title: str
    validation_score: float  # the mean of balanced accuracy and ROC AUC
    test: Ranking
    estimates: dict[str, Estimate]
    run: PipelineResult | None = None

    @classmethod
    def of(
        cls,
        title: str,
        scores: Array,
        experiment: Experiment,
        threshold: float = THRESHOLD,
        run: PipelineResult | None = None,
    ) -> Evaluation:
        def measured(rows: slice) -> tuple[Ranking, Array]:
            is_fraud = experiment.scored.classes[rows]
            calls = count_table(scores[rows] > threshold, is_fraud, 2, 2)
            return Ranking(scores[rows], is_fraud, experiment.seed), calls

        validation, calls = measured(experiment.validation)
        validation_score = float(validation.value(area_under_roc) + _balanced(calls)) / 2
        test, calls = measured(experiment.test)
        resampled = _balanced(resample_counts(calls, experiment.seed, pseudo_counts=1))
        estimates = {
            "roc_auc": test.estimate(area_under_roc),
            "balanced_accuracy": Estimate.from_resamples(float(_balanced(calls)), resampled),
            "sensitivity": Estimate.of_rate(calls[1, 1], calls[:, 1].sum()),
            "specificity": Estimate.of_rate(calls[0, 0], calls[:, 0].sum()),
            "accuracy": Estimate.of_rate(calls.trace(), calls.sum()),
            "average_precision": test.estimate(average_precision),
            "lift": test.estimate(lift_in_top_tenth),
        }
        return cls(title, validation_score, test, estimates, run)

    def shown(self, measure: str) -> str:
        estimate, show = self.estimates[measure], MEASURES[measure].show
        return f"{show(estimate.value)} ({show(estimate.low)} to {show(estimate.high)})"


@dataclass(frozen=True, eq=False)
class StudyResults:
    experiment: Experiment
    pipelines: list[Evaluation]
    baseline: Evaluation
    chance: Evaluation

    @cached_property
    def runs(self) -> list[PipelineResult]:
        return [judged.run for judged in self.pipelines if judged.run is not None]

    @cached_property
    def best_first(self) -> list[Evaluation]:
        """By the validation claims. The test claims never choose."""
        return sorted(self.pipelines, key=lambda judged: -judged.validation_score)

    @property
    def chosen(self) -> Evaluation:
        return self.best_first[0]

    @cached_property
    def sentence(self) -> str:
        chosen, baseline = self.chosen, self.baseline
        gain = chosen.test.gain_over(baseline.test, area_under_roc)
        result = (
            f"**{chosen.title}** did best on the validation claims. On the test claims its ROC AUC "
            f"is **{chosen.shown('roc_auc')}** and its balanced accuracy "
            f"**{chosen.shown('balanced_accuracy')}**, against 0.5 and 50% by chance."
        )
        to_beat = baseline.estimates["roc_auc"].value
        rival = f"the default BPW risk model, whose ROC AUC is {to_beat:.3f}"
        if chosen.test.counts.sum(axis=0).min() < MIN_PER_CLASS:
            return f"{result} The test claims are **too few to tell** whether it beats {rival}."
        verdict = "beats" if gain.low > 0 else "loses to" if gain.high < 0 else "is within noise of"
        gap = f"a gap of {gain.value:+.3f}, from {gain.low:+.3f} to {gain.high:+.3f}"
        return f"{result} It **{verdict}** {rival} ({gap})."

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per pipeline, the chosen one first, each with the baselines' ROC AUC beside it."""
        rows = []
        for judged in self.best_first:
            run = judged.run
            assert run is not None
            row = {"pipeline": judged.title, **vars(run.recipe), "classifier": run.classifier}
            row |= {"chosen": judged is self.chosen, "validation_score": judged.validation_score}
            for name, estimate in judged.estimates.items():
                row |= {name: estimate.value, f"{name}_low": estimate.low}
                row |= {f"{name}_high": estimate.high}
            rows.append(
                row
                | {
                    "bpw_roc_auc": self.baseline.estimates["roc_auc"].value,
                    "base_rate": judged.test.is_fraud.mean(),
                    "setting": f"{CLASSIFIERS[run.classifier].setting} {run.setting:g}",
                    "features_kept": "; ".join(run.prepared.features or ["all"]),
                    "rows_beyond_fence": run.prepared.n_outliers,
                    "rows_fitted": run.prepared.n_rows,
                    "seconds": run.seconds,
                }
            )
        return pd.DataFrame(rows).astype({"rows_beyond_fence": "Int64"}).round(6)

    def with_intervals(self) -> pd.DataFrame:
        """For reading: the chosen pipeline, the baselines, then the other pipelines."""
        chosen, *others = self.best_first
        return pd.DataFrame(
            {"pipeline": judged.title, **{name: judged.shown(name) for name in MEASURES}}
            for judged in (chosen, self.baseline, self.chance, *others)
        )

    def grid(self, measure: str) -> pd.DataFrame:
        """Preparations × classifiers, in the plan's order; missing where not yet run."""
        cells: dict[str, dict[str, float]] = {}
        for judged, run in zip(self.pipelines, self.runs, strict=True):
            row = cells.setdefault(run.recipe.title, {})
            row[CLASSIFIERS[run.classifier].title] = judged.estimates[measure].value
        return pd.DataFrame(list(cells.values()), list(cells))

    def colour_range(self, measure: str) -> tuple[float, float]:
        """Wide enough that cells which differ only by noise look alike."""
        values, typical = self.grid(measure).stack().dropna(), self.baseline.estimates[measure]
        narrowest = max(3 * (typical.high - typical.low), 0.01)
        return min(values.min(), values.max() - narrowest), values.max()

    def mean_ranks(self, measure: str) -> pd.Series:
        """Each preparation's rank under each classifier, averaged. 1 is best."""
        grid = self.grid(measure).dropna()
        ranks = friedman(-grid.to_numpy().T, 0).mean_ranks if len(grid) > 1 else 1.0
        return pd.Series(ranks, grid.index).sort_values(kind="stable")

    def cut_points(self) -> pd.DataFrame:
        cuts = next((run.prepared.cuts for run in self.runs if run.prepared.cuts), {})
        return pd.DataFrame(
            [(name, "; ".join(map(show_number, at)) or "No cut") for name, at in cuts.items()],
            columns=["feature", "cuts"],
        )

    def selections(self) -> dict[str, list[str]]:
        """The features that each selection kept."""
        return {
            replace(run.recipe, resample=NONE).title: run.prepared.features
            for run in self.runs
            if run.prepared.features is not None
        }

    def resampled_rows(self) -> pd.DataFrame:
        found = {run.recipe.title: run.prepared for run in self.runs}
        rows = [(title, prepared.n_outliers, prepared.n_rows) for title, prepared in found.items()]
        table = pd.DataFrame(rows, columns=["preparation", "outliers", "rows"])
        return table.astype({"outliers": "Int64"})
