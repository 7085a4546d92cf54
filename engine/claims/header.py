"""Telling a header from the titles above it and the claims below it."""

import re
from collections import Counter

import numpy as np

from engine.claims.cells import MISSING_VALUES
from engine.claims.names import suggests
from engine.claims.numbers import CURRENCY_CODES

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 40
_NAME_OVER_VALUES = 3
_NO_VALUE = MISSING_VALUES | {"pending", "tbd", "tbc"}
_UNIT = re.compile(
    rf"[(\[].*[)\]]|\W+|(in )?({CURRENCY_CODES}|days|months|years?|km|miles|kg|deg\w*"
    r"|count|text|y/n|[dmy]+[-/.][dmy]+[-/.][dmy]+)",
    re.IGNORECASE,
)
# Looks like a number, a date or a time: digits, with a currency or a month's name at most.
_VALUE = re.compile(
    r"[\W_]*(?:[A-Z]{1,3}\$|[A-Z]{3} )?[\W_]*\d[\d\W]*(?:[eET][\d\W]+Z?| ?[A-Z]{3}| ?[AP]M)?"
    r"|\d{1,2}[- ][^\W\d]{3,9}\.?[- ]\d{2,4}|[^\W\d]{3,9}\.? \d{1,2},? \d{4}"
)


def find_header(rows: list[list[str]]) -> tuple[int | None, int]:
    """Among a file's first rows, the position of the header (or None) and of the first claim."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = float(np.median(filled[len(rows) // 2 :]))
    start = 0
    while start < len(rows) - 1 and _is_title(rows[start], filled[start], usual):
        start += 1
    columns = [_Column(cells) for cells in zip(*rows[start:], strict=True)]

    header, most_votes = None, -1
    for position in range(start, min(len(rows), start + _MOST_TITLE_ROWS)):
        votes = _votes(rows[position], columns)
        is_full = filled[position] >= 0.8 * usual
        if votes <= 0 and is_full and (votes < 0 or header is not None):
            break
        if header is None or _replaces(rows[position], rows[header], columns, votes - most_votes):
            header, most_votes = position, votes
    if header is None:
        return None, start
    has_units = header + 2 < len(rows) and _is_units(rows[header + 1], columns)
    return header, header + 1 + has_units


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
        known = [cell for cell in cells[len(cells) // 2 :] if cell.casefold() not in MISSING_VALUES]
        self.holds_values = sum(map(_is_value, known)) > 0.7 * len(known)
        self.repeats = len(cells) >= 8 and 3 * len(self.counts) <= len(cells) + 3

    def vote(self, cell: str) -> int:
        """Above zero if `cell` looks like this column's name, below if like one of its cells."""
        if cell.casefold() in _NO_VALUE:
            return 0
        if self.holds_values:
            return -1 if _is_value(cell) else _NAME_OVER_VALUES
        if self.counts[cell] > 2:
            return -1
        is_telling = (
            not self.repeats and re.fullmatch(r"\D+", cell) and suggests(cell, "identifier")
        )
        return 2 if is_telling else int(self.repeats)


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
