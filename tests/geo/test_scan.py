import numpy as np
import pandas as pd
import pytest

from benchmarks.hotspots import numpy_scan
from engine.analysis.maps import find_hotspots
from engine.core.progress import finish
from engine.geo.rates import rate_table, shrunk_rates
from engine.geo.scan import scan
from engine.geo.sphere import surface_km, to_space
from tests.support import analyse


def uneven_positions(generator, n_rows):
    """A few busy cities over a thinly settled country."""
    cities = generator.uniform([35, -100], [43, -82], (12, 2))
    shares = 0.5 ** np.arange(12)
    positions = cities[generator.choice(12, n_rows, p=shares / shares.sum())]
    positions += generator.normal(0, 0.4, (n_rows, 2))
    rural = generator.random(n_rows) < 0.3
    positions[rural] = generator.uniform([35, -100], [43, -82], (rural.sum(), 2))
    return positions


def km_from(positions, point):
    points = to_space(*np.transpose(positions))
    return surface_km(np.linalg.norm(points - to_space(*point), axis=1))


@pytest.mark.parametrize("seed", range(5))
def test_the_statistic_matches_a_search_of_every_circle(seed):
    generator = np.random.default_rng(seed)
    positions = generator.uniform([10, 179], [11.5, 181], (40, 2))[generator.integers(0, 40, 300)]
    fraud = (generator.random(300) < 0.15 + 0.1 * seed * (positions[:, 0] > 11)).astype(int)

    def fit(labels):
        rate = labels.mean()
        return np.log(np.where(labels, rate, 1 - rate)).sum()

    best = 0
    for centre in np.unique(positions, axis=0):
        distances = km_from(positions, centre)
        for inside in (distances <= radius for radius in set(distances[distances <= 100])):
            if inside.mean() <= 0.5 and fraud[inside].mean() > fraud.mean():
                best = max(best, fit(fraud[inside]) + fit(fraud[~inside]) - fit(fraud))
    top = finish(scan(*positions.T, fraud, 100, seed)).table.iloc[0]
    assert top["log_likelihood_ratio"] == pytest.approx(best)
    assert top["p_value"] == pytest.approx(numpy_scan(*positions.T, fraud, seed)[1])


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_hotspot_is_found_and_a_busy_city_is_not(seed):
    generator = np.random.default_rng(seed)
    positions, centre = uneven_positions(generator, 20_000), (44.5, -90.0)
    positions[:300] = centre + generator.uniform(-0.18, 0.18, (300, 2))
    fraud = generator.random(20_000) < np.where(km_from(positions, centre) < 30, 0.24, 0.08)
    table = pd.DataFrame(positions, columns=["lat", "lon"]).assign(fraud=fraud)
    report = finish(find_hotspots(analyse(table))).report
    found = report[report["significant"]]
    assert found["kind"].iloc[0] == "circle"
    assert km_from(found[["latitude", "longitude"]].to_numpy(), centre)[0] < 30
    assert found["claims"].sum() < 600
    assert report["claims"].sum() == 20_000


def test_with_shuffled_labels_each_test_keeps_its_error_rate():
    generator = np.random.default_rng(0)
    positions = uneven_positions(generator, 4_000).round(1)
    areas = pd.factorize(positions.round() @ [1000, 1])[0]
    scan_alarms = area_alarms = 0
    for seed in range(200):
        fraud = generator.permutation(4_000) < 320
        scan_alarms += finish(scan(*positions.T, fraud, 100, seed)).table["p_value"][0] <= 0.05
        area_alarms += rate_table(areas, areas.max() + 1, fraud, 0.08)["significant"].any()
    # 5% of 200 is 10, and chance alone exceeds 16 once in forty times.
    assert 2 <= scan_alarms <= 16
    assert area_alarms <= 16


def test_one_claim_in_one_is_no_hotspot():
    rates = shrunk_rates(np.array([1, 300, 500]), np.array([1, 1000, 9000]), 0.08)
    assert rates[0] < 0.13
    assert rates[1] == pytest.approx(0.3, abs=0.02)


def test_a_fraud_entered_many_times_is_no_hotspot(sample):
    sample["fraud"] = np.random.default_rng(0).permutation(sample["fraud"].to_numpy())
    copies = pd.concat([sample, *[sample[sample["fraud"] == "Yes"].head(1)] * 25])
    copies["latitude"] += np.arange(len(copies)) % 25 * 1e-5
    assert finish(find_hotspots(analyse(copies))).circles.empty


def test_with_no_fraud_on_the_map_there_is_no_all_clear(sample):
    table = sample.drop(columns=["zip", "city", "state"])
    table.loc[table["fraud"] == "Yes", "latitude"] = np.nan
    found = finish(find_hotspots(analyse(table)))
    assert "nothing to test" in found.sentence
    assert f"not on the map: {(table['fraud'] == 'Yes').sum()}." in found.by_area.coverage
