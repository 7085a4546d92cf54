"""The spatial scan against a vectorised NumPy version of the same statistic."""

from typing import Any

import numpy as np
from scipy.special import xlogy

from benchmarks.timing import race, report
from engine.claims.sample import sample_claims
from engine.core.progress import finish
from engine.geo.scan import SHUFFLES, Sites, Windows, scan, shuffled_cases

_RADIUS_KM = 100.0


def numpy_scan(
    latitudes: Any, longitudes: Any, is_fraud: Any, seed: int = 0
) -> tuple[float, float]:
    """The highest log-likelihood ratio and its p-value, on the same windows and shuffles."""
    sites = Sites.gather(latitudes, longitudes)
    sizes = np.bincount(sites.of_claims)
    cases = np.bincount(sites.of_claims, is_fraud).astype(np.int64)
    windows, n, all_cases = Windows.around(sites, sizes, _RADIUS_KM), sizes.sum(), int(cases.sum())
    shuffles = [
        shuffled_cases(sizes, all_cases, seed, batch) for batch in range(SHUFFLES // 64 + 1)
    ]
    worlds = np.ascontiguousarray(np.vstack([cases, *shuffles])[: 1 + SHUFFLES].T)
    x_log_x = xlogy(np.arange(n + 1.0), np.arange(n + 1.0))
    highest = np.full(
        1 + SHUFFLES, null := x_log_x[all_cases] + x_log_x[n - all_cases] - x_log_x[n]
    )
    for members in np.split(windows.members, windows.starts[1:-1]):
        size, inside = sizes[members].cumsum()[:, None], worlds[members].cumsum(axis=0)
        fits = x_log_x[inside] + x_log_x[size - inside] + x_log_x[all_cases - inside]
        fits += x_log_x[n - size - all_cases + inside] - (x_log_x[size] + x_log_x[n - size])
        highest = np.maximum(
            highest, fits.max(axis=0, where=inside * n > size * all_cases, initial=null)
        )
    return highest[0] - null, (highest >= highest[0] - 1e-9).mean()


def _time(job: str, n_rows: int, one_region: bool) -> None:
    claims = sample_claims(n_rows, seed=5).query("fraud != ''")
    latitudes, longitudes = claims["latitude"].to_numpy(), claims["longitude"].to_numpy()
    if one_region:
        # So close that every circle can grow to half the claims: the scan's hardest case.
        shrunk = [40 + latitudes / 60, -75 + longitudes / 60]
        latitudes, longitudes = np.random.default_rng(0).normal(shrunk, 0.05)
    arguments = latitudes, longitudes, (claims["fraud"] == "Yes").to_numpy(np.int64)
    runners = {
        "ours": lambda: finish(scan(*arguments, _RADIUS_KM, 0)).table["log_likelihood_ratio"][0],
        "NumPy": lambda: numpy_scan(*arguments)[0],
    }
    report(job, race(runners), {"NumPy": 10}, "ratio")


JOBS = {
    "Scan, 20,000 claims in 17 cities": lambda job: _time(job, 20_000, one_region=False),
    "Scan, 20,000 claims in one region": lambda job: _time(job, 20_000, one_region=True),
    "Scan, 1M claims in one region": lambda job: _time(job, 1_000_000, one_region=True),
}
