"""Generated inputs for the benchmarks."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import expit

_VOCABULARY = 30_000


def descriptions(
    n_texts: int, n_themes: int, generator: np.random.Generator
) -> tuple[list[str], NDArray[np.int64]]:
    """Texts of 3 to about 40 words, and their themes. Word frequencies follow Zipf's law, and a
    third of the words come from the text's theme."""
    letters = generator.choice(list("abcdefghiklmnoprstuw"), (_VOCABULARY, 7))
    vocabulary = pa.array(["".join(word) for word in letters])
    themes = generator.choice(n_themes, n_texts, p=generator.dirichlet(np.full(n_themes, 3)))
    lengths = 3 + generator.negative_binomial(3, 0.25, n_texts)
    ranks = (_VOCABULARY ** generator.random(lengths.sum())).astype(np.int64)
    of_theme = generator.integers(50, _VOCABULARY, (n_themes, 200))[
        themes.repeat(lengths), ranks % 200
    ]
    words = np.where(generator.random(len(ranks)) < 1 / 3, of_theme, ranks)
    lists = pa.ListArray.from_arrays(np.r_[0, lengths.cumsum()], vocabulary.take(words))
    return pc.binary_join(lists, " ").to_pylist(), themes


def _labels(log_odds: NDArray[np.float64], generator: np.random.Generator) -> NDArray[np.str_]:
    is_fraud = generator.random(len(log_odds)) < expit(log_odds - log_odds.mean() - 3)
    return np.where(generator.random(len(log_odds)) < 0.1, "", np.where(is_fraud, "Yes", "No"))


def _codes(prefix: str, numbers: NDArray[np.int64]) -> pd.Series:
    return prefix + pd.Series(numbers).astype("str")


def narrow_numbers(n_rows: int, generator: np.random.Generator) -> pd.DataFrame:
    """Eight skewed numbers, a position and a label."""
    hidden = generator.normal(size=(8, n_rows)) + 0.5 * generator.normal(size=n_rows)
    table = pd.DataFrame(np.exp(5 + hidden.T).round(2)).add_prefix("measure_")
    table["latitude"] = generator.normal(48, 1.5, n_rows).round(4)
    table["longitude"] = generator.normal(9, 2.5, n_rows).round(4)
    log_odds = 0.8 * hidden[0] - 0.6 * hidden[1] + 0.5 * hidden[2] * hidden[3]
    return table.assign(fraud=_labels(log_odds, generator))


def wide_categories(n_rows: int, generator: np.random.Generator) -> pd.DataFrame:
    """Eighty columns of 2 to 30 uneven categories, a few of which matter, and a label."""
    columns, log_odds = {}, np.zeros(n_rows)
    for position in range(80):
        count = int(generator.integers(2, 31))
        codes = (count * generator.random(n_rows) ** 2).astype(np.int64)
        columns[f"answer_{position}"] = pd.Categorical.from_codes(
            codes, _codes("a", np.arange(count))
        )
        log_odds += generator.normal(0, 0.5 * (position % 8 == 0), count)[codes]
    return pd.DataFrame(columns | {"fraud": _labels(log_odds, generator)})


def many_values(n_rows: int, generator: np.random.Generator) -> pd.DataFrame:
    """Ids, times, a provider per 20 claims, 3,000 diagnoses, money, places, texts and a label."""
    provider = (n_rows // 20 * generator.random(n_rows) ** 2).astype(np.int64)
    diagnosis = (3_000 ** generator.random(n_rows)).astype(np.int64)
    happened = np.datetime64("2022-01-01T00:00") + generator.integers(0, 1_500_000, n_rows)
    delay, amount = generator.lognormal(1, 1, n_rows), generator.lognormal(7, 1.2, n_rows)
    towns = generator.uniform((30, -120), (47, -75), (300, 2))
    place = towns[provider % len(towns)] + generator.normal(0, 0.1, (n_rows, 2))
    log_odds = 0.5 * np.log(amount * delay) + generator.normal(0, 0.8, n_rows)[provider]
    return pd.DataFrame(
        {
            "claim_id": _codes("CL", 10**8 + generator.permutation(n_rows)),
            "policy_number": _codes("P", generator.integers(10**6, 10**6 + 2 * n_rows, n_rows)),
            "loss_date": happened.astype("M8[s]"),
            "report_date": (happened.astype("M8[D]") + delay.astype(np.int64)).astype("M8[s]"),
            "provider": _codes("Clinic ", provider),
            "diagnosis": _codes("D", diagnosis),
            "age": generator.integers(18, 90, n_rows),
            "claim_amount": amount.round(2),
            "latitude": place[:, 0].round(5),
            "longitude": place[:, 1].round(5),
            "description": descriptions(n_rows, 12, generator)[0],
            "fraud": _labels(log_odds + generator.normal(0, 0.5, 3_000)[diagnosis], generator),
        }
    )


SHAPES = {"narrow": narrow_numbers, "wide": wide_categories, "many values": many_values}


def claims_file(folder: Path, shape: str, n_rows: int, seed: int = 0) -> Path:
    """Written once per folder."""
    path = folder / f"{shape.replace(' ', '_')}_{n_rows}_{seed}.csv"
    if not path.exists():
        SHAPES[shape](n_rows, np.random.default_rng(seed)).to_csv(path, index=False)
    return path
