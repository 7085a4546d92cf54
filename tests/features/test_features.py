import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score

from engine.analysis.tuning import cluster_picture
from engine.core.progress import finish
from engine.features.dataset import Dataset
from engine.features.encodings import ENCODINGS
from engine.features.levels import Levels
from engine.features.logistic import fit_logistic
from engine.features.rankings import RANKINGS, symmetrical_uncertainty
from engine.features.space import LEARNED, FeatureSpace, Preparation, Weighting
from engine.features.training import Training
from tests.support import analyse


def training_on(table, classes, n_classes=2):
    return Training(Dataset(table, np.asarray(classes), n_classes, np.arange(len(table))), seed=0)


@pytest.fixture
def training():
    generator = np.random.default_rng(0)
    fraud = generator.integers(0, 2, 900)
    table = pd.DataFrame(
        {
            "noise": generator.normal(size=900),
            "fixed": 1.0,
            "colour": pd.Categorical(generator.choice(list("abc"), 900)),
            "amount": np.where(
                generator.random(900) < 0.02, np.nan, 1e3 * generator.normal(2 * fraud)
            ),
            "shop": pd.Categorical(np.where(generator.random(900) < 0.8, fraud, 2 - fraud)),
        }
    )
    return training_on(table, fraud)


@pytest.mark.parametrize(
    "name", ["scorecard", "forest impurity", "forest permutation", "relief", "uncertainty"]
)
def test_rankers_put_the_telling_features_first(training, name):
    ranking = FeatureSpace.fit(training, Preparation("z-score", name)).ranking
    assert set(ranking.index[:2]) == {"amount", "shop"}


def test_the_laplacian_score_finds_structure_without_a_label():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.random((500, 6)))
    table[[6, 7]] = generator.integers(0, 3, (500, 1)) + generator.normal(0, 0.1, (500, 2))
    importances = RANKINGS["laplacian"].importances(training_on(table, np.full(500, -1), 0))
    assert set(importances.argsort()[-2:]) == {6, 7}


def test_own_order_comes_first_and_top_n_cuts(training):
    space = FeatureSpace.fit(training, Preparation("z-score", "own", ("shop", "gone", "amount"), 3))
    assert list(space.encoders) == ["shop", "amount", "noise"]


def test_a_categorical_column_is_one_feature_at_the_partition(training):
    space = FeatureSpace.fit(training, Preparation("z-score", "own", ("colour",), 2))
    assert space.column_weights(Weighting(0.75, 1)).tolist() == [0.75, 0.75, 0.75, 0.25]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_have_their_scale_and_no_gaps(training, encoding):
    matrix = FeatureSpace.fit(training, Preparation(encoding, "own", ("amount",))).transform(
        training.rows.table
    )
    amount = matrix[:, 0]
    assert np.isfinite(matrix).all()
    if encoding == "min-max":
        assert (amount.min(), amount.max()) == (0, 1)
    elif encoding == "evidence":
        assert amount.min() < -1 < 1 < amount.max() < 5
    else:
        spread = training.rows.table["amount"].std() if encoding == "unscaled" else 1
        assert amount.std() == pytest.approx(spread, rel=0.02)


def test_evidence_is_smoothed_with_twenty_pseudo_claims():
    table = pd.DataFrame({"shop": pd.Categorical(["a"] * 20 + ["b"] * 80, ["a", "b", "unseen"])})
    evidence = training_on(table, [1] * 10 + [0] * 80 + [1] * 10).scorecard.evidence["shop"]
    expected = [0, np.log(14 / 26 * 4), np.log(14 / 86 * 4), 0]
    np.testing.assert_allclose(evidence.weights, expected, atol=1e-6)


def test_a_column_of_all_different_values_gets_no_weight():
    table = pd.DataFrame({"name": pd.Categorical(np.arange(400))})
    scorecard = training_on(table, np.arange(400) % 4 == 0).scorecard
    assert np.abs(scorecard.cross_fitted).max() < 1e-6


def test_learned_weights_on_evidence_are_the_squared_coefficients(training):
    space = FeatureSpace.fit(training, Preparation("evidence", "scorecard", top_n=2))
    ratios = (
        space.column_weights(LEARNED) / training.scorecard.coefficients[list(space.encoders)] ** 2
    )
    assert ratios.iloc[0] == pytest.approx(ratios.iloc[1], rel=1e-4)


def test_numbers_fall_into_eight_equal_ranges_with_missing_apart():
    values = pd.Series([*range(1, 81), np.nan], name="age", dtype=float)
    levels = Levels.fit(values)
    assert np.bincount(levels.codes(values)).tolist() == [1] + [10] * 8
    phrases = [levels.describe(codes) for codes in ([0], [1], [2, 3], [8])]
    assert phrases == [
        "age is missing",
        "age is 10 or less",
        "age is over 10 and up to 30",
        "age is over 70",
    ]


def test_logistic_regression_matches_scikit_learn_and_keeps_its_sign():
    generator = np.random.default_rng(0)
    columns = generator.normal(1, [[1], [3], [0.2]], (3, 2000)).astype(np.float32)
    fraud = (generator.logistic(size=2000) < [1, -0.4, 2] @ columns - 3).astype(int)
    for non_negative, kept in ((False, [0, 1, 2]), (True, [0, 2])):
        intercept, coefficients = fit_logistic(columns, fraud, np.ones(3), non_negative)
        expected = LogisticRegression(tol=1e-9).fit(columns[kept].T.astype(float), fraud)
        np.testing.assert_allclose(coefficients[kept], expected.coef_[0], atol=2e-3)
        assert intercept == pytest.approx(expected.intercept_[0], abs=3e-3)
    assert coefficients[1] == 0


def test_symmetrical_uncertainty_is_normalised_mutual_information():
    first, noise = np.random.default_rng(0).integers(0, 5, (2, 300))
    second = (first + noise) // 4
    assert symmetrical_uncertainty(first, second) == pytest.approx(
        normalized_mutual_info_score(first, second)
    )


def test_dates_become_days_weekdays_and_months(sample):
    table = analyse(sample).dataset.table
    days = (sample["incident_date"] - sample["policy_start"]).dt.days
    assert table["days from policy_start to incident_date"].tolist() == days.tolist()
    assert (
        table["weekday of incident_date"].tolist() == sample["incident_date"].dt.day_name().tolist()
    )
    assert table["days from incident_date to report_date"].min() == 0


@pytest.mark.parametrize("encoding", ["z-score", "min-max", "unscaled"])
def test_extreme_numbers_still_cluster(sample, encoding):
    table = sample.head(300).assign(tiny=lambda t: t["witnesses"] * 1e-300)
    table.loc[:2, "parts_amount"] = [1e39, 1e300, -1e300]
    analysis = analyse(table, label=None).changed(preparation=Preparation(encoding, "laplacian"))
    assert np.isfinite(finish(analysis.score_claims()).values).all()
    assert np.isfinite(cluster_picture(analysis).points).all()
