"""An analysis's study of classifiers, beside its default risk model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.analysis import Analysis
from engine.detection.pipelines.experiment import Experiment
from engine.detection.pipelines.plans import Plan
from engine.detection.pipelines.scoreboard import BASELINE, CHANCE, Judged, Scoreboard
from engine.detection.pipelines.triage import Triage
from engine.detection.risk import RiskModel
from engine.progress import Step
from engine.settings import DATA
from engine.stages import stage
from engine.threads import Workers


@stage(*DATA)
def experiment_of(analysis: Analysis) -> Experiment:
    claims = replace(analysis.dataset, classes=analysis.is_fraud, n_classes=2)
    return Experiment.on(claims, analysis.held_out, analysis.seed)


@stage(*DATA)
def _baseline(analysis: Analysis) -> Judged:
    experiment, default = experiment_of(analysis), analysis.with_default_model()
    is_fraud = experiment.fitting.classes
    rows = analysis.dataset.take(experiment.fitting_rows)
    model = RiskModel.fit(rows, is_fraud, default.preparation, default.clustering, analysis.seed)
    # Its risks are calibrated, so it calls fraud above the base rate, as its clusters do.
    risks = model.probabilities(experiment.scored.table)
    return Judged.of(BASELINE, risks, experiment, float(is_fraud.mean()))


@stage(*DATA)
def triage_of(analysis: Analysis) -> Triage:
    return Triage.fit(experiment_of(analysis))


def run_study(
    analysis: Analysis, plan: Plan, workers: Workers | None = None
) -> Iterator[Step[Scoreboard]]:
    experiment, baseline = experiment_of(analysis), _baseline(analysis)
    chance = Judged.of(CHANCE, np.zeros(len(experiment.scored)), experiment)
    judged: list[Judged] = []
    for run in experiment.run(plan, workers):
        judged = [*judged, Judged.of(run.title, run.scores, experiment, run=run)]
        yield Step(len(judged) / len(plan), Scoreboard(experiment, judged, baseline, chance))
