import os
import sys
from pathlib import Path

import pytest
from streamlit.runtime.pages_manager import PagesManager

from engine.cases.fitting import fit_model
from engine.claims.sample import sample_claims
from engine.cli import main as cli
from engine.core.progress import finish
from tests.support import analyse


@pytest.fixture(scope="session")
def data():
    """The folder of public files. Where CLAIMSCOPE_DATA names it, it must be there."""
    named = os.environ.get("CLAIMSCOPE_DATA")
    folder = Path(named or Path(__file__).parents[2] / "shared" / "data").resolve()
    if not folder.is_dir():
        (pytest.fail if named else pytest.skip)(f"No public data in {folder}: set CLAIMSCOPE_DATA.")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or writes the real workspace."""
    monkeypatch.setenv("CLAIMSCOPE_HOME", str(folder := tmp_path / "workspace"))
    return folder


@pytest.fixture
def sample():
    return sample_claims(3_000, seed=7)


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `claimscope ARGUMENTS` and return its exit status, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["claimscope", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture
def through_app_py(monkeypatch):
    """As `st.App` does in production: otherwise a page would run without its frame."""
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)


@pytest.fixture(scope="session")
def past():
    return analyse(sample_claims(3_000, seed=7))


@pytest.fixture(scope="session")
def fit(past):
    return finish(fit_model(past, []))


@pytest.fixture
def new():
    return sample_claims(400, seed=8).drop(columns="fraud")
