import io
import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect


def test_the_map_is_drawn_offline_and_answers_a_click(visit, tmp_path):
    generator = np.random.default_rng(0)
    offsets = generator.uniform(-1, 1, (6000, 2))
    fraud = generator.random(6000) < np.where(np.hypot(*offsets.T) < 0.25, 0.5, 0.06)
    # A state abroad keeps the file's own words, which reach the tooltip.
    state = "<img src=http://claims.invalid/x>![x](http://claims.invalid/y)"
    table = pd.DataFrame(offsets + np.array([48.5, 9]), columns=["lat", "lon"]).assign(
        fraud=fraud, state=state
    )
    table.to_csv(path := tmp_path / "claims.csv", index=False)
    analyst = visit()
    fetched = []
    analyst.page.on(
        "response", lambda response: fetched.append((response.url.split("/")[-1], response.ok))
    )
    analyst.upload(path)
    analyst.go_to("Hotspots")
    assert "1 hotspot stands out from chance" in analyst.text

    def click_middle_until(text):
        chart = analyst.page.get_by_test_id("stDeckGlJsonChart")
        for _ in range(10):
            chart.hover()
            analyst.page.wait_for_timeout(700)
            chart.click()
            analyst.settle()
            if text in analyst.text.replace("\N{WORD JOINER}", ""):
                return chart
        raise AssertionError(f"A click never showed {text}")

    chart = click_middle_until("claims in this hotspot")
    listed = pd.read_csv(analyst.download("Download this list", tmp_path))
    assert f"{len(listed):,} claims in this hotspot" in analyst.text
    assert {("countries.json", True), ("states.json", True)} <= set(fetched)
    pixels = np.asarray(Image.open(io.BytesIO(chart.screenshot())).convert("RGB"), int)
    assert (pixels[..., 0] - pixels[..., 2] > 25).mean() > 0.05
    features = json.loads(analyst.download("Download GeoJSON", tmp_path).read_text())["features"]
    assert features[0]["geometry"]["coordinates"] == pytest.approx([9, 48.5], abs=0.15)

    analyst.click("radio", "Fraud rate")
    assert "claims in this hotspot" not in analyst.text
    analyst.page.get_by_test_id("stPopoverButton").filter(has_text="Map").last.click()
    analyst.click("radio", "States")
    analyst.page.keyboard.press("Escape")
    click_middle_until(f"6,000 claims in this area: {state}")
    expect(analyst.page.locator(".deck-tooltip").first).to_contain_text(state)


@pytest.mark.parametrize("labelled", [True, False])
def test_every_view_draws_after_every_other(visit, sample, tmp_path, labelled):
    sample.drop(columns=[] if labelled else "fraud").to_csv(path := tmp_path / "w.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    analyst.go_to("Hotspots")
    views = analyst.page.locator("[class*=st-key-view_]").get_by_role("radio").all_inner_texts()
    assert len(views) == 3 + labelled

    def coloured_pixels():
        picture = analyst.page.get_by_test_id("stDeckGlJsonChart").screenshot()
        pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)
        return (np.ptp(pixels, axis=2) > 45).sum()

    # Hexagons come before each of the other views, and after.
    for view in [name for other in views[1:] for name in (other, views[0])]:
        analyst.click("radio", view)
        for _ in range(20):
            if coloured_pixels() > 50:
                break
            analyst.page.wait_for_timeout(500)
        else:
            raise AssertionError(f"{view} drew nothing")
