"""Writing a table as CSV, XLSX or Parquet, with no cell that a spreadsheet would run."""

import csv
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.files import check_writable, whole_file
from engine.core.threads import in_order, spans
from engine.export.workbook import write_workbook
from engine.reading.cells import Texts, among, matches
from engine.reading.numbers import CURRENCY

FORMATS = ("csv", "xlsx", "parquet")
_BYTES_PER_TASK = 8 * 1024**2
_BLANKS = " \n\0\N{NO-BREAK SPACE}"
_FORMULA_STARTS = frozenset("=+-@\t\r＝＋－＠")
_DIGITS = r"[\d.,' \x{A0}\x{202F}]*(?:e[-+]?\d+)?"
# A sign and digits, with at most a currency, can call no function.
_HARMLESS = rf"(?i)^ *(?:-+|[-+] ?{CURRENCY}? ?{_DIGITS} ?(?:%|{CURRENCY})?) *$"


@dataclass(frozen=True, eq=False)
class Export:
    table: pd.DataFrame
    title: str = "Claims"
    # What a workbook adds: the value behind each row of a text column of numbers, and more sheets.
    numbers: Mapping[str, Array] = field(default_factory=dict)
    more_sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    def to_bytes(self, file_format: str) -> bytes:
        stream = io.BytesIO()
        with table_writer(stream, file_format) as write:
            write(self)
        return stream.getvalue()

    def save(self, path: Path) -> None:
        """In the format that the extension names."""
        with whole_file(path) as stream, table_writer(stream, format_of(path)) as write:
            write(self)


@contextmanager
def table_writer(stream: BinaryIO, file_format: str) -> Iterator[Callable[[Export], None]]:
    """A function that writes a table. In CSV and Parquet, further calls add rows to it."""
    parquet = None

    def write(export: Export) -> None:
        nonlocal parquet
        if file_format == "xlsx":
            sheets = {export.title: export.table, **export.more_sheets}
            write_workbook(stream, sheets, export.numbers)
            return
        rows = pa.Table.from_pandas(export.table, preserve_index=False).replace_schema_metadata()
        if file_format == "csv":
            _write_csv(stream, rows)
        else:
            parquet = parquet or pyarrow.parquet.ParquetWriter(stream, rows.schema)
            parquet.write_table(rows.cast(parquet.schema))

    try:
        yield write
    finally:
        if parquet is not None:
            parquet.close()


def format_of(path: Path, formats: tuple[str, ...] = FORMATS) -> str:
    if (extension := path.suffix.lower().lstrip(".")) not in formats:
        raise InputError(f'Cannot write "{path.name}": end the name in .{" or .".join(formats)}.')
    return extension


def check_destination(path: Path, *others: Path, formats: tuple[str, ...] = FORMATS) -> None:
    format_of(path, formats)
    check_writable(path, *others)


def _write_csv(stream: BinaryIO, arrow: pa.Table) -> None:
    if stream.tell() == 0:
        header = io.StringIO()
        csv.writer(header).writerow(_defused(pa.array(arrow.column_names, pa.string())).to_pylist())
        # Without the byte-order mark, Excel garbles accents.
        stream.write((header.getvalue().removesuffix("\r\n") + "\n").encode("utf-8-sig"))

    def encode(span: tuple[int, int]) -> pa.Buffer:
        columns = [_csv_column(column[slice(*span)]) for column in arrow.columns]
        buffer, options = pa.BufferOutputStream(), pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pa.table(columns, arrow.column_names), buffer, options)
        return buffer.getvalue()

    rows_per_task = 1 + _BYTES_PER_TASK * len(arrow) // (1 + arrow.nbytes)
    for chunk in in_order(encode, spans(len(arrow), rows_per_task)):
        stream.write(chunk)


def _csv_column(column: pa.ChunkedArray) -> Texts:
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.date32())
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return _defused(column)
    return column


def _defused(texts: Texts) -> Texts:
    """An apostrophe before any text that a spreadsheet would take for a formula."""
    # Most columns lie wholly between the signs in ASCII, which their least and greatest text show.
    least, greatest = (text or "" for text in pc.min_max(texts).as_py().values())
    if "A" <= least <= greatest < "\x7f" or "0" <= least <= greatest < "=":
        return texts
    starts = pc.utf8_slice_codeunits(pc.utf8_ltrim(texts, _BLANKS), 0, 1)
    risky = among(starts, _FORMULA_STARTS)
    if not risky.any():
        return texts
    risky[risky] = ~matches(texts.filter(risky), _HARMLESS)
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
