"""Each page in Chromium, from the click until it has settled. The memory is the server's."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.browser import Visitor, chromium, serve
from benchmarks.scale.meter import Cost, measure


def costs(path: Path, columns: list[str]) -> Iterator[tuple[str, Cost]]:
    with serve() as server, chromium() as browser:
        # The kernels load as the server starts.
        first = Visitor(browser, server.address)
        first.click("button", "Open the sample")
        first.go_to("Clusters")
        first.page.context.close()
        analyst = Visitor(browser, server.address)
        steps: dict[str, Callable[[], object]] = {"Claims (upload)": partial(analyst.upload, path)}
        for page in ("Features", "Tune", "Clusters", "Hotspots", "Narratives", "Compare"):
            if {"Hotspots": "latitude", "Narratives": "description"}.get(page, "fraud") in columns:
                steps[page] = partial(analyst.go_to, page)
        steps |= {page: partial(analyst.go_to, page) for page in ("Classifiers", "Review")}
        steps["Save analysis"] = partial(analyst.click, "button", "Save analysis")
        for name, step in steps.items():
            cost = measure(step, server.pid)
            if analyst.page.locator(
                "[data-testid=stException], [data-testid=stAlertContentError]"
            ).count():
                raise RuntimeError(analyst.text)
            yield name, cost._replace(seconds=cost.seconds - analyst.calm_seconds)
