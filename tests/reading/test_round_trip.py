"""A random table, written in a random dialect, reads back with its values."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from engine import read_claims

WORDS = [
    "Police",
    "None",
    "São Paulo",
    "Müller & Söhne",
    'the "big" one',
    "a,b;c|d",
    "two\nlines",
    "=1+1",
    "NA",
]
NUMBER_STYLES = [("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")]
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%d %B %Y"]


def random_column(generator, n_rows, thousands, decimal):
    """The cells as written, and the values that they stand for."""
    kind = generator.choice(["number", "date", "category", "code"])
    if kind == "number":
        values = generator.normal(0, 10.0 ** generator.integers(1, 7), n_rows).round(2).tolist()
        marks, money = (
            {ord(","): thousands, ord("."): decimal},
            generator.choice(["{}", "${} ", "{} €"]),
        )
        minus = generator.choice(["-{}", "({})"])
        cells = [
            (minus if v < 0 else "{}").format(
                money.format(f"{abs(v):,.2f}".translate(marks)).strip()
            )
            for v in values
        ]
    elif kind == "date":
        days = pd.to_timedelta(generator.integers(0, 3000, n_rows), "D")
        values = [pd.Timestamp("2015-06-25"), *(pd.Timestamp("2012-01-01") + days[1:])]
        style = generator.choice(DATE_STYLES)
        cells = [value.strftime(style) for value in values]
    elif kind == "category":
        cells = values = ["Police", "None", *generator.choice(WORDS, n_rows - 2).tolist()]
    else:
        cells = values = [f"{number:09d}" for number in generator.integers(1, 10**7, n_rows)]
    return cells, values


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_in_a_random_dialect(seed):
    generator = np.random.default_rng(seed)
    n_rows, style = generator.integers(8, 80), NUMBER_STYLES[generator.integers(5)]
    columns = [random_column(generator, n_rows, *style) for _ in range(generator.integers(3, 9))]
    names = [f"Größe {letter}" for letter in "abcdefgh"[: len(columns)]]
    rows = [names, *map(list, zip(*(cells for cells, _ in columns), strict=True))]
    titles = [["Claims export"], []] * generator.integers(2)
    if gap := generator.integers(2):
        rows.insert(generator.integers(2, n_rows), [""] * generator.choice([0, len(names)]))
    csv.writer(
        stream := io.StringIO(),
        delimiter=generator.choice([",", ";", "\t", "|"]),
        quoting=int(generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=generator.choice(["\n", "\r\n"]),
    ).writerows(titles + rows)
    content = stream.getvalue().encode(generator.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    claims = read_claims(gzip.compress(content) if generator.random() < 0.2 else content)
    assert list(claims.columns) == names
    assert claims.n_set_aside == len(titles) + gap
    for name, (cells, values) in zip(names, columns, strict=True):
        assert claims.written[name].tolist() == cells
        assert claims.table[name].tolist() == values
