import numpy as np
import pytest
from sklearn import metrics as reference

from engine.kernels.counting import count_table
from engine.stats import cluster_metrics as metrics
from engine.stats.confusion import confusion_statistics


def test_the_papers_first_output():
    statistics = confusion_statistics(np.array([[44, 3], [5, 42]]), positive=0)
    assert statistics.pop("P-value, accuracy above that rate") < 2e-16
    printed = [0.9149, 0.8392, 0.9625, 0.5213, 0.8298, 0.7237, 0.8980, 0.9333, 0.9362, 0.8936]
    printed += [0.9167, 0.5213, 0.4681, 0.5000, 0.9156]
    np.testing.assert_allclose(list(statistics.values()), printed, atol=5e-5)


def test_statistics_with_nothing_flagged_are_undefined_not_errors():
    statistics = confusion_statistics(np.array([[90, 10], [0, 0]]), positive=1)
    assert np.isnan(statistics["Positive predictive value (precision)"])
    assert (statistics["Accuracy"], statistics["Balanced accuracy"]) == (0.9, 0.5)


@pytest.mark.parametrize("seed", range(8))
def test_counts_give_what_scikit_learn_gives_on_rows(seed):
    generator = np.random.default_rng(seed)
    clusters = generator.integers(0, 6, (2, 300))
    frauds = (generator.random((2, 300)) < 0.05 + 0.08 * clusters).astype(int)
    fitted, judged = (count_table(c, f, 7, 2) for c, f in zip(clusters, frauds, strict=True))
    rates = np.array([frauds[0][clusters[0] == c].mean() for c in range(6)])[clusters[1]]
    called = rates > frauds[0].mean()
    expected = {
        "accuracy": reference.accuracy_score(frauds[1], called),
        "balanced_accuracy": reference.balanced_accuracy_score(frauds[1], called),
        "auc": reference.roc_auc_score(frauds[1], rates),
        "rand": reference.rand_score(frauds[1], clusters[1]),
        "adjusted_rand": reference.adjusted_rand_score(frauds[1], clusters[1]),
    }
    for name, value in expected.items():
        assert metrics.METRICS[name].score(fitted, judged) == pytest.approx(value), name


def test_purity_ignores_cluster_size_and_matching_does_not():
    counts = np.array([[80, 10], [6, 4]])
    assert metrics.mean_purity(counts, counts) == pytest.approx((80 / 90 + 0.6) / 2)
    assert metrics.matched_accuracy(counts) == 0.84


def test_lift_takes_part_of_the_cluster_that_crosses_the_tenth():
    counts = np.array([[1, 3], [18, 6], [71, 1]])
    assert metrics.top_tenth_lift(counts, counts) == pytest.approx(3 + 6 * 0.25)


def test_with_several_classes_a_cluster_predicts_its_majority():
    assert metrics.predicted_classes(np.array([[50, 3, 0], [30, 20, 1], [0, 1, 2]])).tolist() == [
        0,
        0,
        2,
    ]


def test_baselines_are_those_of_knowing_nothing():
    totals = np.array([94, 6])
    names = ("accuracy", "balanced_accuracy", "auc", "lift", "adjusted_rand")
    found = [metrics.METRICS[name].baseline(totals) for name in names]
    assert found == pytest.approx([0.94, 0.5, 0.5, 1, 0])
