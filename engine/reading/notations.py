"""The ways to read a column's numbers or dates, and the question to ask when two remain."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from engine.core.arrays import Array
from engine.core.errors import AmbiguousFileError
from engine.reading.cells import (
    folded,
    matches,
)
from engine.reading.date_codes import read_date_numbers
from engine.reading.dates import is_year_last, split_dates
from engine.reading.distinct import FEW_VALUES, DistinctCells
from engine.reading.names import suggests
from engine.reading.numbers import (
    parse_numbers,
    units_of,
    with_currency_sign,
)
from engine.reading.options import DATE_ORDERS, DECIMALS

# By the option that chooses among them: each notation, with an example.
NOTATIONS = {"decimal": DECIMALS, "date_order": DATE_ORDERS}
_MAX_UNITS = 6
# Cents or thousands, and a space between the figure and the word.
_SPACED_FIGURE = r"\d([.,]\d\d|\D\d{3}) \D+$|^\D+ .*\d([.,]\d\d|\D\d{3})$"


def ambiguity(cause: str, notations: Iterable[str]) -> AmbiguousFileError:
    listed = list(notations)
    [option] = (option for option, examples in NOTATIONS.items() if listed[0] in examples)
    return AmbiguousFileError(cause, option, {name: NOTATIONS[option][name] for name in listed})


def as_numbers(
    cells: DistinctCells, is_number: bool, marks: Iterable[str] = DECIMALS
) -> dict[str, Array]:
    """The texts' values under each decimal mark; nothing if a sample shows no number."""
    numerals = _numerals(cells, is_number)
    if not is_number and all(
        np.isnan(parse_numbers(cells.sample(numerals), mark)).all() for mark in marks
    ):
        return {}
    return {mark: parse_numbers(numerals, mark) for mark in marks}


def as_dates(
    cells: DistinctCells,
    is_date: bool,
    may_be_year_first: bool | None = None,
    code: str | None = None,
) -> dict[str, Array]:
    """The texts' dates in each order; nothing if a sample shows no date.

    In a column that `is_date`, a bare number is one too, in `code` if that is known.
    """
    sample = cells.sample()
    is_packed = code is None and (is_date or suggests(cells.name, "date")) and is_year_last(sample)
    if not is_date and not (split_dates(sample, is_packed).numbers >= 0).all(axis=0).any():
        return {}
    parts = split_dates(cells.texts, is_packed)
    is_year_first = parts.may_be_year_first if may_be_year_first is None else may_be_year_first
    dates = {
        order: parts.read(order, cells.name) for order in list(DATE_ORDERS)[: 2 + is_year_first]
    }
    if is_date and (is_number := (parts.numbers < 0).all(axis=0) & cells.known).any():
        coded = read_date_numbers(parse_numbers(cells.texts, "point"), cells.name, code)
        return {order: np.where(is_number, coded, each) for order, each in dates.items()}
    return dates


def _numerals(cells: DistinctCells, is_number: bool) -> pa.Array:
    """The texts, with a sign in place of any word for their currency or unit.

    Unless the column `is_number`, it must look like one: in K41000 the K is no currency.
    """
    sample = cells.sample()
    if not 0 < len(units := units_of(sample)) <= _MAX_UNITS:
        return cells.texts
    is_named = suggests(cells.name, "amount") and not suggests(cells.name, "code")
    has_cents = matches(folded(sample), _SPACED_FIGURE).mean() >= 0.3
    is_amount = is_named and (len(sample) > FEW_VALUES or matches(sample, r"\d[.,]\d\d").any())
    if is_amount or (len(units) == 1 and (has_cents or is_number)):
        return with_currency_sign(cells.texts, units)
    return cells.texts
