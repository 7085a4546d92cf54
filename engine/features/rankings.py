"""The ways to rank features. Each gives an importance per feature: higher comes first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.inspection import permutation_importance

from engine.core.arrays import Array
from engine.core.threads import THREADS
from engine.features.levels import Levels, is_categorical
from engine.features.neighbours import Neighbours
from engine.features.relief import relief_f, relief_points
from engine.features.training import Training

_NEIGHBOURS = 5


def _forest_inputs(training: Training) -> Array:
    """A column per feature. Categories in order of evidence give a tree its best splits."""

    def column(name: str, values: pd.Series) -> Array:
        if not is_categorical(values):
            return values.rank().to_numpy()
        if training.rows.n_classes == 2:
            return training.scorecard.training_evidence(name)
        return Levels.fit(values).codes(values)

    return np.column_stack([column(str(name), v) for name, v in training.rows.table.items()])


def _forest(inputs: Array, classes: Array, seed: int) -> Any:

    forest = RandomForestClassifier(min_samples_leaf=3, n_jobs=THREADS, random_state=seed)
    # Predictions are added up in the order in which threads finish, so predict on one.
    return forest.fit(inputs, classes).set_params(n_jobs=1)


def forest_impurity(training: Training) -> Array:
    forest = _forest(_forest_inputs(training), training.rows.classes, training.seed)
    return np.asarray(forest.feature_importances_)


def forest_permutation(training: Training) -> Array:

    def minus_squared_error(forest: Any, inputs: Array, classes: Array) -> float:
        errors = forest.predict_proba(inputs) - (classes[:, None] == forest.classes_)
        return -float((errors**2).sum(axis=1).mean())

    inputs, classes = _forest_inputs(training), training.rows.classes
    [(fitting, testing)] = training.rows.splits(1, training.seed)
    result = permutation_importance(
        _forest(inputs[fitting], classes[fitting], training.seed),
        inputs[testing],
        classes[testing],
        scoring=minus_squared_error,
        n_repeats=3,
        random_state=training.seed,
    )
    return np.asarray(result.importances_mean)


def symmetrical_uncertainty(first: Array, second: Array) -> float:
    """2·I(a; b) / (H(a) + H(b)) for two columns of codes: 0 if independent, 1 if equivalent."""
    pairs = first.astype(np.int64) * (second.max() + 1) + second
    apart = _entropy(first) + _entropy(second)
    return float(2 - 2 * _entropy(pairs) / apart) if apart else 0.0


def _entropy(codes: Array) -> float:
    # Two columns of many categories have far more possible pairs than rows.
    counts = np.bincount(pd.factorize(codes)[0] if codes.max() > 4 * len(codes) else codes)
    return float(entr(counts / len(codes)).sum())


def _uncertainties(training: Training) -> Array:
    codes = (Levels.fit(values).codes(values) for _, values in training.fitted.table.items())
    return np.array([symmetrical_uncertainty(column, training.fitted.classes) for column in codes])


def laplacian_importance(training: Training) -> Array:
    """One minus the Laplacian score on the graph that links each claim to its five nearest.

    The score is a feature's mean squared difference along links, over that between any two claims.
    """
    table = training.rows.table
    points = relief_points(table)
    neighbours = Neighbours(points, euclidean=False).nearest(points, _NEIGHBOURS + 1)[1][:, 1:]
    starts, ends = np.arange(len(points)).repeat(neighbours.shape[1]), neighbours.ravel()
    degrees = np.bincount(np.r_[starts, ends], minlength=len(points)) / (2 * len(starts))
    importances = []
    for column, (_, values) in zip(points.T, table.items(), strict=True):
        along_links = (np.abs(column[starts] - column[ends]).clip(max=1) ** 2).mean()
        if is_categorical(values):
            anywhere = 1 - (np.bincount(column.astype(np.int64), degrees) ** 2).sum()
        else:
            anywhere = 2 * (degrees * (column - (degrees * column).sum()) ** 2).sum()
        importances.append(1 - along_links / anywhere if anywhere > 1e-12 else 0.0)
    return np.array(importances)


@dataclass(frozen=True)
class FeatureRanking:
    title: str
    help: str
    importances: Callable[[Training], Array] | None = None  # None: the order is given
    suits: Callable[[int], bool] = lambda _n_classes: True
    max_rows: int | None = None  # above this, it ranks on a sample

    def rank(self, training: Training) -> pd.Series:
        """Each feature's importance, best first."""
        assert self.importances is not None
        importances = self.importances(training.sample(self.max_rows))
        ranking = pd.Series(importances, training.rows.table.columns)
        return ranking.sort_values(ascending=False, kind="stable")


RANKINGS = {
    "scorecard": FeatureRanking(
        "Scorecard",
        "How far each feature moves the odds of fraud once the others are known.",
        lambda training: training.scorecard.importances,
        lambda n_classes: n_classes == 2,
    ),
    "forest impurity": FeatureRanking(
        "Random forest, impurity",
        "The paper's choice: how much a forest's splits on each feature purify the classes.",
        forest_impurity,
        bool,
        20_000,
    ),
    "forest permutation": FeatureRanking(
        "Random forest, permutation",
        "How much worse a forest predicts unseen claims when the feature is shuffled.",
        forest_permutation,
        bool,
        10_000,
    ),
    "relief": FeatureRanking(
        "ReliefF",
        "How much more the feature differs between similar claims of different classes.",
        lambda training: relief_f(relief_points(training.rows.table), training.rows.classes),
        bool,
        30_000,
    ),
    "uncertainty": FeatureRanking(
        "Symmetrical uncertainty",
        "The information that the feature alone shares with the label, from 0 to 1.",
        _uncertainties,
        bool,
    ),
    "laplacian": FeatureRanking(
        "Laplacian score",
        "How alike the feature is on similar claims (one minus the score). It needs no label.",
        laplacian_importance,
        max_rows=10_000,
    ),
    "file": FeatureRanking("File order", "The columns as they stand in the file."),
    "own": FeatureRanking("My own order", "The features that you list come first."),
}


def rankings_for(n_classes: int) -> dict[str, FeatureRanking]:
    """The rankers that suit a label of `n_classes` (0: no label), the default first."""
    return {name: ranker for name, ranker in RANKINGS.items() if ranker.suits(n_classes)}
