"""The one reader behind the Claims page, the commands and `read_claims`."""

import hashlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from engine.core.errors import InputError
from engine.core.threads import run_all
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.formats import read_grid
from engine.reading.kinds import Reading, read_column
from engine.reading.layout import find_table
from engine.reading.notations import NOTATIONS, ambiguity
from engine.reading.options import DECIMALS, MAX_FILE_BYTES, Kind, ReadOptions

Source = str | os.PathLike[str] | bytes | IO[bytes]

_OPTIONS = {Kind.NUMBER: "decimal", Kind.DATE: "date_order"}


def read_claims(source: Source, **options: Any) -> Claims:
    """Read claims from a path, from bytes or from a binary file.

    The options are `sheet`, `encoding`, `delimiter`, `header_line`, `decimal` and `date_order`,
    and two mappings by column name: `kinds`, and `missing` for a number that means "unknown".
    Raises `InputError` (a `ValueError`) with the cause and the remedy.
    """
    return type_columns(read_cells(source, ReadOptions.given(**options)))


def read_cells(source: Source, options: ReadOptions) -> Claims:
    """The claims as written, with every column yet to be read."""
    if isinstance(source, bytes):
        return parse_cells(source, "claims", options)
    if not isinstance(source, str | os.PathLike):
        content = source.read(MAX_FILE_BYTES + 1)
        return parse_cells(content, Path(str(getattr(source, "name", "claims"))).name, options)
    return parse_cells(file_bytes(Path(source)), Path(source).name, options)


def file_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f'"{path}" is a folder: name a file. Only score reads a folder of claims.')
    try:
        _check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f'Cannot read "{path}" ({error.strerror}): check the path.') from error


def parse_cells(content: bytes, name: str, options: ReadOptions) -> Claims:
    _check_file_size(len(content))
    # Hashing needs one core, and so does decoding, so they overlap.
    with ThreadPoolExecutor(1) as hasher:
        digest = hasher.submit(hashlib.sha256, content)
        grid = read_grid(content, options)
    layout = find_table(grid, options.header_line)
    return Claims(
        name,
        {n: Column.unread(n, cells) for n, cells in zip(layout.names, layout.columns, strict=True)},
        layout.lines,
        sha256=digest.result().hexdigest(),
        options=options,
        header_line=layout.header_line,
        set_aside=layout.set_aside,
        uneven_lines=layout.uneven_lines,
        has_header=layout.header_line is not None or grid.names is not None,
        sheets=grid.sheets,
        delimiter=grid.delimiter,
        machine_numbers=frozenset(compress(layout.names, layout.machine_numbers)),
        encoding=grid.encoding,
        namesakes=layout.namesakes,
    )


def type_columns(cells: Claims) -> Claims:
    """With each column read as its kind, under the claims' own options."""
    options = cells.options
    kinds = {cells[given].name: kind for given, kind in options.kinds}

    def read(name: str) -> Reading:
        written = cells.columns[name].written
        return read_column(name, written, kinds.get(name), name in cells.machine_numbers)

    readings = dict(zip(cells.columns, run_all(read, cells.columns), strict=True))
    # A number that is stored as one says nothing of how this file's texts are written.
    written = [each for name, each in readings.items() if name not in cells.machine_numbers]
    shown = {choice for reading in written for choice in reading.shows.values()}
    columns, notations = {}, {}
    for name, reading in readings.items():
        choice = _settle(name, reading, shown, options, cells.delimiter)
        missing = [number for given, number in options.missing if cells[given].name == name]
        columns[name] = column = reading.columns[choice].without(missing)
        if (option := _OPTIONS.get(column.kind)) and name not in cells.machine_numbers:
            elsewhere = shown & NOTATIONS[option].keys()
            notations[name] = (
                choice
                or reading.shows.get(option)
                or getattr(options, option)
                or (elsewhere.pop() if len(elsewhere) == 1 else None)
            )
    # Arrow would keep its work space, which NumPy cannot use.
    pa.default_memory_pool().release_unused()
    return replace(cells, columns=columns, notations={n: v for n, v in notations.items() if v})


def _check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError("The file is over 1 GB, the limit: compress it or split it into parts.")


def _settle(
    name: str, reading: Reading, shown: set[str], options: ReadOptions, delimiter: str | None
) -> str:
    """Choose among a column's readings: by the user's word, or by the file's other columns."""
    if reading.option is None:
        return ""
    examples = NOTATIONS[reading.option]
    if (given := getattr(options, reading.option)) in reading.columns:
        return str(given)
    is_mixed = len({len(column.unreadable) for column in reading.columns.values()}) > 1 or all(
        len(column.unreadable) > 0.02 * len(column.values) for column in reading.columns.values()
    )
    elsewhere = shown & examples.keys()
    if not elsewhere and reading.option == "decimal" and _is_customary(reading, delimiter):
        elsewhere = {"point"}
    if len(elsewhere) == 1 and elsewhere <= reading.columns.keys() and not is_mixed:
        return elsewhere.pop()
    doubt = "with a decimal point or a decimal comma" if examples is DECIMALS else "in two orders"
    raise ambiguity(
        f'Column "{name}" has values such as "{reading.example}" that can be read {doubt}',
        reading.columns,
    )


def _is_customary(reading: Reading, delimiter: str | None) -> bool:
    """Whether custom gives a decimal point: $1,234, and most numbers in a comma-separated file."""
    if "," in reading.example:
        return delimiter == "," or reading.example.lstrip("(-").startswith(("$", "£"))
    if not re.fullmatch(r"-?[\d.]+%?", reading.example):
        return reading.example.lstrip("(-").startswith(("$", "£"))
    # 71.610 beside 780 suggests thousands: a program prints 71.61, or else 780.000.
    cells = [cell.strip() for cell in reading.columns["point"].written[:1000].to_pylist()]
    padded = any("." in cell and cell.endswith("0") for cell in cells)
    return delimiter == "," and not (
        padded and any(cell.isdecimal() and int(cell) for cell in cells)
    )
