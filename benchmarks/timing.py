"""Interleaved timing, shared test data, and the table that every benchmark prints."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.claims.roles import propose_roles

DATA = Path(os.environ.get("CLAIMSCOPE_DATA", Path(__file__).parents[2] / "shared" / "data"))
# Each with its value for fraud, where the label's words do not say.
LABELLED_FILES = {
    "insurance_claims.csv": None,
    "carclaims.csv": None,
    "car_insurance_claim.csv": None,
    "premium_default.csv": "0",
    "porto_seguro_sample.csv": None,
}
_SHORTEST_ROUND_SECONDS = 0.2


def public_analysis(file: str, seed: int = 0) -> Analysis:
    claims = read_claims(DATA / file)
    roles = replace(propose_roles(claims), positive=LABELLED_FILES[file])
    return Analysis.start(claims, roles, seed)


def overlapping_claims(n_rows: int, n_columns: int, seed: int = 0) -> NDArray[np.float64]:
    """Z-scored rows from six overlapping groups of unequal size, skewed in some columns."""
    generator = np.random.default_rng(seed)
    groups = generator.choice(6, n_rows, p=[0.4, 0.25, 0.15, 0.1, 0.07, 0.03])
    X = generator.normal(0, 0.6, (6, n_columns))[groups] + generator.normal(
        size=(n_rows, n_columns)
    )
    X[:, ::3] = np.exp(0.6 * X[:, ::3])
    return np.asarray((X - X.mean(axis=0)) / X.std(axis=0))


def race(runners: Mapping[str, Callable[[], Any]], rounds: int = 3) -> dict[str, tuple[float, Any]]:
    """Each runner's median seconds and last result, taking turns. The first is warmed up."""
    next(iter(runners.values()))()
    seconds: dict[str, list[float]] = {name: [] for name in runners}
    results = {}
    for _ in range(rounds):
        for name, runner in runners.items():
            # A peer's idle threads spin for a moment, and would slow whoever runs next.
            time.sleep(0.3)
            round_started = time.perf_counter()
            while (started := time.perf_counter()) - round_started < _SHORTEST_ROUND_SECONDS:
                results[name] = runner()
                seconds[name].append(time.perf_counter() - started)
    return {name: (statistics.median(seconds[name]), results[name]) for name in runners}


def report(
    job: str,
    timings: Mapping[str, tuple[float, Any]],
    targets: Mapping[str, float],
    quality: str = "",
) -> None:
    """Print a Markdown row per peer. The first timing is ours; each result is its `quality`."""
    (_, (ours, our_quality)), *peers = timings.items()
    for peer, (seconds, peer_quality) in peers:
        ratio, target = seconds / ours, targets[peer]
        verdict = f"{_times(target)}: {'met' if ratio >= target else 'missed'}"
        result = f"{quality} {our_quality:.6g}, peer {peer_quality:.6g}" if quality else ""
        cells = (job, f"{ours:.3g}", peer, f"{seconds:.3g}", _times(ratio), verdict, result)
        print(f"| {' | '.join(cells)} |", flush=True)


def print_table(title: str, rows: Iterable[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows).map(
        lambda cell: f"{cell:.5g}" if isinstance(cell, float) else str(cell)
    )
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    print(f"\n{title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n")


def _times(ratio: float) -> str:
    return f"{ratio:.3g}× faster" if ratio >= 1 else f"{1 / ratio:.2g}× the time"
