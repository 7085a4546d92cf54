"""A web page's largest table, which portals send under the name of a workbook."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.etree
import lxml.html

from engine.core.errors import InputError
from engine.reading.grid import Grid, grid_from_rows
from engine.reading.options import MAX_COLUMNS, check_size

_ROWS = "tr | thead/tr | tbody/tr | tfoot/tr"


def read_html(text: str) -> Grid:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    page = lxml.etree.fromstring(text.encode(), parser)
    tables = [] if page is None else page.xpath("//table")
    if not tables:
        raise InputError("The file is HTML with no table in it: save the claims as CSV or Excel.")
    lxml.etree.strip_elements(page, "script", "style", with_tail=False)
    for line_break in page.iter("br", "p", "div"):
        line_break.tail = " " + (line_break.tail or "")
    rows = max((table.xpath(_ROWS) for table in tables), key=lambda rows: sum(map(len, rows)))
    return grid_from_rows(enumerate(_cells(rows), start=1), len(text))


def _cells(rows: list[Any]) -> Iterator[list[str]]:
    """A cell that spans rows is in each of them; one that spans columns is in the first."""
    spanning: dict[int, tuple[str, int]] = {}  # by column: a text, and the row that it ends before
    for number, row in enumerate(rows):
        cells = {column: text for column, (text, end) in spanning.items() if number < end}
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in cells:
                column += 1
            text, height = " ".join(cell.text_content().split()), _span(cell, "rowspan")
            for offset in range(min(_span(cell, "colspan"), MAX_COLUMNS)):
                cells[column + offset] = "" if offset else text
                if height > 1:
                    spanning[column + offset] = cells[column + offset], number + height
            check_size(1, len(cells))
        yield [cells.get(column, "") for column in range(max(cells, default=-1) + 1)]


def _span(cell: Any, attribute: str) -> int:
    digits = re.match(r"\s*([1-9][0-9]{0,8})", cell.get(attribute, ""))
    return int(digits[1]) if digits else 1
