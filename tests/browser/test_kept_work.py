import pandas as pd

from engine.claims.sample import sample_claims


def test_a_reload_keeps_unsaved_work_and_no_other_tab_sees_it(visit, sample, tmp_path):
    sample.to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    analyst.go_to("Tune")
    analyst.slider("beta").press("Home")
    analyst.settle()
    for _ in range(2):
        analyst.reload()
        assert float(analyst.slider("beta").input_value()) == 0
    other = analyst.page.context.new_page()
    other.goto(analyst.page.url)
    other.get_by_text("Open some claims first").wait_for()
    other.wait_for_timeout(1500)
    assert "week.csv" not in other.locator("body").inner_text()
    other.close()
    analyst.click("button", "Undo")
    assert float(analyst.slider("beta").input_value()) == 0.9

    analyst.click("button", "Save analysis")
    analyst.slider("beta").press("End")
    analyst.settle()
    analyst.reload()
    assert float(analyst.slider("beta").input_value()) == 1
    assert "Changed since it was saved" in analyst.text


def test_escape_in_a_list_changes_nothing(visit, sample, tmp_path):
    sample.to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    for role, value in {"label": "fraud", "positive": "Yes", "date": "incident_date"}.items():
        box = analyst.page.locator(f".st-key-role_{role} input")
        box.click()
        for _ in range(2):
            analyst.page.keyboard.press("Escape")
        analyst.settle()
        assert box.input_value() == value
    assert analyst.page.get_by_role("button", name="Undo").first.is_disabled()


def test_a_long_list_turns_its_pages_and_downloads_whole(visit, tmp_path):
    sample_claims(8000).to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    analyst.go_to("Tune")
    analyst.slider("clusters").press("Home")
    analyst.settle()
    analyst.go_to("Clusters")
    analyst.click("radio", "All claims")
    sizes = pd.read_csv(analyst.download("Download CSV", tmp_path))["cluster"].value_counts()
    analyst.click("tab", "Claims")
    analyst.page.get_by_role("combobox").last.fill(f"Cluster {sizes.index[0]}:")
    analyst.click("option", f"Cluster {sizes.index[0]}:")
    analyst.click("button", "Page 2")
    assert f"1,001 to 2,000 of {sizes.iloc[0]:,}" in analyst.text
    listed = pd.read_csv(analyst.download("Download this list", tmp_path))
    assert listed["cluster"].tolist() == [sizes.index[0]] * sizes.iloc[0]
    assert not listed["flagged"].all()
