"""A command that goes wrong says so, and leaves nothing behind."""

import io
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest

from engine import read_claims
from engine.export.claim_tables import export_claims

ROOT = Path(__file__).parents[2]


@pytest.fixture
def claims(sample, tmp_path):
    sample.head(900).to_csv(path := tmp_path / "claims.csv", index=False)
    return path


def start_writing(tmp_path, rows, **options):
    (tmp_path / "temp").mkdir()
    launch = [
        sys.executable,
        "-m",
        "engine",
        "sample",
        "--rows",
        str(rows),
        "--out",
        tmp_path / "out.xlsx",
    ]
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    return subprocess.Popen(
        launch, cwd=ROOT, env=environment, stderr=subprocess.PIPE, text=True, **options
    )


def test_a_workbook_with_no_room_leaves_no_claims_behind(tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    _, said = (process := start_writing(tmp_path, 3000, preexec_fn=fill_the_disk)).communicate()
    assert (process.returncode, said.count("\n")) == (2, 1)
    assert [path.name for path in tmp_path.rglob("*")] == ["temp"]


def test_closing_the_terminal_leaves_no_draft(tmp_path):
    process = start_writing(tmp_path, 100_000)
    while not any(path.is_file() for path in (tmp_path / "temp").rglob("*")):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGHUP)
    assert not process.communicate()[1]
    assert [path.name for path in tmp_path.rglob("*")] == ["temp"]


def test_a_model_replaces_only_a_model(command, claims, tmp_path):
    (victim := tmp_path / "victim.csv").write_text("claim,amount\n1,2\n")
    status, _, said = command("fit", claims, "--label", "fraud", "--model", victim)
    assert (status, victim.read_text()) == (2, "claim,amount\n1,2\n")
    assert "is not a model" in said
    (model := tmp_path / "model").write_bytes((ROOT / "tests/stored/1/model.json").read_bytes())
    assert command("fit", claims, "--label", "fraud", "--model", model)[0] == 0


def test_a_workbook_keeps_the_last_digit_of_a_long_number():
    claims = read_claims(b"amount,n\n9007199254740993,1\n12.5,2\n")
    content = export_claims(claims, claims.cells()).to_bytes("xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert [sheet["A2"].value, sheet["A3"].value] == ["9007199254740993", 12.5]


def test_flag_names_the_rows_that_inspect_does(command, claims, tmp_path):
    lines = claims.read_text().splitlines()
    claims.write_text("\n".join([*lines[:9], "", *lines[8:]]))
    said = command("flag", claims, "--label", "fraud", "--out", tmp_path / "out.csv")[2]
    assert "1 row not read: Blank: line 10" in said
    assert "1 duplicate claim" in said


def test_inspect_prints_a_long_name_whole(command, tmp_path):
    name = "the_amount_that_was_claimed_for_bodily_injury_to_third_parties_before_any_excess"
    (path := tmp_path / "claims.csv").write_text(f"{name},n\n1.5,2\n3.5,4\n")
    assert name in command("inspect", path)[1]


def test_the_kernels_load_with_nowhere_to_cache_them():
    # The only locator left finds no folder for a module on disk.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    script = "import engine; print(engine.silhouette_score([[0], [0], [1], [1]], [0, 0, 1, 1]))"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.stdout == "1.0\n", done.stderr
