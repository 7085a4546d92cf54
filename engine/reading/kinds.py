"""Deciding what kind of column each is, and reading its values."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.reading.cells import (
    matches,
    to_numpy,
    trimmed,
)
from engine.reading.column import Column, merge_spellings, without_placeholders
from engine.reading.date_codes import DATE_CODES, find_date_code, is_no_date
from engine.reading.dates import is_year_last, plain_dates
from engine.reading.distinct import FEW_VALUES, DistinctCells
from engine.reading.names import suggests
from engine.reading.notations import as_dates, as_numbers
from engine.reading.numbers import (
    ROUNDED_ID,
    plain_numbers,
)
from engine.reading.options import DECIMALS, Kind

_SAMPLE = 500
_CLAIMS_PER_PARTY = 10
_WORDS_IN_PROSE = 6
_LONGEST_EXACT_NUMBER = 1e15
GROUPED_THOUSANDS = r"^-?[1-9]\d{0,2}\.\d{3}$"


@dataclass(frozen=True)
class Reading:
    """A column as read, or one for each way of reading it where its own values allow several."""

    columns: dict[str, Column]  # by the choice of `option`; under "" if there is no choice
    option: str | None = None  # "decimal" or "date_order"
    example: str = ""  # a cell that depends on the choice
    shows: dict[str, str] = field(default_factory=dict)  # the choices that its values settle


def read_column(
    name: str, written: pa.ChunkedArray, kind: Kind | None, machine_numbers: bool = False
) -> Reading:
    """Read a column as `kind`, or as the kind that its name and values suggest."""
    if kind in (None, Kind.IDENTIFIER) and _holds_rounded_ids(name, written):
        is_rounded = matches(written, ROUNDED_ID)
        ids = _strings(written).mask(is_rounded)
        return Reading(
            {"": Column(name, Kind.IDENTIFIER, written, ids, np.flatnonzero(is_rounded))}
        )
    is_dated = kind == Kind.DATE or (kind is None and suggests(name, "date"))
    if (
        is_dated
        and is_year_last(written[:_SAMPLE])
        and (dated := _read_dates(DistinctCells(name, written), kind))
    ):
        return dated
    if kind in (None, Kind.NUMBER) and (values := plain_numbers(written)) is not None:
        fractions = _fractions(written, values)
        if machine_numbers or len(fractions) == 0 or not _could_be_thousands(fractions):
            column = _from_numbers(Column(name, Kind.NUMBER, written, _series(values)), kind)
            return Reading({"": column}, shows={"decimal": "point"} if len(fractions) else {})
    if kind is None and (evident := _evident_kind(name, written)):
        return Reading({"": Column(name, evident, written, _strings(written))})
    if kind in (None, Kind.DATE) and (dates := plain_dates(written)) is not None:
        return Reading({"": Column(name, Kind.DATE, written, _series(dates))})
    cells = DistinctCells(name, written)
    reading = None
    if kind in (Kind.NUMBER, Kind.DATE) or (kind is None and cells.has_digits):
        reading = _read_numbers(cells, kind, machine_numbers) if kind != Kind.DATE else None
        if reading is None and kind != Kind.NUMBER:
            reading = _read_dates(cells, kind)
        if reading is None and kind is not None:
            raise InputError(f'Column "{name}" holds no {kind}s: choose another kind for it.')
    return reading or Reading({"": _from_words(cells, kind)})


def _holds_rounded_ids(name: str, written: pa.ChunkedArray) -> bool:
    if any(suggests(name, hint) for hint in ("identifier", "code")):
        return bool(
            pc.any(pc.match_substring(written, "E+")).as_py() and matches(written, ROUNDED_ID).any()
        )
    return not suggests(name, "amount") and bool(matches(written[:20], ROUNDED_ID).mean() >= 0.9)


def _evident_kind(name: str, written: pa.ChunkedArray) -> Kind | None:
    """Named identifiers and prose show in a few cells, which spares sorting out a million more."""
    if len(written[:_SAMPLE].unique()) <= _SAMPLE / 2:
        return None
    if suggests(name, "identifier"):
        return None if _may_name_a_party(name) else Kind.IDENTIFIER
    # No date has so many words of letters.
    n_words = pc.count_substring_regex(written[:_SAMPLE], r"\pL{2,}(\PL*\s|$)|\p{Han}")
    return Kind.TEXT if pc.mean(n_words).as_py() >= _WORDS_IN_PROSE else None


def _choose(cells: DistinctCells, option: str, options: dict[str, Array], kind: Kind) -> Reading:
    """Settle the choice on which reading fails on the fewest cells."""
    failures = {choice: cells.counts[pd.isna(v)].sum() for choice, v in options.items()}
    best = min(failures, key=lambda choice: failures[choice])
    read = ~pd.isna(options[best])
    rivals, example = {}, ""
    for choice, values in options.items():
        differs = read & ~pd.isna(values) & (values != options[best])
        only_rival = cells.counts[~read & ~pd.isna(values)].sum()
        # A rival stands while nothing speaks against it, or much speaks for it as well.
        if differs.any() and 10 * only_rival >= failures[choice] - failures[best]:
            rivals[choice], example = values, cells.texts[differs.argmax()].as_py().strip()
    if rivals:
        choices = {c: cells.column(kind, v) for c, v in options.items() if c in (best, *rivals)}
        return Reading(choices, option, example)
    settles = failures[best] < max(failures.values())
    return Reading({"": cells.column(kind, options[best])}, shows={option: best} if settles else {})


def _series(values: Array) -> pd.Series:
    return pd.Series(values, copy=False)


def _fractions(written: pa.ChunkedArray, values: Array) -> pa.ChunkedArray:
    """Some of the cells that have a decimal point."""
    head = written[:_SAMPLE].filter(pc.match_substring(written[:_SAMPLE], "."))
    if len(head) or not (values > np.floor(values)).any():
        return head
    return written.filter(values > np.floor(values))[:_SAMPLE]


def _could_be_thousands(fractions: pa.ChunkedArray) -> bool:
    return bool(matches(fractions, GROUPED_THOUSANDS).all())


def _read_numbers(cells: DistinctCells, kind: Kind | None, machine_numbers: bool) -> Reading | None:
    options = as_numbers(cells, kind == Kind.NUMBER, ["point"] if machine_numbers else DECIMALS)
    if not any(cells.mostly(~np.isnan(values), kind) for values in options.values()):
        return None
    reading = _choose(cells, "decimal", options, Kind.NUMBER)
    columns = {choice: _from_numbers(column, kind) for choice, column in reading.columns.items()}
    for column in columns.values():
        if column.kind in (Kind.IDENTIFIER, Kind.CATEGORY):
            return Reading({"": column})
    return Reading(columns, reading.option, reading.example, reading.shows)


def _read_dates(cells: DistinctCells, kind: Kind | None) -> Reading | None:
    if not cells.known.any():
        return None
    options = as_dates(cells, is_date=False) or (as_dates(cells, True) if kind else {})
    is_read = np.any([~np.isnat(dates) for dates in options.values()], axis=0)
    if not options or not cells.mostly(is_read, kind):
        return None
    if (
        kind
        and (numbers := plain_numbers(cells.written)) is not None
        and not is_year_last(cells.sample())
    ):
        # The code is kept, since a later file may be too small to show it.
        code = str(find_date_code(numbers, cells.name, is_date=True))
        return Reading(
            {
                "": _coded_dates(
                    Column(cells.name, Kind.NUMBER, cells.written, _series(numbers)), code
                )
            }
        )
    return _choose(cells, "date_order", options, Kind.DATE)


def _coded_dates(numbers: Column, code: str) -> Column:
    values = numbers.values.to_numpy()
    values = np.where(is_no_date(values), np.nan, values)
    dates = DATE_CODES[code].read(values)
    unreadable = np.union1d(np.flatnonzero(np.isnat(dates) & ~np.isnan(values)), numbers.unreadable)
    return Column(numbers.name, Kind.DATE, numbers.written, _series(dates), unreadable, code)


def _from_numbers(column: Column, kind: Kind | None) -> Column:
    """A column of numbers may really hold dates, codes or identifiers."""
    name, values = column.name, column.values.to_numpy()
    known = values[~np.isnan(values)] if np.isnan(values).any() else values
    if kind is not None or not len(known):
        return column
    is_dated = suggests(name, "date") and not name.lower().endswith("amount")
    if is_dated and (code := find_date_code(values, name, is_date=False)):
        return _coded_dates(column, code)
    if (known != np.floor(known)).any():
        return column
    is_named = any(suggests(name, hint) for hint in ("identifier", "code", "zip"))
    if not is_named and suggests(name, "amount") and known.max() < _LONGEST_EXACT_NUMBER:
        return column
    if _counts_rows(name, known) and not matches(column.written[:_SAMPLE], r"\p{Sc}").any():
        return Column(name, Kind.IDENTIFIER, column.written, _strings(column.written))
    if (is_named and not _is_count(name, known)) or _is_written_as_code(column.written, values):
        return _from_words(DistinctCells(name, column.written), None)
    return column


def _is_count(name: str, integers: Array) -> bool:
    """A "number" of witnesses is small, and the smaller the commoner, where an id is neither."""
    if not suggests(name, "count or number") or not 0 <= integers.min() <= 1 < integers.max() < 100:
        return False
    return bool(np.median(integers) <= integers.max() / 3 and len(integers) > 2 * integers.max())


def _is_written_as_code(written: pa.ChunkedArray, values: Array) -> bool:
    """Leading zeros, or more digits than a number keeps."""
    if np.nanmax(values) >= _LONGEST_EXACT_NUMBER:
        return bool(matches(written, r"^\s*\d{16,}\s*$").any())
    if written[0].as_py().startswith(" "):
        written = trimmed(written)
    return bool((to_numpy(pc.starts_with(written, "0")) & (values > 0)).any())


def _counts_rows(name: str, integers: Array) -> bool:
    """Whether whole numbers are all different by design, and not just because they are few."""
    head = integers[: 10 * _SAMPLE]
    if len(integers) < 20 or len(pd.unique(head)) < 0.9 * len(head):
        return False
    ordered = np.sort(integers)
    repeats = (np.diff(ordered) == 0).sum()
    same_length = ordered[0] >= 100_000 and len(f"{ordered[0]:.0f}") == len(f"{ordered[-1]:.0f}")
    if name == "column_1" and ordered[0] >= 10_000:
        return bool(repeats < 0.1 * len(ordered))
    middle_half = ordered[3 * len(ordered) // 4] - ordered[len(ordered) // 4] + 1
    repeats_by_chance = (len(ordered) / 2) ** 2 / (2 * middle_half)
    return bool(repeats == 0 and (repeats_by_chance > 4 or (same_length and len(ordered) >= 100)))


def _strings(written: pa.ChunkedArray) -> pd.Series:
    texts = trimmed(written)
    is_blank = pc.is_in(texts, pa.array(["", "?", "NA", "N/A", "#N/A", "NULL", "null", "#NULL!"]))
    return pd.Series(
        pc.if_else(is_blank, None, texts) if pc.any(is_blank).as_py() else texts, dtype="str"
    )


def _from_words(cells: DistinctCells, kind: Kind | None) -> Column:
    kind = kind or _kind_of_words(cells)
    if kind != Kind.CATEGORY:
        return Column(cells.name, kind, cells.written, _strings(cells.written))
    categories = without_placeholders(merge_spellings(cells.texts, cells.codes))
    return Column(cells.name, kind, cells.written, pd.Series(categories))


def _may_name_a_party(name: str) -> bool:
    """An agent or a provider has many claims, and may well be the pattern."""
    return suggests(name, "named id") and not suggests(name, "owned id")


def _kind_of_words(cells: DistinctCells) -> Kind:
    distinct, filled = cells.known.sum(), cells.counts[cells.known].sum()
    if distinct == 0:
        return Kind.CATEGORY
    varied = distinct > FEW_VALUES or 2 * distinct > filled
    is_shared = _may_name_a_party(cells.name) and filled >= _CLAIMS_PER_PARTY * distinct
    if varied and suggests(cells.name, "identifier") and not is_shared:
        return Kind.IDENTIFIER
    words = pc.mean(pc.count_substring_regex(cells.sample(), r"\S+|\p{Han}")).as_py()
    length = pc.mean(pc.utf8_length(trimmed(cells.sample()))).as_py()
    is_prose = (
        words >= _WORDS_IN_PROSE or length > 60 or (words >= 2.5 and distinct > max(50, filled / 5))
    )
    if varied and (is_prose or (suggests(cells.name, "text") and words >= 1.5)):
        return Kind.TEXT
    return Kind.IDENTIFIER if filled >= 20 and distinct > 0.9 * filled else Kind.CATEGORY
