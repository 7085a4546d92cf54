"""What an analyst should know about a file before trusting it, and what to do about each thing."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from engine.claims.exclusions import Exclusion
from engine.claims.groups import LARGEST_GROUP_SHARE, ClaimGroups
from engine.claims.hints import suggests
from engine.claims.labels import Outcome
from engine.core.arrays import Array
from engine.core.wording import counted, listed
from engine.reading.cells import folded
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.date_codes import DATE_CODES
from engine.reading.numbers import units_of
from engine.reading.options import Kind

_EXAMPLES = 5
_LOW_SENTINELS, _HIGH_SENTINELS = (-1, -9, -99, -999, -9999), (99, 999, 9999, 99999, 999999)
_EXCLUSION_TITLES = {
    "leak": ("Columns that give the outcome away", "they are known only after an investigation"),
    "identifier": ("Identifiers", "they name a claim, not a pattern"),
    "personal": ("Personal details", "a saved model or a report would give them away"),
    "empty": ("Empty columns", "they hold no value"),
    "constant": ("Constant columns", "they tell no claims apart"),
}


@dataclass(frozen=True)
class Finding:
    title: str
    detail: str
    remedy: str
    serious: bool = False  # data was left out, or a result could mislead
    counts_rows: bool = False  # it is about rows that were not read, or were read twice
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
    if claims.options.encoding is None and not (claims.encoding or "utf").lower().startswith("utf"):
        yield Finding(
            f"Read as {claims.encoding} text",
            "The file does not name its encoding, so this is a guess.",
            "If any letters look wrong, set the encoding.",
            serious=True,
        )
    for first, *others in claims.namesakes:
        yield Finding(
            f'Several columns are named "{first}"',
            f"The later ones are called {_quoted(others)}.",
            "Rename them in the file, if that is unclear.",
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
            counts_rows=True,
        )
    if len(claims.uneven_lines):
        yield Finding(
            f"{counted(len(claims.uneven_lines), 'row')} of uneven length",
            f"Read with blanks for the missing last cells: {_on_lines(claims.uneven_lines)}.",
            "Check that their cells are in the right columns.",
            serious=True,
        )
    for column in claims.columns.values():
        yield from _check_cells(column, claims.lines)


def _check_cells(column: Column, lines: Array) -> Iterator[Finding]:
    if len(rows := column.unreadable):
        examples = _quoted(list(dict.fromkeys(column.written.take(rows[:100]).to_pylist())))
        where = f"{examples} on {_on_lines(lines[rows])}"
        if column.kind == Kind.IDENTIFIER:
            yield Finding(
                f'{counted(len(rows), "damaged id")} in "{column.name}"',
                f"A spreadsheet rounded away their last digits, so they match nothing: {where}.",
                "Export the file again, without saving it from Excel.",
                serious=True,
            )
        else:
            yield Finding(
                f'{counted(len(rows), "unreadable cell")} in "{column.name}"',
                f"Not a {column.kind} that a claim could have, so counted as missing: {where}.",
                "Mend them in the file, or change the column's kind.",
                serious=True,
            )
    if column.date_code is not None and not (code := DATE_CODES[column.date_code]).is_evident:
        yield Finding(
            f'"{column.name}" is read as {code.title}',
            "That gives dates from {} to {}.".format(*column.bounds or ("", "")),
            "If they are wrong, export the column as dates.",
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
    claims: Claims,
    outcome: Outcome | None,
    exclusions: dict[str, Exclusion],
    claim_groups: ClaimGroups,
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
    if claim_groups.label_owners:
        yield Finding(
            f'The label belongs to "{claim_groups.label_owners[0]}"',
            "All the claims with one of its values have the same label, so they stay on one side "
            f"of every test. Left out of the features: {_quoted(claim_groups.label_owners)}.",
            "Read every figure as one on claims of values that the model has not met.",
            serious=True,
        )
    if claim_groups.is_id_too_common:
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
    for noun, rows in (
        ("duplicate claim", claim_groups.duplicates),
        ("repeated id", claim_groups.repeated_ids),
    ):
        if len(rows):
            yield Finding(
                counted(len(rows), noun),
                f"The same as an earlier row: {_on_lines(claims.lines[rows])}.",
                "They are kept, on one side of every test; remove any that were entered twice.",
                counts_rows=True,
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
    rows = np.arange(0, len(column.values), 1 + len(column.values) // 2000)
    sample = column.written.take(rows[column.values.take(rows).notna()])
    found = pc.extract_regex(folded(sample), r"(?P<sign>[a-z]{0,2}\$|\p{Sc})")
    signs = pc.struct_field(found, "sign").unique().drop_null().to_pylist()
    words = units_of(sample.filter(found.is_null()))
    return sorted(sign.upper() for sign in {*signs, *(word.rstrip(".") for word in words)})


def _quoted(texts: list[str]) -> str:
    return listed([f'"{text[:60]}"' for text in texts[:_EXAMPLES]], _EXAMPLES, len(texts))


def _on_lines(lines: Array) -> str:
    numbers = listed([str(line) for line in lines[:_EXAMPLES]], _EXAMPLES, len(lines))
    return f"line{'s' if len(lines) > 1 else ''} {numbers}"
