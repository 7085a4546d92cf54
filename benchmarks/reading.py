"""Reading a clean file with its kinds inferred, against `pandas.read_csv`."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import race, report
from engine import read_claims
from engine.claims.sample import sample_claims


def _claims_file(n_rows: int) -> pd.DataFrame:
    """The sample's 30 columns (ids, dates, amounts, categories, text) and ten more of numbers."""
    generator = np.random.default_rng(1)
    more = {f"measure_{n}": generator.lognormal(3, 1, n_rows).round(n % 3) for n in range(10)}
    return sample_claims(n_rows, seed=1).assign(**more)


def _numbers_file(n_rows: int) -> pd.DataFrame:
    generator = np.random.default_rng(2)
    return pd.DataFrame(generator.lognormal(3, 1, (n_rows, 40)).round(2)).add_prefix("measure_")


def _time(job: str, table: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "claims.csv", index=False)
        runners = {"ours": lambda: len(read_claims(path)), "pandas": lambda: len(pd.read_csv(path))}
        report(job, race(runners, rounds=11), {"pandas": 1 / 4}, "rows")


JOBS = {
    "Read 1M × 40, claims": lambda job: _time(job, _claims_file(1_000_000)),
    "Read 1M × 40, all numbers": lambda job: _time(job, _numbers_file(1_000_000)),
}
