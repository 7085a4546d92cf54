import os

import pytest

from benchmarks.browser import Visitor, chromium, chromium_path, serve


@pytest.fixture(scope="session")
def dashboard():
    if chromium_path() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on the PATH.")
    with serve() as server, chromium() as browser:
        yield browser, server.address


@pytest.fixture
def visit(dashboard):
    """Opens tabs. None may call another host or end on a traceback."""
    browser, address = dashboard
    visitors = []

    def open_tab(path=""):
        visitors.append(Visitor(browser, address + path))
        return visitors[-1]

    yield open_tab
    for visitor in visitors:
        errors = visitor.page.get_by_test_id("stException").count()
        visitor.page.context.close()
        assert (visitor.outside_requests, errors) == ([], 0)
