"""Excel workbooks, old and new."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from engine.core.errors import InputError
from engine.reading.grid import Grid, grid_from_rows
from engine.reading.options import check_unpacked
from engine.reading.workbook_parts import inspect_workbook, padded

type _Rows = Iterator[tuple[int, list[str]]]
type _Merge = tuple[tuple[int, int], tuple[int, int]]


def read_workbook(content: bytes, sheet_name: str | None) -> Grid:
    """Read the named sheet, or the visible one with the most cells."""
    inspected = inspect_workbook(content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(inspected.content))
        tables = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [table.name for table in tables]
        if sheet_name is not None and sheet_name not in names:
            raise InputError(f'There is no sheet "{sheet_name}": choose from {", ".join(names)}.')
        visible = [table.name for table in tables if table.visible == SheetVisibleEnum.Visible]
        candidates = (visible or names) if sheet_name is None else [sheet_name]
        has_merges = inspected.may_have_merges
        sheets = (
            workbook.get_sheet_by_name(name, load_merged_cells=has_merges) for name in candidates
        )
        sheet = max(sheets, key=_cell_count, default=None)
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise InputError(
                "A sheet spans over 100 million cells, the limit: delete any stray cell far from "
                "the table, or save the sheet as CSV."
            ) from error
        raise InputError(
            "The workbook is damaged, locked with a password or not a spreadsheet: "
            "open it in Excel and save a copy."
        ) from error
    if sheet is None or not _cell_count(sheet):
        raise InputError("The sheet is empty: choose another, or export the claims again.")
    fractional: set[int] = set()
    merges = sheet.merged_cell_ranges if has_merges else []
    rows = _texts(sheet, inspected.masks.get(sheet.name, {}), fractional)
    grid = grid_from_rows(_with_merged(rows, merges, (sheet.start or (0, 0))[1]), len(content))
    others = [name for name in names if name != sheet.name]
    return replace(grid, machine_numbers=frozenset(fractional), sheets=[sheet.name, *others])


def sheet_names(content: bytes) -> list[str]:
    """Empty for anything but a workbook that is safe to open."""
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            check_unpacked(sum(part.file_size for part in parts), len(content))
        else:
            inspect_workbook(content)
        return CalamineWorkbook.from_filelike(io.BytesIO(content)).sheet_names
    except CalamineError, InputError, zipfile.BadZipFile:
        return []


def _texts(sheet: CalamineSheet, masks: dict[int, str], fractional: set[int]) -> _Rows:
    """Notes in `fractional` the columns that hold a number with decimals."""
    first_column = (sheet.start or (0, 0))[1]
    every_row: Any = sheet.iter_rows(preserve_errors=True)
    for line in count(1):
        try:
            cells = next(every_row, None)
        except BaseException as error:
            # A panic in Rust is no `Exception`, and has no class to import.
            if type(error).__name__ not in ("OverflowError", "PanicException"):
                raise
            raise InputError(
                f"Row {line:,} has a date or a time that is out of range: mend that cell."
            ) from error
        if cells is None:
            return
        fractional.update(
            column for column, cell in enumerate(cells) if type(cell) is float and cell % 1
        )
        texts = [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]
        for column, mask in masks.items():
            place = column - first_column
            is_number = 0 <= place < len(cells) and type(cells[place]) in (int, float)
            if is_number and texts[place].isdecimal():
                texts[place] = padded(texts[place], mask)
        yield line, texts


def _with_merged(rows: _Rows, merges: list[_Merge], first_column: int) -> _Rows:
    """A merged cell's value is on each of its rows, in its first column."""
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        if bottom > top:
            starts.setdefault(top + 1, []).append((left - first_column, bottom + 1))
    spanning: dict[int, tuple[str, int]] = {}  # by column: a text, and its last line
    for line, texts in rows:
        for column, (text, last) in spanning.items():
            if line <= last:
                texts[column] = text
        for column, last in starts.get(line, ()):
            if 0 <= column < len(texts):
                spanning[column] = texts[column], last
        yield line, texts


def _cell_count(sheet: CalamineSheet) -> int:
    return sheet.height * sheet.width


def _as_text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        # Excel itself shows 15 digits; the rest are the residue of its formulas.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e20 else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
