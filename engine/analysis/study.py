"""An analysis's study of classifiers, beside its default risk model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import DATA
from engine.analysis.memo import stage
from engine.core.progress import Step
from engine.core.threads import Workers
from engine.scoring.risk import RiskModel
from engine.studies.classifiers.experiment import Experiment
from engine.studies.classifiers.plans import Plan
from engine.studies.classifiers.results import BASELINE, CHANCE, Evaluation, StudyResults
from engine.studies.classifiers.triage import Triage


@stage(*DATA)
def experiment_of(analysis: Analysis) -> Experiment:
    claims = replace(analysis.dataset, classes=analysis.facts.is_fraud, n_classes=2)
    return Experiment.on(claims, analysis.held_out, analysis.seed)


@stage(*DATA)
def _baseline(analysis: Analysis) -> Evaluation:
    experiment, default = experiment_of(analysis), analysis.with_default_model()
    is_fraud = experiment.fitting.classes
    rows = analysis.dataset.take(experiment.fitting_rows)
    model = RiskModel.fit(rows, is_fraud, default.preparation, default.clustering, analysis.seed)
    # Its risks are calibrated, so it calls fraud above the base rate, as its clusters do.
    risks = model.probabilities(experiment.scored.table)
    return Evaluation.of(BASELINE, risks, experiment, float(is_fraud.mean()))


@stage(*DATA)
def triage_of(analysis: Analysis) -> Triage:
    return Triage.fit(experiment_of(analysis))


def run_study(
    analysis: Analysis, plan: Plan, workers: Workers | None = None
) -> Iterator[Step[StudyResults]]:
    experiment, baseline = experiment_of(analysis), _baseline(analysis)
    chance = Evaluation.of(CHANCE, np.zeros(len(experiment.scored)), experiment)
    judged: list[Evaluation] = []
    for run in experiment.run(plan, workers):
        judged = [*judged, Evaluation.of(run.title, run.scores, experiment, run=run)]
        yield Step(len(judged) / len(plan), StudyResults(experiment, judged, baseline, chance))
