from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from engine import SSAFCM, FuzzyCMeans
from engine.features.discretise import MDLPDiscretiser, mdlp_cuts
from engine.features.rankings import symmetrical_uncertainty
from engine.features.relief import relief_f
from engine.features.selection import CFSSelector, TopHalfSelector, best_first
from engine.stats.score_metrics import (
    Ranking,
    area_under_roc,
    average_precision,
    fraud_rate_in_top,
)
from engine.studies.classifiers.estimators import (
    SMALLEST_FOREST_LEAF,
    HistogramForest,
    WeightedNeighbours,
)
from engine.studies.classifiers.fence import FenceSampler
from engine.studies.classifiers.samplers import RandomSampler
from tests import naive
from tests.support import skewed


def test_mdlp_cuts_iris_where_the_literature_does():
    X, y = load_iris(return_X_y=True)
    assert mdlp_cuts(X[:, 2], y) == pytest.approx([2.45, 4.75])
    assert mdlp_cuts(X[:, 3], y) == pytest.approx([0.8, 1.75])


@pytest.mark.parametrize("seed", range(12))
def test_mdlp_agrees_with_the_naive_version(seed):
    generator = np.random.default_rng(seed)
    classes = generator.integers(0, 2 + seed % 3, 250)
    values = (classes * 2.5 + generator.normal(size=250)).round(seed % 2)
    expected = naive.mdlp_cuts(values, classes)
    assert expected
    assert mdlp_cuts(values, classes) == pytest.approx(expected)


def test_mdlp_leaves_noise_uncut_and_missing_values_missing():
    generator = np.random.default_rng(0)
    classes = np.arange(400) // 200
    table = pd.DataFrame({"noise": generator.random(400), "clear": classes * 10.0, "none": np.nan})
    table.loc[0, "clear"] = np.nan
    fitted = MDLPDiscretiser().fit(table, classes)
    assert [cuts.tolist() for cuts in fitted.cuts_.values()] == [[], [5], []]
    assert fitted.transform(table)["clear"].cat.codes[[0, 1, 399]].tolist() == [-1, 0, 1]


def test_symmetrical_uncertainty_on_the_weather_data():
    outlook = np.array([0, 0, 1, 2, 2, 2, 1, 0, 0, 2, 0, 1, 1, 2])
    play = np.array([0, 0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0])
    # A gain of 0.2467 bits, over entropies of 1.5774 and 0.9403.
    assert symmetrical_uncertainty(outlook, play) == pytest.approx(0.196, abs=5e-4)


@pytest.mark.parametrize("n_values", [3, 40, 100_000])
def test_symmetrical_uncertainty_agrees_with_the_naive_version(n_values):
    a, b = np.random.default_rng(1).integers(0, n_values, (2, 300))
    assert symmetrical_uncertainty(a, b) == pytest.approx(naive.symmetrical_uncertainty(a, b))


def test_relief_on_four_rows_worked_by_hand():
    points = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)
    # Each row's near miss differs only in the first feature, and its near hit in the second.
    assert relief_f(points, np.array([0, 0, 1, 1]), 1).tolist() == [1, -1]


def test_relief_keeps_an_interaction_that_uncertainty_cannot_see():
    table = pd.DataFrame(np.random.default_rng(2).integers(0, 2, (800, 4)) * 1.0).add_prefix("x")
    classes = (table["x1"] != table["x3"]).to_numpy(np.int64)
    assert set(TopHalfSelector("relief").fit(table, classes).kept_) == {"x1", "x3"}
    assert symmetrical_uncertainty(table["x1"].to_numpy(np.int64), classes) < 0.01


def test_cfs_on_merits_worked_by_hand():
    redundancy = np.array([[1, 0.9, 0], [0.9, 1, 0], [0, 0, 1]])
    # 0.5 alone; 0.9 / √2 = 0.636 with the third; 1.35 / √4.8 = 0.616 with all.
    assert best_first(np.array([0.5, 0.45, 0.4]), redundancy.__getitem__) == (0, 2)


@pytest.mark.parametrize("seed", range(6))
def test_cfs_finds_the_subset_that_trying_them_all_finds(seed):
    generator = np.random.default_rng(seed)
    classes = generator.integers(0, 2, 300)
    columns = [
        np.where(generator.random(300) < flips, 1 - classes, classes)
        for flips in (0.2, 0.23, 0.26, 0.5)
    ]
    columns += [columns[0] * generator.integers(1, 3, 300), generator.integers(0, 3, 300)]
    subsets = [subset for size in range(1, 7) for subset in combinations(range(6), size)]
    best = max(subsets, key=lambda s: naive.cfs_merit([columns[f] for f in s], classes))
    kept = CFSSelector().fit(pd.DataFrame(np.transpose(columns) * 1.0), classes).kept_
    assert len(best) > 1
    assert sorted(kept) == list(best)


@pytest.mark.parametrize("method", [FuzzyCMeans, SSAFCM])
def test_the_fence_drops_only_far_rows_of_the_majority_and_then_balances(method):
    X = np.random.default_rng(3).normal(size=(1000, 3))
    X[:450, 0] += 6
    X[[5, 6, 990], 1] += 12
    y = (np.arange(1000) >= 900).astype(np.int64)
    sampler = FenceSampler(method).fit(X, y)
    balanced = y[sampler.sample_indices_]
    assert sampler.n_outliers_ == 2
    assert np.bincount(balanced).tolist() == [100, 100]
    assert {5, 6, 990} & set(sampler.sample_indices_) == {990}


def test_random_samplers_balance_the_classes():
    y = (np.arange(100) % 10 == 0).astype(np.int64)
    over, under = (RandomSampler(up).fit(y[:, None], y).sample_indices_ for up in (True, False))
    assert np.bincount(y[over]).tolist() == [90, 90]
    assert set(over) == set(range(100))
    assert np.bincount(y[under]).tolist() == [10, 10]
    assert len(set(under)) == 20


def test_weighted_neighbours_vote_as_scikit_learn_does_on_repeated_rows():
    generator = np.random.default_rng(4)
    X, y = skewed(generator, 400, 5).astype(np.float32), generator.integers(0, 2, 300)
    weights = generator.integers(1, 4, 300)
    ours = WeightedNeighbours(7).fit(X[:300], y, weights * 1.0).predict_proba(X[300:])
    theirs = KNeighborsClassifier(7).fit(X[:300].repeat(weights, axis=0), y.repeat(weights))
    assert ours == pytest.approx(theirs.predict_proba(X[300:]))


def test_tied_neighbours_share_their_votes():
    fitted = WeightedNeighbours(1).fit(np.zeros((2, 1)), np.array([0, 1]), np.array([30.0, 10.0]))
    assert fitted.predict_proba(np.zeros((1, 1))).tolist() == [[0.75, 0.25]]
    many = WeightedNeighbours(5).fit(np.eye(100), np.arange(100) // 70)
    assert many.predict_proba(np.zeros((1, 100)))[0] == pytest.approx([0.7, 0.3])


def test_the_forest_agrees_with_scikit_learn_also_on_merged_rows():
    generator = np.random.default_rng(5)
    X = generator.integers(0, 3, (6000, 4)) * 1.0
    y = (generator.random(6000) < 0.05 + 0.1 * X[:, 0] * X[:, 1]).astype(np.int64)
    theirs = RandomForestClassifier(
        max_features=0.5, min_weight_fraction_leaf=SMALLEST_FOREST_LEAF, random_state=0
    ).fit(X, y)
    merged, weights = np.unique(np.c_[X, y], axis=0, return_counts=True)
    ours = HistogramForest(0.5).fit(merged[:, :4], merged[:, 4], weights * 1.0)
    assert np.abs(ours.predict_proba(X) - theirs.predict_proba(X)).mean() < 0.015


@pytest.mark.parametrize("digits", [0, 1, 8])
def test_measures_of_a_ranking_agree_with_scikit_learn(digits):
    generator = np.random.default_rng(digits)
    is_fraud = (generator.random(900) < 0.1).astype(np.int64)
    scores = (is_fraud + generator.normal(size=900)).round(digits)
    ranking = Ranking(scores, is_fraud, 0)
    assert ranking.value(area_under_roc) == pytest.approx(roc_auc_score(is_fraud, scores))
    assert ranking.value(average_precision) == pytest.approx(
        average_precision_score(is_fraud, scores)
    )


def test_tied_claims_share_the_last_places_at_the_top():
    assert fraud_rate_in_top(np.array([[0, 2], [6, 2], [10, 0]]), 0.3) == pytest.approx(3 / 6)


def test_a_paired_gain_is_rarely_claimed_between_equals_and_found_when_real():
    def gain(seed, edge):
        generator = np.random.default_rng(seed)
        is_fraud = (generator.random(1000) < 0.2).astype(np.int64)
        shared = is_fraud + generator.normal(size=1000)
        first, second = shared + generator.normal(0, 0.4, (2, 1000))
        better = Ranking(first + edge * is_fraud, is_fraud, seed)
        return better.gain_over(Ranking(second, is_fraud, seed), area_under_roc)

    assert sum(not g.low < 0 < g.high for g in (gain(seed, 0) for seed in range(30))) <= 4
    assert gain(0, 0.3).low > 0
