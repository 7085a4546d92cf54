"""Reading new claims the way an earlier file was read, so that a cell means what it meant there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
    columns = run_all(lambda form: _read(cells, form), forms)
    for column in columns[: len(needed)]:
        readable = len(cells) - column.missing
        if len(column.unreadable) > max(readable, _FEWEST_WRONG_CELLS - 1):
            example = column.written[column.unreadable[0]].as_py()[:40]
            raise InputError(
                f'Column "{column.name}" has values such as "{example}" where the model learned '
                f"from {column.kind}s: check that it is the same column."
            )
    return replace(cells, columns=cells.columns | {column.name: column for column in columns})


def _read(claims: Claims, form: ColumnFormat) -> Column:
    name, written = claims[form.name].name, claims[form.name].written
    if form.kind == Kind.DATE:
        return _dates(Cells(name, written), form.notation, claims.options.date_order)
    if form.kind != Kind.NUMBER:
        return read_column(name, written, form.kind).columns[""]
    given = "point" if name in claims.machine_numbers else claims.options.decimal
    if (given or form.notation) == "point" and (values := plain_numbers(written)) is not None:
        column = Column(name, Kind.NUMBER, written, pd.Series(values, copy=False))
    else:
        cells = Cells(name, written)
        readings = {mark: parse_numbers(cells.texts, mark) for mark in DECIMALS}
        column = cells.column(Kind.NUMBER, _settle(cells, readings, form.notation, given))
    return column.without(form.missing)


def _dates(cells: Cells, notation: str | None, given: str | None) -> Column:
    parts = split_dates(cells.texts)
    orders = list(DATE_ORDERS)[: 3 if "year-first" in (notation, given) else 2]
    readings = {order: parts.read(order, cells.name) for order in orders}
    dates = _settle(cells, readings, notation, given)
    if np.isnat(dates[cells.known]).any():
        packed = dates_from_numbers(parse_numbers(cells.texts, "point"))
        dates = np.where(np.isnat(dates), packed, dates)
    return cells.column(Kind.DATE, dates)


def _settle(
    cells: Cells, readings: dict[str, Array], notation: str | None, given: str | None
) -> Array:
    """Each text's value. One that can be read in two ways is read as `given`, else in `notation`.

    So no value depends on the other claims. If they contradict the notation, the user decides.
    """
    values = np.array(list(readings.values()))
    is_read = ~pd.isna(values)
    first = values[is_read.argmax(axis=0), np.arange(values.shape[1])]
    differs = (is_read & (values != first)).any(axis=0)
    if not differs.any():
        return np.asarray(first)
    votes = dict(zip(readings, (is_read & (is_read.sum(0) == 1)) @ cells.counts, strict=True))
    choice = given or notation or max(votes, key=votes.__getitem__)
    against = sum(votes.values()) - votes[choice]
    if not given and (against > _TYPO_SHARE * votes[choice] or not (notation or votes[choice])):
        option, examples = (
            ("decimal", DECIMALS) if "point" in votes else ("date_order", DATE_ORDERS)
        )
        raise AmbiguousFileError(
            f'Column "{cells.name}" has values such as '
            f'"{cells.texts[differs.argmax()].as_py().strip()}" that can be read in two ways'
            + f", and others that are not written {notation}, as the model's were"
            * bool(notation),
            option,
            {name: examples[name] for name in readings},
        )
    return np.where(pd.isna(readings[choice]), first, readings[choice])
