"""Finding the table in a grid: its header, its claims, and the rows that are neither."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.core.errors import InputError, NoClaimsError
from engine.reading.grid import Grid, matching_rows
from engine.reading.header import HEAD_ROWS, Header, find_header
from engine.reading.options import MAX_CELL_CHARACTERS, cell_too_long
from engine.reading.totals import foot_rows, inner_rows


@dataclass(frozen=True)
class Layout:
    names: list[str]
    columns: list[pa.ChunkedArray]
    machine_numbers: list[bool]
    lines: Array  # of the claims
    header_line: int | None
    set_aside: dict[str, Array]  # why rows were not read, and their lines
    uneven_lines: Array  # rows that were read, though they had too few or too many cells
    namesakes: list[list[str]]  # columns that the file gives one name


def find_table(grid: Grid, header_line: int | None) -> Layout:
    """Every row of the grid ends up as the header, a claim, or in `set_aside`."""
    is_claim = np.ones(len(grid.lines), bool)
    set_aside: dict[str, Array] = {}

    def put_aside(reason: str, rows: Array) -> None:
        if len(rows := rows[is_claim[rows]]):
            is_claim[rows] = False
            set_aside[reason] = grid.lines[rows]

    def claims() -> Array:
        return np.flatnonzero(is_claim)

    put_aside("blank", matching_rows(grid.columns, claims(), [""] * len(grid.columns)))
    if not is_claim.any():
        raise NoClaimsError("The file has no rows: export the claims again.")
    header, names = None, grid.names or []
    if grid.names is None:
        rows, joined, first_claim = _locate_header(grid, claims()[:HEAD_ROWS], header_line)
        is_claim[rows] = False
        for header in rows:
            names = grid.cells(np.array([header]))[0][: grid.widths[header]]
            put_aside("a repeat of the header", matching_rows(grid.columns, claims(), names))
        names = joined[: grid.widths[rows].max()] if joined else names
        put_aside("above the table", np.arange(first_claim))
    width = len(names) or int(np.bincount(grid.widths[is_claim]).argmax())
    # A format that stores its names apart holds records, however few cells one of them fills.
    if grid.names is None:
        put_aside("a total or note below the table", foot_rows(grid, claims()))
        put_aside("a subtotal or note between the claims", inner_rows(grid, claims()))
    long_rows = np.flatnonzero(is_claim & (grid.widths > width))
    extra = grid.columns[width:]
    too_long = np.setdiff1d(long_rows, matching_rows(extra, long_rows, [""] * len(extra)))
    if 2 * len(too_long) > is_claim.sum():
        raise InputError(
            f"Most rows, such as line {grid.lines[too_long[0]]:,}, have more cells than the "
            f"header's {width}: name every column, or set the separator or the header line."
        )
    put_aside("more cells than there are columns", too_long)
    if not is_claim.any():
        raise NoClaimsError("The file has a header but no claims: export it again with its rows.")

    names += [""] * (width - len(names))
    columns = [_select(column, is_claim) for column in grid.columns[:width]]
    kept = [at for at in range(width) if names[at].strip() or not _is_blank(columns[at])]
    _check_cells(columns, grid.lines[is_claim])
    widths = grid.widths[is_claim]
    usual = (widths == width) | (widths == np.bincount(widths).argmax())
    unique, by_name = unique_names([names[at] for at in kept]), dict[str, list[str]]()
    for at, name in zip(kept, unique, strict=True):
        by_name.setdefault(" ".join(names[at].casefold().split()) or name, []).append(name)
    return Layout(
        names=unique,
        columns=[columns[at] for at in kept],
        machine_numbers=[at in grid.machine_numbers for at in kept],
        lines=grid.lines[is_claim],
        header_line=None if header is None else int(grid.lines[header]),
        set_aside=set_aside,
        uneven_lines=grid.lines[is_claim][~usual],
        namesakes=[alike for alike in by_name.values() if len(alike) > 1],
    )


def unique_names(names: list[str]) -> list[str]:
    """Tidy names, none blank and no two alike in any letter case: `a`, `column_2`, `a_2`."""
    tidy = [" ".join(unicodedata.normalize("NFC", name).split()) for name in names]
    reserved = {name.casefold() for name in tidy}
    seen: Counter[str] = Counter()
    result = []
    for position, given in enumerate(tidy, start=1):
        name = base = given or f"column_{position}"
        clash = seen[base.casefold()] > 0 if given else base in reserved
        seen[base.casefold()] += 1
        copy = 1
        while clash:
            copy += 1
            name = f"{base}_{copy}"
            clash = name.casefold() in reserved
        reserved.add(name.casefold())
        result.append(name)
    return result


def _locate_header(grid: Grid, head: Array, header_line: int | None) -> Header:
    """As rows of the grid."""
    if header_line == 0:
        return Header([], None, 0)
    if header_line is not None:
        if not len(found := np.flatnonzero(grid.lines == header_line)):
            raise InputError(f"No row starts on line {header_line}: choose another header line.")
        return Header([int(found[0])], None, int(found[0]) + 1)
    rows, names, first_claim = find_header(grid.cells(head))
    first_row = int(head[first_claim]) if first_claim < len(head) else int(head[-1]) + 1
    return Header(head[rows].tolist(), names, first_row)


def _is_blank(column: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.equal(pc.utf8_trim_whitespace(column), "")).as_py())


def _select(column: pa.ChunkedArray, chosen: Array) -> pa.ChunkedArray:
    start, count = int(chosen.argmax()), np.count_nonzero(chosen)
    # A slice costs nothing, and most files have no gaps.
    return (
        column.slice(start, count) if chosen[start : start + count].all() else column.filter(chosen)
    )


def _check_cells(columns: list[pa.ChunkedArray], lines: Array) -> None:
    for column in columns:
        if pc.max(pc.binary_length(column)).as_py() > MAX_CELL_CHARACTERS:
            lengths = pc.utf8_length(column).to_numpy()
            if lengths.max() > MAX_CELL_CHARACTERS:
                raise cell_too_long(lines[lengths.argmax()])
