"""Each public Python name, once its kernels are loaded."""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import engine
from benchmarks.scale.meter import Cost, measure
from engine.analysis.analysis import Analysis

_CLUSTERS = 8
# These take time in the square of the rows.
_QUADRATIC, _MAX_QUADRATIC_ROWS = ("KMedoids", "CLARANS", "silhouette_score"), 100_000


def _fit(name: str, **options: Any) -> Callable[[Any], object]:
    return lambda X: getattr(engine, name)(_CLUSTERS, random_state=0, **options).fit(X)


_USES: dict[str, Callable[[Any], object]] = {
    "BPWKMeans": _fit("BPWKMeans", beta=0.9, partition=2),
    "sweep": lambda X: engine.sweep(X, partitions=[1, 2, 4], n_init=3),
    **{name: _fit(name) for name in ("FuzzyCMeans", "SSAFCM", "PSOFCM", "SDKMeans")},
    **{name: _fit(name) for name in ("CLARA", "CLARANS", "KMedoids")},
    "silhouette_score": lambda X: engine.silhouette_score(X, np.arange(len(X)) % _CLUSTERS),
}


def _costs(path: Path) -> list[tuple[str, Cost]]:
    read, claims = engine.read_claims, []
    found = [("read_claims", measure(lambda: claims.append(read(path))))]
    analysis = Analysis.start(claims.pop())
    X = np.ascontiguousarray(analysis.space.transform(analysis.dataset.table))
    del analysis
    for name, use in _USES.items():
        if name not in _QUADRATIC or len(X) <= _MAX_QUADRATIC_ROWS:
            use(X[:200])
            found.append((name, measure(lambda: use(X))))  # noqa: B023
    return found


def costs(path: Path, _columns: list[str]) -> Iterator[tuple[str, Cost]]:
    """The estimators get the file's default feature matrix, and k 8."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        yield from fresh.submit(_costs, path).result()
