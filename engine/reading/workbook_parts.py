"""A look inside a workbook before calamine reads it.

Calamine leaves out number formats, copies a shared string to every cell, lays out the whole
rectangle up to a stray cell, and panics on a date that is far out of range.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import lxml.etree
import numpy as np
import pyarrow as pa
lazy import xlrd

from engine.core.errors import InputError
from engine.reading.cells import matches
from engine.reading.header import HEAD_ROWS
from engine.reading.options import check_unpacked

# Zeros for digits, among signs and quoted text: 00000\-0000. Of a format's sections, the last.
_DIGIT_MASK = re.compile(r'(?:\[[^\]]*\][^;]*;)*((?:0|\\.|"[^"]*"|[-() /])+)(?:;@)?')
_CHEAP_CELLS, _SPARSEST = 4_000_000, 20
# Nothing shorter than this can add up to the limit on what a file unpacks to.
_SHORT_STRING = 200
_TAG = rb"<(?:\w+:)?"
_CELL = re.compile(_TAG + rb'c\b(?=[^>]* r="([A-Z]+)(\d+)")[^>]*[^/]>')
_STYLED_CELL = re.compile(_TAG + rb'c\b(?=[^>]* r="([A-Z]+)\d)(?=[^>]* s="(\d+)")[^>]*[^/]>')
_SHARED_CELL = re.compile(rb' t="s"[^>]*>\s*' + _TAG + rb"v>(\d+)")
_HUGE_NUMBER = rb"v>-?(?:\d{10}|[\d.]+[eE]\+?\d)"
_STYLE_OF_HUGE = re.compile(
    rb' s="\d+"(?=[^>]*>(?:' + _TAG + rb"f[^>]*>(?:[^<]*</[^>]*>)?)?" + _TAG + _HUGE_NUMBER + rb")"
)


class Inspected(NamedTuple):
    content: bytes  # safe for calamine
    masks: dict[str, dict[int, str]]  # by sheet and column: the format that pads its numbers
    may_have_merges: bool = True  # looking for them costs a second pass


def inspect_workbook(content: bytes) -> Inspected:
    if not zipfile.is_zipfile(stream := io.BytesIO(content)):
        return _inspect_xls(content)
    archive = zipfile.ZipFile(stream)
    if "xl/workbook.xml" not in archive.namelist():
        # OpenDocument's merged cells are beyond calamine.
        return Inspected(content, {}, "mimetype" not in archive.namelist())
    styles, lengths = _masks_by_style(archive), _string_lengths(archive)
    masks, mended, has_merges = {}, {}, False
    for name, path in _sheet_paths(archive).items():
        sheet = archive.read(path)
        _check_spread(sheet, name)
        if lengths.max() > _SHORT_STRING:
            uses = np.array(_SHARED_CELL.findall(sheet)).astype(np.int64)
            check_unpacked(int(lengths.take(uses, mode="clip").sum()), len(content))
        has_merges |= b"mergeCell " in sheet
        masks[name] = _masks_by_column(sheet, styles)
        # No date is so large a number, which without its style is read as what it is.
        if matches(pa.array([sheet], pa.large_binary()), _HUGE_NUMBER.decode())[0]:
            mended[path] = _STYLE_OF_HUGE.sub(b"", sheet)
    if not mended:
        return Inspected(content, masks, has_merges)
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
        for path in dict.fromkeys(archive.namelist()):
            rewritten.writestr(path, mended.get(path) or archive.read(path))
    return Inspected(copy.getvalue(), masks, has_merges)


def padded(digits: str, mask: str) -> str:
    """A whole number as a mask shows it."""
    pieces = re.findall(r'\\.|"[^"]*"|.', mask)
    digits = digits.zfill(n_places := pieces.count("0"))
    spare = len(digits) - n_places + 1
    places = iter([digits[:spare], *digits[spare:]])
    return "".join(next(places) if piece == "0" else piece.strip('\\"') for piece in pieces)


def _mask_of(number_format: str) -> str | None:
    match = _DIGIT_MASK.fullmatch(number_format)
    return match[1] if match and "00" in match[1] else None


def _elements(archive: zipfile.ZipFile, path: str, name: str) -> list[lxml.etree._Element]:
    """In any namespace, since strict OOXML has its own."""
    if path not in archive.namelist():
        return []
    parser = lxml.etree.XMLParser(resolve_entities=False, recover=True)
    root = lxml.etree.fromstring(archive.read(path), parser)
    return [] if root is None else root.findall(".//{*}" + name.replace("/", "/{*}"))


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
    paths = {
        sheet.get("name", ""): targets.get(value, "")
        for sheet in _elements(archive, "xl/workbook.xml", "sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id")
    }
    return {name: path for name, path in paths.items() if path in archive.namelist()}


def _masks_by_style(archive: zipfile.ZipFile) -> dict[int, str]:
    formats = _elements(archive, "xl/styles.xml", "numFmts/numFmt")
    masks = {each.get("numFmtId"): _mask_of(each.get("formatCode", "")) for each in formats}
    styles = enumerate(_elements(archive, "xl/styles.xml", "cellXfs/xf"))
    return {number: mask for number, style in styles if (mask := masks.get(style.get("numFmtId")))}


def _masks_by_column(sheet: bytes, styles: dict[int, str]) -> dict[int, str]:
    if not styles:
        return {}
    ends = [row.end() for row in islice(re.finditer(rb"</(?:\w+:)?row>", sheet), HEAD_ROWS)]
    cells = _STYLED_CELL.findall(sheet, 0, max(ends, default=0))
    return {_column(letters): styles[int(n)] for letters, n in cells if int(n) in styles}


def _string_lengths(archive: zipfile.ZipFile) -> np.ndarray:
    path = next((n for n in archive.namelist() if n.lower() == "xl/sharedstrings.xml"), None)
    strings = re.split(_TAG + rb"si\b", archive.read(path))[1:] if path else []
    return np.array([*map(len, strings), 0])


def _column(letters: bytes) -> int:
    """From 0."""
    return sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters))) - 1


def _check_spread(sheet: bytes, name: str) -> None:
    stated = re.search(rb'dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"', sheet[:2_000])
    # No cell takes fewer bytes than this.
    most_cells = max(_CHEAP_CELLS, len(sheet) // 15)
    if stated and (_column(stated[1]) + 1) * int(stated[2]) <= most_cells:
        return
    if not (cells := _CELL.findall(sheet)):
        return
    last_column = max({letters for letters, _ in cells}, key=_column)
    _require_compact(name, int(cells[-1][1]), _column(last_column) + 1, len(cells))


def _require_compact(name: str, n_rows: int, n_columns: int, n_filled: int) -> None:
    if n_rows * n_columns > max(_CHEAP_CELLS, _SPARSEST * n_filled):
        raise InputError(
            f'Sheet "{name}" reaches row {n_rows:,} and column {n_columns:,}, but is nearly all '
            "empty: delete any stray cell far from the table, or save the table as CSV."
        )


def _inspect_xls(content: bytes) -> Inspected:
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
        formats = {key: _mask_of(each.format_str or "") for key, each in book.format_map.items()}
        styles = [formats.get(style.format_key) for style in book.xf_list]
        # The only way to the strings without reading every sheet; a test guards it.
        has_long = max(map(len, book._sharedstrings), default=0) > _SHORT_STRING
        sheets = book.sheets() if has_long or any(styles) else []
    except Exception:  # xlrd has no error of its own for damage, which calamine will report
        return Inspected(content, {})
    texts = (cell for each in sheets for row in range(each.nrows) for cell in each.row_values(row))
    check_unpacked(sum(len(cell) for cell in texts if isinstance(cell, str)), len(content))
    return Inspected(content, {sheet.name: _xls_masks(sheet, styles) for sheet in sheets})


def _xls_masks(sheet: xlrd.sheet.Sheet, styles: Sequence[str | None]) -> dict[int, str]:
    return {
        column: mask
        for row in range(min(HEAD_ROWS, sheet.nrows))
        for column, cell in enumerate(sheet.row(row))
        if cell.ctype == xlrd.XL_CELL_NUMBER and (mask := styles[cell.xf_index])
    }
