import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score, rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from engine import CLARA, CLARANS, PSOFCM, SSAFCM, BPWKMeans, FuzzyCMeans, KMedoids, sweep
from engine.clustering.weighted_kmeans import WeightedKMeans
from tests.support import skewed


@parametrize_with_checks(
    [
        BPWKMeans(),
        WeightedKMeans(),
        FuzzyCMeans(),
        SSAFCM(),
        PSOFCM(),
        KMedoids(),
        CLARA(),
        CLARANS(),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def assert_agrees_with_scikit_learn(X, centres, beta, partition):
    scale = np.sqrt(np.where(np.arange(X.shape[1]) < partition, beta, 1 - beta))
    ours = BPWKMeans(len(centres), beta, partition, init=centres).fit(X)
    theirs = KMeans(len(centres), init=centres * scale, max_iter=100).fit(X * scale)
    assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-4)
    assert (ours.labels_ == theirs.labels_).mean() >= 0.995
    np.testing.assert_array_equal(ours.predict(X), ours.labels_)
    assert (ours.transform(X).min(axis=1) ** 2).sum() == pytest.approx(ours.inertia_, rel=1e-4)


@pytest.mark.parametrize("k", [1, 2, 5, 16])
@pytest.mark.parametrize(("beta", "partition"), [(0.9, 2), (0.1, 5), (0, 3), (1, 1), (0.7, 6)])
def test_agrees_with_scikit_learn(k, beta, partition):
    X = skewed(np.random.default_rng(k), 3000, 6)
    assert_agrees_with_scikit_learn(X, X[:k], beta, partition)


@pytest.mark.parametrize("k", [2, 8])
def test_agrees_on_raw_amounts_with_a_large_offset(k):
    X = skewed(np.random.default_rng(1), 5000, 4) * [2e4, 900, 0.01, 35] + [1e9, 5e7, -87.6, 1e12]
    assert_agrees_with_scikit_learn(X, X[:k], 0.8, 2)


def test_agrees_when_passes_are_shared_among_threads():
    X = skewed(np.random.default_rng(2), 140_000, 3)
    assert_agrees_with_scikit_learn(X, X[:4], 0.7, 1)


def test_an_empty_cluster_takes_the_farthest_row():
    X = skewed(np.random.default_rng(3), 500, 3)
    assert_agrees_with_scikit_learn(X, np.r_[X[:3], [[1e3, 1e3, 1e3]]], 0.6, 1)


def test_close_clusters_far_from_the_rest_are_told_apart():
    truth = np.repeat([0, 1, 2], [200, 50, 50])
    X = np.random.default_rng(0).normal(size=(300, 1)) + np.array([0, 1e6, 1e6 + 20])[truth, None]
    model = BPWKMeans(3, random_state=0).fit(X)
    assert adjusted_rand_score(truth, model.labels_) == 1
    np.testing.assert_array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_units_do_not_matter(scale):
    X = skewed(np.random.default_rng(0), 300, 3)
    labels = [BPWKMeans(4, init=A[:4]).fit(A).labels_ for A in (X, X * scale)]
    np.testing.assert_array_equal(*labels)


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_more_clusters_than_distinct_rows(init):
    X = np.tile([[0.1, 5], [0.7, 5], [3.3, 5]], (40, 1))
    model = BPWKMeans(8, init=init, random_state=0).fit(X)
    assert len(set(model.labels_)) == 3
    assert model.inertia_ == pytest.approx(0, abs=1e-9)
    assert np.isfinite(model.cluster_centers_).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beta": 1.5}, "beta is 1.5"),
        ({"beta": np.nan}, "beta is nan"),
        ({"partition": 0}, "partition is 0"),
        ({"partition": 4}, "partition is 4"),
        ({"beta": 0, "partition": 3}, "no weight on any feature"),
        ({"n_clusters": 21}, "more than n_samples=20"),
        ({"n_init": 0}, "n_init is 0"),
        ({"init": "best"}, "init must be"),
        ({"init": np.zeros((8, 2))}, "init must be"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        BPWKMeans(**options).fit(np.arange(60.0).reshape(20, 3))


@pytest.mark.parametrize(
    ("order", "beta", "partition", "accuracy"),
    [
        ([0, 1, 2, 3], 0.5, 1, 0.8933),
        ([3, 2, 0, 1], 0.9, 1, 0.96),
        ([3, 2, 0, 1], 0.9, 3, 0.8933),
        ([0, 1, 2, 3], 0.1, 1, 0.9333),
        ([0, 1, 2, 3], 0.1, 3, 0.96),
    ],
)
def test_the_papers_iris_accuracies(order, beta, partition, accuracy):
    X, y = load_iris(return_X_y=True)
    cell = sweep(X[:, order], y, 3, [beta], [partition], n_init=50).iloc[0]
    assert cell["accuracy"] == pytest.approx(accuracy, abs=5e-5)


@pytest.mark.parametrize("k", [2, 5])
def test_each_cell_of_a_sweep_is_a_fit(k):
    X = skewed(np.random.default_rng(4), 400, 4)
    y = np.where(X[:, 1] > 0, "fraud", "genuine")
    cells = sweep(X, y, k, n_init=4, random_state=3)
    assert len(cells) == 9 * 3
    for cell in cells.itertuples():
        model = BPWKMeans(k, cell.beta, cell.partition, n_init=4, random_state=3).fit(X)
        assert cell.inertia == pytest.approx(model.inertia_, rel=1e-9)
        assert cell.rand == pytest.approx(rand_score(y, model.labels_))
        assert cell.adjusted_rand == pytest.approx(adjusted_rand_score(y, model.labels_))
        assert cell.accuracy_max >= max(cell.accuracy, cell.accuracy_mean - 1e-12)


def test_the_thread_count_changes_no_digit():
    script = """
import hashlib, numpy as np
from engine import SSAFCM, BPWKMeans, KMedoids, silhouette_score, sweep
from engine.claims.sample import sample_claims
from engine.core.progress import finish
from tests.support import analyse, skewed
X = skewed(np.random.default_rng(0), 140_000, 3)
model = BPWKMeans(5, n_init=1, random_state=0).fit(X)
scores = finish(analyse(sample_claims(60_000)).score_claims()).values
parts = model.cluster_centers_, sweep(X[:9000], n_clusters=3).to_numpy(), scores
parts += SSAFCM(3, random_state=0).fit(X).membership_, KMedoids(random_state=0).fit(X[:900]).labels_
print(hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest())
print(silhouette_score(X[:5000], model.labels_[:5000]))
"""
    variables = ("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | dict.fromkeys(variables, count)
        )
        for count in ("1", "3")
    }
    assert len(outputs) == 1
