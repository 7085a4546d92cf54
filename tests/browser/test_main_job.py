import io

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect


def click_cell(visitor, row_from_top, column):
    """On the quick heatmap of 11 × 12 cells, inside its margins."""
    box = visitor.page.locator(".st-key-heatmap .chart").bounding_box()
    x = box["x"] + 48 + (box["width"] - 106) * (column + 0.5) / 12
    visitor.page.mouse.click(x, box["y"] + 6 + (box["height"] - 52) * (row_from_top + 0.5) / 11)
    visitor.settle()


def expect_sliders(visitor, beta, partition):
    """On a busy machine, a page can look settled before it has taken up a click."""
    for key, value in (("beta", beta), ("partition", partition)):
        expect(visitor.slider(key)).to_have_value(str(value), timeout=30_000)
    visitor.settle()


def test_upload_tune_and_download(visit, sample, tmp_path, command):
    sample.to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    analyst.go_to("Tune")
    verdict = analyst.page.get_by_text("held-out claims, balanced accuracy")
    before = verdict.inner_text()
    analyst.slider("beta").press("Home")
    expect(verdict).not_to_have_text(before)
    analyst.settle()
    expect_sliders(analyst, 0, 4)

    click_cell(analyst, 3, 1)
    expect_sliders(analyst, 0.7, 2)
    analyst.slider("partition").press("End")
    analyst.page.wait_for_timeout(500)
    analyst.settle()
    click_cell(analyst, 3, 1)
    expect_sliders(analyst, 0.7, 2)

    analyst.go_to("Features")
    analyst.go_to("Tune")
    expect_sliders(analyst, 0.7, 2)
    analyst.go_to("Clusters")
    downloaded = analyst.download("Download CSV", tmp_path)
    command(
        "flag",
        path,
        "--label",
        "fraud",
        "--beta",
        0.7,
        "--partition",
        2,
        "--out",
        tmp_path / "out.csv",
    )
    assert downloaded.read_bytes() == (tmp_path / "out.csv").read_bytes()
    flagged = pd.read_csv(downloaded)
    assert (flagged["fraud"] == "Yes").mean() > 2 * (sample["fraud"] == "Yes").mean()

    assert 1 in set(flagged["cluster"])
    analyst.page.locator(".st-key-flagged").get_by_text("1", exact=True).click()
    analyst.page.get_by_role("button", name="Undo my flags").wait_for()
    analyst.settle()
    sheets = pd.read_excel(
        analyst.download("Download Excel", tmp_path), sheet_name=None, engine="openpyxl"
    )
    assert set(sheets["Claims"]["cluster"]) == set(flagged["cluster"]) - {1}
    assert ["Cluster 1", "cleared by hand"] in sheets["Settings"].to_numpy().tolist()


def test_two_visitors_neither_crash_the_server_nor_see_each_other(visit, sample, tmp_path):
    visitors = {"north": visit(), "south": visit()}
    for (name, visitor), rows in zip(visitors.items(), (sample[:1400], sample[1400:]), strict=True):
        assert "north" not in visitor.text
        (tmp_path / name).mkdir()
        rows.assign(office=name).to_csv(tmp_path / name / "claims.csv", index=False)
        visitor.upload(tmp_path / name / "claims.csv")
        visitor.go_to("Tune")
    for key in ("clusters", "beta", "clusters", "partition", "clusters"):
        for visitor, arrow in zip(visitors.values(), ("ArrowLeft", "ArrowRight"), strict=True):
            visitor.slider(key).press(arrow)
            visitor.page.wait_for_timeout(150)
    for (name, visitor), count in zip(visitors.items(), (1400, 1600), strict=True):
        visitor.settle()
        assert f"{count:,} claims" in visitor.text
        visitor.go_to("Clusters")
        assert set(pd.read_csv(visitor.download("Download CSV", tmp_path / name))["office"]) == {
            name
        }


def test_a_columns_kind_can_be_corrected(visit, sample, tmp_path):
    sample[["witnesses", "city", "fraud"]].to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    cell = analyst.page.get_by_test_id("glide-cell-1-0")
    expect(cell).to_have_text("number")
    analyst.page.get_by_test_id("stDataFrame").first.click(position={"x": 30, "y": 50})
    for key in ("ArrowRight", "Enter"):
        analyst.page.wait_for_timeout(300)
        analyst.page.keyboard.press(key)
    analyst.page.get_by_role("option", name="category").click()
    analyst.settle()
    expect(analyst.page.get_by_test_id("glide-cell-5-0")).to_contain_text(", 2, 3")


def test_a_deep_link_opens_with_the_navigation(visit):
    analyst = visit("/tune")
    assert "Prepare" in analyst.text
    analyst.click("button", "Open the sample")
    assert "clearly above plain K-means" in analyst.text


def test_a_request_to_another_host_would_be_noticed(visit):
    visitor = visit()
    visitor.page.evaluate("fetch('http://claims.invalid/').catch(() => {})")
    assert visitor.outside_requests.pop() == "http://claims.invalid/"
    visitor.settle()
    assert "claims.invalid" in visitor.errors.pop()


def test_the_picture_of_the_clusters_shows_its_claims(visit, sample, tmp_path):
    sample.drop(columns="fraud").to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    analyst.go_to("Tune")
    picture = Image.open(io.BytesIO(analyst.page.locator(".chart").last.screenshot()))
    is_coloured = np.ptp(np.asarray(picture.convert("RGB")), axis=2) > 30
    # The numbered badges alone colour less than a hundredth of it.
    assert is_coloured.mean() > 0.03
