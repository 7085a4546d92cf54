"""Each batch command, as a new process."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.browser import ROOT
from benchmarks.scale.meter import Cost, measure


def run(*arguments: object) -> Cost:
    launch = [sys.executable, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(launch, cwd=ROOT, **quiet) as process:  # type: ignore[call-overload]
        said: list[bytes] = []
        cost = measure(lambda: said.append(process.communicate()[1]), process.pid)
    if process.returncode:
        raise RuntimeError(said[0].decode())
    return cost


def costs(path: Path, columns: list[str]) -> Iterator[tuple[str, Cost]]:
    label, out = ("--label", "fraud"), ("--out", path.with_name("out.csv"))
    model = ("--model", path.with_name("model.json"))
    n_rows = path.stem.split("_")[-2]
    commands = {
        "sample": "measure_0" in columns and ("sample", "--rows", n_rows, *out),
        "inspect": ("inspect", path),
        "flag": ("flag", path, *label, *out),
        "flag --all, no label": ("flag", path, "--all", *out),
        "hotspots": "latitude" in columns and ("hotspots", path, *label, *out),
        "narratives": "description" in columns
        and ("narratives", path, "--text", "description", *out),
        "compare": ("compare", path, *label, *out),
        "experiment": ("experiment", path, *label, *out),
        "fit": ("fit", path, *label, *model, "--no-decisions"),
        "score": ("score", path, *model, *out),
    }
    for name, arguments in commands.items():
        if arguments:
            yield name, run("-m", "engine", *arguments)
