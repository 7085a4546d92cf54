import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris, load_wine

from engine import CLARA, CLARANS, PSOFCM, SSAFCM, FuzzyCMeans, KMedoids, read_claims
from engine.analysis.analysis import Analysis
from engine.clustering.fuzzy_cmeans import partition
from engine.features.space import FeatureSpace, Preparation
from engine.kernels.counting import count_table
from engine.kernels.swarms import particle_swarm, salp_swarm
from engine.kernels.tiles import to_tiles
from engine.stats.cluster_metrics import f_measure
from tests import naive
from tests.support import skewed


@pytest.mark.parametrize("m", [1.1, 1.37, 1.5, 2, 3, 6.5])
@pytest.mark.parametrize("seed", range(3))
def test_fcm_matches_the_papers_equations(m, seed):
    generator = np.random.default_rng(seed)
    X = skewed(generator, generator.choice([64, 130, 700]), generator.integers(2, 12)) + 1e4
    start = X[: 2 + seed] + 0.1
    model = FuzzyCMeans(len(start), m, start, max_iter=5, tol=0).fit(X)
    centres, memberships, objective = naive.fuzzy_cmeans(X, start, m, 5)
    np.testing.assert_allclose(model.cluster_centers_, centres, rtol=0, atol=1e-3)
    np.testing.assert_allclose(model.membership_, memberships, atol=1e-3)
    np.testing.assert_allclose(model.memberships(X[5:9]), model.membership_[5:9], atol=1e-6)
    assert model.objective_ == pytest.approx(objective, rel=1e-4)
    assert model.partition_coefficient_ == pytest.approx((memberships**2).sum() / len(X), abs=1e-4)
    assert model.partition_entropy_ == pytest.approx(
        -(memberships * np.log(memberships)).sum() / len(X), abs=1e-3
    )


def f_of(model, y):
    return f_measure(count_table(model.labels_, y, 3, 3))


@pytest.mark.parametrize("estimator", [FuzzyCMeans, SSAFCM, PSOFCM])
def test_the_known_values_on_iris_and_wine(estimator):
    X, y = load_iris(return_X_y=True)
    # UCI's copy, which the papers use, differs from scikit-learn's in two rows.
    X[[34, 37]] = 4.9, 3.1, 1.5, 0.1
    raw, scaled = (
        estimator(3, 2, random_state=0).fit(A) for A in (X, (X - X.min(0)) / np.ptp(X, axis=0))
    )
    assert (raw.objective_, scaled.objective_) == pytest.approx((60.576, 5.233), abs=1e-3)
    assert (f_of(raw, y), f_of(scaled, y)) == pytest.approx((0.8923, 0.8926), abs=1e-4)
    wine, kinds = load_wine(return_X_y=True)
    assert f_of(estimator(3, 2, random_state=0).fit(wine), kinds) == pytest.approx(0.6986, abs=1e-4)
    assert estimator(3).fit(X).m_ == 2


@pytest.mark.parametrize("estimator", [FuzzyCMeans, SSAFCM, PSOFCM])
@pytest.mark.parametrize("m", [1.01, 2, 10])
def test_finite_when_nearly_crisp_and_when_rows_sit_on_centres(estimator, m):
    X = np.r_[np.tile([[0.0, 0], [5, 5]], (30, 1)), [[1e4, 3]]]
    for k in (3, 5):
        model = estimator(k, m, random_state=0).fit(X)
        np.testing.assert_allclose(model.membership_.sum(axis=1), 1, atol=1e-5)
        assert np.isfinite([model.objective_, *model.cluster_centers_.ravel()]).all()
        assert len(set(model.labels_)) == 3


def test_the_swarm_never_loses_to_fcm():
    for seed in range(25):
        X = skewed(np.random.default_rng(seed), 400, 3)
        plain, swarmed = (kind(7, 1.3, random_state=seed).fit(X) for kind in (FuzzyCMeans, SSAFCM))
        assert swarmed.objective_ <= plain.objective_ == swarmed.fcm_objective_
        assert (np.diff(swarmed.convergence_) <= 0).all()


def test_a_swarms_cost_is_the_fcm_objective():
    generator = np.random.default_rng(0)
    X = skewed(generator, 150, 3).astype(np.float32)
    tiles, others = to_tiles(X, origin=np.zeros(3)), X[:2] + 0.1
    bounds = np.array([X.min(axis=0), X.max(axis=0)])
    rivals = partition(tiles, others, 1.7)[1]
    food, curve = salp_swarm(
        tiles, rivals, X[10:20].copy(), bounds, 1.7, generator.random((50, 2, 3))
    )
    assert curve[-1] == pytest.approx(
        naive.fuzzy_cmeans(X, np.r_[others, [food + 1e-6]], 1.7, 0)[2], rel=1e-4
    )
    assert curve[-1] < curve[0]
    best, curve = particle_swarm(
        tiles, X[:30].reshape(10, 3, 3).copy(), 1.7, generator.random((40, 10, 2, 3, 3), np.float32)
    )
    assert curve[-1] == pytest.approx(naive.fuzzy_cmeans(X, best, 1.7, 0)[2], rel=1e-4)
    assert curve[-1] < curve[0]


@pytest.mark.parametrize("name", ["insurance_claims.csv", "carclaims.csv"])
def test_the_collapse_on_real_claims_is_prevented(data, name):
    training = Analysis.start(read_claims(data / name)).training
    X = FeatureSpace.fit(training, Preparation("z-score", "file")).training_matrix
    assert FuzzyCMeans(2, 2.0, random_state=0).fit(X).partition_coefficient_ < 0.501
    for k in (2, 8):
        model = FuzzyCMeans(k, random_state=0).fit(X)
        assert model.partition_coefficient_ > 1.15 / k
        assert pdist(model.cluster_centers_).min() > 0.3


@pytest.mark.parametrize("seed", range(15))
def test_medoids_against_exact_pam(seed):
    generator = np.random.default_rng(seed)
    X, k = (
        skewed(generator, generator.integers(30, 140), generator.integers(1, 6)),
        generator.integers(1, 7),
    )
    exact = naive.pam(X, k)
    for estimator, allowance in ((KMedoids, 1.01), (CLARA, 1.05), (CLARANS, 1.08)):
        model = estimator(k, random_state=seed).fit(X)
        distances = np.sqrt(naive.squared_distances(X, X[model.medoid_indices_], 1))
        assert model.inertia_ == pytest.approx(distances.min(axis=1).sum(), rel=1e-5)
        assert model.inertia_ <= allowance * exact
        np.testing.assert_array_equal(model.labels_, distances.argmin(axis=1))


@pytest.mark.parametrize("m", [1, 0.5, "soft", np.nan])
def test_a_bad_fuzzifier_is_named(m):
    with pytest.raises(ValueError, match="give a number above 1"):
        FuzzyCMeans(m=m).fit(np.eye(5))


@pytest.mark.parametrize("estimator", [KMedoids, CLARA, CLARANS])
def test_no_cluster_is_empty_while_rows_differ(estimator):
    X = np.r_[np.zeros((997, 2)), [[5, 5], [9, 9], [20, 3]]]
    assert sorted(np.bincount(estimator(4, random_state=0).fit(X).labels_)) == [1, 1, 1, 997]
