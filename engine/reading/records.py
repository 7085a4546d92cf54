"""JSON and JSON Lines. Nested fields become columns such as `insured.age`."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine.core.errors import InputError
from engine.reading.grid import Grid, grid_from_rows
from engine.reading.options import check_size

# What may stand between documents: a space, a line of comment, or the fence around pasted code.
NO_JSON = r"\s|(?://|#|```)[^\n]*+"
_GAP = re.compile(f"(?:{NO_JSON})*+")


class _Number(str):
    """As written, so that no digit is lost."""

    __slots__ = ()


_decoder = json.JSONDecoder(
    parse_int=_Number,
    parse_float=lambda text: _Number(text.removesuffix(".0")),
    parse_constant=lambda _text: None,
    strict=False,
)


def read_json(text: str) -> Grid:
    places: dict[str, int] = {}
    numbers: set[int] = set()

    def rows() -> Iterator[tuple[int, list[str]]]:
        for line, record in _records(text):
            if not isinstance(record, dict):
                raise InputError(
                    f"Record {line:,} of the JSON has no named fields: export an object per claim."
                )
            cells = {places.setdefault(name, len(places)): cell for name, cell in _fields(record)}
            check_size(1, len(places))
            numbers.update(place for place, cell in cells.items() if type(cell) is _Number)
            yield line, [cells.get(place, "") for place in range(len(places))]

    try:
        grid = grid_from_rows(rows(), len(text))
    except json.JSONDecodeError as error:
        raise InputError(
            f"The JSON is damaged or cut short on line {error.lineno:,}: export it again."
        ) from error
    except (RecursionError, UnicodeError) as error:
        raise InputError(
            "The JSON is not a table of claims: export an object per claim."
        ) from error
    # A field that a record lacks is blank, and does not make the row uneven.
    widths = grid.widths.clip(min=len(places))
    return replace(grid, names=list(places), widths=widths, machine_numbers=frozenset(numbers))


def _records(text: str) -> Iterator[tuple[int, Any]]:
    """With their lines, where each has its own, and otherwise with their numbers."""
    documents = _documents(text)
    first, second = next(documents), next(documents, None)
    if second is None:
        yield from enumerate(_table_in(first[1]) or [first[1]], start=1)
    else:
        yield from (first, second)
        yield from documents


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    start = end = 0
    line = 1
    while True:
        gap = _GAP.match(text, end)
        if gap is None or (end := gap.end()) == len(text):
            return
        line, start = line + text.count("\n", start, end), end
        document, end = _decoder.raw_decode(text, start)
        yield line, document


def _table_in(document: Any) -> list[Any]:
    """The longest list of records, wherever it is wrapped; also pandas' ways to write a table."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    values = list(document.values())
    match document:
        case {"columns": [str(), *_] as names, "data": [list(), *_] as rows}:
            return [dict(zip(names, row, strict=False)) for row in rows]
    if values and all(isinstance(each, dict) for each in values):
        if all(key.isdecimal() for key in document):
            return values
        if all(key.isdecimal() for each in values for key in each):
            return [
                {name: column.get(row) for name, column in document.items()} for row in values[0]
            ]
    tables = [table for each in values if (table := _table_in(each)) and isinstance(table[0], dict)]
    if not tables and values and all(isinstance(each, list) for each in values):
        return [dict(zip(document, row, strict=False)) for row in zip(*values, strict=False)]
    # A lone claim may list its payments, but has more fields of its own than a wrapper has.
    is_wrapper = sum(not isinstance(each, list | dict) for each in values) < 8
    return max(tables, key=len, default=[]) if is_wrapper else []


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, str):
            yield prefix + name, value
        elif isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif value is not None and value != []:
            yield prefix + name, json.dumps(value, ensure_ascii=False)
        else:
            yield prefix + name, ""
