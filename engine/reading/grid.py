"""A file's cells as text, before anything is known about headers or kinds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.core.errors import NoClaimsError
from engine.core.threads import spans
from engine.reading.options import check_size, check_unpacked

BYTES_PER_CELL = 4  # beside its text
_ROWS_PER_CHUNK = 500


@dataclass(frozen=True)
class Grid:
    columns: list[pa.ChunkedArray]  # strings, never null
    lines: Array  # the line on which each row starts
    widths: Array  # the cells that each row had before it was padded
    delimiter: str | None = None
    names: list[str] | None = None  # from a format that stores them apart from the rows
    machine_numbers: frozenset[int] = frozenset()  # columns whose "." is known to be decimal
    sheets: list[str] = field(default_factory=list)  # the sheet that was read comes first
    encoding: str | None = None  # of text with letters beyond ASCII

    def cells(self, rows: Array) -> list[list[str]]:
        """The cells of a few nearby rows, without their padding."""
        start, stop = int(rows.min()), int(rows.max()) + 1
        cells = [column[start:stop].take(rows - start).to_pylist() for column in self.columns]
        return [[cell.strip() for cell in row] for row in zip(*cells, strict=True)]


def grid_from_rows(rows: Iterable[tuple[int, Sequence[str]]], file_size: int) -> Grid:
    """A grid from (line, cells) pairs of any lengths."""
    columns: list[list[pa.Array]] = []
    lines: list[int] = []
    widths: list[int] = []
    remaining, size = iter(rows), 0
    while chunk := list(islice(remaining, _ROWS_PER_CHUNK)):
        chunk_lines, cells = zip(*chunk, strict=True)
        chunk_widths = list(map(len, cells))
        check_size(len(lines) + len(chunk), max(len(columns), *chunk_widths))
        size += sum(map(len, chain.from_iterable(cells)))
        n_cells = (len(lines) + len(chunk)) * max(len(columns), *chunk_widths)
        check_unpacked(size + BYTES_PER_CELL * n_cells, file_size)
        while len(columns) < max(chunk_widths):
            columns.append([pa.repeat("", len(lines))])
        # All the cells in one array, with a blank at its end for the rows that are too short.
        flat = pa.array([*chain.from_iterable(cells), ""], pa.string())
        lengths = np.array(chunk_widths)
        starts = np.cumsum(lengths) - lengths
        for position, column in enumerate(columns):
            column.append(flat.take(np.where(position < lengths, starts + position, len(flat) - 1)))
        lines += chunk_lines
        widths += chunk_widths
    if not columns:
        raise NoClaimsError("The file has no rows: export the claims again.")
    joined = [
        pa.chunked_array(pa.concat_arrays(parts[slice(*span)]) for span in spans(len(parts), 50))
        for parts in columns
    ]
    return Grid(joined, np.array(lines), np.array(widths))


def matching_rows(columns: list[pa.ChunkedArray], rows: Array, cells: list[str]) -> Array:
    """Those of `rows` that hold exactly `cells`, padding aside."""
    for column, cell in zip(columns, cells, strict=False):
        if not len(rows):
            break
        equal = pc.equal(pc.utf8_trim_whitespace(column), cell)
        rows = rows[equal.to_numpy()[rows]]
    return rows
