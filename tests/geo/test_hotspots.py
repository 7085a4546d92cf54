import json
from dataclasses import replace

import h3
import numpy as np
import pandas as pd
import pytest

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.analysis.groups import GroupAnalysis, Grouping, default_grouping
from engine.analysis.maps import area_counts
from engine.claims.sample import sample_claims
from engine.core.progress import finish
from engine.features.space import Weighting
from engine.geo.areas import MapSettings
from tests.support import analyse


def test_the_command_finds_the_samples_two_hotspots(command, tmp_path):
    sample_claims().to_csv(path := tmp_path / "claims.csv", index=False)
    for name in ("out.csv", "out.geojson"):
        assert command("hotspots", path, "--label", "fraud", "--out", tmp_path / name)[0] == 0
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table.columns[:7]) == [
        "latitude",
        "longitude",
        "claims",
        "frauds",
        "rate",
        "p_value",
        "significant",
    ]
    assert set(table.loc[table["significant"], "area"]) == {"Orlando", "Detroit"}
    features = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert [feature["properties"]["claims"] for feature in features] == table["claims"].tolist()
    ring, cell = features[-1]["geometry"]["coordinates"][0], table.iloc[-1]
    assert ring[0] == ring[-1]
    assert np.mean(ring[1:], axis=0) == pytest.approx(
        [cell["longitude"], cell["latitude"]], abs=0.01
    )


def test_an_areas_claims_lie_in_it_and_pass_the_filters(sample):
    analysis = analyse(sample).changed(map_settings=MapSettings(dates=("2024-01-01", "2024-12-31")))
    by_area = area_counts(analysis)
    assert by_area.table["claims"].sum() == (sample["incident_date"].dt.year == 2024).sum()
    number = by_area.table["claims"].idxmax()
    listed, area = (
        analysis.claims.cells(by_area.rows_of(by_area.of_claims, number)),
        by_area.table.loc[number],
    )
    points = listed[["latitude", "longitude"]].astype(float).to_numpy()
    assert {h3.latlng_to_cell(*point, by_area.areas.resolution) for point in points} == {
        area["code"]
    }
    assert (len(listed), (listed["fraud"] == "Yes").sum()) == (area["claims"], area["frauds"])


def test_within_a_cluster_only_held_out_labels_count(sample):
    analysis = analyse(sample).with_mapped_clusters([1, 2])
    table = area_counts(analysis).table
    assert table["claims"].sum() == (analysis.clusters < 2).sum()
    assert table["investigated"].sum() == ((analysis.clusters < 2) & analysis.held_out).sum()


def test_the_papers_figures_by_state(sample):
    by_area = area_counts(analyse(sample).changed(map_settings=MapSettings("states")))
    texas, claims = (
        by_area.table.index[by_area.table["code"] == "TX"][0],
        sample[sample["state"] == "TX"],
    )
    means = claims.groupby("fraud")["parts_amount"].mean()
    assert by_area.by_outcome("parts_amount").loc[
        texas, ["fraud", "genuine"]
    ].tolist() == pytest.approx([means["Yes"], means["No"]])
    assert by_area.by_outcome(None).loc[texas, "fraud"] == pytest.approx(
        (claims["fraud"] == "Yes").sum() / (claims["fraud"] != "").sum()
    )


def test_groups_are_clustered_on_frequency_and_mean_amounts(sample):
    ring = ["Shop 07", "Shop 19", "Shop 31"]
    sample.loc[sample["repair_shop"].isin(ring), "parts_amount"] *= 4
    shared = analyse(sample)
    model = shared.model
    groups = GroupAnalysis.of(shared, Grouping("repair_shop", ("parts_amount",))).with_clustering(2)
    listing = groups.listing.set_index("group")
    assert sorted(listing.index[listing["cluster"] == 1]) == ring
    assert listing["frequency"].to_dict() == sample["repair_shop"].value_counts().to_dict()
    assert shared.model is model


def test_the_bpw_papers_file_has_no_significant_state(command, data, tmp_path):
    command(
        "hotspots",
        data / "insurance_claims.csv",
        "--label",
        "fraud_reported",
        "--out",
        tmp_path / "out.csv",
    )
    table = pd.read_csv(tmp_path / "out.csv")
    assert (set(table["kind"]), table["claims"].sum(), table["significant"].any()) == (
        {"state"},
        1000,
        False,
    )
    assert table["p_value"].min() == pytest.approx(0.18, abs=0.005)


def test_the_papers_protocol_scores_as_well_with_shuffled_labels(data):
    analysis = Analysis.start(read_claims(data / "insurance_claims.csv"))
    protocol = finish(
        GroupAnalysis.of(analysis, replace(default_grouping(analysis), by_label=True)).protocol()
    )
    real, control = protocol.accuracies(2, Weighting(0.9, 1))
    assert (protocol.n_groups, len(protocol.spaces[0].encoders)) == (95, 7)
    assert real >= 0.9
    assert control == pytest.approx(real, abs=0.05)


def test_unplaced_rows_are_reported_and_nothing_is_called_fraud(command, data, tmp_path):
    _, _, said = command(
        "hotspots", data / "fortaleza_sinistros.csv", "--out", tmp_path / "out.csv"
    )
    table = pd.read_csv(tmp_path / "out.csv")
    assert "2,050 could not be placed" in said
    assert table["claims"].sum() == 11_290 - 2_050
    # The file itself puts one accident outside the city.
    assert table.loc[~table["latitude"].between(-4, -3.6), "claims"].sum() == 1
    assert table["frauds"].isna().all()
