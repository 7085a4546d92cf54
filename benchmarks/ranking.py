"""ReliefF against fast-select."""

import numpy as np
import pandas as pd
from fast_select import ReliefF

from benchmarks.timing import overlapping_claims, race, report
from engine.features.relief import relief_f, relief_points


def time_relief(job: str) -> None:
    X = overlapping_claims(15_000, 30)
    y = (X[:, 1] + X[:, 2] + np.random.default_rng(0).normal(size=len(X)) > 1.5).astype(np.int64)
    peer = ReliefF(n_neighbors=10, backend="cpu")
    peer.fit(X[:200], y[:200])
    runners = {
        "ours": lambda: relief_f(relief_points(pd.DataFrame(X)), y).max(),
        "fast-select": lambda: peer.fit(X, y).feature_importances_.max(),
    }
    report(job, race(runners), {"fast-select": 1}, "top score")


JOBS = {"ReliefF, 15,000 × 30": time_relief}
