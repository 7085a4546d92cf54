import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix, random_array
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from engine import SDKMeans
from engine.clustering import cosine
from tests import naive


def themed(seed, n_rows=200, n_themes=5):
    """Short texts as unit rows: three words of a theme's own ten, and one from anywhere."""
    generator = np.random.default_rng(seed)
    X, themes = np.zeros((n_rows, 10 * n_themes)), generator.integers(0, n_themes, n_rows)
    for row, theme in zip(X, themes, strict=True):
        row[10 * theme + generator.integers(0, 10, 3)] = generator.uniform(1, 2, 3)
        row[generator.integers(0, len(row))] += 0.6
    return normalize(X), themes


@parametrize_with_checks([SDKMeans(3)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(6))
def test_seeds_clusters_and_k_agree_with_the_naive_version(seed):
    X, _ = themed(seed)
    if seed % 2:
        X = normalize(X + np.random.default_rng(seed).normal(0, 0.05, X.shape))
    fitted = SDKMeans(7).fit(csr_array(X))
    assert fitted.seeds_.tolist() == naive.sdk_seeds(X, 7)
    labels, centres = naive.cosine_kmeans(X, fitted.seeds_)
    assert fitted.labels_.tolist() == labels.tolist()
    assert fitted.cluster_centers_ == pytest.approx(centres, abs=1e-5)
    assert fitted.within_distance_ == pytest.approx((1 - (X * centres[labels]).sum(1)).mean(), 1e-4)
    chosen, (k, indexes) = SDKMeans().fit(X), naive.sdk_choice(X)
    assert chosen.n_clusters_ == k
    assert chosen.davies_bouldin_ == pytest.approx(indexes, rel=1e-4)


def test_it_finds_planted_themes_and_their_number():
    X, themes = themed(1, 600)
    fitted = SDKMeans().fit(csr_matrix(X))
    assert (fitted.n_clusters_, adjusted_rand_score(themes, fitted.labels_) > 0.9) == (5, True)


def test_dense_sparse_rescaled_and_repeated_runs_agree(monkeypatch):
    X, _ = themed(2, 7_000)
    labels = SDKMeans(6).fit_predict(X)
    monkeypatch.setattr(cosine, "_SMALLEST_SHARED_PASS", 0)
    for same in (X, csr_array(X), X * 2.0**600):
        assert (SDKMeans(6).fit_predict(same) == labels).all()


def test_empty_rows_and_copies_are_no_seeds():
    X = np.array([[0, 0, 0]] * 5 + [[1, 0, 0], [2, 0, 0], [0, 1, 0]])
    fitted = SDKMeans(4).fit(X)
    assert (fitted.labels_.tolist(), fitted.n_clusters_) == ([-1] * 5 + [0, 0, 1], 2)
    assert fitted.predict([[0, 0, 1], [0, 3, 0]]).tolist() == [-1, 1]
    with pytest.raises(ValueError, match="Every row is zero"):
        SDKMeans(2).fit(X[:5])


def test_memory_grows_with_the_rows_and_not_their_square():
    X = random_array((60_000, 500), density=0.01, format="csr", rng=0)
    SDKMeans(2).fit(X[:50])
    tracemalloc.start()
    SDKMeans(8, max_iter=5).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6
