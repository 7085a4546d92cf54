"""Reports whose columns are told apart by where they stand on the line."""

import re
from itertools import pairwise, starmap

import numpy as np

from engine.reading.grid import Grid, grid_from_rows

_HEAD_CHARACTERS, _SAMPLE_CHARACTERS = 50_000, 2_000_000
_MAX_TITLE_LINES = 40
_RULE = re.compile(r"[ +|]*[-=]{2,}(?:[ +|]+[-=]+)*[ +|]*")
# A gap between columns is blank on all but so few lines, which are titles and notes.
_MAX_CROSSING = 0.03


def find_cuts(text: str) -> list[int] | None:
    """Where each column but the first starts, if the text is such a report."""
    head = _lines(text[:_HEAD_CHARACTERS])[:_MAX_TITLE_LINES]
    for above, line in pairwise(head):
        starts = [run.start() for run in re.finditer(r"[-=]+", line)]
        if above.strip() and len(starts) > 1 and _RULE.fullmatch(line):
            return starts[1:]
    if any("\t" in line or '"' in line for line in head) or not any("  " in line for line in head):
        return None
    lines = [line.rstrip() for line in _lines(text[:_SAMPLE_CHARACTERS])]
    table = [line for line in lines if "  " in line.strip() and len(line) < 10_000]
    is_delimited = any(all(mark in line for line in table) for mark in ",;|")
    # Where every line has as many words, spaces tell the columns apart as well.
    if is_delimited or 2 * len(table) < len(lines) or len({len(n.split()) for n in table}) < 2:
        return None
    return _cuts_in_gaps(table) or None


def _cuts_in_gaps(lines: list[str]) -> list[int]:
    letters = np.array(lines).view(np.uint32).reshape(len(lines), -1)
    is_inked = letters > ord(" ")
    n_cells = [len(re.split(r" {2,}", line.strip())) for line in lines]
    header = int(np.argmax(n_cells >= np.median(n_cells)))
    shares = is_inked[header:].mean(axis=0)
    drawn = "".join(np.where((shares > _MAX_CROSSING) | is_inked[header], "#", " "))
    cuts = []
    for gap in re.finditer(r"(?<=#) +(?=#+)", drawn):
        start, stop = gap.span()
        before, after = drawn.rfind(" ", 0, start) + 1, (drawn + " ").index(" ", stop)
        is_named = is_inked[header, stop:after].any()
        # One space inside a name, or inside a column's cells, parts nothing.
        is_filled = min(shares[before:start].max(), shares[stop:after].max()) > 1 / len(
            lines[header:]
        )
        if stop - start > 1 or (is_named and is_filled):
            cuts.append(stop - int(shares[start:stop][::-1].argmin()))
    return cuts


def read_fixed_width(text: str, cuts: list[int]) -> Grid:
    def cells(above: str, line: str) -> list[str]:
        if _RULE.fullmatch(line):
            return []
        # A title or a note runs across the columns, or stands alone and has no gaps.
        is_alone = not above.strip() and "  " not in line.strip() and len(line.rstrip()) < cuts[-1]
        if is_alone or any(line[cut - 1 : cut].strip(" |") for cut in cuts):
            return [line.strip()]
        return [line[start:stop].strip(" |") for start, stop in pairwise([0, *cuts, None])]

    lines = _lines(text)
    return grid_from_rows(enumerate(starmap(cells, pairwise(["", *lines])), start=1), len(text))


def _lines(text: str) -> list[str]:
    # A printer's form feed starts a page, not a line.
    return re.split(r"\r\n?|\n", text.replace("\f", "").rstrip())
