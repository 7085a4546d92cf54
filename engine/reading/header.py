"""Telling a header from the titles above it and the claims below it."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.reading.cells import MISSING_VALUES, SPREADSHEET_ERROR
from engine.reading.names import suggests
from engine.reading.numbers import CURRENCY_CODES

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 40
_NAME_OVER_VALUES = 3
_NO_VALUE = {"pending", "tbd", "tbc"}
_UNIT = re.compile(
    rf"[(\[].*[)\]]|\W+|(in )?({CURRENCY_CODES}|days|months|years?|km|miles|kg|deg\w*"
    r"|count|text|y/n|[dmy]+[-/.][dmy]+[-/.][dmy]+)",
    re.IGNORECASE,
)
# Looks like a number, a date or a time: digits, with a currency or a month's name at most.
_VALUE = re.compile(
    r"[\W_]*(?:[A-Z]{1,3}\$|[A-Z]{3} )?[\W_]*\d[\d\W]*(?:[eET][\d\W]+Z?| ?[A-Z]{3}| ?[AP]M)?"
    r"|[\W_]*\d[\d\W]*\d\d [^\W\d]{1,4}\.?"
    r"|\d{1,2}[- ][^\W\d]{3,9}\.?[- ]\d{2,4}|[^\W\d]{3,9}\.? \d{1,2},? \d{4}"
)


class Header(NamedTuple):
    rows: list[int]  # one, two, or none
    names: list[str] | None  # of two rows
    first_claim: int


def find_header(rows: list[list[str]]) -> Header:
    """Among a file's first rows."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = float(np.median(filled[len(rows) // 2 :]))
    start = 0
    while start < len(rows) - 1 and _is_title(rows[start], filled[start], usual):
        start += 1
    columns = [_Column(cells) for cells in zip(*rows[start:], strict=True)]

    header, most_votes = None, -1
    for position in range(start, min(len(rows), start + _MAX_TITLE_ROWS)):
        votes = _votes(rows[position], columns)
        is_full = filled[position] >= 0.8 * usual
        if votes <= 0 and is_full and (votes < 0 or header is not None):
            break
        if header is None or _replaces(rows[position], rows[header], columns, votes - most_votes):
            header, most_votes = position, votes
    if header is None:
        return Header([], None, start)
    lower = header + (
        header + 2 < len(rows) and _is_lower_row(rows[header + 1], rows[header], columns)
    )
    is_pair = lower > header or (header > 0 and _needs_upper_row(rows[header], rows[header - 1]))
    first_claim = lower + 1 + (lower + 2 < len(rows) and _is_units(rows[lower + 1], columns))
    if is_pair:
        return Header([lower - 1, lower], _joined(rows[lower - 1], rows[lower]), first_claim)
    return Header([header], None, first_claim)


def _is_lower_row(row: list[str], upper: list[str], columns: list[_Column]) -> bool:
    """Whether a row names the columns that share a name above it."""
    votes = [column.vote(cell) for cell, column in zip(row, columns, strict=True)]
    is_spanned = any(cell and above in ("", cell) for cell, above in zip(row, upper, strict=True))
    is_spanned |= any(left and left == right for left, right in pairwise(upper))
    are_names = min(votes) >= 0 and _NAME_OVER_VALUES in votes and not _is_units(row, columns)
    return is_spanned and are_names


def _needs_upper_row(row: list[str], upper: list[str]) -> bool:
    """Whether the row above completes a header, and is no title: it names or parts its columns."""
    names = [cell for cell in row if cell]
    completes = any(above and cell in ("", above) for cell, above in zip(row, upper, strict=True))
    is_unclear = len(set(names)) < len(names) and len(set(_joined(upper, row))) == len(row)
    return len(set(upper) - {""}) > 1 and upper != row and (completes or is_unclear)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A group's name goes before each of its columns' names, unless they already say it."""
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = (above or group) if below not in ("", above) else ""
        words = re.findall(r"[^\W_]+", group.casefold())
        is_said = set(words) <= set(re.findall(r"[^\W_]+", below.casefold()))
        names.append((below or above) if is_said else f"{group} {below}")
    return names


def _replaces(row: list[str], earlier: list[str], columns: list[_Column], lead: int) -> bool:
    """Whether a later row is the header, and the earlier one only a title."""
    names, earlier_names = (len(set(cells) - {""}) for cells in (row, earlier))
    if names != earlier_names:
        return lead > 0 and (names > earlier_names or lead > 3)
    votes = [column.vote(cell) for cell, column in zip(row, columns, strict=True)]
    return (
        lead >= 0 and min(votes) >= 0 and _NAME_OVER_VALUES in votes and not _is_units(row, columns)
    )


class _Column:
    """What a column's first cells look like."""

    def __init__(self, cells: tuple[str, ...]) -> None:
        self.counts = Counter(cells)
        known = [cell for cell in cells[len(cells) // 2 :] if not _is_missing(cell)]
        self.holds_values = sum(map(_is_value, known)) > 0.7 * len(known)
        self.repeats = len(cells) >= 8 and 3 * len(self.counts) <= len(cells) + 3

    def vote(self, cell: str) -> int:
        """Above zero if `cell` looks like this column's name, below if like one of its cells."""
        if cell.casefold() in _NO_VALUE or _is_missing(cell):
            return 0
        if self.holds_values:
            return -1 if _is_value(cell) else _NAME_OVER_VALUES
        if self.counts[cell] > 2:
            return -1
        is_telling = (
            not self.repeats and re.fullmatch(r"\D+", cell) and suggests(cell, "identifier")
        )
        return 2 if is_telling else int(self.repeats)


def _is_missing(cell: str) -> bool:
    return (
        cell.casefold() in MISSING_VALUES
        or re.match(SPREADSHEET_ERROR, cell.casefold()) is not None
    )


def _is_value(cell: str) -> bool:
    return len(cell) < 40 and _VALUE.fullmatch(cell) is not None


def _is_title(row: list[str], filled: int, usual: float) -> bool:
    return filled < 0.5 * usual or (filled == 1 and usual >= 2 and bool(row[0]))


def _votes(row: list[str], columns: list[_Column]) -> int:
    digits = [int(cell) for cell in row if cell.isdecimal() and len(cell) <= 4]
    # Years, or 0, 1, 2, are names although they are numbers.
    counting = set(np.diff(digits)) == {1} and (digits[0] > 1990 or digits[:3] == [0, 1, 2])
    votes = [
        1 if counting and cell.isdecimal() else column.vote(cell)
        for cell, column in zip(row, columns, strict=True)
    ]
    # A name counts once: a row that repeats a few group names is not the header.
    names = {cell: vote for cell, vote in zip(row, votes, strict=True) if vote > 0}
    return sum(names.values()) + sum(vote for vote in votes if vote < 0)


def _is_units(row: list[str], columns: list[_Column]) -> bool:
    """A second header row, such as "USD" or "(years)": words over values, and nothing else."""
    votes = [column.vote(cell) for cell, column in zip(row, columns, strict=True)]
    said = [cell for cell in row if cell.casefold() not in MISSING_VALUES]
    are_units = 2 * sum(_UNIT.fullmatch(cell) is not None for cell in said) >= len(said)
    return min(votes) >= 0 and are_units and (not said or _NAME_OVER_VALUES in votes)
