"""Rows of totals and notes, which stand among the claims but are not claims."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.reading.cells import matches, trimmed
from engine.reading.grid import Grid, matching_rows
from engine.reading.header import HEAD_ROWS
from engine.reading.numbers import parse_numbers
from engine.reading.options import DECIMALS

_FOOT_ROWS = 10
_COLUMNS_PROBED = 6
_WORDS = r"(sub-?)?tota(le?s?|ux|is)|sum|(zwischen)?summe|suma|soma|somme|gesamt\w*|average|mean"
_ONLY_TOTAL = rf"(?i)(grand )?({_WORDS})( (general|geral|général|claims))?\s*(\(.*\))?\s*:?"
_MENTIONS_TOTAL = rf"(?i)^.{{0,30}}\b({_WORDS})\b.{{0,30}}$"


def _usually_filled(grid: Grid, claims: Array) -> Array:
    cells = grid.cells(claims[:HEAD_ROWS])
    return np.asarray(np.mean([[bool(cell) for cell in row] for row in cells], axis=0) > 0.6)


def foot_rows(grid: Grid, claims: Array) -> Array:
    """The last rows, for as long as they are totals or lone notes."""
    if len(claims) < 3:
        return claims[:0]
    usual, count = _usually_filled(grid, claims), 0
    for row in reversed(grid.cells(claims[max(2, len(claims) - _FOOT_ROWS) :])):
        filled = np.flatnonzero([bool(cell) for cell in row])
        above, first = claims[: len(claims) - count - 1], row[filled[0]]
        n_gaps = usual.sum() - usual[filled].sum()
        says_total = re.fullmatch(_ONLY_TOTAL, first) or (
            n_gaps and re.match(_MENTIONS_TOTAL, first)
        )
        # "Total Loss" on other rows too is a category.
        is_total = says_total and not len(matching_rows([grid.columns[filled[0]]], above, [first]))
        is_note = len(filled) == 1 and usual.sum() > 2
        enough_sums = 1 if 2 * n_gaps >= usual.sum() else -(-len(filled) // 2)
        if not (is_note or is_total or (n_gaps and _count_sums(grid, row, above) >= enough_sums)):
            break
        count += 1
    return claims[len(claims) - count :]


def inner_rows(grid: Grid, claims: Array) -> Array:
    """Rows between claims that are mostly empty, and hold a lone note or the word for a total."""
    usual = np.flatnonzero(_usually_filled(grid, claims)) if len(claims) > 2 else claims[:0]
    if len(usual) < 3:
        return claims[:0]
    probed = [grid.columns[position] for position in usual[:_COLUMNS_PROBED]]
    blanks = sum((pc.binary_length(column).to_numpy() == 0).view(np.int8) for column in probed)
    sparse = claims[3 * np.asarray(blanks)[claims] >= len(probed)]
    if not len(sparse):
        return sparse
    cells = [trimmed(column.take(sparse)) for column in grid.columns]
    filled = np.array([pc.binary_length(column).to_numpy() > 0 for column in cells])
    says_total = np.any(
        [matches(column, _MENTIONS_TOTAL) & ~matches(column, "(?i)loss") for column in cells[:2]],
        axis=0,
    )
    is_note = (filled.sum(axis=0) == 1) & filled[0]
    return np.asarray(
        sparse[is_note | (says_total & (3 * filled[usual].sum(axis=0) <= 2 * len(usual)))]
    )


def _count_sums(grid: Grid, row: list[str], above: Array) -> int:
    """How many of a row's cells are the sums of the columns above them."""
    filled = [position for position, cell in enumerate(row) if cell]
    sums = 0
    for misses, position in enumerate(filled):
        if misses - sums > 2:
            break
        for decimal in DECIMALS:
            total = parse_numbers(pa.array([row[position]]), decimal)[0]
            if np.isfinite(total) and total != 0:
                cells = grid.columns[position].take(above)
                head = parse_numbers(cells[:HEAD_ROWS], decimal)
                # Most cells fail on the first rows, which spares reading the whole column.
                if np.nansum(head) > total > 0 and not (head < 0).any():
                    continue
                numbers = parse_numbers(cells, decimal)
                if (np.abs(numbers) > 0).sum() > 2 and np.isclose(np.nansum(numbers), total, 1e-6):
                    sums += 1
                    break
    return sums
