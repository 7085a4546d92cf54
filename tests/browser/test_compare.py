import pandas as pd

from benchmarks.browser import CHART


def test_the_default_comparison_runs_and_a_method_can_be_used(visit, sample, tmp_path):
    sample.to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    analyst.go_to("Compare")
    assert "knowing nothing scores 50.0%" in analyst.text
    assert analyst.page.locator(CHART).count() == 4
    table = pd.read_csv(analyst.download("Download CSV", tmp_path))
    assert set(table["method"]) == {
        "BPW K-means",
        "K-means",
        "SSA-FCM",
        "BPW K-means, your sliders",
    }
    assert (table["auc"] > 0.6).all()

    analyst.page.locator(".st-key-adopted").get_by_role("combobox").click()
    analyst.click("option", "SSA-FCM")
    analyst.click("button", "Use this method")
    analyst.go_to("Clusters")
    assert "Clusters by SSA-FCM" in analyst.text
    settings = pd.read_excel(
        analyst.download("Download Excel", tmp_path), "Settings", engine="openpyxl"
    )
    assert ["Method", "SSA-FCM"] in settings.to_numpy().tolist()
