import pandas as pd

from benchmarks.browser import CHART


def test_a_study_survives_a_change_of_page_and_exports(visit, sample, tmp_path):
    sample.to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    analyst.go_to("Classifiers")
    assert "the default BPW risk model" in analyst.text
    analyst.page.get_by_text("Integrated study, all 60").click()
    analyst.go_to("Claims")
    analyst.go_to("Classifiers")
    analyst.click("tab", "All measures")
    assert len(pd.read_csv(analyst.download("Download CSV", tmp_path))) == 60
    for tab in ("Curves", "Mean ranks", "Triage"):
        analyst.click("tab", tab)
        assert analyst.page.locator(CHART).count() >= 1
    bands = pd.read_csv(analyst.download("Download every claim's band", tmp_path))
    assert bands["claim_id"].tolist() == sample["claim_id"].tolist()
    assert "suspicious" in set(bands["band"])
