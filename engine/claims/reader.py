"""The one reader behind the Claims page, the commands and `read_claims`."""

import hashlib
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from engine.claims.claims import Claims
from engine.claims.column import Column
from engine.claims.formats import read_grid
from engine.claims.kinds import Reading, read_column
from engine.claims.layout import find_table
from engine.claims.options import DATE_ORDERS, DECIMALS, MAX_FILE_BYTES, Kind, ReadOptions
from engine.errors import AmbiguousFileError, InputError
from engine.threads import run_all

Source = str | os.PathLike[str] | bytes | IO[bytes]


def read_claims(source: Source, **options: Any) -> Claims:
    """Read claims from a path, from bytes or from a binary file.

    The options are `sheet`, `delimiter`, `header_line`, `decimal` and `date_order`, and two
    mappings by column name: `kinds`, and `missing` for a number that stands for "unknown".
    Raises `InputError` (a `ValueError`) with the cause and the remedy.
    """
    kinds = dict(options.pop("kinds", ()))
    if wrong := [kind for kind in kinds.values() if kind not in list(Kind)]:
        raise InputError(f'"{wrong[0]}" is not a kind: choose from {", ".join(Kind)}.')
    settings = ReadOptions(
        kinds=tuple((name, Kind(kind)) for name, kind in kinds.items()),
        missing=tuple(dict(options.pop("missing", ())).items()),
        **options,
    )
    if isinstance(source, bytes):
        return parse_claims(source, "claims", settings)
    if not isinstance(source, str | os.PathLike):
        content = source.read(MAX_FILE_BYTES + 1)
        return parse_claims(content, Path(str(getattr(source, "name", "claims"))).name, settings)
    path = Path(source)
    try:
        _check_file_size(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f'Cannot read "{path}" ({error.strerror}): check the path.') from error
    return parse_claims(content, path.name, settings)


def parse_claims(content: bytes, name: str, options: ReadOptions) -> Claims:
    _check_file_size(len(content))
    # Hashing needs one core, and so does decoding, so they overlap.
    with ThreadPoolExecutor(1) as hasher:
        digest = hasher.submit(hashlib.sha256, content)
        grid = read_grid(content, options)
    layout = find_table(grid, options.header_line)
    readings = run_all(
        lambda column: read_column(column[0], column[1], None, column[2]),
        zip(layout.names, layout.columns, layout.machine_numbers, strict=True),
    )
    by_name = dict(zip(layout.names, readings, strict=True))
    claims = Claims(
        name,
        digest.result().hexdigest(),
        options,
        {name: next(iter(reading.columns.values())) for name, reading in by_name.items()},
        layout.lines,
        layout.header_line,
        layout.set_aside,
        layout.uneven_lines,
        layout.header_line is not None or grid.names is not None,
        grid.sheets,
        grid.delimiter,
    )
    for given, kind in options.kinds:
        column = claims[given]
        machine_numbers = layout.machine_numbers[layout.names.index(column.name)]
        by_name[column.name] = read_column(column.name, column.written, kind, machine_numbers)
    shown = {choice for reading in by_name.values() for choice in reading.shows.values()}
    columns = {
        name: _settle(name, reading, shown, options, grid.delimiter)
        for name, reading in by_name.items()
    }
    for given, number in options.missing:
        column = columns[claims[given].name]
        if column.kind == Kind.NUMBER:
            columns[column.name] = replace(
                column, values=column.values.mask(column.values == number)
            )
    return replace(claims, columns=columns)


def _check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError("The file is over 1 GB, the limit: compress it or split it into parts.")


def _settle(
    name: str, reading: Reading, shown: set[str], options: ReadOptions, delimiter: str | None
) -> Column:
    """Choose among a column's readings: by the user's word, or by the file's other columns."""
    if reading.option is None:
        return reading.columns[""]
    examples = DECIMALS if reading.option == "decimal" else DATE_ORDERS
    if (given := getattr(options, reading.option)) in reading.columns:
        return reading.columns[given]
    is_mixed = len({len(column.unreadable) for column in reading.columns.values()}) > 1 or all(
        len(column.unreadable) > 0.02 * len(column.values) for column in reading.columns.values()
    )
    elsewhere = shown & examples.keys()
    if not elsewhere and reading.option == "decimal" and _is_customary(reading, delimiter):
        elsewhere = {"point"}
    if len(elsewhere) == 1 and elsewhere <= reading.columns.keys() and not is_mixed:
        return reading.columns[elsewhere.pop()]
    doubt = "with a decimal point or a decimal comma" if examples is DECIMALS else "in two orders"
    raise AmbiguousFileError(
        f'Column "{name}" has values such as "{reading.example}" that can be read {doubt}',
        reading.option,
        {choice: examples[choice] for choice in reading.columns},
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
