"""Text files: CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.csv

from engine.core.errors import InputError
from engine.core.threads import spans
from engine.reading.grid import Grid, grid_from_rows
from engine.reading.options import DELIMITERS, MAX_CELL_CHARACTERS, cell_too_long, check_size

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 100_000
_BLOCK_BYTES = 4 * 1024**2

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


def read_delimited(utf8: bytes, dialect: dict[str, Any], escapes_quotes: bool) -> Grid:
    if escapes_quotes:
        # Only the quotes: an escape character would also eat the backslashes of C:\docs.
        utf8 = re.sub(rb'\\[\\"]', lambda pair: pair[0].replace(b'\\"', b'""'), utf8)
    grid = _read_rectangle(utf8, dialect) or grid_from_rows(_rows(utf8, dialect), len(utf8))
    return replace(grid, delimiter=dialect["delimiter"])


def find_dialect(text: str, delimiter: str | None) -> tuple[dict[str, Any], bool]:
    """Options for `csv.reader`, and whether quotes are escaped with a backslash."""
    lines = re.split(r"\r\n?|\n", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in lines if line.strip()][:_SAMPLE_LINES] or [""]
    # The first escaped quote may come far down.
    if "\\" in text and (at := text.find('\\"')) > sum(map(len, lines)):
        start = text.rfind("\n", 0, at) + 1
        lines.append(text[start : start + _SAMPLE_CHARACTERS].partition("\n")[0].rstrip("\r"))
    if declared := re.match(r'"?sep=([^"\0])', lines[0], re.IGNORECASE):
        delimiter = delimiter or declared[1]
    sample = "\n".join(re.sub("[ \0]+", " ", line).strip(" ") for line in lines)
    # The detector takes time in the square of a word's length.
    sample = re.sub(r'([^\s,;|"\\]{60})[^\s,;|"\\]+', r"\1", sample)
    candidates = [delimiter] if delimiter else list(DELIMITERS.values())
    found = clevercsv.Detector().detect(sample, delimiters=candidates)
    if delimiter is None:
        delimiter = found.delimiter if found and found.delimiter in candidates else ","
        if _is_one_column(lines, delimiter):
            delimiter = "," if delimiter == " " else ";"
    padded = sample.count(delimiter + " ") > 0.8 * sample.count(delimiter)
    escapes_quotes = found is not None and found.escapechar == "\\" and '\\"' in sample
    return {"delimiter": delimiter, "skipinitialspace": delimiter == " " or padded}, escapes_quotes


def _is_one_column(lines: list[str], delimiter: str) -> bool:
    """Whether the supposed delimiter is only a space between words, or a decimal comma."""
    if delimiter == ",":
        return "," not in lines[0] and all(re.fullmatch(r"-?[\d.]+(,\d\d?)?", n) for n in lines[1:])
    if delimiter != " " or any("  " in line.strip() for line in lines):
        return False
    widths = [len(re.findall(r'"[^"]*"|\S+', line)) for line in lines]
    are_numbers = all(re.fullmatch(r"[-\d. ]+", line) for line in lines[1:])
    return widths.count(widths[0]) < 0.9 * len(widths) or (widths[0] < 3 and not are_numbers)


def _read_rectangle(utf8: bytes, dialect: dict[str, Any]) -> Grid | None:
    """The usual file, one row of equal width on each line, at the speed of Arrow. Else None."""
    if dialect["skipinitialspace"] or not dialect["delimiter"].isascii():
        return None
    _, first_row = next(_rows(utf8, dialect))
    has_quotes = b'"' in utf8
    check_size(1, len(first_row))
    names = [str(position) for position in range(max(1, len(first_row)))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(utf8),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=dialect["delimiter"],
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
    except pa.ArrowInvalid:
        return None
    if has_quotes and len(table) != _count_lines(utf8):
        return None
    return Grid(table.columns, np.arange(1, len(table) + 1), np.full(len(table), len(names)))


def _count_lines(utf8: bytes) -> int:
    octets = np.frombuffer(utf8, np.uint8)
    blocks = (octets[slice(*span)] for span in spans(len(octets), 256 * 1024))
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks) + (
        not utf8.endswith(b"\n")
    )


def _rows(utf8: bytes, dialect: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    """(line, cells) for rows of any width, over any number of lines."""
    row_text: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.TextIOWrapper(io.BytesIO(utf8), "utf-8-sig", newline=""):
            row_text.append(line)
            yield line.strip() + "\n" if dialect["delimiter"] == " " else line

    line = 1
    try:
        for cells in csv.reader(lines(), **dialect):
            if len(row_text) > 1:
                _check_quotes(row_text, line, dialect)
            yield line, cells
            line += len(row_text)
            row_text.clear()
    except csv.Error as error:
        raise cell_too_long(line) from error


def _check_quotes(row_text: list[str], line: int, dialect: dict[str, Any]) -> None:
    """A stray quote swallows the rows after it, which would otherwise pass for one long cell."""
    try:
        next(csv.reader(row_text, strict=True, **dialect))
    except csv.Error as error:
        raise InputError(
            f"A quote on line {line:,} is never properly closed, so the rows after it cannot be "
            "told apart: remove it or close it."
        ) from error
