"""From the release of a slider to the repainted page, against an empty Streamlit page."""

import statistics
import tempfile
from pathlib import Path

from benchmarks.browser import CHART, Visitor, chromium, serve
from benchmarks.files import claims_file
from benchmarks.timing import DATA, report

_EMPTY_PAGE = """
import streamlit as st
st.title("Empty")
st.write(st.slider("beta", 0.0, 1.0, 0.9, 0.05, key="beta"))
"""
# Stops once the script has run and ended, every chart has been drawn again, and a frame is out.
_STOPWATCH = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const undrawn = new Set(all('.js-plotly-plot'));
  for (const chart of undrawn) chart.once('plotly_afterplot', () => undrawn.delete(chart));
  let hasRun = false;
  const app = all('[data-test-script-state]')[0];
  new MutationObserver(() => hasRun = true)
    .observe(app, {attributeFilter: ['data-test-script-state']});
  // A quick script can end before the page shows that it runs, so a new answer counts too.
  const answer = () => all('[data-testid=stMarkdown]').map(text => text.textContent).join();
  const oldAnswer = answer();
  const repainted = () => (hasRun || answer() !== oldAnswer) && !undrawn.size
    && all('[data-test-script-state=notRunning]').length;
  window.lap = null;
  addEventListener('pointerup', () => {
    const start = performance.now();
    const stop = () => setTimeout(() => window.lap = performance.now() - start);
    const look = () => repainted() ? requestAnimationFrame(stop) : setTimeout(look, 2);
    look();
  }, {once: true, capture: true});
}"""
_POSITIONS = (0.6, 0.3, 0.75, 0.45, 0.85, 0.2, 0.7, 0.4, 0.9) * 2


def _drag(visitor: Visitor, key: str, position: float) -> float:
    page = visitor.page
    page.bring_to_front()
    slider = page.locator(f".st-key-{key}")
    track = slider.bounding_box()
    thumb = slider.get_by_test_id("stSliderThumbValue").locator("..").bounding_box()
    assert track is not None
    assert thumb is not None
    height = thumb["y"] + thumb["height"] / 2
    page.mouse.move(thumb["x"] + thumb["width"] / 2, height)
    page.mouse.down()
    page.mouse.move(track["x"] + position * track["width"], height, steps=3)
    page.wait_for_timeout(100)
    page.evaluate(_STOPWATCH)
    page.mouse.up()
    lap = page.wait_for_function("window.lap", polling=300, timeout=20_000)
    seconds = float(lap.json_value()) / 1000
    visitor.settle()
    return seconds


def time_sliders(job: str, claims: Path = DATA / "carclaims.csv", target: float = 1 / 3) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder) / "empty.py").write_text(_EMPTY_PAGE)
        with serve() as dashboard, serve(script) as empty_page, chromium() as browser:
            analyst, control = (
                Visitor(browser, dashboard.address),
                Visitor(browser, empty_page.address),
            )
            analyst.upload(claims)
            analyst.go_to("Tune")
            assert analyst.page.locator(CHART).count() == 2
            for key in ("beta", "partition"):
                laps = [(_drag(analyst, key, at), _drag(control, "beta", at)) for at in _POSITIONS]
                ours, empty = map(statistics.median, zip(*laps, strict=True))
                timings = {"ours": (ours, None), "empty page": (empty, None)}
                report(f"{job}, {key}", timings, {"empty page": target})


def _time_on_a_million(job: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        time_sliders(job, claims_file(Path(folder), "many values", 1_000_000, seed=1), 1 / 10)


JOBS = {
    "Slider to repaint, carclaims.csv": time_sliders,
    "Slider to repaint, 1M claims": _time_on_a_million,
}
