"""Driving the pages with AppTest."""

import json
import time
from pathlib import Path

import plotly.graph_objects as plotly
from streamlit.testing.v1 import AppTest

from tests.support import as_csv

ROOT = Path(__file__).parents[1]


def settle(app):
    app.run()
    waited = []
    # A job's result can start another, as a fit starts the scoring.
    while "jobs" in app.session_state and (
        started := [job for job in app.session_state["jobs"].values() if job not in waited]
    ):
        waited += started
        assert len(waited) < 50
        for job in started:
            job.wait(120)
        app.run()
    assert not app.exception
    figures(app)
    return app


def upload(app, content, name="claims.csv"):
    app.file_uploader(key="upload").upload(name, content)
    return settle(app)


def opened(table=None):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120).run()
    return app if table is None else upload(app, as_csv(table))


def go(app, page, **tabs):
    app.switch_page(f"pages/{page}.py")
    for key, tab in tabs.items():
        app.session_state[key] = tab
    return settle(app)


def words(app):
    return " ".join(element.value for element in [*app.markdown, *app.caption]).replace("\\", "")


def click(app, label):
    next(button for button in app.button if button.label.startswith(label)).click()
    return settle(app)


def figures(app):
    """The page's charts, which Plotly checks as it builds them."""
    sent = (json.loads(element.proto.json) for element in app.get("bidi_component"))
    return [plotly.Figure(json.loads(data["figure"])) for data in sent if "figure" in data]


def wait_until(is_so, job):
    deadline = time.monotonic() + 120
    while not is_so():
        assert job.running, job.failure
        assert time.monotonic() < deadline
        job.wait(0.05)
