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
    """Opens tabs. None may call another host, log an error or end on a traceback."""
    browser, shared_address = dashboard
    visitors = []

    def open_tab(path="", address=shared_address, **options):
        visitors.append(Visitor(browser, address + path, **options))
        return visitors[-1]

    yield open_tab
    faults = []
    for visitor in visitors:
        if not visitor.page.is_closed():
            faults += visitor.page.get_by_test_id("stException").all_inner_texts()
        faults += visitor.outside_requests + visitor.errors
        visitor.page.context.close()
    assert faults == []
