"""Reading new claims the way an earlier file was read, so that a cell means what it meant there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.claims.claims import Claims
from engine.claims.column import Column
from engine.claims.dates import dates_from_numbers, split_dates
from engine.claims.kinds import Cells, read_column
from engine.claims.numbers import parse_numbers, plain_numbers
from engine.claims.options import DATE_ORDERS, DECIMALS, Kind
from engine.errors import AmbiguousFileError, InputError
from engine.kernels.tiles import Array
from engine.threads import run_all

# Cells that contradict the earlier notation are typing errors while they are this rare.
_TYPO_SHARE = 0.02
# So many cells in another notation, and next to none in the earlier one, prove it.
_PROOF = 10
_FEWEST_WRONG_CELLS = 5


@dataclass(frozen=True)
class ColumnFormat:
    name: str
    kind: Kind
    notation: str | None = None  # the decimal mark or date order, if the file showed one
    missing: tuple[float, ...] = ()  # numbers that stand for "unknown"

    @classmethod
    def of(cls, claims: Claims, name: str, kind: Kind | None = None) -> "ColumnFormat":
        missing = tuple(n for given, n in claims.options.missing if claims[given].name == name)
        return cls(name, kind or claims[name].kind, claims.notations.get(name), missing)


def conform(
    cells: Claims, needed: Sequence[ColumnFormat], optional: Sequence[ColumnFormat] = ()
) -> Claims:
    """`cells` with these columns read. The others stay as they are, so they can raise no doubt."""
    if absent := [f'"{form.name}"' for form in needed if form.name not in cells]:
        raise InputError(
            f"The file lacks the column{'s' * (len(absent) > 1)} {', '.join(absent)}, which the "
            f"model needs: add {'them' if absent[1:] else 'it'}, or fit a model without."
        )
    forms = [*needed, *(form for form in optional if form.name in cells)]
    readings = run_all(lambda form: _read(cells, form), forms)
    # A file that proves itself written in another notation is so in its doubtful columns too.
    if proven := {f.kind: r.proven for f, r in zip(forms, readings, strict=True) if r.proven}:
        forms = [replace(form, notation=proven.get(form.kind, form.notation)) for form in forms]
        readings = run_all(lambda form: _read(cells, form), forms)
    if doubt := next((reading.doubt for reading in readings if reading.doubt), None):
        raise doubt
    columns = [reading.column for reading in readings]
    for column in columns[: len(needed)]:
        readable = len(cells) - column.missing
        if len(column.unreadable) > max(readable, _FEWEST_WRONG_CELLS - 1):
            example = column.written[column.unreadable[0]].as_py()[:40]
            raise InputError(
                f'Column "{column.name}" has values such as "{example}" where the model learned '
                f"from {column.kind}s: check that it is the same column."
            )
    return replace(cells, columns=cells.columns | {column.name: column for column in columns})


class _Reading(NamedTuple):
    column: Column
    proven: str | None = None  # another notation than was expected
    doubt: AmbiguousFileError | None = None


def _read(claims: Claims, form: ColumnFormat) -> _Reading:
    name, written = claims[form.name].name, claims[form.name].written
    if form.kind == Kind.DATE:
        cells, given = Cells(name, written), claims.options.date_order
        return _settle(cells, form, _dates(cells, "year-first" in (form.notation, given)), given)
    if form.kind != Kind.NUMBER:
        return _Reading(read_column(name, written, form.kind).columns[""])
    given = "point" if name in claims.machine_numbers else claims.options.decimal
    if (given or form.notation) == "point" and (values := plain_numbers(written)) is not None:
        column = Column(name, Kind.NUMBER, written, pd.Series(values, copy=False))
        return _Reading(column.without(form.missing))
    cells = Cells(name, written)
    return _settle(
        cells, form, {mark: parse_numbers(cells.texts, mark) for mark in DECIMALS}, given
    )


def _dates(cells: Cells, may_be_year_first: bool) -> dict[str, Array]:
    parts = split_dates(cells.texts)
    is_number = (parts.numbers < 0).all(axis=0) & cells.known
    packed = np.full(len(cells.texts), np.datetime64("NaT", "s"))
    if is_number.any():
        packed = dates_from_numbers(parse_numbers(cells.texts, "point"))
    orders = list(DATE_ORDERS)[: 2 + may_be_year_first]
    return {order: np.where(is_number, packed, parts.read(order, cells.name)) for order in orders}


def _settle(
    cells: Cells, form: ColumnFormat, readings: dict[str, Array], given: str | None
) -> _Reading:
    """A text that can be read in two ways is read as `given`, else in the earlier notation."""
    values = np.array(list(readings.values()))
    is_read = ~pd.isna(values)
    first = values[is_read.argmax(axis=0), np.arange(values.shape[1])]
    votes = dict(zip(readings, (is_read & (is_read.sum(0) == 1)) @ cells.counts, strict=True))
    favourite = max(votes, key=votes.__getitem__)

    def is_uncontested(choice: str) -> bool:
        return bool(sum(votes.values()) - votes[choice] <= _TYPO_SHARE * votes[choice])

    is_proven = votes[favourite] >= (_PROOF if form.notation else 1) and is_uncontested(favourite)
    choice = given or (favourite if is_proven else form.notation)
    chosen = readings[choice or favourite]
    column = cells.column(form.kind, np.where(pd.isna(chosen), first, chosen)).without(form.missing)
    differs = (is_read & (values != first)).any(axis=0)
    if given or not differs.any() or (choice and is_uncontested(choice)):
        return _Reading(column, None if given or choice == form.notation else choice)
    option, examples = ("decimal", DECIMALS) if "point" in votes else ("date_order", DATE_ORDERS)
    example = cells.texts[differs.argmax()].as_py().strip()
    cause = f'Column "{cells.name}" has values such as "{example}" that can be read in two ways'
    if form.notation:
        cause += f", and others that are not written {form.notation}, as the model's were"
    choices = {name: examples[name] for name in readings}
    return _Reading(column, doubt=AmbiguousFileError(cause, option, choices))
