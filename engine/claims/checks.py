"""What an analyst should know about a file before trusting it, and what to do about each thing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from engine.claims.cells import folded
from engine.claims.claims import Claims
from engine.claims.column import Column
from engine.claims.exclusions import Exclusion
from engine.claims.labels import Outcome
from engine.claims.names import suggests
from engine.claims.numbers import CURRENCY
from engine.claims.options import Kind
from engine.claims.splits import LARGEST_GROUP_SHARE, Twins
from engine.kernels.tiles import Array
from engine.wording import counted, listed

_EXAMPLES = 5
_LOW_SENTINELS, _HIGH_SENTINELS = (-1, -9, -99, -999, -9999), (99, 999, 9999, 99999, 999999)
_EXCLUSION_TITLES = {
    "leak": ("Columns that give the outcome away", "they are known only after an investigation"),
    "identifier": ("Identifiers", "they name a claim, not a pattern"),
    "personal": ("Personal details", "a saved model or a report would give them away"),
    "constant": ("Constant columns", "they tell no claims apart"),
}


@dataclass(frozen=True)
class Finding:
    title: str
    detail: str
    remedy: str
    serious: bool = False  # data was left out, or a result could mislead
    sentinel: tuple[str, float] | None = None  # a (column, number) that may mean "unknown"

    def __str__(self) -> str:
        return f"{self.title}: {self.detail} {self.remedy}"


def check_reading(claims: Claims) -> Iterator[Finding]:
    """Every row and cell that was not simply read."""
    if len(claims.sheets) > 1:
        yield Finding(
            "Several sheets",
            f'Only "{claims.sheets[0]}" was read, not {_quoted(claims.sheets[1:])}.',
            "Choose another sheet if the claims are there.",
            serious=claims.options.sheet is None,
        )
    if not claims.has_header:
        yield Finding(
            "No header",
            "The first row looks like a claim, so the columns are named column_1 and so on.",
            "If it is a header, set the header line.",
            serious=claims.options.header_line is None,
        )
    if len(claims.columns) == 1:
        yield Finding(
            "Only one column",
            "Each line was read as a single cell.",
            "If it holds several, set the separator.",
            serious=True,
        )
    if len(merged := _rows_inside_cells(claims)):
        yield Finding(
            "Whole rows inside a cell",
            f"A quoted cell runs over lines that look like claims: {_on_lines(merged)}.",
            "If a quote there is a stray one, remove it from the file.",
            serious=True,
        )
    for reason, lines in claims.set_aside.items():
        yield Finding(
            f"{counted(len(lines), 'row')} not read",
            f"{reason.capitalize()}: {_on_lines(lines)}.",
            "Nothing to do." if reason == "blank" else "If a claim is among them, mend the file.",
            serious=reason != "blank",
        )
    if len(claims.uneven_lines):
        yield Finding(
            f"{counted(len(claims.uneven_lines), 'row')} of uneven length",
            f"Read with blanks for the missing last cells: {_on_lines(claims.uneven_lines)}.",
            "Check that their cells are in the right columns.",
            serious=True,
        )
    for column in claims.columns.values():
        if len(rows := column.unreadable):
            examples = dict.fromkeys(column.written.take(rows[:100]).to_pylist())
            yield Finding(
                f'{counted(len(rows), "unreadable cell")} in "{column.name}"',
                f"Not a {column.kind}, so counted as missing: {_quoted(list(examples))} "
                f"on {_on_lines(claims.lines[rows])}.",
                "Mend them in the file, or change the column's kind.",
                serious=True,
            )
        if column.kind == Kind.NUMBER and len(currencies := _currencies(column)) > 1:
            yield Finding(
                f'Several currencies in "{column.name}"',
                f"Amounts in {_quoted(currencies)} are read as they stand.",
                "Convert them to one currency in the file.",
                serious=True,
            )


def check_content(
    claims: Claims, outcome: Outcome | None, exclusions: dict[str, Exclusion], twins: Twins
) -> Iterator[Finding]:
    if outcome is not None and outcome.strays:
        yield Finding(
            f"{counted(sum(outcome.strays.values()), 'stray label')}",
            f'{_quoted(list(outcome.strays))} in "{outcome.column}" count as not investigated.',
            "Those claims are scored but not learned from; mend any that have a known outcome.",
            serious=True,
        )
    if outcome and outcome.positive == 1 and len(outcome.classes) == 2 and outcome.fraud_rate > 0.5:
        yield Finding(
            "Most claims count as fraud",
            f'"{outcome.classes[1]}" in "{outcome.column}" is taken to mean fraud.',
            f'If "{outcome.classes[0]}" is the value that matters, choose it as the fraud value.',
            serious=True,
        )
    if twins.label_owners:
        yield Finding(
            f'The label belongs to "{twins.label_owners[0]}"',
            "All the claims with one of its values have the same label, so they stay on one side "
            f"of every test. Left out of the features: {_quoted(twins.label_owners)}.",
            "Read every figure as one on claims of values that the model has not met.",
            serious=True,
        )
    if twins.is_id_too_common:
        yield Finding(
            "The claim id is not used",
            f"One of its values is on over {LARGEST_GROUP_SHARE:.0%} of the rows, so it names no "
            "single claim.",
            "Choose another column as the claim id, or none.",
            serious=True,
        )
    for cause, (title, why) in _EXCLUSION_TITLES.items():
        if names := [name for name, exclusion in exclusions.items() if exclusion.cause == cause]:
            yield Finding(
                title,
                f"{_quoted(names)}: left out of the features, because {why}.",
                "If that is wrong, choose them as features.",
                serious=cause == "leak",
            )
    for noun, rows in (("duplicate claim", twins.duplicates), ("repeated id", twins.repeated_ids)):
        if len(rows):
            yield Finding(
                counted(len(rows), noun),
                f"The same as an earlier row: {_on_lines(claims.lines[rows])}.",
                "They are kept, on one side of every test; remove any that were entered twice.",
            )
    for column in claims.columns.values():
        if (sentinel := _sentinel(column)) is not None:
            count = int((column.values == sentinel).sum())
            yield Finding(
                f'"{column.name}" is {sentinel:g} on {counted(count, "claim")}',
                'It stands apart from the other values, so it may mean "unknown".',
                "If so, treat it as missing.",
                sentinel=(column.name, sentinel),
            )


def _rows_inside_cells(claims: Claims) -> Array:
    """Two stray quotes make a valid cell of everything between them."""
    rows = np.r_[np.flatnonzero(np.diff(claims.lines) > 1), len(claims) - 1]
    found = np.zeros(len(rows), bool)
    if claims.delimiter not in (None, " ") and len(claims.columns) > 2:
        for column in claims.columns.values():
            cells = column.written.take(rows) if len(rows) > 1 else column.written[-1:]
            breaks, gaps = (
                pc.count_substring(cells, mark).to_numpy() for mark in ("\n", claims.delimiter)
            )
            found |= (breaks > 0) & (gaps >= breaks * (len(claims.columns) - 1))
    return np.asarray(claims.lines[rows[found]])


def _sentinel(column: Column) -> float | None:
    if column.kind != Kind.NUMBER or column.bounds is None:
        return None
    values = column.values.to_numpy()
    low, high = np.nanmin(values), np.nanmax(values)
    if low in _LOW_SENTINELS or (low == 0 and suggests(column.name, "age")):
        rest = values[values > low]
        if len(rest) and rest.min() >= (10 if low == 0 else 0):
            return float(low)
    if high in _HIGH_SENTINELS and len(rest := values[values < high]) and rest.max() < 0.6 * high:
        return float(high)
    return None


def _currencies(column: Column) -> list[str]:
    sample = column.written.take(np.arange(0, len(column.values), 1 + len(column.values) // 2000))
    found = pc.struct_field(pc.extract_regex(folded(sample), rf"(?P<sign>{CURRENCY})"), "sign")
    return sorted(sign.upper() for sign in found.unique().drop_null().to_pylist())


def _quoted(texts: list[str]) -> str:
    return listed([f'"{text[:60]}"' for text in texts[:_EXAMPLES]], _EXAMPLES, len(texts))


def _on_lines(lines: Array) -> str:
    numbers = listed([str(line) for line in lines[:_EXAMPLES]], _EXAMPLES, len(lines))
    return f"line{'s' if len(lines) > 1 else ''} {numbers}"
