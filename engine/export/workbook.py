"""Writing XLSX. Text is always written as text, never as a formula or a link."""

import io
import tempfile
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import xlsxwriter
from pandas.api.types import is_string_dtype
from xlsxwriter.exceptions import FileCreateError

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import spans
from engine.reading.cells import matches

SHEET_ROWS = 1_048_575  # below the header
_CELL_CHARACTERS = 32_767
_ROWS_PER_STEP = 10_000
# With a currency, a percent sign, a plus or a leading zero, a number stays as written.
_BARE_NUMBER = r"^ *-?(?:0?[.,]\d+|0|[1-9][\d.,' \x{A0}\x{202F}]{0,16})(?:[eE][-+]\d+)? *$"
# Excel keeps 15 digits. A whole number with more stays text, since its last ones may matter.
_TOO_EXACT = r"^ *-?\d{16}"


def write_workbook(
    stream: BinaryIO, sheets: Mapping[str, pd.DataFrame], numbers: Mapping[str, Array]
) -> None:
    """A table too long for one sheet goes on in "Title 2". `numbers` belong to the first table."""
    for table in sheets.values():
        check_cells(table)
    options = {"constant_memory": True, "use_zip64": True, "default_date_format": "yyyy-mm-dd"}
    try:
        # XlsxWriter keeps the rows in temporary files, which it leaves behind if it is stopped.
        with tempfile.TemporaryDirectory(prefix="claimscope-") as folder:
            workbook = xlsxwriter.Workbook(packed := io.BytesIO(), options | {"tmpdir": folder})
            _write_sheets(workbook, sheets, numbers)
            workbook.close()
    except (OSError, FileCreateError) as error:
        raise InputError(
            f'There is no room for the workbook\'s drafts in "{tempfile.gettempdir()}": free some '
            "space there, or export as CSV."
        ) from error
    stream.write(packed.getbuffer())


def _write_sheets(
    workbook: Any, sheets: Mapping[str, pd.DataFrame], numbers: Mapping[str, Array]
) -> None:
    bold = workbook.add_format({"bold": True})
    for position, (title, table) in enumerate(sheets.items()):
        for part, (first, stop) in enumerate(spans(len(table), SHEET_ROWS) or [(0, 0)], 1):
            sheet = workbook.add_worksheet(title if part == 1 else f"{title} {part}")
            _write_header(sheet, table, bold)
            _write_rows(sheet, table.iloc[first:stop], {} if position else numbers)


def check_cells(table: pd.DataFrame) -> None:
    """Refuse a table that Excel would cut short."""
    for name, values in table.items():
        is_long = is_string_dtype(values) and (values.str.len() > _CELL_CHARACTERS).any()
        if is_long or len(str(name)) > _CELL_CHARACTERS:
            raise InputError(
                f'Column "{str(name)[:60]}" has a cell of over {_CELL_CHARACTERS:,} characters, '
                "more than Excel holds: export as CSV or Parquet."
            )


def _write_header(sheet: Any, table: pd.DataFrame, bold: Any) -> None:
    sheet.freeze_panes(1, 0)
    for column, (name, values) in enumerate(table.items()):
        longest = max(len(str(cell)) for cell in [name, *values.head(100)])
        sheet.set_column(column, column, min(longest + 2, 60))
        _write_text(sheet, 0, column, str(name), bold)


def _write_rows(sheet: Any, table: pd.DataFrame, numbers: Mapping[str, Array]) -> None:
    for first, stop in spans(len(table), _ROWS_PER_STEP):
        columns = [
            _cells(values, numbers.get(str(name)))
            for name, values in table.iloc[first:stop].items()
        ]
        for row, cells in enumerate(zip(*columns, strict=True), first + 1):
            for column, cell in enumerate(cells):
                if type(cell) is float:
                    sheet.write_number(row, column, cell)
                elif type(cell) is not str:
                    sheet.write(row, column, cell)
                elif cell:
                    _write_text(sheet, row, column, cell)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would paste such a string into the file as markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def _cells(values: pd.Series, numbers: Array | None) -> Array:
    cells = values.to_numpy(object, copy=True)
    cells[values.isna().to_numpy()] = ""
    if numbers is not None:
        known = numbers[values.index]
        texts = pa.array(values)
        bare = matches(texts, _BARE_NUMBER) & ~matches(texts, _TOO_EXACT) & ~np.isnan(known)
        cells[bare] = known[bare]
    return cells
