"""Excel workbooks, old and new."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
lazy import openpyxl

from engine.claims.grid import Grid, grid_from_rows
from engine.claims.header import HEAD_ROWS
from engine.errors import InputError


def read_workbook(content: bytes, sheet_name: str | None) -> Grid:
    """Read the named sheet, or the visible one with the most cells."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tables = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [table.name for table in tables]
        if sheet_name is not None and sheet_name not in names:
            raise InputError(f'There is no sheet "{sheet_name}": choose from {", ".join(names)}.')
        visible = [table.name for table in tables if table.visible == SheetVisibleEnum.Visible]
        candidates = (visible or names) if sheet_name is None else [sheet_name]
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in candidates)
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
    padded = _zero_padded_columns(content, sheet.name)
    first_column = (sheet.start or (0, 0))[1]

    def rows() -> Iterator[tuple[int, list[str]]]:
        every_row: Any = sheet.iter_rows(preserve_errors=True)
        for line, cells in enumerate(every_row, start=1):
            fractional.update(
                column for column, cell in enumerate(cells) if type(cell) is float and cell % 1
            )
            texts = [cell if isinstance(cell, str) else _as_text(cell) for cell in cells]
            for column, digits in padded.items():
                if type(cells[column - first_column]) is float:
                    texts[column - first_column] = texts[column - first_column].zfill(digits)
            yield line, texts

    grid = grid_from_rows(rows())
    others = [name for name in names if name != sheet.name]
    return replace(grid, machine_numbers=frozenset(fractional), sheets=[sheet.name, *others])


def sheet_names(content: bytes) -> list[str]:
    """Empty for anything but a workbook."""
    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(content)).sheet_names
    except CalamineError:
        return []


def _zero_padded_columns(content: bytes, sheet_name: str) -> dict[int, int]:
    """Excel keeps ZIP 02116 as the number 2116 with the format 00000, which calamine leaves out."""
    if not zipfile.is_zipfile(stream := io.BytesIO(content)):
        return {}
    styles = zipfile.Path(stream, "xl/styles.xml")
    if not styles.exists() or not re.search(rb'formatCode="00+"', styles.read_bytes()):
        return {}

    sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True)[sheet_name]
    return {
        cell.column - 1: len(cell.number_format)
        for row in sheet.iter_rows(max_row=HEAD_ROWS)
        for cell in row
        if cell.value is not None and re.fullmatch("00+", cell.number_format)
    }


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
