"""Each kernel against its naive version, on seeded random shapes."""

import numpy as np
import pytest
from sklearn import metrics

from engine import silhouette_score
from engine.clustering.batches import Points, Restarts, run_batches
from engine.features.relief import relief_f
from engine.kernels.logistic import loss_and_gradient
from engine.kernels.seeding import seed_plus_plus, seed_randomly
from engine.kernels.tiles import aligned_zeros, class_masks, to_tiles
from engine.stats.separation import davies_bouldin
from tests import naive
from tests.support import skewed

seeds = pytest.mark.parametrize("seed", range(12))


def random_case(seed):
    generator = np.random.default_rng(seed)
    n_rows = generator.choice([63, 64, 65, 200, 777])
    X = skewed(generator, n_rows, generator.choice([1, 3, 8, 9, 33, 45]))
    return generator, X, int(generator.choice([2, 2, 3, 4, 5, 9]))


@seeds
def test_tiles_hold_the_centred_rows(seed):
    _, X, _ = random_case(seed)
    tiles = to_tiles(X + 1e9)
    rows = tiles.values.transpose(0, 2, 1).reshape(-1, X.shape[1])
    centred = X + 1e9 - tiles.origin
    np.testing.assert_allclose(rows[: len(X)], centred, rtol=1e-6)
    assert not rows[len(X) :].any()
    np.testing.assert_allclose(tiles.sums, centred.sum(axis=0), atol=1e-3)
    np.testing.assert_allclose(tiles.squares, (centred**2).sum(axis=0), rtol=1e-6)


@seeds
def test_a_batch_of_runs_matches_lloyd(seed):
    generator, X, k = random_case(seed)
    weights = generator.random((7, X.shape[1])) + 0.05
    classes = generator.integers(-1, 3, len(X))
    restarts = Restarts(k, X[:k], max_iter=4, tol=0)
    runs = [
        (batch, run)
        for batch in run_batches(Points(X), weights, restarts, lambda batch: batch)
        for run in range(len(batch.centres))
    ]
    for (batch, run), run_weights in zip(runs, weights, strict=True):
        centres, labels, inertia = naive.lloyd(X, X[:k], run_weights, 4)
        np.testing.assert_array_equal(batch.labels(run), labels)
        np.testing.assert_allclose(batch.centres[run], centres, atol=1e-5)
        assert batch.runs.inertia[run] == pytest.approx(inertia, rel=1e-5)
        counts = [[((labels == c) & (classes == v)).sum() for v in range(3)] for c in range(k)]
        assert batch.class_counts(class_masks(classes, 3))[run].tolist() == counts


@seeds
def test_plus_plus_picks_the_same_rows(seed):
    generator, X, k = random_case(seed)
    tiles = to_tiles(X, np.float64)
    weights, draws = generator.random((3, X.shape[1])), generator.random((3, k, 3))
    centres = np.empty((3, k, X.shape[1]))
    n_tiles = len(tiles.values)
    work_space = aligned_zeros((n_tiles, 3, 64), np.float64), np.empty((3, n_tiles))
    seed_plus_plus(tiles, weights, draws, centres, *work_space)
    for run in range(3):
        expected = naive.plus_plus(X, weights[run], draws[run])
        np.testing.assert_allclose(centres[run] + tiles.origin, expected, atol=1e-9)


def test_random_seeding_draws_different_rows_evenly():
    tiles = to_tiles(np.arange(6.0)[:, None])
    centres = np.empty((6000, 4, 1), np.float32)
    seed_randomly(tiles, np.random.default_rng(0).random((6000, 4, 3)), centres)
    rows = (centres[..., 0] + tiles.origin).astype(int)
    assert all(len(set(run)) == 4 for run in rows)
    np.testing.assert_allclose(np.bincount(rows.ravel()), 4000, rtol=0.04)


@seeds
def test_silhouette_and_davies_bouldin(seed):
    generator, X, k = random_case(seed)
    labels = generator.integers(0, k * (1 + seed % 3 * 4), len(X))
    labels[0] = 99
    X[5:9] = X[4]
    assert silhouette_score(X, labels) == pytest.approx(naive.silhouette(X, labels), abs=1e-6)
    assert davies_bouldin(X, labels) == pytest.approx(metrics.davies_bouldin_score(X, labels))


def test_silhouette_matches_scikit_learn_across_tasks():
    X = skewed(np.random.default_rng(0), 6000, 4)
    labels = np.where(X[:, 1] > 1.5, "high", np.where(X[:, 0] > 3, "wide", "usual"))
    assert silhouette_score(X, labels) == pytest.approx(metrics.silhouette_score(X, labels), 1e-5)


def test_silhouette_of_close_clusters_far_from_the_rest():
    X = (
        np.random.default_rng(0).normal(size=(90, 1))
        + np.repeat([0, 1e8, 1e8 + 4], [50, 20, 20])[:, None]
    )
    labels = np.repeat([0, 1, 2], [50, 20, 20])
    assert silhouette_score(X, labels) == pytest.approx(naive.silhouette(X, labels), abs=1e-6)


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2]])
def test_silhouette_refuses_one_cluster_or_one_per_row(labels):
    with pytest.raises(ValueError, match="at least 2, and fewer than the rows"):
        silhouette_score(np.eye(3), labels)


@seeds
def test_relief_f(seed):
    generator = np.random.default_rng(seed)
    n_rows = generator.integers(20, 300)
    points = np.c_[generator.random((n_rows, 3)), generator.integers(0, 4, (n_rows, 2))]
    points, classes = points.astype(np.float32), generator.choice(3, n_rows, p=[0.7, 0.25, 0.05])
    np.testing.assert_allclose(
        relief_f(points, classes, 5), naive.relief_f(points, classes, 5), atol=1e-6
    )


@seeds
def test_log_loss(seed):
    generator = np.random.default_rng(seed)
    columns = generator.normal(size=(4, generator.integers(50, 6000))).astype(np.float32)
    targets = generator.integers(0, 2, columns.shape[1]).astype(float)
    coefficients = generator.normal(size=4) * (seed % 3)
    found = loss_and_gradient(
        columns, np.empty((0, 0), np.uint32), targets, 0.1 * seed, coefficients, 7, columns.shape[1]
    )
    expected = naive.log_loss(columns[:, 7:], targets[7:], 0.1 * seed, coefficients)
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)
