import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.analysis.comparison import adopt, candidates, comparison_of
from engine.analysis.maps import area_counts
from engine.clustering.borrowed import NearestLabelled, dbscan
from engine.clustering.methods import METHODS
from engine.core.progress import finish
from engine.export.results import Results
from engine.stats.ranks import friedman, holm
from engine.studies.clusterers.comparison import Candidate
from engine.studies.clusterers.results import ComparisonResults
from tests.support import analyse


def compared(analysis, field, metric="balanced_accuracy"):
    return ComparisonResults(
        comparison_of(analysis), finish(comparison_of(analysis).run(field)), metric
    )


def test_the_ssa_fcm_papers_ranks():
    test = friedman(np.tile([4, 3, 2, 1], (7, 1)), control=3)
    assert (test.statistic, test.iman_davenport) == (21, np.inf)
    np.testing.assert_allclose(test.z[:3], [4.35, 2.90, 1.45], atol=0.005)
    assert test.holm_p[2] == pytest.approx(0.074, abs=5e-4)


def test_holm():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_with_shuffled_labels_every_method_is_at_chance_and_none_wins(sample):
    sample["fraud"] = np.random.default_rng(0).permutation(sample["fraud"].to_numpy())
    result = compared(analyse(sample.head(2000)), candidates(list(METHODS), {}))
    assert len(result.finished) == len(METHODS)
    assert (result.leaderboard["balanced_accuracy"] - 0.5).abs().max() < 0.06
    assert "within noise" in result.sentence


def test_a_clear_winner_is_named_and_the_sliders_cannot_lead(sample):
    analysis = analyse(sample)
    sliders = Candidate("bpw", weighting=analysis.clustering.weighting)
    result = compared(analysis, [Candidate("optics"), sliders, Candidate("kmeans")], "auc")
    table = result.leaderboard
    assert result.sentence.startswith("K-means wins")
    assert table["method"].tolist() == ["K-means", "OPTICS", "BPW K-means, your sliders"]
    assert table["auc"][2] > table["auc"][0] > table["auc"][1]
    assert "chosen on this data" in table["notes"][2]
    assert np.diag(result.agreements).tolist() == [1, 1, 1]


def test_equal_methods_seldom_get_a_winner(data):
    claims = read_claims(data / "carclaims.csv")
    runs = (Analysis.start(claims, seed=seed) for seed in range(0, 100, 5))
    sentences = [compared(run, candidates(["kmeans", "kmeans++"], {})).sentence for run in runs]
    assert sum("wins" in sentence for sentence in sentences) <= 3


def test_each_claim_is_held_out_once(sample):
    comparison = comparison_of(analyse(sample))
    assert sum(len(fold.classes) for fold in comparison.folds) == (sample["fraud"] != "").sum()
    assert len({fold.space.training.seed for fold in comparison.folds}) == 5


def test_one_methods_failure_leaves_the_others_standing(sample, monkeypatch):
    def explode(_request):
        raise MemoryError("out of room")

    monkeypatch.setitem(METHODS, "birch", replace(METHODS["birch"], build=explode))
    table = compared(analyse(sample), candidates(["birch", "kmeans"], {})).leaderboard.set_index(
        "method"
    )
    assert table.loc["BIRCH", "notes"] == "Failed: out of room"
    assert table.loc["K-means", "auc"] > 0.6


def test_a_new_row_beyond_the_radius_is_noise():
    X = np.r_[np.random.default_rng(0).normal([[0]] * 60 + [[9]] * 40, 0.2), [[30]]]
    model = NearestLabelled(lambda rows: dbscan(rows, 1), np.ones(1), 1, has_noise=True).fit(X)
    assert model.predict(np.array([[0.1], [9.2], [5], [30]])).tolist() == [0, 1, 2, 2]


@pytest.mark.parametrize("label", ["fraud", None])
@pytest.mark.parametrize("method", METHODS)
def test_any_method_can_be_used_for_clusters_and_hotspots(sample, method, label):
    analysis = adopt(analyse(sample.head(700), label), Candidate(method))
    results = Results(analysis, finish(analysis.score_claims()))
    export = results.export(results.all_rows())
    assert export.table["risk_score"].notna().all()
    assert export.more_sheets["Clusters"]["claims"].sum() == 700
    assert ["Method", METHODS[method].title] in export.more_sheets["Settings"].to_numpy().tolist()
    assert area_counts(analysis).flagged["flagged"].sum() == analysis.flags.claims.sum()


def test_without_labels_the_command_reports_internal_measures(command, sample, tmp_path):
    sample.head(400).to_csv(tmp_path / "in.csv", index=False)
    command(
        "compare",
        tmp_path / "in.csv",
        "--method",
        "fcm",
        "--method",
        "clara",
        "--out",
        tmp_path / "out.csv",
    )
    table = pd.read_csv(tmp_path / "out.csv")
    assert set(table["method"]) == {"FCM", "CLARA"}
    assert table[["silhouette", "davies_bouldin", "stability"]].notna().all(axis=None)
    assert "auc" not in table


@pytest.mark.skipif(sys.platform != "linux", reason="Peak memory is read from /proc.")
def test_all_methods_finish_on_carclaims_under_two_gigabytes(data, tmp_path):
    script = "import atexit; from engine.cli.main import main\n"
    script += "atexit.register(lambda: print(open('/proc/self/status').read())); main()"
    arguments = [
        "compare",
        data / "carclaims.csv",
        "--label",
        "FraudFound",
        "--out",
        tmp_path / "out.csv",
    ]
    status = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["auc"].notna().sum() == len(METHODS)
    assert int(status.split("VmHWM:")[1].split()[0]) < 2_000_000
