import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect


def wait_for_pixels(analyst, are_right):
    for _ in range(20):
        picture = analyst.page.get_by_test_id("stDeckGlJsonChart").screenshot()
        if are_right(np.asarray(Image.open(io.BytesIO(picture)).convert("RGB"), int)):
            return
        analyst.page.wait_for_timeout(500)
    raise AssertionError("The map never showed it.")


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
        for _ in range(6):
            chart.hover()
            analyst.page.wait_for_timeout(700)
            chart.click()
            # Another click would take back one that is still on its way.
            for _ in range(8):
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

    # Hexagons come before each of the other views, and after.
    for view in [name for other in views[1:] for name in (other, views[0])]:
        analyst.click("radio", view)
        wait_for_pixels(analyst, lambda pixels: (np.ptp(pixels, axis=2) > 45).sum() > 50)


def test_the_street_map_comes_from_the_address_that_the_analyst_gives(visit, sample, tmp_path):
    asked, tile = [], io.BytesIO()
    Image.new("RGB", (256, 256), "#00ff00").save(tile, "png")

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            source = {"type": "raster", "tiles": [address + "/{z}/{x}/{y}.png"], "tileSize": 256}
            layers = [{"id": "streets", "type": "raster", "source": "streets"}]
            style = {"version": 8, "sources": {"streets": source}, "layers": layers}
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(tile.getvalue() if ".png" in self.path else json.dumps(style).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sample.head(600).to_csv(path := tmp_path / "week.csv", index=False)
        analyst = visit()
        analyst.upload(path)
        analyst.go_to("Hotspots")
        analyst.page.get_by_test_id("stPopoverButton").filter(has_text="Map").last.click()
        analyst.page.get_by_placeholder("style.json").fill(address + "/style.json")
        analyst.page.keyboard.press("Enter")
        analyst.settle()
        assert not asked
        analyst.page.locator(".st-key-streets label").click()
        analyst.page.keyboard.press("Escape")
        wait_for_pixels(analyst, lambda pixels: (pixels == [0, 255, 0]).all(axis=2).mean() > 0.3)
        analyst.page.close()
        server.shutdown()
    assert asked[0] == "/style.json"
