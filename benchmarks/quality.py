"""`python -m benchmarks.quality`: the default risk score on public files, beside its baselines."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import cross_val_predict

from benchmarks.timing import LABELLED_FILES, public_analysis
from engine.analysis.analysis import Analysis
from engine.core.progress import finish
from engine.features.space import FeatureSpace, Preparation

SEEDS, SHUFFLES = 5, 30


def _scores(analysis: Analysis, risks: object) -> tuple[float, float]:
    return roc_auc_score(analysis.facts.is_fraud, risks), average_precision_score(
        analysis.facts.is_fraud, risks
    )


def _logistic(analysis: Analysis) -> object:
    X = FeatureSpace.fit(analysis.training, Preparation("z-score", "file")).transform(
        analysis.dataset.table
    )
    folds = [tuple(map(np.flatnonzero, pair)) for pair in analysis.dataset.splits(5, analysis.seed)]
    model = LogisticRegression(max_iter=2000)
    return cross_val_predict(model, X, analysis.facts.is_fraud, cv=folds, method="predict_proba")[
        :, 1
    ]


def _shuffled(analysis: Analysis, seed: int) -> Analysis:
    claims, label = analysis.claims, analysis.claims[str(analysis.roles.label)]
    order = np.random.default_rng(seed).permutation(len(claims))
    values = pd.Series(label.values.array.take(order))
    columns = claims.columns | {
        label.name: replace(label, written=label.written.take(order), values=values)
    }
    return Analysis.start(replace(claims, columns=columns), analysis.roles).changed(
        features=analysis.features
    )


def main() -> None:
    print(
        "| File | Base rate | Risk score | Logistic regression | Shuffled AUC | Shuffled runs "
        "flagged |"
    )
    print("|---" * 6 + "|")
    for name in LABELLED_FILES:
        runs = [public_analysis(name, seed) for seed in range(SEEDS)]
        ours = np.mean([_scores(run, finish(run.score_claims()).values) for run in runs], axis=0)
        plain = np.mean([_scores(run, _logistic(run)) for run in runs], axis=0)
        shuffles = [_shuffled(runs[0], seed) for seed in range(SHUFFLES)]
        chance = np.mean(
            [_scores(run, finish(run.score_claims()).values)[0] for run in shuffles[:SEEDS]]
        )
        alarms = sum(run.flags.claims.any() for run in shuffles)
        print(
            f"| {name} | {runs[0].facts.is_fraud.mean():.3f} | {ours[0]:.3f} / {ours[1]:.3f} "
            f"| {plain[0]:.3f} / {plain[1]:.3f} | {chance:.3f} | {alarms} of {SHUFFLES} |"
        )


if __name__ == "__main__":
    main()
