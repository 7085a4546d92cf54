"""`flag` on a million claims, against the same recipe on pandas and scikit-learn."""

import tempfile
from functools import partial
from pathlib import Path

from sklearn.metrics import roc_auc_score

from benchmarks.files import SHAPES, claims_file
from benchmarks.scale.commands import run
from benchmarks.timing import race, report
from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.core.progress import finish

_ROWS = 1_000_000


def _time(job: str, shape: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder) / "sample.csv", Path(folder) / "out.csv"
        if shape in SHAPES:
            path = claims_file(Path(folder), shape, _ROWS, seed=2)
        else:
            run("-m", "engine", "sample", "--rows", _ROWS, "--out", path)
        timings = race(
            {
                "ours": partial(
                    run, "-m", "engine", "flag", path, "--label", "fraud", "--out", out
                ),
                "pandas and scikit-learn": partial(run, "-m", "benchmarks.flag_peer", path, out),
            }
        )
        analysis, size = Analysis.start(read_claims(path)), path.stat().st_size / 1e9
        is_known = analysis.facts.is_fraud >= 0
        risks = finish(analysis.score_claims()).values[is_known]
        aucs = (
            roc_auc_score(analysis.facts.is_fraud[is_known], risks),
            float(out.with_suffix(".auc").read_text()),
        )
    scored = {
        name: (seconds, auc)
        for (name, (seconds, _)), auc in zip(timings.items(), aucs, strict=True)
    }
    memory = f"{timings['ours'][1].gigabytes:.2f} GB of {max(2, 8 * size):.2f} allowed; ROC AUC"
    report(job, scored, {"pandas and scikit-learn": 3}, memory)


JOBS = {
    f"flag, 1M claims, {shape}": partial(_time, shape=shape) for shape in (*SHAPES, "the sample")
}
