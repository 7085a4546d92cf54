"""The study of 60 pipelines, against the same 60 as independent scikit-learn pipelines."""

from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from benchmarks.timing import LABELLED_FILES, public_analysis, race, report
from engine.analysis.study import experiment_of
from engine.core.threads import THREADS
from engine.features.dataset import Dataset
from engine.features.encodings import PlainEncoder
from engine.studies.classifiers.estimators import CLASSIFIERS, SMALLEST_FOREST_LEAF
from engine.studies.classifiers.plans import PRESETS, STEPS, Recipe


def fit_independently(recipe: Recipe, classifier: str, rows: Dataset, seed: int) -> Any:
    discretise, select, resample = (
        STEPS[step][name].build(seed) for step, name in vars(recipe).items()
    )
    setting = CLASSIFIERS[classifier].grid[0]
    last = CLASSIFIERS[classifier].build(setting, seed)
    if classifier == "knn":
        last = KNeighborsClassifier(setting, algorithm="brute")
    if classifier == "forest":
        last = RandomForestClassifier(
            max_features=setting, min_weight_fraction_leaf=SMALLEST_FOREST_LEAF, random_state=seed
        )
    steps = make_pipeline(*filter(None, (discretise, select, PlainEncoder("min-max"))))
    X, y = steps.fit_transform(rows.table, rows.classes), rows.classes
    kept = slice(None) if resample is None else resample.fit(X, y).sample_indices_
    return make_pipeline(steps, last.fit(X[kept], y[kept]))


def _time(job: str, file: str) -> None:
    experiment, plan = experiment_of(public_analysis(file)), PRESETS["integrated"].plan

    def mean_auc(all_scores: list[Any]) -> float:
        return float(np.mean([roc_auc_score(experiment.scored.classes, s) for s in all_scores]))

    def alone(recipe: Recipe, classifier: str) -> Any:
        pipeline = fit_independently(recipe, classifier, experiment.fitting, experiment.seed)
        return pipeline.predict_proba(experiment.scored.table)[:, 1]

    def peer() -> float:
        tasks = [
            delayed(alone)(recipe, name) for recipe in plan.recipes for name in plan.classifiers
        ]
        return mean_auc(Parallel(THREADS, "threading")(tasks))

    runners = {
        "ours": lambda: mean_auc([run.scores for run in experiment.run(plan)]),
        "scikit-learn": peer,
    }
    report(job, race(runners), {"scikit-learn": 2}, "mean ROC AUC")


JOBS = {f"60 pipelines, {file}": partial(_time, file=file) for file in list(LABELLED_FILES)[1:4]}
