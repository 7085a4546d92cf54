"""Reading new claims the way an earlier file was read, so that a cell means what it meant there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.core.errors import AmbiguousFileError, InputError
from engine.core.threads import run_all
from engine.reading.answers import yes_or_no
from engine.reading.cells import matches
from engine.reading.claims import Claims
from engine.reading.column import Column, as_categories
from engine.reading.dates import plain_dates
from engine.reading.distinct import DistinctCells
from engine.reading.kinds import GROUPED_THOUSANDS, read_column
from engine.reading.numbers import plain_numbers
from engine.reading.options import Kind
from engine.reading.votes import Readings, Votes, pooled_votes

_MIN_WRONG_CELLS = 5
_WITNESSES = 2_000  # rows of each other column


@dataclass(frozen=True)
class ColumnFormat:
    name: str
    kind: Kind
    notation: str | None = None  # the decimal mark or date order, if the file showed one
    missing: tuple[float, ...] = ()  # numbers that stand for "unknown"
    is_yes_or_no: bool = False  # written as 1 and 0
    date_code: str | None = None  # of dates that were written as numbers

    @classmethod
    def of(cls, claims: Claims, name: str, kind: Kind | None = None) -> ColumnFormat:
        column = claims[name]
        missing = tuple(n for given, n in claims.options.missing if claims[given].name == name)
        is_yes_or_no = column.bounds == (0, 1) and column.distinct == 2
        return cls(
            name,
            kind or column.kind,
            claims.notations.get(name),
            missing,
            is_yes_or_no,
            column.date_code,
        )


class _Read(NamedTuple):
    column: Column
    notation: str | None = None
    is_assumed: bool = False


def conform(
    cells: Claims,
    needed: Sequence[ColumnFormat],
    others: Sequence[ColumnFormat] = (),
    every_column: bool = False,
) -> Claims:
    """`cells` with the needed columns read, and on request the earlier file's `others` too.

    Any further column, or one of the others that is in doubt, stays as written.
    """
    # Where two names lead to one column, it is the one that is spelled more like it.
    closest_last = sorted([*others, *needed], key=lambda form: cells.spells(form.name))
    forms = {cells[form.name].name: form for form in closest_last if form.name in cells}
    if absent := [f'"{form.name}"' for form in needed if form not in forms.values()]:
        if not cells.has_header:
            raise InputError("The file seems to have no header: give it the model's column names.")
        raise InputError(
            f"The file lacks the {'columns' if absent[1:] else 'column'} {', '.join(absent)}, "
            f"which the model needs: add {'them' if absent[1:] else 'it'}, or fit a model without."
        )
    _check_namesakes(cells, forms, needed)
    votes = cache(partial(_votes, cells, forms))

    def read(name: str) -> _Read:
        form = forms[name]
        try:
            found = _read(cells, form, partial(votes, form.kind, form.notation))
        except AmbiguousFileError:
            if form in needed:
                raise
            return _Read(cells.columns[name])
        if form in needed:
            _check_kind(found.column)
        return found

    names = [name for name, form in forms.items() if every_column or form in needed]
    found = dict(zip(names, run_all(read, names), strict=True))
    return replace(
        cells,
        columns=cells.columns | {name: each.column for name, each in found.items()},
        notations={name: each.notation for name, each in found.items() if each.notation},
        assumed=frozenset(name for name, each in found.items() if each.is_assumed),
    )


def _check_namesakes(
    cells: Claims, forms: dict[str, ColumnFormat], needed: Sequence[ColumnFormat]
) -> None:
    for first, *others in cells.namesakes:
        # The earlier file may have had the same two.
        strangers = (cells.columns[name].written for name in others if name not in forms)
        if forms.get(first) in needed and any(
            each != cells.columns[first].written for each in strangers
        ):
            raise InputError(
                f'The file has {len(others) + 1} different columns named "{first}", and the model '
                "needs one: rename or remove the rest."
            )


def _check_kind(column: Column) -> None:
    if len(column.unreadable) > max(len(column.values) - column.missing, _MIN_WRONG_CELLS - 1):
        example = column.written[column.unreadable[0]].as_py()[:40]
        raise InputError(
            f'Column "{column.name}" has values such as "{example}" where the model learned '
            f"from {column.kind}s: check that it is the same column."
        )


def _votes(
    claims: Claims, forms: dict[str, ColumnFormat], kind: Kind, notation: str | None, is_known: bool
) -> Votes:
    """Of the columns that the earlier file wrote in this way, or of those that it lacked."""
    if is_known:
        names = [
            name
            for name, form in forms.items()
            if form.kind == kind and (notation is None or form.notation in (None, notation))
        ]
    else:
        names = [name for name in claims.columns if name not in forms]
    # A mask, because taking rows by number would first copy each column whole.
    rows = pa.array(np.arange(len(claims)) % (1 + len(claims) // _WITNESSES) == 0)
    typed = claims.machine_numbers
    return pooled_votes(
        (DistinctCells(n, claims.columns[n].written.filter(rows)) for n in names if n not in typed),
        kind,
    )


def _read(claims: Claims, form: ColumnFormat, votes: partial[Votes]) -> _Read:
    name, written, options = claims[form.name].name, claims[form.name].written, claims.options
    if form.kind == Kind.CATEGORY:
        # Whether `NA` is a value is for the model to say: a few claims cannot show it.
        return _Read(Column(name, form.kind, written, pd.Series(as_categories(written))))
    if form.kind not in (Kind.NUMBER, Kind.DATE):
        return _Read(read_column(name, written, form.kind).columns[""])
    if form.kind == Kind.DATE:
        given, values, shown = options.date_order, plain_dates(written), None
    else:
        given = "point" if name in claims.machine_numbers else options.decimal
        values, shown = _unmistakable_numbers(written, given)
    if values is not None:
        column = Column(name, form.kind, written, pd.Series(values, copy=False))
        return _Read(column.without(form.missing), shown)
    cells = DistinctCells(name, written)
    readings = Readings(
        cells, form.kind, "year-first" in (form.notation, given), form.date_code, is_known=True
    )
    chosen = given or readings.choose(form.notation, partial(votes, True), partial(votes, False))
    values = readings.values(chosen)
    if form.is_yes_or_no:
        values = np.where(np.isnan(values), yes_or_no(cells.texts), values)
    column = cells.column(form.kind, values).without(form.missing)
    if given or chosen is None:
        return _Read(column, None if given else readings.shown)
    return _Read(column, chosen, chosen == form.notation and readings.shown is None)


def _unmistakable_numbers(
    written: pa.ChunkedArray, given: str | None
) -> tuple[Array | None, str | None]:
    """A short cut for numbers as a program prints them: the values, and the mark that they show."""
    if given == "comma" or (values := plain_numbers(written)) is None:
        return None, None
    dotted = written.filter(pc.match_substring(written, "."))[:_WITNESSES]
    if given or not len(dotted):
        return values, None
    return (None, None) if matches(dotted, GROUPED_THOUSANDS).mean() > 0.5 else (values, "point")
