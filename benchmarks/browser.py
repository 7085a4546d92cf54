"""A dashboard on a loopback port and a real Chromium to drive it, for benchmarks and tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import Browser, ConsoleMessage, Locator, Route, sync_playwright

ROOT = Path(__file__).parents[1]
CHART = ".js-plotly-plot"
_BUSY = (
    "[data-test-script-state=running], [data-testid=stProgress], [data-testid=stSkeleton], "
    ".chart[aria-busy=true]"
)
_CRASH = "[data-testid=stException]"
# On a fresh, busy machine the first page waits for the compiler.
_PATIENCE_SECONDS = 240
# Once the page has settled, what a step looks for is there or never will be.
_STEP_SECONDS = 30
_CALM_SECONDS = 0.8


class Server(NamedTuple):
    address: str
    pid: int


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())


@contextmanager
def serve(
    script: Path = ROOT / "app.py", home: Path | None = None, port: int = 0
) -> Iterator[Server]:
    """A running script. Its workspace is `home`, or else an empty one."""
    if not port:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
    streamlit = [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true"]
    with (
        tempfile.TemporaryDirectory() as empty,
        subprocess.Popen(
            [*streamlit, "--server.port", str(port)],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"CLAIMSCOPE_HOME": str(home or empty)},
        ) as server,
    ):
        try:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not _answers(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("The dashboard did not start.")
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", server.pid)
        finally:
            server.terminate()


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Visitor:
    """One analyst's tab. A request to another host is never sent. It and any error are recorded."""

    def __init__(
        self, browser: Browser, address: str, dark: bool = False, width: int = 1280
    ) -> None:
        context = browser.new_context(
            viewport={"width": width, "height": 860}, color_scheme="dark" if dark else "light"
        )
        self.outside_requests: list[str] = []
        context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), self._refuse)
        self.page = context.new_page()
        self.page.set_default_timeout(_STEP_SECONDS * 1000)
        self.errors: list[str] = []
        self.page.on("console", self._note)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(address)
        self._wait_for_the_page()

    def reload(self) -> None:
        self.page.reload()
        self._wait_for_the_page()

    def _wait_for_the_page(self) -> None:
        self.wait_for(self.page.get_by_test_id("stMainBlockContainer").get_by_role("heading"))

    def _note(self, message: ConsoleMessage) -> None:
        # From a link to a page, Streamlit looks for its server under that page's path as well.
        is_probe = re.search(r"\d/\w+/_stcore/(health|host-config)$", message.location["url"])
        if message.type == "error" and not is_probe:
            self.errors.append(f"{message.text} ({message.location['url']})")

    def wait_for(self, wanted: Locator) -> None:
        """Patiently, unless the page crashes first."""
        either = wanted.or_(self.page.locator(_CRASH)).first
        either.wait_for(timeout=_PATIENCE_SECONDS * 1000)
        self.settle()

    def _refuse(self, route: Route) -> None:
        self.outside_requests.append(route.request.url)
        route.abort()

    def settle(self) -> None:
        """Wait until no script or job has been running for a while."""
        deadline = (busy_at := time.monotonic()) + _PATIENCE_SECONDS
        while (now := time.monotonic()) < busy_at + _CALM_SECONDS:
            if now > deadline:
                raise TimeoutError("The page never settled.")
            self.page.wait_for_timeout(100)
            if self.page.locator(_CRASH).count():
                raise RuntimeError("The page has crashed.")
            if self.page.locator(_BUSY).count():
                busy_at = time.monotonic()
        self.calm_seconds = now - busy_at

    def click(self, role: str, name: str) -> None:
        self.page.get_by_role(role, name=name).first.click()  # type: ignore[arg-type]
        self.settle()

    def go_to(self, title: str) -> None:
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.wait_for(self.page.get_by_role("heading", name=title, exact=True))

    def upload(self, path: Path) -> None:
        self.page.locator("input[type=file]").set_input_files(path)
        self.wait_for(self.page.get_by_test_id("stSidebar").get_by_text(path.name))

    def score(self, path: Path) -> None:
        """On the Review page."""
        self.click("button", "Score new claims")
        self.page.locator("input[type=file]").set_input_files(path)
        self.wait_for(self.page.get_by_text(f"waiting in {path.name}"))
        self.page.keyboard.press("Escape")
        self.settle()

    def slider(self, key: str) -> Locator:
        return self.page.locator(f".st-key-{key} input[type=range]")

    def download(self, name: str, folder: Path) -> Path:
        with self.page.expect_download(timeout=_PATIENCE_SECONDS * 1000) as download:
            self.page.get_by_role("button", name=name).first.click()
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    @property
    def text(self) -> str:
        return self.page.locator("body").inner_text()
