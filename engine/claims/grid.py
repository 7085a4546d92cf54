"""A file's cells as text, before anything is known about headers or kinds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa

from engine.claims.options import check_size
from engine.kernels.tiles import Array

_ROWS_PER_CHUNK = 10_000


@dataclass(frozen=True)
class Grid:
    columns: list[pa.ChunkedArray]  # strings, never null
    lines: Array  # the line on which each row starts
    widths: Array  # the cells that each row had before it was padded
    delimiter: str | None = None
    names: list[str] | None = None  # from a format that stores them apart from the rows
    machine_numbers: frozenset[int] = frozenset()  # columns whose "." is known to be decimal
    sheets: list[str] = field(default_factory=list)  # the sheet that was read comes first

    def cells(self, rows: Array) -> list[list[str]]:
        """The cells of a few nearby rows, without their padding."""
        start, stop = int(rows.min()), int(rows.max()) + 1
        cells = [column[start:stop].take(rows - start).to_pylist() for column in self.columns]
        return [[cell.strip() for cell in row] for row in zip(*cells, strict=True)]


def grid_from_rows(rows: Iterable[tuple[int, Sequence[str]]]) -> Grid:
    """A grid from (line, cells) pairs of any lengths."""
    columns: list[list[pa.Array]] = []
    lines: list[int] = []
    widths: list[int] = []
    remaining = iter(rows)
    while chunk := list(islice(remaining, _ROWS_PER_CHUNK)):
        chunk_lines, cells = zip(*chunk, strict=True)
        chunk_widths = list(map(len, cells))
        check_size(len(lines) + len(chunk), max(len(columns), *chunk_widths))
        while len(columns) < max(chunk_widths):
            columns.append([pa.repeat("", len(lines))])
        for column, texts in zip_longest(columns, zip_longest(*cells, fillvalue="")):
            column.append(pa.array(texts, pa.string()) if texts else pa.repeat("", len(chunk)))
        lines += chunk_lines
        widths += chunk_widths
    return Grid([pa.chunked_array(parts) for parts in columns], np.array(lines), np.array(widths))
