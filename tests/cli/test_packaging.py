import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_carries_the_dashboard_and_the_command(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    parts = ("app.py", "pages/tune.py", "assets/logo.svg", ".streamlit/config.toml")
    assert {f"engine/dashboard/{part}" for part in parts} <= set(names)
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"engine"}
    [entry_points] = tmp_path.glob("*.dist-info/entry_points.txt")
    assert "claimscope = engine.cli.main:main" in entry_points.read_text()
    subprocess.run(
        [sys.executable, "-m", "engine", "sample", "--rows", "5", "--out", "s.csv"],
        cwd=tmp_path,
        check=True,
    )
    assert len((tmp_path / "s.csv").read_text(encoding="utf-8").splitlines()) == 6
